/* The contents of small outputs. Constants go through the real kernels; so do symbolic elements, as
 * numbered stand-ins, wherever an operator only moves them. */
#include "infer/state.h"

#include "tensor/convert.h"

#include <math.h>

/* Floats finer than this are no fractions of sizes, and their products would be rounded. */
#define MAX_DENOMINATOR 1024
/* The operations and scratch that one node's contents are worth, since opening a model waits for them. */
#define FOLDING_ALLOWANCE 4e6

gint64
graft_infer_count_tracked (const GraftInfo *info)
{
  gint64 count = 1;

  if (!graft_info_get_fixed_shape (info, NULL))
    return -1;
  for (int i = 0; i < info->rank; i++)
    if (info->dims[i].value > GRAFT_MAX_TRACKED_ELEMENTS
        || (count *= info->dims[i].value) > GRAFT_MAX_TRACKED_ELEMENTS)
      return -1;
  return count;
}

GraftFraction
graft_infer_get_fraction (const GraftInfo *info, gint64 index)
{
  double value;

  if (info->elements != NULL)
    return (GraftFraction){ info->elements[index], info->denominator };
  if (info->tensor == NULL || !graft_dtype_is_float (info->dtype))
    return (GraftFraction){ graft_info_get_element (info, index), 1 };
  value = graft_tensor_get_double (info->tensor, index);
  for (gint64 denominator = 1; denominator <= MAX_DENOMINATOR && fabs (value) < 0x1p24; denominator *= 2)
    if (value * (double) denominator == floor (value * (double) denominator))
      return (GraftFraction){ graft_dim_int ((gint64) (value * (double) denominator)), denominator };
  return (GraftFraction){ graft_dim_unknown (), 1 };
}

/* Only types that hold any size exactly can carry one. */
static gboolean
carries_sizes (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_INT64 || dtype == GRAFT_DTYPE_INT32 || dtype == GRAFT_DTYPE_BOOL
         || dtype == GRAFT_DTYPE_FLOAT32 || dtype == GRAFT_DTYPE_FLOAT64;
}

/* Returns: 0 if there is no small one */
static gint64
common_denominator (const GraftFraction *elements, gint64 count)
{
  gint64 common = 1;

  for (gint64 i = 0; i < count; i++)
    for (gint64 step = common; common % elements[i].denominator != 0; common += step)
      if (common > MAX_DENOMINATOR * MAX_DENOMINATOR)
        return 0;
  return common;
}

void
graft_infer_set_fractions (GraftOpContext *ctx, guint index, const GraftFraction *elements)
{
  const GraftInfo *type = ctx->outputs[index];
  gint64 count = graft_infer_count_tracked (type), denominator = common_denominator (elements, count);
  g_autofree GraftDim *numerators = g_new (GraftDim, MAX (count, 0));
  gint64 shape[GRAFT_MAX_RANK];
  GraftInfo *result;

  if (!carries_sizes (type->dtype) || denominator == 0)
    return;
  for (gint64 i = 0; i < count; i++)
    {
      numerators[i] =
          graft_dim_mul (elements[i].numerator, graft_dim_int (denominator / elements[i].denominator));
      if (type->dtype == GRAFT_DTYPE_INT32 && numerators[i].value != (gint32) numerators[i].value)
        numerators[i] = graft_dim_unknown ();
    }
  graft_info_get_fixed_shape (type, shape);
  result = graft_info_new_for_elements (type->dtype, type->rank, shape, numerators);
  result->denominator = result->elements != NULL ? denominator : 1;
  for (gint64 i = 0; result->tensor != NULL && denominator != 1 && i < count; i++)
    graft_tensor_set_double (result->tensor, i, (double) numerators[i].value / (double) denominator);
  graft_op_set_info (ctx, index, result);
}

static gboolean
is_moved (const GraftOpContext *ctx, guint index)
{
  return graft_op_get_input_trait (ctx->op, index)->role == GRAFT_INPUT_MOVED;
}

static gboolean
can_move (const GraftOpContext *ctx)
{
  gboolean any_known = FALSE;

  if (!graft_op_moves_data (ctx->op) || !carries_sizes (ctx->outputs[0]->dtype)
      || !g_str_equal (graft_op_string (ctx, "reduction", "none"), "none")
      || graft_op_float (ctx, "value", 0) != 0)
    return FALSE;
  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      const GraftInfo *input = ctx->inputs[i];

      if (input != NULL
          && (is_moved (ctx, i) ? graft_infer_count_tracked (input) < 0 : input->tensor == NULL))
        return FALSE;
      if (input != NULL && is_moved (ctx, i))
        any_known |=
            input->elements != NULL || (input->tensor != NULL && !graft_dtype_is_float (input->dtype));
    }
  return any_known;
}

/* Returns: (transfer full): for each element of @input, its position in @table, to which it is added */
static GraftInfo *
new_stand_in (const GraftInfo *input, GArray *table)
{
  gint64 shape[GRAFT_MAX_RANK];
  g_autoptr (GraftTensor) numbers = NULL;

  graft_info_get_fixed_shape (input, shape);
  numbers = graft_tensor_new (GRAFT_DTYPE_INT64, input->rank, shape, NULL);
  if (numbers == NULL)
    return NULL;
  for (gint64 i = 0; i < numbers->count; i++)
    {
      GraftFraction element = graft_infer_get_fraction (input, i);

      ((gint64 *) numbers->data)[i] = table->len;
      g_array_append_val (table, element);
    }
  return graft_info_new_for_tensor (numbers);
}

static void
restore_outputs (GraftOpContext *ctx, const GPtrArray *types, const GArray *table)
{
  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      g_autoptr (GraftTensor) numbers = table != NULL && ctx->outputs[i]->tensor != NULL
                                            ? graft_tensor_ref (ctx->outputs[i]->tensor)
                                            : NULL;
      g_autofree GraftFraction *elements = numbers != NULL ? g_new (GraftFraction, numbers->count) : NULL;

      graft_op_set_info (ctx, i, graft_info_ref (types->pdata[i]));
      if (elements == NULL)
        continue;
      for (gint64 k = 0; k < numbers->count; k++)
        elements[k] = g_array_index (table, GraftFraction, ((gint64 *) numbers->data)[k]);
      graft_infer_set_fractions (ctx, i, elements);
    }
}

GPtrArray *
graft_infer_dup_outputs (const GraftOpContext *ctx)
{
  GPtrArray *outputs = graft_info_array_new ();

  for (guint i = 0; i < ctx->n_outputs; i++)
    g_ptr_array_add (outputs, graft_info_ref (ctx->outputs[i]));
  return outputs;
}

static void
move_elements (GraftOpContext *ctx)
{
  /* Position 0 is the zero that Pad and Trilu fill with. */
  const GraftFraction zero = { graft_dim_int (0), 1 };
  g_autoptr (GArray) table = g_array_append_val (g_array_sized_new (FALSE, FALSE, sizeof zero, 16), zero);
  g_autoptr (GPtrArray) stand_ins = graft_info_array_new ();
  g_autoptr (GPtrArray) types = graft_infer_dup_outputs (ctx);
  GraftInfo *const *inputs = ctx->inputs;

  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      g_ptr_array_add (stand_ins, inputs[i] == NULL   ? NULL
                                  : is_moved (ctx, i) ? new_stand_in (inputs[i], table)
                                                      : graft_info_ref (inputs[i]));
      if (inputs[i] != NULL && stand_ins->pdata[i] == NULL)
        return;
    }
  ctx->inputs = (GraftInfo *const *) stand_ins->pdata;
  restore_outputs (ctx, types, graft_op_run (ctx) ? table : NULL);
  ctx->inputs = inputs;
  g_clear_error (&ctx->error);
}

static gboolean
has_constant_inputs (const GraftOpContext *ctx)
{
  for (guint i = 0; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] != NULL && !graft_info_has_data (ctx->inputs[i]))
      return FALSE;
  return TRUE;
}

/* Faults of the data are the model's. Anything else only leaves the contents unknown. */
static gboolean
fold (GraftOpContext *ctx)
{
  g_autoptr (GPtrArray) types = graft_infer_dup_outputs (ctx);

  ctx->allowance = FOLDING_ALLOWANCE;
  if (graft_op_run (ctx))
    return TRUE;
  if (g_error_matches (ctx->error, GRAFT_ERROR, GRAFT_ERROR_RUNTIME))
    return FALSE;
  restore_outputs (ctx, types, NULL);
  g_clear_error (&ctx->error);
  return TRUE;
}

gboolean
graft_infer_contents (GraftOpContext *ctx)
{
  if ((ctx->op->flags & (GRAFT_OP_RANDOM | GRAFT_OP_RULE_ONLY | GRAFT_OP_KERNEL_ONLY)) || ctx->n_outputs == 0)
    return TRUE;
  /* A string is no size, and can be of any length. */
  for (guint i = 0; i < ctx->n_outputs; i++)
    if (graft_op_wants_output (ctx, i)
        && (graft_infer_count_tracked (ctx->outputs[i]) < 0 || ctx->outputs[i]->dtype == GRAFT_DTYPE_STRING))
      return TRUE;
  if (has_constant_inputs (ctx))
    return fold (ctx);
  if (graft_infer_count_tracked (ctx->outputs[0]) > 0 && !graft_infer_arithmetic (ctx) && can_move (ctx))
    move_elements (ctx);
  return TRUE;
}
