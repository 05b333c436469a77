#include "check/use.h"

#include "check/checker.h"

static gboolean
is_dead_end (const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      return FALSE;
  return TRUE;
}

GPtrArray *
graft_graph_list_unused_constants (const GraftGraph *graph)
{
  GPtrArray *values = g_ptr_array_new ();

  GRAFT_FOR_EACH_NODE (node, graph)
    if (graft_node_is (node, "Constant") && is_dead_end (node) && graft_node_get_output (node, 0) != NULL)
      g_ptr_array_add (values, node->outputs[0]);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    {
      GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value;

      /* An inner graph's inputs go by position, so they stay even when unused. */
      if (!graft_value_is_used (value)
          && (graph->owner == NULL || graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL))
        g_ptr_array_add (values, value);
    }
  return values;
}

/* Exporters leave these by the hundred, so a graph gets one finding for them all. */
static void
check_constants (GraftChecker *self, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) unused = graft_graph_list_unused_constants (graph);
  const GraftValue *first = unused->len > 0 ? unused->pdata[0] : NULL;
  GraftFinding *finding;

  if (first == NULL)
    return;
  finding = graft_checker_add (self, GRAFT_FINDING_DEAD_NODE, first->producer, first,
                               _ ("Remove what is unused to make the file smaller."),
                               _ ("Nothing reads the constant “%s”."), first->name);
  if (unused->len > 1)
    graft_finding_extend (
        finding, g_dngettext (GETTEXT_PACKAGE, "%u more is unused.", "%u more are unused.", unused->len - 1),
        unused->len - 1);
}

/* Only the end of a dead branch is blamed. */
static void
check_dead_ends (GraftChecker *self, const GraftGraph *graph)
{
  GRAFT_FOR_EACH_NODE (node, graph)
    if (is_dead_end (node) && !graft_node_is (node, "Constant"))
      graft_checker_add (self, GRAFT_FINDING_DEAD_NODE, node, graft_node_get_output (node, 0),
                         _ ("Remove it with whatever only it needs, or make its result an output."),
                         _ ("Nothing reads the result of “%s”, and it is no output."),
                         graft_node_get_label (node));
}

void
graft_check_use (GraftChecker *self)
{
  if (graft_graph_count (self->model->graph, GRAFT_ROLE_OUTPUT) == 0)
    {
      graft_checker_add (self, GRAFT_FINDING_NO_OUTPUT, NULL, NULL, _ ("Make a value an output."),
                         _ ("The model has no outputs, so it computes nothing."));
      return;
    }
  for (guint i = 0; i < self->graphs->len; i++)
    {
      check_dead_ends (self, self->graphs->pdata[i]);
      check_constants (self, self->graphs->pdata[i]);
    }
}
