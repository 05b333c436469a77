#include "transform/simplify/facts.h"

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
  if (g_hash_table_size (frozen) == 0)
    return TRUE;

  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    {
      if (!graft_job_check (job, error))
        return FALSE;
      graft_shapes_update_node (self->shapes, node, NULL);
      n_faults = note_faults (self, n_faults, frozen);
      if (g_hash_table_contains (frozen, node))
        forget_sizes (self, node);
    }
  return TRUE;
}
