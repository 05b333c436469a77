/* The rules of operators that compute. */
#include "batch/signature-rules.h"

#include "ops/nn/linear/equation.h"

#include <string.h>

/* Labels beyond those of any axis. */
#define LABEL_ROWS GRAFT_MAX_RANK
#define LABEL_COLUMNS (GRAFT_MAX_RANK + 1)

gboolean
graft_rule_elementwise (GraftRuleContext *rule)
{
  int rank = graft_rule_label_outputs (rule)->frozen.rank;

  for (guint i = 0; i < rule->node->n_inputs; i++)
    if (!graft_batch_is_quantization_setting (rule->node, i))
      graft_rule_broadcast_input (rule, i, rank);
  rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

gboolean
graft_rule_first_input (GraftRuleContext *rule)
{
  graft_rule_label_outputs (rule);
  graft_rule_label_input (rule, 0, GRAFT_OPERAND_DATA);
  if (graft_op_get_input_trait (rule->op, 1)->role == GRAFT_INPUT_TYPE_ONLY)
    graft_rule_label_input (rule, 1, GRAFT_OPERAND_IGNORED);
  rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

static int
first_rank (const GraftRuleContext *rule)
{
  return rule->signature->inputs[0].frozen.rank;
}

static gboolean
work_along_axis (GraftRuleContext *rule, gint64 given, gboolean to_the_end)
{
  int axis = graft_rule_add_axis (rule, given, first_rank (rule));

  for (int i = axis; axis >= 0 && i < (to_the_end ? first_rank (rule) : axis + 1); i++)
    graft_rule_work_along (rule, i);
  rule->signature->extra = GRAFT_EXTRA_AXIS;
  return axis >= 0;
}

gboolean
graft_rule_quantize (GraftRuleContext *rule)
{
  const GraftDims *scale = &rule->signature->inputs[1].frozen;

  graft_rule_first_input (rule);
  if (graft_dim_is (graft_dims_product (scale, 0), 1))
    return TRUE;
  return scale->rank == 1 && work_along_axis (rule, graft_node_get_int (rule->node, "axis", 1), FALSE);
}

static void
put_batch_on (GraftOperand *operand, int axis, GraftOperandRole role)
{
  if (axis >= operand->frozen.rank)
    return;
  operand->role = role;
  operand->labels[axis] = 0;
}

gboolean
graft_rule_leading_axis (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;

  for (guint i = 0; i < node->n_inputs; i++)
    if (i == 0 || graft_op_get_input_trait (rule->op, i)->per_sample)
      put_batch_on (&rule->signature->inputs[i], 0, GRAFT_OPERAND_DATA);
  for (guint i = 0; i < node->n_outputs; i++)
    put_batch_on (&rule->signature->outputs[i], 0, GRAFT_OPERAND_DATA);
  /* TensorFlow's dilated convolution moves blocks into the batch, which it puts on the channels for that. */
  if (graft_op_moves_data (rule->op) && first_rank (rule) == 4 && rule->signature->outputs->frozen.rank == 4
      && g_str_equal (graft_node_get_string (node, "mode", "DCR"), "DCR"))
    {
      rule->signature->inputs->labels[1] = rule->signature->outputs->labels[1] = 1;
      rule->signature->blockwise = 1;
    }
  rule->signature->has_flat_indices =
      graft_node_is (node, "MaxPool") && graft_node_get_output (node, 1) != NULL;
  return TRUE;
}

/* A list of the result's sizes starts with the batch. */
gboolean
graft_rule_sized_by_list (GraftRuleContext *rule)
{
  graft_rule_leading_axis (rule);
  rule->signature->has_flat_indices = rule->op->axes == GRAFT_AXES_UNPOOL;
  return graft_rule_add_axis (rule, 0, first_rank (rule)) >= 0 && graft_node_get_input (rule->node, 1) != NULL
         && graft_node_get_output (rule->node, 0) != NULL;
}

/* TensorFlow's layer norm arrives as one of these, with the batch folded into the channels. */
gboolean
graft_rule_per_channel (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;

  graft_rule_label_outputs (rule);
  graft_rule_label_input (rule, 0, GRAFT_OPERAND_DATA);
  for (guint i = 1; i < node->n_inputs; i++)
    if (graft_rule_label_input (rule, i, GRAFT_OPERAND_DATA) != NULL)
      rule->signature->inputs[i].labels[0] = 1;
  for (int axis = 2; graft_node_is (node, "InstanceNormalization") && axis < first_rank (rule); axis++)
    graft_rule_work_along (rule, axis);
  /* In training it takes its statistics over the batch. */
  return graft_node_get_int (node, "training_mode", 0) == 0 && graft_node_get_output (node, 1) == NULL;
}

gboolean
graft_rule_attention (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  GraftOperand *inputs = rule->signature->inputs;

  graft_rule_leading_axis (rule);
  for (guint i = 1; i < node->n_inputs; i++)
    {
      const GraftInputTrait *trait = graft_op_get_input_trait (rule->op, i);

      if (trait->role == GRAFT_INPUT_MASK && !trait->per_sample
          && graft_rule_broadcast_input (rule, i, 4) != NULL)
        memset (inputs[i].labels + 1, GRAFT_AXIS_WORKED, 3);
      /* One position stands for where all samples start. */
      if (trait->role == GRAFT_INPUT_POSITIONS && inputs[i].frozen.rank != 2)
        inputs[i] = (GraftOperand){ GRAFT_OPERAND_SETTING, 0, inputs[i].frozen, { GRAFT_AXIS_WORKED } };
      /* Without positions, the tables of angles have a row for each token of each sample. */
      if (graft_node_is (node, "RotaryEmbedding") && graft_node_get_input (node, 3) == NULL)
        put_batch_on (&inputs[i], 0, GRAFT_OPERAND_DATA);
    }
  /* A cache that holds keys and values together has the batch on its second axis. */
  for (guint i = 1; i < node->n_inputs + node->n_outputs; i++)
    if (inputs[i].frozen.rank == 5)
      {
        inputs[i].labels[0] = GRAFT_AXIS_WORKED;
        put_batch_on (&inputs[i], 1, GRAFT_OPERAND_DATA);
      }
  return TRUE;
}

gboolean
graft_rule_last_axes (GraftRuleContext *rule)
{
  int count = rule->op->axes == GRAFT_AXES_BUT_LAST ? 1 : 2;

  graft_rule_first_input (rule);
  for (int axis = MAX (first_rank (rule) - count, 0); axis < first_rank (rule); axis++)
    graft_rule_work_along (rule, axis);
  return TRUE;
}

gboolean
graft_rule_along_axis (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  gboolean is_dft = graft_node_is (node, "DFT");
  GraftDim axis[2 * GRAFT_MAX_RANK] = { graft_dim_int (!is_dft ? -1 : rule->opset >= 20 ? -2 : 1) };
  guint axis_input = (guint) graft_op_find_input (rule->op, GRAFT_INPUT_AXES);

  graft_rule_first_input (rule);
  if (graft_batch_read_list (node, rule->shapes, "axis", axis_input, axis) < 0 || !graft_dim_is_int (axis[0])
      || !work_along_axis (rule, axis[0].value, FALSE))
    return FALSE;
  if (is_dft)
    {
      graft_rule_work_along (rule, first_rank (rule) - 1);
      rule->signature->extra = GRAFT_EXTRA_IMPOSSIBLE;
    }
  return TRUE;
}

gboolean
graft_rule_softmax (GraftRuleContext *rule)
{
  gboolean is_standard = *graft_node_get_domain (rule->node) == '\0';
  gboolean flattens = graft_node_get_int (rule->node, "opset", is_standard ? rule->opset : 13) < 13;

  graft_rule_first_input (rule);
  return work_along_axis (rule, graft_node_get_int (rule->node, "axis", flattens && is_standard ? 1 : -1),
                          flattens);
}

gboolean
graft_rule_layer_norm (GraftRuleContext *rule)
{
  graft_rule_elementwise (rule);
  rule->signature->inputs[0].role = GRAFT_OPERAND_DATA;
  return work_along_axis (rule, graft_node_get_int (rule->node, "axis", -1), TRUE);
}

gboolean
graft_rule_reduce (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  gboolean is_arg = graft_schema_find_attr (graft_schema_for_node (node), "axis") != NULL;
  GraftDim axes[2 * GRAFT_MAX_RANK] = { graft_dim_int (0) };
  int count = graft_batch_read_list (node, rule->shapes, is_arg ? "axis" : "axes", 1, axes);
  GraftOperand *input = rule->signature->inputs, *output = rule->signature->outputs;
  int kept = 0;

  graft_rule_first_input (rule);
  if (count == 0 && (graft_node_get_int (node, "noop_with_empty_axes", 0) != 0))
    return TRUE;
  if (count == 0)
    for (; count < (is_arg ? 1 : input->frozen.rank); count++)
      axes[count] = graft_dim_int (count);
  for (int i = 0; i < count; i++)
    {
      int axis =
          graft_dim_is_int (axes[i]) ? graft_rule_add_axis (rule, axes[i].value, input->frozen.rank) : -1;

      if (axis < 0)
        return FALSE;
      graft_rule_work_along (rule, axis);
    }
  if (graft_node_get_int (node, "keepdims", 1) == 0)
    for (int axis = 0; axis < input->frozen.rank; axis++)
      if (input->labels[axis] >= 0)
        output->labels[kept++] = input->labels[axis];
  /* No list can say "none of the axes" of a scalar. */
  rule->signature->extra = count == 0 ? GRAFT_EXTRA_IMPOSSIBLE : is_arg ? GRAFT_EXTRA_AXIS : GRAFT_EXTRA_AXES;
  return count >= 0;
}

/* The last two axes become the summed one and @free_label, in the order that the flag gives. */
static void
label_matrix (GraftOperand *operand, gboolean summed_last, int free_label)
{
  int rank = operand->frozen.rank;

  operand->labels[rank - 2] = (gint8) (summed_last ? free_label : GRAFT_AXIS_WORKED);
  operand->labels[rank - 1] = (gint8) (summed_last ? GRAFT_AXIS_WORKED : free_label);
}

/* Returns: 0 if the node lacks it */
static guint
find_second_factor (const GraftRuleContext *rule)
{
  guint index = (guint) graft_op_find_input (rule->op, GRAFT_INPUT_WEIGHTS);

  return graft_node_get_input (rule->node, index) != NULL ? index : 0;
}

gboolean
graft_rule_matmul (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  guint second = find_second_factor (rule);
  GraftOperand *a = &rule->signature->inputs[0], *b = &rule->signature->inputs[second];
  GraftOperand *output = graft_rule_label_outputs (rule);
  gboolean has_rows = a->frozen.rank > 1, has_columns = b->frozen.rank > 1;
  int rank = MAX (a->frozen.rank, b->frozen.rank);

  if (second == 0 || a->frozen.rank < 1 || b->frozen.rank < 1
      || graft_node_get_int (node, "transBatchA", 0) != 0 || graft_node_get_int (node, "transBatchB", 0) != 0)
    return FALSE;
  a->role = b->role = GRAFT_OPERAND_DATA;
  if (has_rows)
    {
      label_matrix (graft_rule_broadcast_input (rule, 0, rank), graft_node_get_int (node, "transA", 0) == 0,
                    LABEL_ROWS);
      output->labels[rank - 2] = LABEL_ROWS;
    }
  if (has_columns)
    {
      label_matrix (graft_rule_broadcast_input (rule, second, rank),
                    graft_node_get_int (node, "transB", 0) != 0, LABEL_COLUMNS);
      output->labels[rank - 2 + has_rows] = LABEL_COLUMNS;
    }
  /* With an extra axis a vector turns into rows, which is right only against one plain matrix. */
  if (!has_columns || !has_rows)
    b->role = has_columns && b->frozen.rank > 2 ? b->role : GRAFT_OPERAND_SETTING;
  if (has_rows || b->role == GRAFT_OPERAND_SETTING)
    rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

gboolean
graft_rule_gemm (GraftRuleContext *rule)
{
  GraftOperand *a = graft_rule_label_input (rule, 0, GRAFT_OPERAND_DATA);
  GraftOperand *b = graft_rule_label_input (rule, find_second_factor (rule), GRAFT_OPERAND_DATA);

  if (b == a || a->frozen.rank != 2 || b->frozen.rank != 2)
    return FALSE;
  graft_rule_label_outputs (rule);
  graft_rule_broadcast_input (rule, (guint) graft_op_find_input (rule->op, GRAFT_INPUT_BIAS), 2);
  label_matrix (a, graft_node_get_int (rule->node, "transA", 0) == 0, 0);
  label_matrix (b, graft_node_get_int (rule->node, "transB", 0) != 0, 1);
  return TRUE;
}

/* The batch can lie on a letter that the result has, unless an operand takes a diagonal along it. */
static void
label_term (GraftOperand *operand, const GraftTerm *term, guint64 kept)
{
  operand->role = GRAFT_OPERAND_BROADCAST;
  for (int axis = 0; axis < MIN (term->rank, operand->frozen.rank); axis++)
    if (kept >> term->labels[axis] & 1)
      operand->labels[axis] = (gint8) term->labels[axis];
}

gboolean
graft_rule_einsum (GraftRuleContext *rule)
{
  GraftOperand *inputs = rule->signature->inputs;
  g_autofree int *ranks = g_new (int, rule->node->n_inputs);
  g_auto (GraftEquation) equation = { NULL };
  guint64 kept;

  for (guint i = 0; i < rule->node->n_inputs; i++)
    ranks[i] = inputs[i].frozen.rank;
  if (!graft_equation_read_node (rule->node, ranks, &equation))
    return FALSE;
  kept = graft_term_get_labels (&equation.output);
  for (guint i = 0; i < rule->node->n_inputs; i++)
    for (int axis = 1; axis < equation.inputs[i].rank; axis++)
      if (memchr (equation.inputs[i].labels, equation.inputs[i].labels[axis], (gsize) axis) != NULL)
        kept &= ~(G_GUINT64_CONSTANT (1) << equation.inputs[i].labels[axis]);
  for (guint i = 0; i < rule->node->n_inputs; i++)
    label_term (&inputs[i], &equation.inputs[i], kept);
  label_term (rule->signature->outputs, &equation.output, kept);
  return TRUE;
}

gboolean
graft_rule_recurrent (GraftRuleContext *rule)
{
  gboolean batch_first = graft_node_get_int (rule->node, "layout", 0) != 0;

  for (guint i = 0; i < rule->node->n_inputs; i++)
    {
      GraftInputRole role = graft_op_get_input_trait (rule->op, i)->role;

      if (i == 0 || role == GRAFT_INPUT_LENGTH || role == GRAFT_INPUT_CACHE)
        put_batch_on (&rule->signature->inputs[i], batch_first || role == GRAFT_INPUT_LENGTH ? 0 : 1,
                      GRAFT_OPERAND_DATA);
    }
  for (guint i = 0; i < rule->node->n_outputs; i++)
    put_batch_on (&rule->signature->outputs[i], batch_first ? 0 : i == 0 ? 2 : 1, GRAFT_OPERAND_DATA);
  return TRUE;
}
