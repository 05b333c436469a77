#include "cost/cost.h"

#include "cost/layer.h"
#include "ops/op.h"

typedef struct
{
  const GraftShapes *shapes;
  GHashTable *seen; /* constants and function bodies */
  GraftCost cost;
  guint depth; /* of bodies, whose number of runs is not known */
} Tally;

/* Packed weights may be reshaped on their way to the node that unpacks them. */
#define MAX_RESHAPES 3

/* Returns: how many of the model's own numbers the @elements of @value are to its readers */
static gint64
count_parameters (const GraftShapes *shapes, const GraftValue *value, gint64 elements, int reshapes)
{
  gint64 most = value == NULL || value->n_uses == 0 ? elements : 0;

  for (guint i = 0; value != NULL && i < value->n_uses; i++)
    {
      const GraftUse *use = &value->uses[i];
      const GraftOp *op = graft_op_for_node (use->node);
      GraftInputRole role = graft_op_get_input_trait (op, use->index)->role;
      GraftDim packed = graft_node_count_packed (shapes, use->node, use->index);

      if (role == GRAFT_INPUT_MOVED && op->axes == GRAFT_AXES_RESHAPE && reshapes < MAX_RESHAPES)
        packed = graft_dim_int (
            count_parameters (shapes, graft_node_get_output (use->node, 0), elements, reshapes + 1));
      if (role != GRAFT_INPUT_SCALE && role != GRAFT_INPUT_ZERO_POINT)
        most = MAX (most, graft_dim_is_int (packed) ? packed.value : elements);
    }
  return most;
}

static void
add_constant (Tally *tally, const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
  const GraftInfo *info;
  GraftDim count;

  if (weight == NULL || !g_hash_table_add (tally->seen, (gpointer) value))
    return;
  info = graft_weight_get_info (weight);
  count = graft_info_count (info);
  tally->cost.bytes += graft_weight_get_byte_size (weight);
  if (info->dtype != GRAFT_DTYPE_INT64 && info->dtype != GRAFT_DTYPE_BOOL && count.value > 0
      && count.value <= GRAFT_MAX_ELEMENTS && tally->cost.parameters < G_MAXINT64 / 2)
    tally->cost.parameters +=
        MIN (count_parameters (tally->shapes, value, count.value, 0), 8 * GRAFT_MAX_ELEMENTS);
}

static void add_node (Tally *tally, const GraftNode *node);

static void
add_body (Tally *tally, const GraftGraph *body)
{
  if (tally->depth >= GRAFT_MAX_CALL_DEPTH || !g_hash_table_add (tally->seen, (gpointer) body))
    return;
  tally->depth++;
  GRAFT_FOR_EACH_NODE (node, body)
    add_node (tally, node);
  tally->depth--;
}

static void
add_node (Tally *tally, const GraftNode *node)
{
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);
  GraftDim macs;

  for (guint i = 0; i < node->n_inputs; i++)
    add_constant (tally, node->inputs[i]);
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      add_body (tally, node->attrs[i].graphs[k]);
  if (function != NULL)
    add_body (tally, function->body);

  macs = function != NULL ? graft_dim_int (0) : graft_node_count_macs (tally->shapes, node);
  if (tally->depth > 0 && !graft_dim_is (macs, 0))
    macs = graft_dim_unknown ();
  if (graft_dim_is_unknown (macs) && tally->cost.uncounted == NULL)
    tally->cost.uncounted = node;
  tally->cost.macs = graft_dim_add (tally->cost.macs, macs);
}

GraftCost
graft_cost_of_nodes (const GraftShapes *shapes, const GraftNode *const *nodes, guint count)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Tally tally = { shapes, seen };

  for (guint i = 0; i < count; i++)
    add_node (&tally, nodes[i]);
  return tally.cost;
}

GraftCost
graft_cost_of_model (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Tally tally = { shapes, seen };

  GRAFT_FOR_EACH_NODE (node, model->graph)
    add_node (&tally, node);
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER); i++)
    add_constant (&tally, graft_graph_get_entry (model->graph, GRAFT_ROLE_INITIALIZER, i)->value);
  return tally.cost;
}
