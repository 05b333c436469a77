/* Finds a node's rule and applies it. */
#include "batch/signature-rules.h"

#include <string.h>

#include "ops/schema/schema.h"

/* A bit for each input that has the batch on its first axis. */
#define INPUTS(bits) (bits)

static const struct
{
  const char *op_types; /* each between spaces */
  GraftSignatureRule rule;
  int parameter;
} classes[] = {
  { " Add Sub Mul Div Pow Mod Max Min Sum Mean And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual"
    " Where BitShift BitwiseAnd BitwiseOr BitwiseXor PRelu StringConcat BiasGelu FastGelu ",
    graft_rule_elementwise },
  { " Abs Acos Acosh Asin Asinh Atan Atanh BitCast BitwiseNot Cast CastLike Ceil Celu Clip Cos Cosh"
    " Dropout Elu Erf Exp Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg"
    " Not QuickGelu Reciprocal RegexFullMatch Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus"
    " Softsign Sqrt Swish Tan Tanh ThresholdedRelu Bernoulli RandomNormalLike RandomUniformLike"
    " Binarizer CategoryMapper LabelEncoder ",
    graft_rule_first_input },
  { " QuantizeLinear DequantizeLinear ", graft_rule_quantize },
  { " Conv ConvTranspose ConvInteger QLinearConv Col2Im AveragePool MaxPool LpPool GlobalAveragePool"
    " GlobalMaxPool GlobalLpPool GroupNormalization LRN DepthToSpace SpaceToDepth STFT Multinomial"
    " Imputer Normalizer Scaler LinearClassifier LinearRegressor SVMClassifier SVMRegressor TreeEnsemble"
    " TreeEnsembleClassifier TreeEnsembleRegressor OneHotEncoder ",
    graft_rule_leading_axis, INPUTS (0x1) },
  { " GridSample SkipLayerNormalization SkipSimplifiedLayerNormalization ", graft_rule_leading_axis,
    INPUTS (0x3) },
  { " BatchNormalization InstanceNormalization ", graft_rule_per_channel },
  { " FusedConv ", graft_rule_leading_axis, INPUTS (0x9) },
  { " DeformConv ", graft_rule_leading_axis, INPUTS (0x15) },
  { " EmbedLayerNormalization ", graft_rule_leading_axis, INPUTS (0x183) },
  { " Attention MultiHeadAttention GroupQueryAttention RotaryEmbedding ", graft_rule_attention },
  { " MatMulNBits ", graft_rule_last_axes, 1 },
  { " Trilu Det ", graft_rule_last_axes, 2 },
  { " TopK LpNormalization ", graft_rule_along_axis, -1 },
  { " CumSum CumProd DFT ", graft_rule_along_axis, 1 },
  { " Softmax LogSoftmax Hardmax ", graft_rule_softmax },
  { " LayerNormalization RMSNormalization SimplifiedLayerNormalization ", graft_rule_layer_norm },
  { " ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum"
    " ReduceSumSquare ArgMax ArgMin ",
    graft_rule_reduce },
  { " MatMul MatMulInteger FusedMatMul ", graft_rule_matmul, 1 },
  { " QLinearMatMul ", graft_rule_matmul, 3 },
  { " Gemm ", graft_rule_gemm },
  { " Einsum ", graft_rule_einsum },
  { " RNN GRU LSTM ", graft_rule_recurrent },
  { " Transpose ", graft_rule_transpose },
  { " Concat ", graft_rule_concat },
  { " Split ", graft_rule_split },
  { " Slice ", graft_rule_slice },
  { " Expand ConstantOfShape ", graft_rule_expand },
  { " Tile ", graft_rule_tile },
  { " Pad ", graft_rule_pad },
  { " Resize Upsample CenterCropPad ", graft_rule_resize },
  { " OneHot ", graft_rule_one_hot },
  { " ReverseSequence ", graft_rule_reverse_sequence },
  { " Gather ", graft_rule_gather },
  { " GatherND ", graft_rule_gather_nd },
  { " GatherElements ScatterElements Scatter ", graft_rule_index_elements },
  { " ScatterND ", graft_rule_scatter_nd },
  { " SequenceAt SequenceErase ", graft_rule_items, 1 },
  { " SequenceInsert ", graft_rule_items, 2 },
  { " SequenceConstruct ", graft_rule_items, G_MAXINT },
  { " SplitToSequence ", graft_rule_split_to_sequence },
  { " ConcatFromSequence ", graft_rule_concat_from_sequence },
};

static void
label_in_order (GraftOperand *operand, GraftOperandRole role)
{
  operand->role = role;
  for (int i = 0; i < operand->frozen.rank; i++)
    operand->labels[i] = (gint8) i;
}

GraftOperand *
graft_rule_label_input (GraftRuleContext *rule, guint index, GraftOperandRole role)
{
  if (graft_node_get_input (rule->node, index) == NULL)
    return NULL;
  label_in_order (&rule->signature->inputs[index], role);
  return &rule->signature->inputs[index];
}

GraftOperand *
graft_rule_broadcast_input (GraftRuleContext *rule, guint index, int rank)
{
  const GraftValue *value = graft_node_get_input (rule->node, index);
  GraftOperand *operand;

  if (value == NULL)
    return NULL;
  operand = &rule->signature->inputs[index];
  operand->padding = operand->frozen.rank >= 0 ? MAX (rank - operand->frozen.rank, 0) : 0;
  operand->frozen = graft_dims_of (rule->shapes, value, operand->padding);
  return graft_rule_label_input (rule, index, GRAFT_OPERAND_BROADCAST);
}

GraftOperand *
graft_rule_label_outputs (GraftRuleContext *rule)
{
  for (guint i = 0; i < rule->node->n_outputs; i++)
    label_in_order (&rule->signature->outputs[i], GRAFT_OPERAND_DATA);
  return &rule->signature->outputs[0];
}

void
graft_rule_work_along (GraftRuleContext *rule, int label)
{
  /* The outputs follow the inputs in one array. */
  for (guint i = 0; i < rule->node->n_inputs + rule->node->n_outputs; i++)
    for (int axis = 0; axis < rule->signature->inputs[i].frozen.rank; axis++)
      if (rule->signature->inputs[i].labels[axis] == label)
        rule->signature->inputs[i].labels[axis] = GRAFT_AXIS_WORKED;
}

int
graft_rule_add_axis (GraftRuleContext *rule, gint64 axis, int rank)
{
  GraftSignature *signature = rule->signature;

  if (axis < -rank || axis >= rank || signature->n_axes == GRAFT_MAX_RANK)
    return -1;
  signature->axes[signature->n_axes] = axis < 0 ? axis + rank : axis;
  return (int) signature->axes[signature->n_axes++];
}

int
graft_operand_find (const GraftOperand *operand, int label)
{
  for (int axis = 0; axis < operand->frozen.rank; axis++)
    if (operand->labels[axis] == label)
      return axis;
  return -1;
}

int
graft_batch_read_list (const GraftNode *node, const GraftShapes *shapes, const char *name, guint index,
                       GraftDim *items)
{
  const GraftAttr *attr = name != NULL ? graft_node_find_attr (node, name) : NULL;
  const GraftValue *input = graft_node_get_input (node, index);
  gboolean from_attr = attr != NULL && (attr->type == GRAFT_ATTR_INTS || attr->type == GRAFT_ATTR_INT);
  GraftDim count;

  if (!from_attr && input == NULL)
    return 0;
  count = from_attr ? graft_dim_int (attr->count) : graft_info_count (graft_shapes_get (shapes, input));
  if (!graft_dim_is_int (count) || count.value > 2 * GRAFT_MAX_RANK)
    return -1;
  for (gint64 i = 0; i < count.value; i++)
    items[i] = from_attr ? graft_dim_int (attr->ints[i])
                         : graft_info_get_element (graft_shapes_get (shapes, input), i);
  return (int) count.value;
}

static GraftSignature *
signature_alloc (const GraftNode *node, const GraftShapes *frozen)
{
  GraftSignature *signature = g_new0 (GraftSignature, 1);

  signature->node = node;
  signature->blockwise = -1;
  signature->inputs = g_new0 (GraftOperand, node->n_inputs + node->n_outputs);
  signature->outputs = signature->inputs + node->n_inputs;
  for (guint i = 0; i < node->n_inputs + node->n_outputs; i++)
    {
      GraftOperand *operand = &signature->inputs[i];

      operand->frozen =
          graft_dims_of (frozen, i < node->n_inputs ? node->inputs[i] : node->outputs[i - node->n_inputs], 0);
      memset (operand->labels, GRAFT_AXIS_WORKED, sizeof operand->labels);
    }
  return signature;
}

gboolean
graft_batch_knows_operator (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  return schema != NULL
         && (schema->superseded == 0
             || graft_graph_get_opset (node->graph, schema->domain) < schema->superseded);
}

GraftSignature *
graft_signature_new (const GraftNode *node, const GraftShapes *frozen)
{
  g_autofree char *word = g_strconcat (" ", node->op_type, " ", NULL);

  if (!graft_batch_knows_operator (node) || graft_node_get_input (node, 0) == NULL || node->n_outputs == 0)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++)
    if (strstr (classes[i].op_types, word) != NULL)
      {
        GraftRuleContext rule = { signature_alloc (node, frozen), node, frozen,
                                  graft_graph_get_opset (node->graph, ""), classes[i].parameter };

        if (classes[i].rule (&rule))
          return rule.signature;
        graft_signature_free (rule.signature);
        break;
      }
  return NULL;
}

void
graft_signature_free (GraftSignature *signature)
{
  if (signature != NULL)
    g_free (signature->inputs);
  g_free (signature);
}
