/* Writes each layer on integers as a float layer, between the quantisers that it had built in. */
#include "tensor/convert.h"
#include "transform/dequantize/parts.h"

#define NONE (-1)
/* An operand is followed by its scale and its zero point. */
#define OPERAND_INPUTS 3

typedef struct _Layer Layer;

struct _Layer
{
  const char *op_type, *float_op;
  GraftValue *(*spell) (GraftBuilder *b, GraftNode *node, const Layer *layer);
  int first_operand, n_operands; /* 0 for all that follow */
  int result_scale, bias;
};

static GraftValue *
get_input (const GraftNode *node, int index)
{
  return index != NONE ? graft_node_get_input (node, (guint) index) : NULL;
}

static GraftValue *
refuse_form (GraftBuilder *b)
{
  graft_builder_refuse (
      b, "%s",
      _ ("Graft knows no float form of this layer as it is set up. Name the other layers to leave it out."));
  return graft_add_int (b, 0);
}

static GraftValue *
read_operand (GraftBuilder *b, GraftValue *codes, GraftValue *scale, GraftValue *zero, int axis)
{
  const GraftNode *source = codes != NULL ? codes->producer : NULL;

  if (codes == NULL || scale == NULL)
    return refuse_form (b);
  if (graft_value_is_stored (codes))
    return graft_add_dequantized (b, codes, scale, zero, axis, 1);
  if (graft_node_is (source, "DynamicQuantizeLinear") && scale == graft_node_get_output (source, 1))
    return source->inputs[0];
  if (!graft_dim_is (graft_info_count (graft_builder_info (b, scale)), 1))
    return refuse_form (b);
  return zero != NULL ? GRAFT_OP (b, "DequantizeLinear", codes, scale, zero)
                      : GRAFT_OP (b, "DequantizeLinear", codes, scale);
}

static GraftValue *
add_with_attrs (GraftBuilder *b, const GraftNode *node, const char *op_type, guint count,
                GraftValue *const *inputs)
{
  GraftValue *result = graft_add_op (b, op_type, count, inputs);

  for (guint i = 0; i < node->n_attrs && !graft_builder_has_failed (b); i++)
    {
      GraftAttr attr = node->attrs[i];

      attr.origin = NULL;
      if (!g_str_equal (attr.name, "channels_last"))
        graft_node_set_attr (result->producer, &attr);
    }
  if (!graft_builder_has_failed (b))
    graft_builder_settle (b, result->producer);
  return result;
}

static GraftValue *
add_bias (GraftBuilder *b, GraftValue *product, GraftValue *bias)
{
  return bias != NULL ? GRAFT_OP (b, "Add", product, bias) : product;
}

/* Layers with a scale for each operand */

/* The axis of the second operand that has an entry for each channel of the result. */
static int
get_channel_axis (const GraftNode *node, const Layer *layer)
{
  return g_str_equal (layer->float_op, "Conv") || graft_node_get_int (node, "transB", 0) != 0 ? 0 : -1;
}

/* A bias is counted in steps of the product. */
static GraftValue *
read_bias (GraftBuilder *b, const GraftNode *node, const GraftValue *bias)
{
  g_autoptr (GraftTensor) input_scale = graft_value_load_stored (node->inputs[1]);

  if (input_scale == NULL || input_scale->count != 1)
    return refuse_form (b);
  return graft_add_dequantized (b, bias, node->inputs[1 + OPERAND_INPUTS], NULL, -1,
                                graft_tensor_get_double (input_scale, 0)
                                    * graft_node_get_float (node, "alpha", 1));
}

static GraftValue *
add_softmax (GraftBuilder *b, const GraftNode *node, GraftValue *x)
{
  int axis = (int) graft_node_get_int (node, "axis", -1);

  if (graft_node_get_int (node, "opset", 13) >= 13 || axis == -1
      || axis == graft_builder_info (b, x)->rank - 1)
    return graft_add_softmax (b, "Softmax", x, axis);
  return b->opset < 13 ? graft_with_int (GRAFT_OP (b, "Softmax", x), "axis", axis) : refuse_form (b);
}

static GraftValue *
spell_scaled (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  int end = layer->n_operands > 0 ? layer->first_operand + layer->n_operands * OPERAND_INPUTS
                                  : (int) node->n_inputs;
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();

  if (g_str_equal (layer->float_op, "Where"))
    g_ptr_array_add (inputs, get_input (node, 0));
  for (int i = layer->first_operand; i < end; i += OPERAND_INPUTS)
    g_ptr_array_add (inputs, read_operand (b, get_input (node, i), get_input (node, i + 1),
                                           get_input (node, i + 2), get_channel_axis (node, layer)));
  if (graft_builder_has_failed (b) || inputs->len == 0 || graft_node_get_int (node, "channels_last", 0) != 0)
    return refuse_form (b);
  if (get_input (node, layer->bias) != NULL)
    g_ptr_array_add (inputs, read_bias (b, node, get_input (node, layer->bias)));
  if (g_str_equal (layer->float_op, "Softmax"))
    return add_softmax (b, node, inputs->pdata[0]);
  return add_with_attrs (b, node, layer->float_op, inputs->len, (GraftValue *const *) inputs->pdata);
}

/* Layers that are quantised as the model runs */

static GraftValue *
spell_dynamic (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  GraftValue *weights = read_operand (b, get_input (node, 1), get_input (node, 2), get_input (node, 3), -1);

  return add_bias (b, GRAFT_OP (b, "MatMul", node->inputs[0], weights), get_input (node, layer->bias));
}

static GraftValue *
spell_integer_to_float (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  GraftValue *left = read_operand (b, get_input (node, 0), get_input (node, 2), get_input (node, 4), -2);
  GraftValue *right = read_operand (b, get_input (node, 1), get_input (node, 3), get_input (node, 5), -1);

  return add_bias (b, GRAFT_OP (b, "MatMul", left, right), get_input (node, layer->bias));
}

/* Returns: (nullable): the one reader of @value, if it is that operator */
static GraftNode *
find_only_reader (const GraftValue *value, const char *op_type)
{
  gboolean is_private = value != NULL && value->n_uses == 1 && !graft_value_is_output (value);

  return is_private && graft_node_is (value->uses[0].node, op_type) ? value->uses[0].node : NULL;
}

/* Returns: (nullable): the Mul that scales the sums of @node, once they are cast */
static GraftNode *
find_rescaling (const GraftNode *node)
{
  const GraftNode *cast = find_only_reader (node->outputs[0], "Cast");

  return cast != NULL ? find_only_reader (graft_node_get_output (cast, 0), "Mul") : NULL;
}

/* The scales are applied later, as `Cast(sums) * (left scale * right scale)`. */
static GraftValue *
spell_integer (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  GraftNode *rescaling = find_rescaling (node);
  const GraftValue *scales = rescaling != NULL ? get_input (rescaling, 1) : NULL;
  const GraftValue *left = get_input (node, 0);
  int left_index;

  if (scales == NULL || !graft_node_is (scales->producer, "Mul") || scales->producer->n_inputs != 2
      || left == NULL || !graft_node_is (left->producer, "DynamicQuantizeLinear"))
    return refuse_form (b);
  left_index = scales->producer->inputs[1] == graft_node_get_output (left->producer, 1);
  if (scales->producer->inputs[left_index] != graft_node_get_output (left->producer, 1))
    return refuse_form (b);
  graft_builder_at (b, rescaling);
  return add_with_attrs (
      b, node, layer->float_op,
      GRAFT_LIST (GraftValue *, left->producer->inputs[0],
                  read_operand (b, get_input (node, 1), scales->producer->inputs[!left_index],
                                get_input (node, 3), get_channel_axis (node, layer))));
}

/* Layers whose weights alone are packed. Their own kernel unpacks them, when given the right input. */

static GraftValue *
spell_packed_product (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  gint64 depth = graft_node_get_int (node, "K", 0);
  GraftDType dtype = graft_builder_info (b, get_input (node, 2))->dtype;
  g_autoptr (GraftTensor) identity = graft_dtype_is_float (dtype)
                                         ? graft_tensor_new_zeros (dtype, 2, (gint64[]){ depth, depth }, NULL)
                                         : NULL;
  g_autoptr (GraftTensor) weights = NULL;
  GraftValue *bias = get_input (node, layer->bias);

  if (identity == NULL)
    return refuse_form (b);
  for (gint64 i = 0; i < depth; i++)
    graft_tensor_set_double (identity, i * depth + i, 1);
  if (bias != NULL)
    graft_node_set_n_inputs (node, (guint) layer->bias);
  weights = graft_builder_evaluate (b, node, 0, identity);
  return weights != NULL
             ? add_bias (b, GRAFT_OP (b, "MatMul", node->inputs[0], graft_add_tensor (b, weights)), bias)
             : refuse_form (b);
}

static GraftValue *
spell_packed_table (GraftBuilder *b, GraftNode *node, const Layer *layer)
{
  const GraftInfo *codes = graft_builder_info (b, get_input (node, 0));
  gint64 shape[GRAFT_MAX_RANK];
  g_autoptr (GraftTensor) rows = NULL, table = NULL;

  if (codes->rank < 2 || graft_node_get_int (node, "gather_axis", 0) != 0
      || !graft_info_get_fixed_shape (codes, shape)
      || (rows = graft_tensor_new (GRAFT_DTYPE_INT64, 1, shape, NULL)) == NULL)
    return refuse_form (b);
  for (gint64 i = 0; i < rows->count; i++)
    graft_tensor_set_int (rows, i, i);
  table = graft_builder_evaluate (b, node, 1, rows);
  return table != NULL ? graft_add_gather (b, graft_add_tensor (b, table), node->inputs[1], 0)
                       : refuse_form (b);
}

#define UNARY(op) "QLinear" op, op, spell_scaled, 0, 1, 3, NONE
#define BINARY(op) "QLinear" op, op, spell_scaled, 0, 2, 6, NONE

static const Layer layers[] = {
  { "QLinearConv", "Conv", spell_scaled, 0, 2, 6, .bias = 8 },
  { "QGemm", "Gemm", spell_scaled, 0, 2, 7, .bias = 6 },
  { "QLinearWhere", "Where", spell_scaled, 1, 2, 7, NONE },
  { "QLinearConcat", "Concat", spell_scaled, 2, 0, 0, NONE },
  { BINARY ("MatMul") },
  { BINARY ("Add") },
  { BINARY ("Mul") },
  { UNARY ("Sigmoid") },
  { UNARY ("LeakyRelu") },
  { UNARY ("AveragePool") },
  { UNARY ("GlobalAveragePool") },
  { UNARY ("ReduceMean") },
  { UNARY ("Softmax") },
  { "MatMulInteger", "MatMul", spell_integer, .result_scale = NONE },
  { "ConvInteger", "Conv", spell_integer, .result_scale = NONE },
  { "MatMulIntegerToFloat", "MatMul", spell_integer_to_float, .result_scale = NONE, .bias = 6 },
  { "DynamicQuantizeMatMul", "MatMul", spell_dynamic, .result_scale = NONE, .bias = 4 },
  { "MatMulNBits", "MatMul", spell_packed_product, .result_scale = NONE, .bias = 5 },
  { "MatMulBnb4", "MatMul", spell_packed_product, .result_scale = NONE, NONE },
  { "GatherBlockQuantized", "Gather", spell_packed_table, .result_scale = NONE },
};

static GraftValue *
quantize_result (GraftBuilder *b, const GraftNode *node, const Layer *layer, GraftValue *result)
{
  GraftValue *zero = get_input (node, layer->result_scale + 1);

  if (zero == NULL)
    zero = graft_add_scalar (b, graft_builder_info (b, get_input (node, layer->first_operand))->dtype, 0);
  return GRAFT_OP (b, "QuantizeLinear", result, get_input (node, layer->result_scale), zero);
}

GraftNode *
graft_spell_out_layer (GraftBuilder *b, GraftNode *node)
{
  const Layer *layer = layers;
  GraftValue *result, *replaced = graft_node_get_output (node, 0);
  GraftNode *float_node;

  graft_builder_at (b, node);
  while (layer < layers + G_N_ELEMENTS (layers) && !g_str_equal (layer->op_type, node->op_type))
    layer++;
  if (layer == layers + G_N_ELEMENTS (layers) || replaced == NULL || get_input (node, 0) == NULL)
    result = refuse_form (b);
  else
    result = layer->spell (b, node, layer);
  if (graft_builder_has_failed (b))
    return NULL;

  float_node = result->producer;
  if (layer->spell == spell_integer)
    replaced = find_rescaling (node)->outputs[0];
  if (get_input (node, layer->result_scale) != NULL)
    result = quantize_result (b, node, layer, result);
  graft_builder_replace (b, replaced, result);
  return float_node;
}
