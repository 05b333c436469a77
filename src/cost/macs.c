#include "cost/macs.h"
#include "ops/schema/schema.h"

#include <string.h>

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
  int row_axis = graft_node_get_int (layer->node, "transBatchA", 0) != 0 ? 0 : -2;
  int summed_axis = graft_node_get_int (layer->node, "transA", 0) != 0 ? row_axis : -1;

  return graft_dim_mul (graft_info_count (layer->result), size_of (layer->data, summed_axis));
}

static GraftDim
recurrent_macs (const Layer *layer)
{
  const GraftInfo *recurrence = graft_shapes_get (layer->shapes, graft_node_get_input (layer->node, 2));
  GraftDim steps = graft_dim_mul (size_of (layer->data, 0), size_of (layer->data, 1));

  return graft_dim_mul (steps,
                        graft_dim_add (graft_info_count (layer->weights), graft_info_count (recurrence)));
}

static gboolean
reads_cache (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  for (guint i = 0; schema != NULL && i < schema->n_inputs; i++)
    if (graft_node_get_input (node, i) != NULL && g_str_has_prefix (schema->inputs[i].name, "past"))
      return TRUE;
  return FALSE;
}

/* Scores and their weighted sum, and the projection where the operator makes its own. */
static GraftDim
attention_macs (const Layer *layer)
{
  const GraftInfo *query = layer->data, *key = layer->weights, *result = layer->result;

  /* Earlier keys add a length that these inputs do not show. */
  if (reads_cache (layer->node))
    return graft_dim_unknown ();
  if (key->rank == 2)
    return graft_dim_add (
        graft_dim_mul (graft_info_count (query), size_of (key, 1)),
        graft_dim_mul (graft_dim_mul (graft_info_count (result), size_of (query, 1)), graft_dim_int (2)));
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
        GraftDim size = size_of (input == 0 ? layer->data : layer->weights, axis++);

        if (!seen[*c])
          macs = graft_dim_mul (macs, size);
        /* A size of 1 is broadcast to the other input's. */
        seen[*c] |= !graft_dim_is (size, 1);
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

gboolean
graft_node_count_macs (const GraftShapes *shapes, const GraftNode *node, GraftDim *macs)
{
  for (gsize i = 0; i < G_N_ELEMENTS (layers); i++)
    if (g_str_equal (node->op_type, layers[i].op_type))
      {
        const Layer layer = {
          node,
          shapes,
          graft_shapes_get (shapes, graft_node_get_input (node, 0)),
          graft_shapes_get (shapes, graft_node_get_input (node, layers[i].weights_input)),
          graft_shapes_get (shapes, graft_node_get_output (node, 0)),
        };

        *macs = layers[i].count (&layer);
        return TRUE;
      }
  return FALSE;
}
