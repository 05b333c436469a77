#include "transform/simplify/facts.h"

/* An input that something is appended to, such as an attention cache, starts out empty. */
static void
collect_growing_sizes (const GraftShapes *shapes, const GraftValue *input, GHashTable *symbols)
{
  const GraftInfo *info = graft_shapes_get (shapes, input);

  for (guint i = 0; info->rank > 0 && i < input->n_uses; i++)
    {
      gint64 axis = graft_node_get_int (input->uses[i].node, "axis", 0);
      const char *symbol;

      if (!graft_node_is (input->uses[i].node, "Concat") || axis < -info->rank || axis >= info->rank)
        continue;
      symbol = graft_dim_get_symbol (info->dims[(axis + info->rank) % info->rank]);
      if (symbol != NULL)
        g_hash_table_add (symbols, (gpointer) symbol);
    }
}

static GraftDim
allow_zero (GraftDim symbol, gpointer symbols)
{
  g_autofree char *name = NULL;

  if (!g_hash_table_contains (symbols, graft_dim_get_symbol (symbol)))
    return symbol;
  name = g_strconcat (graft_dim_get_symbol (symbol), " or 0", NULL);
  return graft_dim_data_symbol (name);
}

/* Returns: whether any input changed */
static gboolean
allow_empty_caches (GraftRewriter *self)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);
  g_autoptr (GHashTable) symbols = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < inputs->len; i++)
    collect_growing_sizes (self->shapes, inputs->pdata[i], symbols);
  for (guint i = 0; i < inputs->len && g_hash_table_size (symbols) > 0; i++)
    {
      g_autoptr (GraftInfo) info =
          graft_info_substitute (graft_shapes_get (self->shapes, inputs->pdata[i]), allow_zero, symbols);

      graft_shapes_set (self->shapes, inputs->pdata[i], info);
    }
  return g_hash_table_size (symbols) > 0;
}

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
  self->shapes = graft_infer (self->model, NULL, job, error);
  if (self->shapes == NULL)
    return FALSE;
  n_faults = note_faults (self, 0, frozen);
  if (!allow_empty_caches (self) && g_hash_table_size (frozen) == 0)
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
