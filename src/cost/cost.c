#include "cost/cost.h"

#include <string.h>

static const GraftInfo *
info_of (const GraftShapes *shapes, const GraftValue *value)
{
  return value != NULL ? graft_shapes_get (shapes, value) : graft_info_unknown ();
}

static GraftDim
size_of (const GraftInfo *info, int axis)
{
  if (axis >= info->rank || axis < -info->rank)
    return graft_dim_unknown ();
  return info->dims[axis < 0 ? axis + info->rank : axis];
}

/* The elements of one slice along the first axis, such as one filter. */
static GraftDim
slice_size (const GraftInfo *info)
{
  return info->rank > 0 ? graft_dim_product (info->dims + 1, info->rank - 1) : graft_dim_unknown ();
}

typedef struct
{
  const GraftNode *node;
  const GraftShapes *shapes;
  const GraftInfo *data, *weights, *result;
} Layer;

static GraftDim
conv_macs (const Layer *layer)
{
  return graft_dim_mul (graft_info_count (layer->result), slice_size (layer->weights));
}

static GraftDim
conv_transpose_macs (const Layer *layer)
{
  return graft_dim_mul (graft_info_count (layer->data), slice_size (layer->weights));
}

static GraftDim
product_macs (const Layer *layer)
{
  int summed_axis = graft_node_get_int (layer->node, "transA", 0) != 0 ? -2 : -1;

  return graft_dim_mul (graft_info_count (layer->result), size_of (layer->data, summed_axis));
}

static GraftDim
recurrent_macs (const Layer *layer)
{
  const GraftInfo *recurrence = info_of (layer->shapes, graft_node_get_input (layer->node, 2));
  GraftDim steps = graft_dim_mul (size_of (layer->data, 0), size_of (layer->data, 1));

  return graft_dim_mul (steps,
                        graft_dim_add (graft_info_count (layer->weights), graft_info_count (recurrence)));
}

/* Scores and their weighted sum, and the projection where the operator makes its own. */
static GraftDim
attention_macs (const Layer *layer)
{
  const GraftInfo *query = layer->data, *key = layer->weights, *result = layer->result;

  if (key->rank == 2)
    return graft_dim_add (
        graft_dim_mul (graft_info_count (query), size_of (key, 1)),
        graft_dim_mul (graft_dim_mul (graft_info_count (result), size_of (query, 1)), graft_dim_int (2)));
  /* Earlier keys add a length that these inputs do not show. */
  for (guint i = 1; i < layer->node->n_outputs; i++)
    if (layer->node->outputs[i] != NULL)
      return graft_dim_unknown ();
  return graft_dim_mul (graft_dim_add (graft_info_count (query), graft_info_count (result)),
                        size_of (key, -2));
}

static GraftDim
einsum_macs (const Layer *layer)
{
  const char *equation = graft_node_get_string (layer->node, "equation", "");
  GraftDim macs = graft_dim_int (1);
  gboolean seen[256] = { FALSE };
  guint input = 0;
  int axis = 0;

  if (layer->node->n_inputs < 2)
    return graft_dim_int (0);
  if (strchr (equation, '.') != NULL || layer->node->n_inputs > 2)
    return graft_dim_unknown ();
  for (const guchar *c = (const guchar *) equation; *c != '\0' && *c != '-'; c++)
    if (*c == ',')
      {
        input++;
        axis = 0;
      }
    else if (*c != ' ')
      {
        if (!seen[*c])
          macs = graft_dim_mul (macs, size_of (input == 0 ? layer->data : layer->weights, axis));
        seen[*c] = TRUE;
        axis++;
      }
  return macs;
}

static const struct
{
  const char *op_type;
  guint weights_input;
  GraftDim (*count) (const Layer *layer);
} layers[] = {
  { "Conv", 1, conv_macs },
  { "ConvInteger", 1, conv_macs },
  { "DeformConv", 1, conv_macs },
  { "FusedConv", 1, conv_macs },
  { "QLinearConv", 3, conv_macs },
  { "ConvTranspose", 1, conv_transpose_macs },
  { "MatMul", 1, product_macs },
  { "Gemm", 1, product_macs },
  { "FusedMatMul", 1, product_macs },
  { "MatMulInteger", 1, product_macs },
  { "MatMulNBits", 1, product_macs },
  { "QLinearMatMul", 3, product_macs },
  { "RNN", 1, recurrent_macs },
  { "GRU", 1, recurrent_macs },
  { "LSTM", 1, recurrent_macs },
  { "Attention", 1, attention_macs },
  { "MultiHeadAttention", 1, attention_macs },
  { "GroupQueryAttention", 1, attention_macs },
  { "Einsum", 1, einsum_macs },
};

typedef struct
{
  const GraftShapes *shapes;
  GHashTable *seen; /* constants and function bodies */
  GraftCost cost;
  guint depth; /* of bodies, whose number of runs is not known */
} Tally;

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
    tally->cost.parameters += count.value;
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

  for (guint i = 0; i < node->n_inputs; i++)
    add_constant (tally, node->inputs[i]);
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      add_body (tally, node->attrs[i].graphs[k]);
  if (function != NULL)
    add_body (tally, function->body);

  for (gsize i = 0; function == NULL && i < G_N_ELEMENTS (layers); i++)
    if (g_str_equal (node->op_type, layers[i].op_type))
      {
        Layer layer = {
          node,
          tally->shapes,
          info_of (tally->shapes, graft_node_get_input (node, 0)),
          info_of (tally->shapes, graft_node_get_input (node, layers[i].weights_input)),
          info_of (tally->shapes, graft_node_get_output (node, 0)),
        };

        tally->cost.macs = tally->depth > 0 ? graft_dim_unknown ()
                                            : graft_dim_add (tally->cost.macs, layers[i].count (&layer));
      }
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

static guint
hash_operator (gconstpointer node)
{
  return g_str_hash (((const GraftNode *) node)->op_type);
}

static gboolean
same_operator (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const GraftNode *) a)->op_type, ((const GraftNode *) b)->op_type)
         && g_str_equal (graft_node_get_domain (a), graft_node_get_domain (b));
}

static int
compare_counts (gconstpointer first, gconstpointer second)
{
  const GraftOpCount *a = first, *b = second;

  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : strcmp (a->op_type, b->op_type);
}

GArray *
graft_count_operators (const GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GHashTable) places = g_hash_table_new (hash_operator, same_operator);
  GArray *counts = g_array_new (FALSE, FALSE, sizeof (GraftOpCount));

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      {
        gpointer place;

        if (!g_hash_table_lookup_extended (places, node, NULL, &place))
          {
            place = GUINT_TO_POINTER (counts->len);
            g_hash_table_insert (places, node, place);
            g_array_append_vals (counts, &(GraftOpCount){ graft_node_get_domain (node), node->op_type, 0 },
                                 1);
          }
        g_array_index (counts, GraftOpCount, GPOINTER_TO_UINT (place)).count++;
      }
  g_array_sort (counts, compare_counts);
  return counts;
}
