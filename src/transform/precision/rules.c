/* What stays wide. A rule marks where the danger starts, and follows the numbers until they are tame again.
 */
#include "edit/delete.h"
#include "ops/schema/schema.h"
#include "transform/precision/plan.h"

#define FLOAT16_MIN_NORMAL 6.103515625e-05
#define MAX_STEPS_TO_SUM 3
#define INTEGER_ACCURACY_LEVEL 4

typedef struct
{
  GraftPrecisionPlan *plan;
  guint32 *taints;    /* by value id: a bit for each reason that has reached it */
  guint8 *is_learned; /* by value id: a layer has gone into it */
} Rules;

double
graft_precision_get_limit (const GraftPrecisionPlan *plan)
{
  return (plan->narrow == GRAFT_DTYPE_FLOAT16 ? GRAFT_FLOAT16_MAX : G_MAXFLOAT) / GRAFT_HEADROOM;
}

static double
get_smallest_normal (const GraftPrecisionPlan *plan)
{
  return plan->narrow == GRAFT_DTYPE_FLOAT16 ? FLOAT16_MIN_NORMAL : G_MINFLOAT;
}

static gboolean
has_axes (const GraftNode *node, GraftAxesClass axes)
{
  const GraftOp *op = graft_op_for_node (node);

  return op != NULL && op->axes == axes;
}

static GraftInputRole
get_role (const GraftUse *use)
{
  return graft_op_get_input_trait (graft_op_for_node (use->node), use->index)->role;
}

static gboolean
reads_elements (const GraftPrecisionPlan *plan, const GraftUse *use)
{
  return plan->sites[use->node->id].has_floats;
}

/* A mask stays huge when it is added to scores, but a bound that merely is huge ends where it is applied. */
static gboolean
carries_mask (const GraftUse *use)
{
  const GraftValue *value = use->node->inputs[use->index];

  if (graft_node_is (use->node, "Max") || graft_node_is (use->node, "Min"))
    return !graft_edit_is_constant (value);
  return get_role (use) == GRAFT_INPUT_MOVED || get_role (use) == GRAFT_INPUT_KEPT
         || graft_node_is (use->node, "Neg")
         || (has_axes (use->node, GRAFT_AXES_BROADCAST) && get_role (use) == GRAFT_INPUT_PLAIN);
}

/* Other numbers are tame again once they meet an ordinary value, or a function that bounds them. */
static gboolean
carries_on (const Rules *self, const GraftUse *use, GraftWideReason reason)
{
  const GraftNode *node = use->node;
  const GraftOp *op = graft_op_for_node (node);
  const GraftSchema *schema = graft_schema_for_node (node);
  guint n_tainted = 0;

  if (reason == GRAFT_WIDE_MASK)
    return carries_mask (use);
  if (schema == NULL || (schema->category == GRAFT_CATEGORY_ACTIVATION && !graft_node_is (node, "Clip"))
      || !(graft_op_is_elementwise (op) || graft_op_moves_data (op) || has_axes (node, GRAFT_AXES_REDUCE))
      || graft_node_is (node, "Log") || graft_node_is (node, "Sin") || graft_node_is (node, "Cos")
      || (reason == GRAFT_WIDE_SIZES && graft_node_is (node, "Sqrt")))
    return FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_precision_converts (self->plan, node->inputs[i]) && !graft_edit_is_constant (node->inputs[i]))
      {
        if (!(self->taints[node->inputs[i]->id] & (1U << reason))
            && get_role (&(GraftUse){ use->node, i }) != GRAFT_INPUT_MOVED
            && !(reason == GRAFT_WIDE_EPSILON && graft_edit_is_constant (node->inputs[use->index])))
          return FALSE;
        n_tainted++;
      }
  return n_tainted < 2 || !graft_node_is (node, "Div");
}

static void
taint (Rules *self, GraftValue *value, GraftWideReason reason, GPtrArray *pending)
{
  if (graft_precision_converts (self->plan, value) && !(self->taints[value->id] & (1U << reason)))
    {
      self->taints[value->id] |= 1U << reason;
      g_ptr_array_add (pending, value);
    }
}

/* No rule widens a layer, whose weights are what the conversion is for. Only measurements do. */
static void
spread (Rules *self, GraftValue *start, GraftWideReason reason)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  if (start != NULL)
    graft_precision_keep_wide (self->plan, start->producer, reason);
  taint (self, start, reason, pending);
  for (guint i = 0; i < pending->len; i++)
    {
      const GraftValue *value = pending->pdata[i];

      for (const GraftUse *use = value->uses; use < value->uses + value->n_uses; use++)
        {
          if (graft_node_is_weighted_layer (use->node, self->plan->shapes))
            continue;
          graft_precision_keep_wide (self->plan, use->node, reason);
          for (guint k = 0; k < use->node->n_outputs && carries_on (self, use, reason); k++)
            taint (self, use->node->outputs[k], reason, pending);
        }
    }
}

/* Arithmetic on positions and sizes, which no layer has gone into, must be exact all the way. */
static void
trace_back (Rules *self, GraftValue *end, GraftWideReason reason)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  if (end != NULL && !self->is_learned[end->id])
    g_ptr_array_add (pending, end);
  for (guint i = 0; i < pending->len; i++)
    {
      const GraftValue *value = pending->pdata[i];

      /* No reason has the lowest bit. */
      if (!graft_precision_converts (self->plan, value) || value->producer == NULL
          || (self->taints[value->id] & 1))
        continue;
      self->taints[value->id] |= 1;
      graft_precision_keep_wide (self->plan, value->producer, reason);
      if (self->plan->sites[value->producer->id].has_floats)
        graft_node_collect_reads (value->producer, pending);
    }
}

static void
mark_learned (Rules *self, const GraftNode *node)
{
  gboolean is_learned =
      graft_node_has_graphs (node) || graft_node_is_weighted_layer (node, self->plan->shapes);

  for (guint i = 0; i < node->n_inputs; i++)
    is_learned |=
        graft_precision_converts (self->plan, node->inputs[i]) && self->is_learned[node->inputs[i]->id];
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      self->is_learned[node->outputs[i]->id] = is_learned;
}

static gboolean
is_summed (const GraftValue *value, guint steps)
{
  for (guint i = 0; value != NULL && steps > 0 && i < value->n_uses; i++)
    {
      const GraftNode *node = value->uses[i].node;
      const GraftOp *op = graft_op_for_node (node);

      if (has_axes (node, GRAFT_AXES_REDUCE) || graft_node_is (node, "Sqrt")
          || g_str_has_suffix (node->op_type, "AveragePool")
          || ((graft_op_moves_data (op) || graft_op_is_elementwise (op))
              && is_summed (graft_node_get_output (node, 0), steps - 1)))
        return TRUE;
    }
  return FALSE;
}

static gboolean
sums_squares (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  static const char *const whole[] = { "ReduceSumSquare",
                                       "ReduceL2",
                                       "LpNormalization",
                                       "MeanVarianceNormalization",
                                       "LpPool",
                                       "GlobalLpPool",
                                       "LRN",
                                       NULL };
  const GraftValue *second = graft_node_get_input (node, 1);
  gboolean squares =
      (graft_node_is (node, "Mul") && second != NULL && second == node->inputs[0])
      || (graft_node_is (node, "Pow") && second != NULL && !graft_precision_converts (plan, second))
      || (graft_node_is (node, "Pow") && second != NULL && plan->ranges[second->id].peak == 2);

  return squares ? is_summed (graft_node_get_output (node, 0), MAX_STEPS_TO_SUM)
                 : *graft_node_get_domain (node) == '\0' && g_strv_contains (whole, node->op_type);
}

/* An exponential outgrows any headroom, and a sum grows with a size that the samples keep small. */
static gboolean
grows (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  const GraftValue *input = graft_node_get_input (node, 0), *output = graft_node_get_output (node, 0);

  if (input != NULL && output != NULL
      && (graft_node_is (node, "ReduceSum") || graft_node_is (node, "ReduceL1")))
    return !graft_dim_is_int (
        graft_dim_floor_div (graft_info_count (graft_shapes_get (plan->shapes, input)),
                             graft_info_count (graft_shapes_get (plan->shapes, output))));
  return graft_node_is (node, "Exp") || graft_node_is (node, "CumSum") || graft_node_is (node, "CumProd")
         || graft_node_is (node, "ReduceProd");
}

static gboolean
makes_count (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  const GraftInfo *from =
      graft_node_get_input (node, 0) != NULL ? graft_shapes_get (plan->shapes, node->inputs[0]) : NULL;

  if (graft_node_is (node, "Range"))
    return TRUE;
  return graft_node_is (node, "Cast") && from != NULL && from->tensor == NULL
         && graft_dtype_is_integer (from->dtype) && graft_dtype_bits (from->dtype) >= 32;
}

static void
check_constant (Rules *self, GraftValue *value)
{
  double peak = self->plan->ranges[value->id].peak;

  if (peak > graft_precision_get_limit (self->plan))
    spread (self, value, GRAFT_WIDE_MASK);
  else if (peak > 0 && peak < get_smallest_normal (self->plan))
    spread (self, value, GRAFT_WIDE_EPSILON);
}

static gboolean
is_between_quantizers (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  const GraftValue *input = graft_node_get_input (node, 0);

  return input != NULL && input->producer != NULL && has_axes (input->producer, GRAFT_AXES_QUANTIZE)
         && graft_shapes_get (plan->shapes, input)->dtype == GRAFT_DTYPE_FLOAT32
         && !graft_edit_is_constant (input);
}

/* A layer made for CPUs, which rounds its input to 8 bits. With float16 scales, ONNX Runtime 1.32 gives it
 * wrong numbers and no error. */
static gboolean
computes_in_integers (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  return graft_node_get_int (node, "accuracy_level", 0) == INTEGER_ACCURACY_LEVEL
         && graft_node_get_input (node, 0) != NULL
         && graft_shapes_get (plan->shapes, node->inputs[0])->dtype == GRAFT_DTYPE_FLOAT32;
}

static void
apply_to_node (Rules *self, GraftNode *node)
{
  GraftPrecisionPlan *plan = self->plan;
  GraftValue *output = graft_node_get_output (node, 0);
  /* What comes from constants alone is the same in every run, so measuring tells all. */
  gboolean varies = output != NULL && !graft_edit_is_constant (output);
  gboolean turns = graft_node_is (node, "Sin") || graft_node_is (node, "Cos") || graft_node_is (node, "Tan");

  if (turns && node->n_inputs > 0 && node->inputs[0] != NULL && !self->is_learned[node->inputs[0]->id])
    trace_back (self, output, GRAFT_WIDE_ANGLE);
  else if (varies && sums_squares (plan, node))
    spread (self, output, GRAFT_WIDE_SQUARES);
  else if (varies && grows (plan, node))
    spread (self, output, GRAFT_WIDE_GROWTH);
  else if (graft_node_is (node, "ConstantOfShape") && output != NULL)
    check_constant (self, output);
  else if (graft_node_has_graphs (node) && !graft_node_is (node, "If"))
    graft_precision_keep_wide (plan, node, GRAFT_WIDE_STATE);
  else if (is_between_quantizers (plan, node) || computes_in_integers (plan, node))
    graft_precision_keep_wide (plan, node, GRAFT_WIDE_QUANTIZED);
}

/* After the other rules, whose reasons say more. */
static void
keep_numbers_exact (Rules *self, GraftNode *node)
{
  gboolean decides = graft_precision_decides (self->plan, node);

  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_precision_converts (self->plan, node->inputs[i]) && graft_value_is_stored (node->inputs[i]))
      check_constant (self, node->inputs[i]);
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_precision_converts (self->plan, node->inputs[i])
        && (decides
            || (graft_precision_get_reader (self->plan, &(GraftUse){ node, i }).node == NULL && i > 0)))
      trace_back (self, node->inputs[i], GRAFT_WIDE_SIZES);
  if (decides && self->plan->first_choice == NULL && graft_node_get_input (node, 0) != NULL
      && self->is_learned[node->inputs[0]->id])
    self->plan->first_choice = node;
  if (decides)
    graft_precision_keep_wide (self->plan, node, GRAFT_WIDE_DECISION);
  if (makes_count (self->plan, node))
    spread (self, graft_node_get_output (node, 0), GRAFT_WIDE_SIZES);
}

void
graft_precision_apply_rules (GraftPrecisionPlan *plan)
{
  g_autofree guint32 *taints = g_new0 (guint32, graft_model_value_id_limit (plan->model));
  g_autofree guint8 *is_learned = g_new0 (guint8, graft_model_value_id_limit (plan->model));
  Rules self = { plan, taints, is_learned };

  for (guint i = 0; i < plan->nodes->len; i++)
    mark_learned (&self, plan->nodes->pdata[i]);
  for (guint i = 0; i < plan->nodes->len; i++)
    apply_to_node (&self, plan->nodes->pdata[i]);
  for (guint i = 0; i < plan->nodes->len; i++)
    keep_numbers_exact (&self, plan->nodes->pdata[i]);
}

static void
keep_value_wide (GraftPrecisionPlan *plan, const GraftValue *value, GraftWideReason reason)
{
  graft_precision_keep_wide (
      plan, value->producer != NULL || graft_value_is_stored (value) ? value->producer : value->graph->owner,
      reason);
  for (guint i = 0; i < value->n_uses; i++)
    if (reads_elements (plan, &value->uses[i]))
      graft_precision_keep_wide (plan, value->uses[i].node, reason);
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_OUTPUT)
      graft_precision_keep_wide (plan, entry->graph->owner, reason);
}

void
graft_precision_apply_ranges (GraftPrecisionPlan *plan)
{
  for (GraftId id = 1; id < graft_model_value_id_limit (plan->model); id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);
      const GraftRange *range = &plan->ranges[id];

      if (!graft_precision_converts (plan, value))
        continue;
      if (range->peak > graft_precision_get_limit (plan))
        keep_value_wide (plan, value, GRAFT_WIDE_OVERFLOW);
      else if (range->least > 0 && range->least < GRAFT_HEADROOM * get_smallest_normal (plan))
        keep_value_wide (plan, value, GRAFT_WIDE_UNDERFLOW);
    }
}
