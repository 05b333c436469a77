/* Where in the user's program a node comes from, as far as its exporter has said. */
#include "app/inspector/page.h"

static const char *
find_metadata (const GraftNode *node, const char *key)
{
  for (guint i = 0; i < node->n_metadata; i++)
    if (strcmp (node->metadata[i].key, key) == 0)
      return node->metadata[i].value;
  return "";
}

/* `: Net/encoder: pkg.Encoder/relu: aten.relu.default` lists each module with its class, then the call. */
static void
add_module (GraftPage *page, const GraftNode *node)
{
  g_auto (GStrv) levels = g_strsplit (find_metadata (node, "namespace"), "/", -1);
  guint count = g_strv_length (levels);
  g_auto (GStrv) parts = g_strsplit (count > 1 ? levels[count - 2] : "", ": ", 2);

  if (g_strv_length (parts) < 2)
    return;
  graft_page_add_text_if_any (page, _ ("Module"), parts[0]);

  const char *dot = strrchr (parts[1], '.');

  graft_row_set_full_text (graft_form_add_text (page->form, _ ("Class"), dot != NULL ? dot + 1 : parts[1]),
                           parts[1]);
}

/* Shows the innermost frame of @trace that lies outside PyTorch itself, if there is one.
 * Returns: whether @trace has frames at all */
static gboolean
add_source (GraftPage *page, const char *trace, const char *pattern, gboolean innermost_first)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) best = NULL;
  gboolean best_is_own = FALSE;

  for (g_regex_match (regex, trace, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_auto (GStrv) frame = g_match_info_fetch_all (match);
      gboolean is_own = strstr (g_strdelimit (frame[1], "\\", '/'), "/torch/") == NULL;

      if (best == NULL || is_own > best_is_own || (is_own == best_is_own && !innermost_first))
        {
          g_strfreev (best);
          best = g_steal_pointer (&frame);
          best_is_own = is_own;
        }
    }
  if (best == NULL)
    return FALSE;

  g_autofree char *file = g_path_get_basename (best[1]);
  g_autofree char *place = g_strdup_printf ("%s:%s", file, best[2]);

  graft_row_set_full_text (graft_form_add_text (page->form, _ ("Source"), place), best[1]);
  if (best[3] != NULL)
    gtk_widget_add_css_class (GTK_WIDGET (graft_form_add_text (page->form, NULL, best[3])), "code");
  return TRUE;
}

gboolean
graft_page_add_provenance (GraftPage *page, const GraftNode *node)
{
  const char *trace = find_metadata (node, "pkg.torch.onnx.stack_trace");

  add_module (page, node);
  if (*trace != '\0'
      && add_source (page, trace, "^ *File \"(.+)\", line (\\d+).*(?:\\n +(?!File )(\\S.*))?", FALSE))
    return FALSE;
  return node->doc[0] != '\0' && add_source (page, node->doc, "^(.+\\.py)\\((\\d+)\\): ", TRUE);
}
