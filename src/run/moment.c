#include "run/moment.h"

#include "run/describe.h"

gboolean
graft_node_is_loop (const GraftNode *node)
{
  return graft_node_has_graphs (node) && !graft_node_is (node, "If");
}

gboolean
graft_node_has_inside (const GraftNode *node)
{
  return graft_node_has_graphs (node) || graft_model_find_function (node->graph->model, node) != NULL;
}

GPtrArray *
graft_node_list_inside (const GraftNode *node)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  GPtrArray *graphs = g_ptr_array_new ();

  if (function != NULL)
    g_ptr_array_add (graphs, function->body);
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      g_ptr_array_add (graphs, node->attrs[i].graphs[k]);
  return graphs;
}

static void
add_visit (GraftMoment *moment, const GraftVisit *visit)
{
  if (visit == NULL)
    return;
  add_visit (moment, visit->outer);
  moment->visit = visit->number;
  if (visit->graph->function != NULL)
    moment->call = visit->node->id;
  else if (graft_node_is_loop (visit->node) && moment->n_loops < GRAFT_MAX_LOOP_DEPTH)
    moment->iteration[moment->n_loops++] = visit->trip;
}

void
graft_moment_init (GraftMoment *moment, const GraftVisit *visit)
{
  moment->visit = moment->call = moment->n_loops = 0;
  add_visit (moment, visit);
}

char *
graft_moment_to_string (const GraftMoment *moment, const GraftModel *model)
{
  const GraftNode *call = graft_model_get_node (model, moment->call);
  g_autoptr (GString) trips = g_string_new (NULL);

  for (guint i = 0; i < moment->n_loops; i++)
    g_string_append_printf (trips, "%s%" G_GUINT64_FORMAT, i > 0 ? "," : "", moment->iteration[i]);
  if (call != NULL && moment->n_loops > 0)
    return g_strdup_printf (_ ("iteration %s of the call “%s”"), trips->str, graft_node_get_label (call));
  if (call != NULL)
    return g_strdup_printf (_ ("the call “%s”"), graft_node_get_label (call));
  return moment->n_loops > 0 ? g_strdup_printf (_ ("iteration %s"), trips->str) : NULL;
}

char *
graft_describe_place_at (const GraftValue *value, const GraftMoment *moment)
{
  g_autofree char *place = graft_describe_place (value);
  g_autofree char *when = graft_moment_to_string (moment, value->graph->model);

  /* Translators: a value and its node, then "iteration 2" or the call of a function. */
  return when != NULL ? g_strdup_printf (_ ("%s, in %s"), place, when) : g_steal_pointer (&place);
}
