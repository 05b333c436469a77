#include "compare/vouching.h"

#include "ops/op.h"
#include "run/moment.h"

typedef enum
{
  UNCOVERED,
  COVERED,
  COVERED_WITH_SOURCES,
} Cover;

struct _GraftVouching
{
  guint8 *covers; /* of Cover, by value id */
  gboolean strict;
};

GraftVouching *
graft_vouching_new (const GraftModel *model, gboolean strict)
{
  GraftVouching *vouching = g_new (GraftVouching, 1);

  vouching->covers = g_new0 (guint8, graft_model_value_id_limit (model));
  vouching->strict = strict;
  return vouching;
}

void
graft_vouching_free (GraftVouching *vouching)
{
  g_free (vouching->covers);
  g_free (vouching);
}

static void
collect_sources (const GraftValue *value, GPtrArray *sources)
{
  const GraftNode *node = value->producer;
  const GraftOp *op = node != NULL ? graft_op_for_node (node) : NULL;
  g_autoptr (GPtrArray) inside = node != NULL ? graft_node_list_inside (node) : NULL;

  if (node == NULL || (op != NULL && op->axes == GRAFT_AXES_MEASURE))
    return;
  for (guint i = 0; i < node->n_inputs; i++)
    {
      GraftInputRole role = graft_op_get_input_trait (op, i)->role;

      if (node->inputs[i] != NULL && role != GRAFT_INPUT_SHAPE_ONLY && role != GRAFT_INPUT_TYPE_ONLY)
        g_ptr_array_add (sources, node->inputs[i]);
    }

  /* One sound call says nothing of a function's other calls. */
  for (guint i = 0; i < inside->len && graft_node_has_graphs (node); i++)
    {
      const GraftGraph *graph = inside->pdata[i];
      guint index = value->producer_index + graft_node_is (node, "Loop");

      if (index < graft_graph_count (graph, GRAFT_ROLE_OUTPUT))
        g_ptr_array_add (sources, graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, index)->value);
    }
}

void
graft_vouching_add (GraftVouching *vouching, const GraftValue *value, gboolean with_sources)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  vouching->covers[value->id] = MAX (vouching->covers[value->id], COVERED);
  if (with_sources)
    g_ptr_array_add (pending, (gpointer) value);
  while (pending->len > 0)
    {
      const GraftValue *next = g_ptr_array_steal_index (pending, pending->len - 1);
      const GraftOp *op = next->producer != NULL ? graft_op_for_node (next->producer) : NULL;

      if (vouching->covers[next->id] == COVERED_WITH_SOURCES)
        continue;
      vouching->covers[next->id] = COVERED_WITH_SOURCES;
      if (!vouching->strict || op == NULL || op->axes != GRAFT_AXES_LAYER_NORM)
        collect_sources (next, pending);
    }
}

gboolean
graft_vouching_covers (const GraftVouching *vouching, const GraftValue *value)
{
  return vouching->covers[value->id] != UNCOVERED;
}

void
graft_vouching_collect_suspects (const GraftVouching *vouching, const GraftValue *value, GArray *nodes)
{
  g_autoptr (GHashTable) suspects = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  for (collect_sources (value, pending); pending->len > 0;)
    {
      const GraftValue *next = g_ptr_array_steal_index (pending, pending->len - 1);

      if (next->producer != NULL && !graft_vouching_covers (vouching, next) && !graft_value_is_stored (next)
          && g_hash_table_add (suspects, next->producer))
        {
          g_array_append_val (nodes, next->producer->id);
          collect_sources (next, pending);
        }
    }
}
