#include "transform/simplify/facts.h"

#include "batch/place.h"

/* Keeps only the type and rank of what @node and the nodes inside it give. */
static void
forget_sizes (GraftRewriter *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        const GraftInfo *info = graft_shapes_get (self->shapes, node->outputs[i]);
        g_autoptr (GraftInfo) bare = info->kind == GRAFT_KIND_TENSOR
                                         ? graft_info_new (info->dtype, info->rank, NULL)
                                         : graft_info_ref (graft_info_unknown ());

        graft_shapes_set (self->shapes, node->outputs[i], bare);
      }
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
      GRAFT_FOR_EACH_NODE (inner, node->attrs[i].graphs[j])
        forget_sizes (self, inner);
}

/* Unless it allows zeros, a Reshape takes a size that comes to 0 to mean "as in the input".
 * Returns: the first axis from @axis on where that could give another size, or -1 */
static int
find_doubtful_size (const GraftRewriter *self, const GraftNode *node, int axis)
{
  const GraftInfo *data, *target, *result;

  if (!graft_node_is (node, "Reshape") || graft_node_get_int (node, "allowzero", 0) != 0)
    return -1;
  data = graft_shapes_get (self->shapes, graft_node_get_input (node, 0));
  target = graft_shapes_get (self->shapes, graft_node_get_input (node, 1));
  result = graft_shapes_get (self->shapes, graft_node_get_output (node, 0));
  for (; target->elements != NULL && axis < result->rank && (data->rank < 0 || axis < data->rank); axis++)
    {
      GraftDim size = target->elements[axis];

      if (graft_dim_depends_on_data (size) && graft_dim_equal (size, graft_dim_int (0)) != GRAFT_NO
          && (data->rank < 0 || !graft_dim_is_multiple (data->dims[axis], size)))
        return axis;
    }
  return -1;
}

static void
rename_doubtful_sizes (GraftRewriter *self, const GraftNode *node)
{
  for (int axis = 0; (axis = find_doubtful_size (self, node, axis)) >= 0; axis++)
    {
      const GraftInfo *target = graft_shapes_get (self->shapes, node->inputs[1]);
      const GraftInfo *old = graft_shapes_get (self->shapes, node->outputs[0]);
      g_autoptr (GraftInfo) result = graft_info_new (old->dtype, old->rank, old->dims);

      for (int k = 0; k < result->rank; k++)
        if (k == axis || graft_dim_is (target->elements[k], -1))
          {
            g_autofree char *name = g_strdup_printf ("node%u_axis%d", node->id, k);

            result->dims[k] = graft_dim_data_symbol (name);
          }
      graft_shapes_set (self->shapes, node->outputs[0], result);
    }
}

static gboolean
has_doubtful_size (const GraftRewriter *self)
{
  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    if (find_doubtful_size (self, node, 0) >= 0)
      return TRUE;
  return FALSE;
}

/* @frozen: receives the nodes of the main graph that pin a size, or hold a node that does.
 * Returns: the number of faults, to give as @first next time */
static guint
note_faults (GraftRewriter *self, guint first, GHashTable *frozen)
{
  const GArray *faults = graft_shapes_get_faults (self->shapes);

  for (guint i = first; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);
      GraftNode *node = graft_model_get_node (self->model, fault->node);

      g_hash_table_add (self->faulty, node);
      if (fault->error->code == GRAFT_ERROR_FROZEN_DIM)
        g_hash_table_add (frozen, graft_node_get_ancestor_in (node, self->model->graph));
    }
  return faults->len;
}

gboolean
graft_rewriter_gather_facts (GraftRewriter *self, const GraftJob *job, GError **error)
{
  g_autoptr (GHashTable) frozen = g_hash_table_new (NULL, NULL);
  guint n_faults;

  g_clear_pointer (&self->shapes, graft_shapes_unref);
  g_hash_table_remove_all (self->faulty);
  self->shapes = graft_infer (self->model, &(GraftInferOptions){ self->input_types }, job, error);
  if (self->shapes == NULL)
    return FALSE;
  n_faults = note_faults (self, 0, frozen);
  if (g_hash_table_size (frozen) == 0 && !has_doubtful_size (self))
    return TRUE;

  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    {
      if (!graft_job_check (job, error))
        return FALSE;
      graft_shapes_update_node (self->shapes, node, NULL);
      rename_doubtful_sizes (self, node);
      n_faults = note_faults (self, n_faults, frozen);
      if (g_hash_table_contains (frozen, node))
        forget_sizes (self, node);
    }
  return TRUE;
}

GraftShapes *
graft_simplify_infer_facts (GraftModel *model, GHashTable *input_types, const GraftJob *job, GError **error)
{
  g_autoptr (GHashTable) faulty = g_hash_table_new (NULL, NULL);
  GraftRewriter self = { model, .input_types = input_types, .faulty = faulty };

  if (!graft_rewriter_gather_facts (&self, job, error))
    g_clear_pointer (&self.shapes, graft_shapes_unref);
  return self.shapes;
}
