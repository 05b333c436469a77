#include "app/preview/badges.h"

#include "app/canvas/canvas.h"

static guint64
count_entries (const GraftResults *results, const GraftNode *node, const char *name)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);

  return attr != NULL && graft_attr_has_graphs (attr) && attr->count > 0
             ? graft_results_count_entries (results, attr->graphs[0]->id)
             : 0;
}

char *
graft_describe_entries (const GraftResults *results, const GraftNode *node)
{
  guint64 then = count_entries (results, node, "then_branch"),
          otherwise = count_entries (results, node, "else_branch");
  guint64 trips = count_entries (results, node, "body");

  if (then > 0 && otherwise > 0)
    return g_strdup_printf (_ ("then %.0f×, else %.0f×"), (double) then, (double) otherwise);
  if (then + otherwise > 0)
    return g_strdup (then > 0 ? _ ("then ran") : _ ("else ran"));
  if (!graft_node_is_loop (node) || (trips == 0 && graft_results_get_node_time (results, node->id) < 0))
    return NULL;
  if (graft_results_count_entries (results, node->graph->id) > 1)
    return g_strdup_printf (ngettext ("%.0f trip in all", "%.0f trips in all", trips), (double) trips);
  return g_strdup_printf (ngettext ("%.0f trip", "%.0f trips", trips), (double) trips);
}

void
graft_badge_canvas (GraftWorkspace *workspace)
{
  const GraftModel *model = graft_document_get_model (graft_workspace_get_document (workspace));
  GraftRunner *runner = graft_runner_of (workspace);
  const GraftResults *results = graft_runner_get_results (runner);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) badges = g_array_new (FALSE, FALSE, sizeof (GraftCanvasBadge));

  for (GraftId id = 1; results != NULL && id < graft_model_node_id_limit (model); id++)
    {
      const GraftNode *node = graft_model_get_node (model, id);
      char *text = node != NULL && graft_node_has_graphs (node) && !graft_runner_is_node_stale (runner, node)
                       ? graft_describe_entries (results, node)
                       : NULL;

      if (text == NULL)
        continue;
      g_ptr_array_add (texts, text);
      g_array_append_val (badges, ((GraftCanvasBadge){ id, text }));
    }
  graft_canvas_set_badges (graft_workspace_get_canvas (workspace), (const GraftCanvasBadge *) badges->data,
                           badges->len);
}
