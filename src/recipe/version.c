#include "recipe/version.h"

#include "line/words.h"

#include <string.h>

#define RECIPE_1 "# graft-cli edit MODEL --recipe THIS_FILE -o OUT"
#define JOURNAL_1 "# graft-journal 1"

const char *
graft_recipe_skip_mark (const char *line)
{
  static const char mark[] = "\xef\xbb\xbf";

  return g_str_has_prefix (line, mark) ? line + strlen (mark) : line;
}

/* In version 1, a move in an inner graph left the callers alone unless it said otherwise. */
static void
append_upgraded (GString *text, const char *line)
{
  g_auto (GStrv) words = graft_words_split (line, NULL);
  const char *const *list = (const char *const *) words;
  g_autoptr (GString) rewritten = g_string_new (NULL);

  if (words == NULL || (g_strcmp0 (words[0], "move-input") != 0 && g_strcmp0 (words[0], "move-output") != 0)
      || g_strv_contains (list, "--with-callers") || g_strv_contains (list, "--alone"))
    {
      g_string_append (text, line);
      return;
    }
  for (guint i = 0; words[i] != NULL; i++)
    graft_words_append (rewritten, words[i]);
  g_string_append_printf (text, "%s --alone", rewritten->str);
}

/* Files may have been joined, so each header holds until the next. */
char *
graft_recipe_upgrade (const char *text)
{
  GString *upgraded = g_string_new (NULL);
  gboolean is_old = FALSE;

  while (*text != '\0')
    {
      gsize length = strcspn (text, "\r\n"), n_breaks = strspn (text + length, "\r\n");
      g_autofree char *whole = g_strndup (text, length);
      const char *line = graft_recipe_skip_mark (whole);

      if (g_str_has_prefix (line, "# graft-"))
        is_old = g_str_has_prefix (line, RECIPE_1) || g_str_equal (line, JOURNAL_1);
      if (g_str_equal (line, JOURNAL_1))
        g_string_append_len (upgraded, GRAFT_JOURNAL_HEADER, strlen (GRAFT_JOURNAL_HEADER) - 1);
      else if (is_old)
        append_upgraded (upgraded, line);
      else
        g_string_append (upgraded, line);
      g_string_append_len (upgraded, text + length, (gssize) n_breaks);
      text += length + n_breaks;
    }
  return g_string_free (upgraded, FALSE);
}
