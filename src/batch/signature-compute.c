/* The rules of operators that compute. */
#include "batch/signature-rules.h"

#include <string.h>

/* Labels beyond those of any axis. */
#define LABEL_ROWS GRAFT_MAX_RANK
#define LABEL_COLUMNS (GRAFT_MAX_RANK + 1)

gboolean
graft_rule_elementwise (GraftRuleContext *rule)
{
  int rank = graft_rule_label_outputs (rule)->frozen.rank;

  for (guint i = 0; i < rule->node->n_inputs; i++)
    graft_rule_broadcast_input (rule, i, rank);
  rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

gboolean
graft_rule_first_input (GraftRuleContext *rule)
{
  graft_rule_label_outputs (rule);
  graft_rule_label_input (rule, 0, GRAFT_OPERAND_DATA);
  if (graft_node_is (rule->node, "CastLike"))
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

static void
lead_with_batch (GraftRuleContext *rule, guint inputs)
{
  for (guint i = 0; i < MIN (rule->node->n_inputs, 32); i++)
    if (inputs & (1u << i))
      put_batch_on (&rule->signature->inputs[i], 0, GRAFT_OPERAND_DATA);
  for (guint i = 0; i < rule->node->n_outputs; i++)
    put_batch_on (&rule->signature->outputs[i], 0, GRAFT_OPERAND_DATA);
}

gboolean
graft_rule_leading_axis (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;

  lead_with_batch (rule, (guint) rule->parameter);
  /* These positions count through the whole batch. */
  if (graft_node_is (node, "MaxPool") && graft_node_get_output (node, 1) != NULL)
    rule->signature->outputs[1].role = GRAFT_OPERAND_SETTING;
  return TRUE;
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

  if (graft_node_is (node, "Attention"))
    {
      lead_with_batch (rule, 0x77);
      if (graft_rule_broadcast_input (rule, 3, 4) != NULL)
        memset (inputs[3].labels + 1, GRAFT_AXIS_WORKED, 3);
    }
  else if (graft_node_is (node, "RotaryEmbedding"))
    lead_with_batch (rule, graft_node_get_input (node, 3) != NULL ? 0x9 : 0x7);
  else if (g_str_equal (node->op_type, "RotaryEmbedding"))
    lead_with_batch (rule, inputs[1].frozen.rank == 2 ? 0x3 : 0x1);
  else if (g_str_equal (node->op_type, "Attention"))
    {
      lead_with_batch (rule, 0x29);
      return graft_node_get_input (node, 4) == NULL && graft_node_get_output (node, 1) == NULL;
    }
  else
    lead_with_batch (rule, g_str_equal (node->op_type, "MultiHeadAttention") ? 0xf7 : 0x3f);
  return TRUE;
}

gboolean
graft_rule_last_axes (GraftRuleContext *rule)
{
  graft_rule_first_input (rule);
  for (int axis = MAX (first_rank (rule) - rule->parameter, 0); axis < first_rank (rule); axis++)
    graft_rule_work_along (rule, axis);
  return TRUE;
}

gboolean
graft_rule_along_axis (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  gboolean is_dft = graft_node_is (node, "DFT");
  GraftDim axis[2 * GRAFT_MAX_RANK] = { graft_dim_int (is_dft && rule->opset >= 20 ? -2 : rule->parameter) };
  guint axis_input = is_dft ? 2 : g_str_has_prefix (node->op_type, "Cum") ? 1 : G_MAXUINT;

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
  gboolean flattens = rule->opset < 13;

  graft_rule_first_input (rule);
  return work_along_axis (rule, graft_node_get_int (rule->node, "axis", flattens ? 1 : -1), flattens);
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
  gboolean is_arg = g_str_has_prefix (node->op_type, "Arg");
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

gboolean
graft_rule_matmul (GraftRuleContext *rule)
{
  const GraftNode *node = rule->node;
  GraftOperand *a = &rule->signature->inputs[0], *b = &rule->signature->inputs[rule->parameter];
  GraftOperand *output = graft_rule_label_outputs (rule);
  gboolean has_rows = a->frozen.rank > 1, has_columns = b->frozen.rank > 1;
  int rank = MAX (a->frozen.rank, b->frozen.rank);

  if (a->frozen.rank < 1 || b->frozen.rank < 1 || graft_node_get_int (node, "transBatchA", 0) != 0
      || graft_node_get_int (node, "transBatchB", 0) != 0)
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
      label_matrix (graft_rule_broadcast_input (rule, (guint) rule->parameter, rank),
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
  GraftOperand *b = graft_rule_label_input (rule, 1, GRAFT_OPERAND_DATA);

  if (b == NULL || a->frozen.rank != 2 || b->frozen.rank != 2)
    return FALSE;
  graft_rule_label_outputs (rule);
  graft_rule_broadcast_input (rule, 2, 2);
  label_matrix (a, graft_node_get_int (rule->node, "transA", 0) == 0, 0);
  label_matrix (b, graft_node_get_int (rule->node, "transB", 0) != 0, 1);
  return TRUE;
}

/* Letters are their own labels; the axes of an ellipsis count back from its end. */
static void
label_term (GraftOperand *operand, const char *term)
{
  const char *dots = strstr (term, "...");
  int spanned = operand->frozen.rank - ((int) strlen (term) - (dots != NULL ? 3 : 0)), axis = 0;

  operand->role = GRAFT_OPERAND_BROADCAST;
  for (const char *c = term; *c != '\0' && axis < operand->frozen.rank; c += c == dots ? 3 : 1)
    if (c == dots)
      while (spanned > 0)
        operand->labels[axis++] = (gint8) --spanned;
    else
      operand->labels[axis++] = (gint8) (strchr (term, *c) == strrchr (term, *c) ? *c : GRAFT_AXIS_WORKED);
}

static char *
dup_implicit_result (const char *inputs)
{
  GString *result = g_string_new (strstr (inputs, "...") != NULL ? "..." : "");

  for (int c = 'A'; c <= 'z'; c++)
    if (strchr (inputs, c) != NULL && strchr (inputs, c) == strrchr (inputs, c))
      g_string_append_c (result, (char) c);
  return g_string_free (result, FALSE);
}

gboolean
graft_rule_einsum (GraftRuleContext *rule)
{
  g_autoptr (GString) equation = g_string_new (graft_node_get_string (rule->node, "equation", ""));
  g_auto (GStrv) sides = NULL;
  g_auto (GStrv) terms = NULL;
  g_autofree char *result = NULL;

  g_string_replace (equation, " ", "", 0);
  sides = g_strsplit (equation->str, "->", 2);
  if (sides[0] == NULL || !g_str_is_ascii (equation->str))
    return FALSE;
  terms = g_strsplit (sides[0], ",", -1);
  result = sides[1] != NULL ? g_strdup (sides[1]) : dup_implicit_result (sides[0]);
  if (g_strv_length (terms) != rule->node->n_inputs)
    return FALSE;
  for (guint i = 0; terms[i] != NULL; i++)
    label_term (&rule->signature->inputs[i], terms[i]);
  label_term (rule->signature->outputs, result);
  for (int label = 0; label <= 'z'; label++)
    if (graft_operand_find (rule->signature->outputs, label) < 0)
      graft_rule_work_along (rule, label);
  return TRUE;
}

gboolean
graft_rule_recurrent (GraftRuleContext *rule)
{
  gboolean batch_first = graft_node_get_int (rule->node, "layout", 0) != 0;

  /* The sequence, its lengths and the initial states. */
  for (guint i = 0; i < MIN (rule->node->n_inputs, 7); i++)
    if (i == 0 || i >= 4)
      put_batch_on (&rule->signature->inputs[i], batch_first || i == 4 ? 0 : 1, GRAFT_OPERAND_DATA);
  for (guint i = 0; i < rule->node->n_outputs; i++)
    put_batch_on (&rule->signature->outputs[i], batch_first ? 0 : i == 0 ? 2 : 1, GRAFT_OPERAND_DATA);
  return TRUE;
}
