/* Finds a node's rule and applies it. */
#include "batch/signature-rules.h"

#include <string.h>

static const GraftSignatureRule rules[GRAFT_N_AXES_CLASSES] = {
  [GRAFT_AXES_POINTWISE] = graft_rule_first_input,
  [GRAFT_AXES_BROADCAST] = graft_rule_elementwise,
  [GRAFT_AXES_QUANTIZE] = graft_rule_quantize,
  [GRAFT_AXES_LEADING] = graft_rule_leading_axis,
  [GRAFT_AXES_PER_CHANNEL] = graft_rule_per_channel,
  [GRAFT_AXES_ATTENTION] = graft_rule_attention,
  [GRAFT_AXES_BUT_LAST] = graft_rule_last_axes,
  [GRAFT_AXES_BUT_LAST_TWO] = graft_rule_last_axes,
  [GRAFT_AXES_ALONG_AXIS] = graft_rule_along_axis,
  [GRAFT_AXES_SOFTMAX] = graft_rule_softmax,
  [GRAFT_AXES_LAYER_NORM] = graft_rule_layer_norm,
  [GRAFT_AXES_REDUCE] = graft_rule_reduce,
  [GRAFT_AXES_MATMUL] = graft_rule_matmul,
  [GRAFT_AXES_GEMM] = graft_rule_gemm,
  [GRAFT_AXES_EINSUM] = graft_rule_einsum,
  [GRAFT_AXES_RECURRENT] = graft_rule_recurrent,
  [GRAFT_AXES_UNPOOL] = graft_rule_sized_by_list,
  [GRAFT_AXES_AFFINE_GRID] = graft_rule_sized_by_list,
  [GRAFT_AXES_TRANSPOSE] = graft_rule_transpose,
  [GRAFT_AXES_CONCAT] = graft_rule_concat,
  [GRAFT_AXES_SPLIT] = graft_rule_split,
  [GRAFT_AXES_SLICE] = graft_rule_slice,
  [GRAFT_AXES_EXPAND] = graft_rule_expand,
  [GRAFT_AXES_TILE] = graft_rule_tile,
  [GRAFT_AXES_PAD] = graft_rule_pad,
  [GRAFT_AXES_RESIZE] = graft_rule_resize,
  [GRAFT_AXES_ONE_HOT] = graft_rule_one_hot,
  [GRAFT_AXES_REVERSE_SEQUENCE] = graft_rule_reverse_sequence,
  [GRAFT_AXES_GATHER] = graft_rule_gather,
  [GRAFT_AXES_GATHER_BLOCKS] = graft_rule_gather,
  [GRAFT_AXES_GATHER_ND] = graft_rule_gather_nd,
  [GRAFT_AXES_INDEX_ELEMENTS] = graft_rule_index_elements,
  [GRAFT_AXES_SCATTER_ND] = graft_rule_scatter_nd,
  [GRAFT_AXES_FEATURES] = graft_rule_features,
  [GRAFT_AXES_ITEMS] = graft_rule_items,
  [GRAFT_AXES_SPLIT_TO_SEQUENCE] = graft_rule_split_to_sequence,
  [GRAFT_AXES_CONCAT_FROM_SEQUENCE] = graft_rule_concat_from_sequence,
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

  return schema != NULL && graft_op_for_node (node) != NULL
         && graft_graph_get_opset (node->graph, schema->domain) <= graft_schema_newest_opset (schema->domain);
}

GraftAxesClass
graft_batch_get_axes_class (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  return op != NULL ? op->axes : GRAFT_AXES_UNSET;
}

gboolean
graft_batch_is_quantization_setting (const GraftNode *node, guint index)
{
  GraftInputRole role = graft_op_get_input_trait (graft_op_for_node (node), index)->role;

  return role == GRAFT_INPUT_SCALE || role == GRAFT_INPUT_ZERO_POINT;
}

GraftSignature *
graft_signature_new (const GraftNode *node, const GraftShapes *frozen)
{
  GraftSignatureRule apply = rules[graft_batch_get_axes_class (node)];
  GraftRuleContext rule = { NULL, node, frozen, graft_graph_get_opset (node->graph, ""),
                            graft_op_for_node (node) };

  if (apply == NULL || !graft_batch_knows_operator (node) || graft_node_get_input (node, 0) == NULL
      || node->n_outputs == 0)
    return NULL;
  rule.signature = signature_alloc (node, frozen);
  if (!apply (&rule))
    g_clear_pointer (&rule.signature, graft_signature_free);
  return rule.signature;
}

void
graft_signature_free (GraftSignature *signature)
{
  if (signature != NULL)
    g_free (signature->inputs);
  g_free (signature);
}
