/* Reads expressions in Python's syntax, with the spellings that SymPy leaves in exported models. */
#include "base/limits.h"
#include "dim/dim.h"

#include <string.h>

typedef struct
{
  const char *next;
  int depth;
  gboolean failed;
} Parser;

static GraftDim parse_sum (Parser *parser);

static gboolean
take (Parser *parser, const char *token)
{
  while (g_ascii_isspace (*parser->next))
    parser->next++;
  if (!g_str_has_prefix (parser->next, token))
    return FALSE;
  parser->next += strlen (token);
  return TRUE;
}

static void
expect (Parser *parser, const char *token)
{
  parser->failed |= !take (parser, token);
}

static GraftDim
parse_call (Parser *parser, const char *name)
{
  gboolean is_min = g_ascii_strcasecmp (name, "min") == 0, is_mod = g_str_equal (name, "Mod");
  GraftDim result = parse_sum (parser);

  parser->failed |= !is_min && !is_mod && g_ascii_strcasecmp (name, "max") != 0;
  while (!parser->failed && take (parser, ","))
    result = (is_min ? graft_dim_min : is_mod ? graft_dim_mod : graft_dim_max) (result, parse_sum (parser));
  expect (parser, ")");
  return result;
}

static GraftDim
parse_word (Parser *parser)
{
  const char *start = parser->next;
  g_autofree char *word = NULL;
  gint64 value = 0;

  while (g_ascii_isalnum (*parser->next) || *parser->next == '_' || (guchar) *parser->next >= 0x80)
    parser->next++;
  word = g_strndup (start, (gsize) (parser->next - start));
  if (word[0] != '\0' && !g_ascii_isdigit (word[0]))
    return take (parser, "(") ? parse_call (parser, word) : graft_dim_symbol (word);
  parser->failed |= !g_ascii_string_to_signed (word, 10, 0, G_MAXINT64, &value, NULL);
  return graft_dim_int (value);
}

static GraftDim
parse_factor (Parser *parser)
{
  GraftDim result;

  parser->failed |= ++parser->depth > GRAFT_MAX_NESTING;
  if (parser->failed)
    return graft_dim_unknown ();
  if (take (parser, "-"))
    result = graft_dim_negate (parse_factor (parser));
  else if (take (parser, "("))
    {
      result = parse_sum (parser);
      expect (parser, ")");
    }
  else
    result = parse_word (parser);
  parser->depth--;
  return result;
}

static GraftDim
parse_product (Parser *parser)
{
  GraftDim result = parse_factor (parser);

  while (!parser->failed)
    if (take (parser, "*"))
      result = graft_dim_mul (result, parse_factor (parser));
    else if (take (parser, "//"))
      result = graft_dim_floor_div (result, parse_factor (parser));
    else if (take (parser, "%"))
      result = graft_dim_mod (result, parse_factor (parser));
    else
      break;
  return result;
}

static GraftDim
parse_sum (Parser *parser)
{
  GraftDim result = parse_product (parser);

  while (!parser->failed)
    if (take (parser, "+"))
      result = graft_dim_add (result, parse_product (parser));
    else if (take (parser, "-"))
      result = graft_dim_sub (result, parse_product (parser));
    else
      break;
  return result;
}

gboolean
graft_dim_is_identifier (const char *name)
{
  static const char *const reserved[] = {
    "False",    "None",   "True",   "and",  "as",     "assert", "async",   "await",    "break", "class",
    "continue", "def",    "del",    "elif", "else",   "except", "finally", "for",      "from",  "global",
    "if",       "import", "in",     "is",   "lambda", "max",    "min",     "nonlocal", "not",   "or",
    "pass",     "raise",  "return", "try",  "while",  "with",   "yield",   NULL,
  };

  return *name != '\0' && !g_ascii_isdigit (*name) && !g_strv_contains (reserved, name)
         && name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
}

GraftDim
graft_dim_parse (const char *text)
{
  Parser parser = { text };
  GraftDim result = parse_sum (&parser);

  return parser.failed || *parser.next != '\0' || graft_dim_is_unknown (result) ? graft_dim_symbol (text)
                                                                                : result;
}
