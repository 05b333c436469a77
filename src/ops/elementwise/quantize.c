/* QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear. */
#include "ops/elementwise/byte-runs.h"
#include "ops/elementwise/kernels.h"
#include "ops/families.h"
#include "ops/operands.h"
#include "ops/reduce/reducer.h"

/* `y` is the scale and `z` the zero point. A NaN becomes the lowest integer. */
#define ROUNDED ((gint32) MIN (MAX (rint (x / y) + z, alpha), beta))
FAST_KERNEL (to_bytes, float, guint8, ROUNDED)
FAST_KERNEL (to_shorts, float, guint16, ROUNDED)
FAST_KERNEL (to_floats, float, float, z != 0 ? x / y + z : x / y)
FAST_KERNEL (from_quantized, float, float, (x - z) * y)
FAST_KERNEL (quotient_f32, float, float, x / y)
/* Rounded at once if `alpha` is set, since float32 might round it onto a half. */
DEFINE_KERNEL (quotient_f64, double, double, alpha != 0 ? rint (x / y) : x / y)

static gboolean
is_per_tensor (const GraftInfo *scale, gint64 block_size)
{
  return scale->rank == 0
         || (graft_dim_is (graft_info_count (scale), 1) && (block_size == 0 || scale->rank == 1));
}

/* Checks a scale or zero point against the data. */
static gboolean
check_parameter (GraftOpContext *ctx, guint index)
{
  const GraftInfo *data = graft_op_input (ctx, 0);
  const GraftInfo *parameter = graft_op_input (ctx, index);
  gint64 block_size = graft_op_int (ctx, "block_size", 0);
  g_autofree char *found = NULL;
  g_autofree char *data_shape = NULL;
  gboolean fits;
  int axis;

  if (block_size < 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “block_size” must not be negative."));
  if (parameter == NULL || data->rank < 0 || !graft_info_get_fixed_shape (parameter, NULL)
      || is_per_tensor (parameter, block_size))
    return TRUE;
  if (!graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", 1), data->rank, &axis))
    return FALSE;

  fits = parameter->rank == (block_size > 0 ? data->rank : 1);
  for (int i = 0; fits && i < parameter->rank; i++)
    {
      GraftDim size = data->dims[block_size > 0 ? i : axis];

      if (block_size > 0 && i == axis)
        size = graft_dim_ceil_div (size, graft_dim_int (block_size));
      fits = graft_op_unify_dim (ctx, &size, parameter->dims[i], (int) index);
    }
  if (fits)
    return TRUE;

  found = graft_info_shape_to_string (parameter);
  data_shape = graft_info_shape_to_string (data);
  return graft_op_fail_input (
      ctx, (int) index, GRAFT_ERROR_SHAPE,
      _ ("The input “%s” has the shape %s, which does not fit axis %d of data of shape %s. "
         "Check the attributes “axis” and “block_size”."),
      graft_op_input_name (ctx, index), found, axis, data_shape);
}

static gboolean
finish_rule (GraftOpContext *ctx, GraftDType dtype)
{
  if (graft_op_int (ctx, "output_dtype", 0) != 0 && !graft_op_read_dtype (ctx, "output_dtype", &dtype))
    return FALSE;
  return check_parameter (ctx, 1) && check_parameter (ctx, 2) && graft_op_set_shape_like (ctx, 0, 0, dtype);
}

/* The type that QuantizeLinear divides in. Like ONNX Runtime, Graft takes float32 where none is given. */
static GraftDType
get_precision (const GraftOpContext *ctx)
{
  gint64 code = graft_op_int (ctx, "precision", 0);

  return code != 0 ? graft_dtype_from_code (code) : GRAFT_DTYPE_FLOAT32;
}

static gboolean
shape_quantize (GraftOpContext *ctx)
{
  const GraftInfo *zero = graft_op_input (ctx, 2);
  GraftDType asked = graft_dtype_from_code (graft_op_int (ctx, "output_dtype", 0));

  if (!graft_dtype_is_float (get_precision (ctx)))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” must name a float type."),
                          "precision");
  if (zero != NULL && zero->dtype != GRAFT_DTYPE_UNKNOWN && asked != GRAFT_DTYPE_UNKNOWN
      && asked != zero->dtype)
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_TYPE,
                                _ ("The zero point is %s but “output_dtype” asks for %s. Make them agree."),
                                graft_dtype_name (zero->dtype), graft_dtype_name (asked));
  return finish_rule (ctx, zero != NULL ? zero->dtype : GRAFT_DTYPE_UINT8);
}

static gboolean
shape_dequantize (GraftOpContext *ctx)
{
  return finish_rule (ctx, graft_op_input (ctx, 1)->dtype);
}

static GraftTensor *
repeat_blocks (const GraftTensor *parameter, const GraftTensor *data, gint64 axis, gint64 block_size,
               GError **error)
{
  GraftTensor *repeated = graft_tensor_new (parameter->dtype, data->rank, data->shape, error);
  GraftAxisSplit split = graft_split_at_axis (data, axis);
  gint64 n_blocks = graft_split_at_axis (parameter, axis).length;

  for (gint64 row = 0; repeated != NULL && repeated->count > 0 && row < split.outer * split.length; row++)
    graft_tensor_copy_elements (
        repeated, row * split.inner, parameter,
        (row / split.length * n_blocks + row % split.length / block_size) * split.inner, split.inner);
  return repeated;
}

/* Returns: (transfer full) (nullable): a scale or zero point in a shape that broadcasts to the data */
static GraftTensor *
dup_parameter (GraftOpContext *ctx, guint index)
{
  const GraftTensor *data = graft_op_tensor (ctx, 0);
  const GraftTensor *parameter = graft_op_tensor (ctx, index);
  gint64 block_size = graft_op_int (ctx, "block_size", 0);
  gint64 axis = graft_op_int (ctx, "axis", 1);
  gint64 shape[GRAFT_MAX_RANK];

  if (parameter == NULL)
    return graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &(float){ 0 });
  if (parameter->count == 1)
    return graft_tensor_new_view (parameter, 0, 0, NULL);
  if (block_size > 0)
    return repeat_blocks (parameter, data, axis, block_size, &ctx->error);

  for (int i = 0; i < data->rank; i++)
    shape[i] = i == axis || i == axis + data->rank ? parameter->count : 1;
  return graft_tensor_new_view (parameter, 0, data->rank, shape);
}

static gboolean
rescale (GraftOpContext *ctx, gboolean quantize, const GraftTensor *data, const GraftTensor *scale,
         const GraftTensor *zero)
{
  GraftTensor *output = graft_op_output (ctx, 0);
  GraftMap map = {
    .kernel = quantize ? to_floats : from_quantized,
    .inputs = { data, scale, zero },
    .input_dtypes = { GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_FLOAT32 },
    .output_dtype = GRAFT_DTYPE_FLOAT32,
    .rounding.overflow = graft_op_int (ctx, "saturate", 1) == 0,
  };

  if (output != NULL && graft_dtype_is_integer (output->dtype))
    {
      map.kernel = graft_dtype_size (output->dtype) == 1 ? to_bytes : to_shorts;
      map.output_dtype = output->dtype;
      graft_dtype_get_range (output->dtype, &map.params[0], &map.params[1]);
    }
  return graft_map_run (ctx, &map, output);
}

static gboolean
quantize_in_precision (GraftOpContext *ctx, const GraftTensor *scale, const GraftTensor *zero)
{
  GraftDType precision = get_precision (ctx);
  const GraftMapOp divide = { FLOATS (quotient),
                              .attrs = { { NULL, graft_dtype_is_integer (ctx->outputs[0]->dtype) } } };
  g_autoptr (GraftTensor) one = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &(float){ 1 });
  g_autoptr (GraftTensor) divisor = graft_tensor_convert (scale, precision, &ctx->error);
  g_autoptr (GraftTensor) data = graft_op_dup_converted (ctx, 0, precision);
  g_autoptr (GraftTensor) quotient =
      data != NULL ? graft_tensor_new (precision, data->rank, data->shape, &ctx->error) : NULL;

  return quotient != NULL
         && graft_map_apply (ctx, &divide, (const GraftTensor *[]){ data, divisor, NULL }, quotient)
         && rescale (ctx, TRUE, quotient, one, zero);
}

static gboolean
run_dequantize (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) scale = dup_parameter (ctx, 1);
  g_autoptr (GraftTensor) zero = scale != NULL ? dup_parameter (ctx, 2) : NULL;

  return zero != NULL
         && (graft_dequantize_byte_runs (ctx, scale, zero)
             || (ctx->error == NULL && rescale (ctx, FALSE, graft_op_tensor (ctx, 0), scale, zero)));
}

static gboolean
run_quantize (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) scale = dup_parameter (ctx, 1);
  g_autoptr (GraftTensor) zero = scale != NULL ? dup_parameter (ctx, 2) : NULL;

  if (zero == NULL)
    return FALSE;
  if (get_precision (ctx) != GRAFT_DTYPE_FLOAT32)
    return quantize_in_precision (ctx, scale, zero);
  return rescale (ctx, TRUE, graft_op_tensor (ctx, 0), scale, zero);
}

static gboolean
shape_dynamic_quantize (GraftOpContext *ctx)
{
  return graft_op_set_shape_like (ctx, 0, 0, GRAFT_DTYPE_UINT8)
         && graft_op_set_shape (ctx, 1, GRAFT_DTYPE_FLOAT32, 0, NULL)
         && graft_op_set_shape (ctx, 2, GRAFT_DTYPE_UINT8, 0, NULL);
}

static gboolean
run_dynamic_quantize (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  guint32 axes = (1U << input->rank) - 1;
  g_autoptr (GraftTensor) lowest = graft_reduce (ctx, GRAFT_REDUCER_MIN, input, axes);
  g_autoptr (GraftTensor) highest =
      lowest != NULL ? graft_reduce (ctx, GRAFT_REDUCER_MAX, input, axes) : NULL;
  GraftTensor *scale = highest != NULL ? graft_op_output (ctx, 1) : NULL;
  GraftTensor *zero = scale != NULL ? graft_op_output (ctx, 2) : NULL;
  float least, most, step;

  if (zero == NULL)
    return FALSE;
  least = MIN (*(const float *) lowest->data, 0);
  most = MAX (*(const float *) highest->data, 0);
  step = most > least ? (most - least) / G_MAXUINT8 : 1;
  graft_tensor_set_double (scale, 0, step);
  graft_tensor_set_double (zero, 0, rint (MIN (-least / step, G_MAXUINT8)));
  return rescale (ctx, TRUE, input, scale, zero);
}

static const GraftOp ops[] = {
  { "QuantizeLinear", shape_quantize, run_quantize, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_QUANTIZE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }) },
  { "DequantizeLinear", shape_dequantize, run_dequantize, .axes = GRAFT_AXES_QUANTIZE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }) },
  { "DynamicQuantizeLinear", shape_dynamic_quantize, run_dynamic_quantize,
    .flags = GRAFT_OP_STEPS | GRAFT_OP_SHARES_RANGE, .axes = GRAFT_AXES_DYNAMIC_QUANTIZE },
};

GRAFT_DEFINE_OP_FAMILY (graft_quantize_ops, "", ops);

/* ONNX Runtime's twins of the first two gave older opsets the 16-bit and 4-bit types. */
const GraftOpFamily graft_microsoft_quantize_ops = { "com.microsoft", ops, 2 };
