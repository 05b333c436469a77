#include "transform/batch/loop.h"

#include "transform/batch/relocate.h"

typedef struct
{
  GraftMender *mender;
  GraftNode *scan;
  GraftGraph *body;
} Loop;

/* Returns: a new input or output of the body, for one sample of @value */
static GraftValue *
add_sample (const Loop *loop, GraftRole role, const GraftValue *value)
{
  g_autofree char *wish = g_strconcat (value->name, "_sample", NULL);
  g_autoptr (GraftInfo) type =
      graft_build_declared_type (graft_shapes_get (loop->mender->plan->frozen, value));
  GraftValue *sample = graft_build_value (loop->body, wish);

  graft_graph_add_entry (loop->body, role, sample, type);
  return sample;
}

static void
replace_in_body (const Loop *loop, GraftValue *value, GraftValue *other)
{
  g_autofree GraftUse *uses = g_memdup2 (value->uses, value->n_uses * sizeof *uses);

  for (guint i = 0, count = value->n_uses; i < count; i++)
    if (graft_node_get_ancestor_in (uses[i].node, loop->body) != NULL)
      graft_node_set_input (uses[i].node, uses[i].index, other);
}

static void
pass_in (const Loop *loop, GraftValue *value)
{
  GraftMend move = { GRAFT_MEND_MOVE, .value = value,
                     .from = graft_batch_plan_get_place (loop->mender->plan, value),
                     .to = graft_place_on_extra_axis (0) };

  if (move.from.kind == GRAFT_PLACE_NONE)
    {
      replace_in_body (loop, value, graft_mender_pin (loop->mender, value));
      return;
    }
  graft_node_set_input (loop->scan, loop->scan->n_inputs, graft_relocate_move (loop->mender, &move, value));
  replace_in_body (loop, value, add_sample (loop, GRAFT_ROLE_INPUT, value));
}

/* A result that is read after the loop stays outside, with its name, and becomes one of the Scan. */
static void
move_into_body (const Loop *loop, GraftNode *node)
{
  g_autofree GraftValue **results = g_memdup2 (node->outputs, node->n_outputs * sizeof *results);

  for (guint i = 0; i < node->n_outputs; i++)
    if (graft_batch_plan_get_place (loop->mender->plan, results[i]).kind != GRAFT_PLACE_NONE)
      graft_node_set_output (loop->scan, loop->scan->n_outputs, results[i]);
    else if (results[i] != NULL)
      graft_build_remove_entries (results[i], GRAFT_ROLE_VALUE_INFO);
  graft_node_move (node, loop->body, NULL);
  for (guint i = 0; i < node->n_outputs; i++)
    if (results[i] != NULL && results[i]->producer == loop->scan)
      graft_node_set_output (node, i, add_sample (loop, GRAFT_ROLE_OUTPUT, results[i]));
}

void
graft_mender_add_loop (GraftMender *self, const GraftMend *mend)
{
  GraftModel *model = self->plan->model;
  const char *label = graft_node_get_label (mend->node);
  g_autofree char *wish = g_strconcat (label, "/each_sample", NULL);
  g_autofree char *name = graft_model_dup_unique_node_name (model, wish);
  Loop loop = {
    self, graft_graph_add_node (model->graph, mend->nodes->pdata[mend->nodes->len - 1], "", "Scan", name),
    graft_model_add_graph (model, name)
  };

  graft_node_set_attr (loop.scan, &(GraftAttr){ "body", GRAFT_ATTR_GRAPH, 1, .graphs = &loop.body });
  graft_builder_in (self->b, model->graph, loop.scan, label);
  g_ptr_array_extend (self->b->sources, mend->crossing, NULL, NULL);
  for (guint i = 0; i < mend->nodes->len; i++)
    move_into_body (&loop, mend->nodes->pdata[i]);
  for (guint i = 0; i < loop.scan->n_outputs; i++)
    replace_in_body (&loop, loop.scan->outputs[i],
                     graft_graph_get_entry (loop.body, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = 0; i < mend->crossing->len; i++)
    pass_in (&loop, mend->crossing->pdata[i]);
  graft_node_set_int (loop.scan, "num_scan_inputs", loop.scan->n_inputs);
}
