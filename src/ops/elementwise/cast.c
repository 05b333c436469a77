/* Cast, CastLike and BitCast. */
#include "ops/families.h"
#include "ops/operands.h"

#define GRAIN 32768

typedef struct
{
  const GraftTensor *from;
  GraftTensor *to;
  GraftRounding rounding;
} Conversion;

static gboolean
read_target (GraftOpContext *ctx, GraftDType *dtype)
{
  *dtype = graft_op_input_dtype (ctx, 1);
  return graft_op_read_dtype (ctx, "to", dtype);
}

static gboolean
shape_cast (GraftOpContext *ctx)
{
  GraftDType dtype;

  return read_target (ctx, &dtype) && graft_op_set_shape_like (ctx, 0, 0, dtype);
}

static void
convert_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Conversion *conversion = user_data;

  graft_tensor_convert_range (conversion->from, conversion->to, start, end - start, conversion->rounding);
}

static gboolean
cast_strings (GraftOpContext *ctx, GraftDType dtype)
{
  if (graft_op_set_tensor (ctx, 0, graft_op_dup_converted (ctx, 0, dtype)))
    return TRUE;

  /* The text is data here, not something that was typed. */
  if (g_error_matches (ctx->error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX))
    ctx->error->code = GRAFT_ERROR_RUNTIME;
  return FALSE;
}

static gboolean
run_cast (GraftOpContext *ctx)
{
  const char *mode = graft_op_string (ctx, "round_mode", "up");
  Conversion conversion = {
    .from = graft_op_tensor (ctx, 0),
    .rounding.overflow = graft_op_int (ctx, "saturate", 1) == 0,
    .rounding.power = g_str_equal (mode, "up")     ? GRAFT_ROUND_UP
                      : g_str_equal (mode, "down") ? GRAFT_ROUND_DOWN
                                                   : GRAFT_ROUND_NEAREST,
  };
  GraftDType dtype;

  if (!read_target (ctx, &dtype))
    return FALSE;
  if (dtype == conversion.from->dtype)
    return graft_op_set_tensor (ctx, 0, graft_tensor_ref (conversion.from));
  if (dtype == GRAFT_DTYPE_STRING || conversion.from->dtype == GRAFT_DTYPE_STRING)
    return cast_strings (ctx, dtype);

  conversion.to = graft_op_output (ctx, 0);
  if (conversion.to == NULL)
    return FALSE;
  graft_pool_for (ctx->pool, conversion.to->count, GRAIN, convert_range, &conversion);
  return TRUE;
}

static gboolean
shape_bit_cast (GraftOpContext *ctx)
{
  GraftDType from = graft_op_input (ctx, 0)->dtype;
  GraftDType to;

  if (!read_target (ctx, &to))
    return FALSE;
  if (from != GRAFT_DTYPE_UNKNOWN && graft_dtype_bits (from) != graft_dtype_bits (to))
    return graft_op_fail_input (
        ctx, 0, GRAFT_ERROR_TYPE, _ ("BitCast needs types of one width, but %s has %u bits and %s has %u."),
        graft_dtype_name (from), graft_dtype_bits (from), graft_dtype_name (to), graft_dtype_bits (to));
  return graft_op_set_shape_like (ctx, 0, 0, to);
}

static gboolean
run_bit_cast (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  GraftTensor *output = graft_op_output (ctx, 0);
  guint8 *bytes;

  if (output == NULL)
    return FALSE;
  bytes = memcpy (output->data, input->data, graft_tensor_byte_size (input));

  /* Types that do not fill their byte have a set form in memory. */
  if (graft_dtype_is_float (output->dtype) && graft_dtype_bits (output->dtype) < 8)
    for (gint64 i = 0; i < output->count; i++)
      bytes[i] &= (1U << graft_dtype_bits (output->dtype)) - 1;
  else if (output->dtype == GRAFT_DTYPE_BOOL || graft_dtype_bits (output->dtype) < 8)
    for (gint64 i = 0; i < output->count; i++)
      graft_tensor_set_int (output, i, bytes[i]);
  return TRUE;
}

static const GraftOp ops[] = {
  { "Cast", shape_cast, run_cast, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }) },
  { "CastLike", shape_cast, run_cast, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_TYPE_ONLY }) },
  { "BitCast", shape_bit_cast, run_bit_cast, .axes = GRAFT_AXES_POINTWISE },
};

GRAFT_DEFINE_OP_FAMILY (graft_cast_ops, "", ops);
