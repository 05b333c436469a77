#include "transform/fix/downstream.h"

typedef struct
{
  GQueue nodes;
  GHashTable *members;
} Pending;

static void
add_pending (Pending *pending, const GraftNode *node)
{
  if (node != NULL && g_hash_table_add (pending->members, (gpointer) node))
    g_queue_push_tail (&pending->nodes, (gpointer) node);
}

/* A reader in an inner graph is reached through its owner, which knows whether that graph runs at all. */
static void
add_readers (Pending *pending, const GraftValue *value)
{
  for (guint i = 0; i < value->n_uses; i++)
    add_pending (pending, graft_node_get_ancestor_in (value->uses[i].node, value->graph));
  if (graft_value_is_output (value))
    add_pending (pending, value->graph->owner);
}

/* No fix changes a number that was known, so it is enough to see whether there are any. */
static gboolean
says_the_same (const GraftInfo *a, const GraftInfo *b)
{
  return graft_info_same_type (a, b) && (a->tensor == NULL) == (b->tensor == NULL)
         && (a->elements == NULL) == (b->elements == NULL);
}

static void
infer_node (Pending *pending, GraftShapes *shapes, const GraftNode *node)
{
  g_autoptr (GPtrArray) earlier = graft_info_array_new ();

  for (guint i = 0; i < node->n_outputs; i++)
    g_ptr_array_add (earlier, graft_info_ref (graft_shapes_get (shapes, node->outputs[i])));
  graft_shapes_update_node (shapes, node, NULL);
  for (guint i = 0; i < node->n_outputs; i++)
    if (!says_the_same (earlier->pdata[i], graft_shapes_get (shapes, node->outputs[i])))
      add_readers (pending, node->outputs[i]);
}

void
graft_fix_infer_downstream (const GraftModel *model, GraftShapes *shapes, const GraftNode *node,
                            GraftId first_new, gint64 *budget)
{
  g_autoptr (GHashTable) members = g_hash_table_new (NULL, NULL);
  Pending pending = { G_QUEUE_INIT, members };

  for (GraftId id = first_new; id < graft_model_node_id_limit (model); id++)
    add_pending (&pending, graft_model_get_node (model, id));
  add_pending (&pending, node);
  while (*budget > 0 && (node = g_queue_pop_head (&pending.nodes)) != NULL)
    {
      g_hash_table_remove (members, node);
      *budget -= 1 + node->n_inputs;
      infer_node (&pending, shapes, node);
    }
  g_queue_clear (&pending.nodes);
}
