/* Lists as people type them. */
#include "tensor/literal.h"

#include <string.h>

char *
graft_normalize_punctuation (const char *text)
{
  static const char *const forms[][2] = {
    { "，", "," },     { "、", "," },     { "（", "(" }, { "）", ")" }, { "［", "[" }, { "］", "]" },
    { "【", "[" },     { "】", "]" },     { "－", "-" }, { "−", "-" },  { "？", "?" }, { "．", "." },
    { "\u3000", " " }, { "\u00a0", " " }, { "０", "0" }, { "１", "1" }, { "２", "2" }, { "３", "3" },
    { "４", "4" },     { "５", "5" },     { "６", "6" }, { "７", "7" }, { "８", "8" }, { "９", "9" },
    { "＝", "=" },     { "×", "," },
  };
  GString *plain = g_string_new (text);

  for (gsize i = 0; !g_str_is_ascii (plain->str) && i < G_N_ELEMENTS (forms); i++)
    g_string_replace (plain, forms[i][0], forms[i][1], 0);
  return g_strstrip (g_string_free (plain, FALSE));
}

/* Returns: (nullable): the bracket that closes the one at @open */
static char *
find_closing (char *open)
{
  int depth = 0;

  for (char *c = open; *c != '\0'; c++)
    {
      depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
      if (depth == 0)
        return c;
    }
  return NULL;
}

static char *
strip_brackets (char *text)
{
  char *last = text + strlen (text) - (*text != '\0');

  if ((*text != '[' || *last != ']') && (*text != '(' || *last != ')'))
    return text;
  if (find_closing (text) != last)
    return text;
  *last = '\0';
  return g_strstrip (text + 1);
}

/* An item of sizes joined by `x` or spaces is several; any other text, such as `box2x2`, is one. */
static void
add_item (GStrvBuilder *items, const char *item)
{
  static const char sizes[] =
      "^(-?[0-9]+|\\?|[A-Za-z_]\\w*(?=\\s)|[BN](?=x))((\\s*[xX]\\s*)(-?[0-9]+|\\?))+$";
  static const char numbers[] = "^[-+]?[0-9.][0-9.eE+-]*(\\s+[-+]?[0-9.][0-9.eE+-]*)+$";
  g_auto (GStrv) parts = NULL;

  if (strpbrk (item, "xX \t\n") != NULL && g_utf8_validate (item, -1, NULL))
    {
      if (g_regex_match_simple (sizes, item, 0, 0))
        parts = g_regex_split_simple ("(?<=[0-9?]|^[BN])\\s*[xX]\\s*|\\s+[xX]\\s*", item, 0, 0);
      else if (g_regex_match_simple (numbers, item, 0, 0))
        parts = g_regex_split_simple ("\\s+", item, 0, 0);
    }
  if (parts != NULL)
    g_strv_builder_addv (items, (const char **) parts);
  else
    g_strv_builder_add (items, item);
}

GStrv
graft_split_list (const char *text, GError **error)
{
  g_autofree char *plain = graft_normalize_punctuation (text);
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();
  char *item = strip_brackets (plain);

  while (*item != '\0')
    {
      char *end = item;
      gboolean is_last;

      for (; *end != '\0' && *end != ','; end++)
        if (g_str_has_prefix (end, "\\,") || g_str_has_prefix (end, "\\\\"))
          end++;
        else if (*end == ')' || *end == ']'
                 || ((*end == '(' || *end == '[') && (end = find_closing (end)) == NULL))
          {
            graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The brackets in “%s” do not match"), text);
            return NULL;
          }
      is_last = *end == '\0';
      *end = '\0';
      if (*g_strstrip (item) == '\0')
        {
          graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The list “%s” has an empty item"), text);
          return NULL;
        }
      add_item (items, item);
      item = is_last ? end : end + 1;
    }
  return g_strv_builder_end (items);
}
