#include "line/words.h"

#define ESCAPABLE ",=@-\\"
#define PLAIN_PUNCTUATION "_-./:,=@+%"

static gboolean
is_escape (const char *text)
{
  return text[0] == '\\' && text[1] != '\0' && strchr (ESCAPABLE, text[1]) != NULL;
}

/* Text pasted from a web page or a word processor brings spaces other than ASCII's. */
static gsize
measure_space (const char *text)
{
  gunichar c = g_utf8_get_char_validated (text, -1);

  return g_unichar_validate (c) && g_unichar_isspace (c) ? (gsize) g_unichar_to_utf8 (c, NULL) : 0;
}

/* Each of these starts after the opening quote, and stops at the closing one or the end of the line. */

static const char *
read_single_quoted (const char *at, GString *word)
{
  while (*at != '\0' && *at != '\'')
    g_string_append_c (word, *at++);
  return at;
}

static const char *
read_double_quoted (const char *at, GString *word)
{
  while (*at != '\0' && *at != '"')
    {
      if (is_escape (at))
        g_string_append_c (word, *at++);
      else if (at[0] == '\\' && at[1] != '\0' && strchr ("\"$`", at[1]) != NULL)
        at++;
      g_string_append_c (word, *at++);
    }
  return at;
}

static const char *
read_c_quoted (const char *at, GString *word)
{
  static const char letters[] = "nrt\\'", meanings[] = "\n\r\t\\'";

  while (*at != '\0' && *at != '\'')
    {
      const char *letter = at[0] == '\\' && at[1] != '\0' ? strchr (letters, at[1]) : NULL;

      if (letter != NULL)
        {
          g_string_append_c (word, meanings[letter - letters]);
          at += 2;
        }
      else if (g_str_has_prefix (at, "\\x") && g_ascii_isxdigit (at[2]) && g_ascii_isxdigit (at[3])
               && !g_str_has_prefix (at, "\\x00"))
        {
          g_string_append_c (word, g_ascii_xdigit_value (at[2]) * 16 + g_ascii_xdigit_value (at[3]));
          at += 4;
        }
      else
        g_string_append_c (word, *at++);
    }
  return at;
}

/* Returns: (nullable): the text after the closing quote */
static const char *
read_quoted (const char *at, GString *word)
{
  if (*at == '$')
    at = read_c_quoted (at + 2, word);
  else if (*at == '"')
    at = read_double_quoted (at + 1, word);
  else
    at = read_single_quoted (at + 1, word);
  return *at != '\0' ? at + 1 : NULL;
}

/* A list in brackets, such as `pads=[1, 1]`, is one word even without quotes. */
static const char *
read_word (const char *at, GString *word)
{
  const char *list_end = at;

  while (at != NULL && *at != '\0' && (at < list_end || measure_space (at) == 0))
    {
      if (*at == '\'' || *at == '"' || g_str_has_prefix (at, "$'"))
        {
          at = read_quoted (at, word);
          continue;
        }

      if (at >= list_end && (*at == '[' || *at == '(') && (word->len == 0 || word->str[word->len - 1] == '='))
        list_end = at + strcspn (at, "])");
      if (*list_end == '\0')
        list_end = at;

      if (is_escape (at))
        g_string_append_c (word, *at++);
      else if (at[0] == '\\' && at[1] != '\0')
        at++;
      g_string_append_c (word, *at++);
    }
  return at;
}

static const char *
skip_spaces (const char *text)
{
  while (measure_space (text) > 0)
    text += measure_space (text);
  return text;
}

gboolean
graft_words_are_absent (const char *line)
{
  line = skip_spaces (line);
  return *line == '\0' || *line == '#';
}

GStrv
graft_words_split (const char *line, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GString) word = g_string_new (NULL);

  while (!graft_words_are_absent (line))
    {
      line = read_word (skip_spaces (line), g_string_truncate (word, 0));
      if (line == NULL)
        {
          graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("A quote is opened but not closed."));
          return NULL;
        }
      g_strv_builder_add (words, word->str);
    }
  return g_strv_builder_end (words);
}

static void
append_c_quoted (GString *line, const char *word)
{
  gboolean is_text = g_utf8_validate (word, -1, NULL);

  g_string_append (line, "$'");
  for (const guchar *c = (const guchar *) word; *c != '\0'; c++)
    if (*c == '\n')
      g_string_append (line, "\\n");
    else if (*c == '\\' || *c == '\'')
      g_string_append_printf (line, "\\%c", *c);
    else if (g_ascii_iscntrl (*c) || (*c >= 0x80 && !is_text))
      g_string_append_printf (line, "\\x%02x", *c);
    else
      g_string_append_c (line, *c);
  g_string_append_c (line, '\'');
}

void
graft_words_append (GString *line, const char *word)
{
  gboolean plain = *word != '\0', printable = g_utf8_validate (word, -1, NULL);

  for (const char *c = word; *c != '\0'; c++)
    {
      plain = plain && (g_ascii_isalnum (*c) || strchr (PLAIN_PUNCTUATION, *c) != NULL);
      printable = printable && !g_ascii_iscntrl (*c) && *c != '\'';
    }

  if (line->len > 0 && line->str[line->len - 1] != '\n')
    g_string_append_c (line, ' ');
  if (plain)
    g_string_append (line, word);
  else if (printable)
    g_string_append_printf (line, "'%s'", word);
  else
    append_c_quoted (line, word);
}

char *
graft_word_escape (const char *name)
{
  GString *word = g_string_new (*name == '@' || g_str_has_prefix (name, "--") ? "\\" : "");

  for (const char *c = name; *c != '\0'; c++)
    {
      if (*c == ',' || *c == '=' || *c == '\\')
        g_string_append_c (word, '\\');
      g_string_append_c (word, *c);
    }
  return g_string_free (word, FALSE);
}

char *
graft_word_unescape (const char *word)
{
  GString *name = g_string_new (NULL);

  for (; *word != '\0'; word++)
    {
      word += is_escape (word);
      g_string_append_c (name, *word);
    }
  return g_string_free (name, FALSE);
}

const char *
graft_word_find (const char *word, char separator)
{
  for (; *word != '\0'; word += 1 + is_escape (word))
    if (*word == separator)
      return word;
  return NULL;
}

GStrv
graft_word_split_list (const char *word)
{
  GPtrArray *items = g_ptr_array_new ();
  const char *comma;

  for (; (comma = graft_word_find (word, ',')) != NULL; word = comma + 1)
    g_ptr_array_add (items, g_strndup (word, comma - word));
  if (items->len > 0 || *word != '\0')
    g_ptr_array_add (items, g_strdup (word));

  g_ptr_array_add (items, NULL);
  return (GStrv) g_ptr_array_free (items, FALSE);
}
