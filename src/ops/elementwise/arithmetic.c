/* Arithmetic on two or more broadcast tensors. */
#include "ops/elementwise/kernels.h"
#include "ops/families.h"

/* Stops at a zero divisor, where the processor would trap. */
#define DIVIDING_KERNEL(name, Type, expression)                                                              \
  DEFINE_KERNEL (name##_unchecked, Type, Type, expression)                                                   \
  static gboolean name (const GraftMapBlock *block)                                                          \
  {                                                                                                          \
    for (gint64 i = 0; i < block->count; i++)                                                                \
      if (((const Type *) block->inputs[1])[i] == 0)                                                         \
        return FALSE;                                                                                        \
    return name##_unchecked (block);                                                                         \
  }

/* The processor also traps on the lowest integer over -1. */
static inline gint64
truncated_remainder (gint64 x, gint64 y)
{
  return y == -1 ? 0 : x % y;
}

static inline gint64
floored_remainder (gint64 x, gint64 y)
{
  gint64 rest = truncated_remainder (x, y);

  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static inline double
floored_float_remainder (double x, double y)
{
  double rest = fmod (x, y);

  if (rest == 0)
    return copysign (0, y);
  return (rest < 0) != (y < 0) ? rest + y : rest;
}

static inline guint64
integer_power (gint64 base, gint64 exponent)
{
  guint64 result = 1;

  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  for (guint64 square = base, left = exponent < 0 ? exponent & 1 : exponent; left != 0;
       left >>= 1, square *= square)
    if (left & 1)
      result *= square;
  return result;
}

FLOAT_KERNELS (add, x + y)
WRAPPING_KERNEL (add, x + y)
FLOAT_KERNELS (sub, x - y)
WRAPPING_KERNEL (sub, x - y)
FLOAT_KERNELS (mul, (x) * (y))
WRAPPING_KERNEL (mul, (x) * (y))
FLOAT_KERNELS (div, x / y)
DIVIDING_KERNEL (div_i64, gint64, y == -1 ? (gint64) (0 - (guint64) x) : x / y)
DIVIDING_KERNEL (div_u64, guint64, x / y)
LIBRARY_KERNELS (fmod, fmod (x, y))
LIBRARY_KERNELS (mod, floored_float_remainder (x, y))
DIVIDING_KERNEL (fmod_i64, gint64, truncated_remainder (x, y))
DIVIDING_KERNEL (mod_i64, gint64, floored_remainder (x, y))
DIVIDING_KERNEL (mod_u64, guint64, x % y)
LIBRARY_KERNELS (pow, pow (x, y))
DEFINE_KERNEL (pow_unchecked_i64, gint64, guint64, integer_power (x, y))
FLOAT_KERNELS (square, (x) * (x))
FLOAT_KERNELS (cube, (x) * (x) * (x))
FLOAT_KERNELS (max, isnan (y) ? y : AT_LEAST (x, y))
INTEGER_KERNELS (max, MAX (x, y))
FLOAT_KERNELS (min, isnan (y) ? y : AT_MOST (x, y))
INTEGER_KERNELS (min, MIN (x, y))
FLOAT_KERNELS (share, x / alpha)

static gboolean
pow_i64 (const GraftMapBlock *block)
{
  const gint64 *bases = block->inputs[0];
  const gint64 *exponents = block->inputs[1];

  for (gint64 i = 0; i < block->count; i++)
    if (bases[i] == 0 && exponents[i] < 0)
      return FALSE;
  return pow_unchecked_i64 (block);
}

static gboolean
shape_pow (GraftOpContext *ctx)
{
  return graft_map_set_broadcast_shape (ctx, graft_op_input (ctx, 0)->dtype);
}

static gboolean
run_pow (GraftOpContext *ctx)
{
  const GraftTensor *exponents = graft_op_tensor (ctx, 1);
  gboolean is_float = graft_dtype_is_float (graft_op_tensor (ctx, 0)->dtype);
  double exponent = is_float && exponents->count == 1 ? graft_tensor_get_double (exponents, 0) : 0;

  if (exponent == 2)
    return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (square)));
  if (exponent == 3)
    return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (cube)));
  return graft_map_apply_to_node (
      ctx, GRAFT_MAP_OP (FLOATS (pow), .i64 = graft_dtype_is_float (exponents->dtype) ? NULL : pow_i64));
}

static gboolean
shape_mod (GraftOpContext *ctx)
{
  if (ctx->opset < 28 && graft_dtype_is_float (graft_map_shared_dtype (ctx, 0))
      && graft_op_int (ctx, "fmod", 0) == 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("Mod takes floats only when its attribute “fmod” is 1. Set it."));
  return graft_map_set_broadcast_shape (ctx, graft_map_shared_dtype (ctx, 0));
}

static gboolean
run_mod (GraftOpContext *ctx)
{
  if (graft_op_int (ctx, "fmod", 0) != 0)
    return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (fmod), .i64 = fmod_i64, .u64 = mod_u64));
  return graft_map_apply_to_node (ctx, GRAFT_MAP_OP (FLOATS (mod), INTEGERS (mod)));
}

/* Returns: (nullable): the output, once every input has been combined into it */
static GraftTensor *
combine_inputs (GraftOpContext *ctx)
{
  GraftTensor *output = graft_op_output (ctx, 0);

  for (guint i = 1; i < ctx->n_inputs; i++)
    {
      const GraftTensor *inputs[] = { i == 1 ? graft_op_tensor (ctx, 0) : output, graft_op_tensor (ctx, i),
                                      NULL };

      if (!graft_map_apply (ctx, ctx->op->data, inputs, output))
        return NULL;
    }
  return output;
}

static gboolean
run_variadic (GraftOpContext *ctx)
{
  if (ctx->n_inputs == 1)
    return graft_op_set_tensor (ctx, 0, graft_tensor_ref (graft_op_tensor (ctx, 0)));
  return combine_inputs (ctx) != NULL;
}

static gboolean
run_mean (GraftOpContext *ctx)
{
  const GraftMapOp share = { FLOATS (share), .attrs = { { NULL, ctx->n_inputs } } };
  GraftTensor *sum;

  if (ctx->n_inputs == 1)
    return run_variadic (ctx);
  sum = combine_inputs (ctx);
  return sum != NULL && graft_map_apply (ctx, &share, (const GraftTensor *[]){ sum, NULL }, sum);
}

static const GraftOp ops[] = {
  { "Add", GRAFT_BINARY (FLOATS (add), WRAPPING (add)), .flags = GRAFT_OP_COMMUTATIVE },
  { "Sub", GRAFT_BINARY (FLOATS (sub), WRAPPING (sub)) },
  { "Mul", GRAFT_BINARY (FLOATS (mul), WRAPPING (mul)), .flags = GRAFT_OP_COMMUTATIVE },
  { "Div", GRAFT_BINARY (FLOATS (div), INTEGERS (div)), GRAFT_INPUTS ([1] = { GRAFT_INPUT_POSITIVE }) },
  { "Mod", shape_mod, run_mod, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_POSITIVE }) },
  { "Pow", shape_pow, run_pow, .axes = GRAFT_AXES_BROADCAST },
  { "Max", graft_map_rule, run_variadic, GRAFT_MAP_OP (FLOATS (max), INTEGERS (max)),
    .axes = GRAFT_AXES_BROADCAST, GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }), .n_repeated = 1 },
  { "Min", graft_map_rule, run_variadic, GRAFT_MAP_OP (FLOATS (min), INTEGERS (min)),
    .axes = GRAFT_AXES_BROADCAST, GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }), .n_repeated = 1 },
  { "Sum", graft_map_rule, run_variadic, GRAFT_MAP_OP (FLOATS (add)), GRAFT_OP_WIDEN | GRAFT_OP_COMMUTATIVE,
    .axes = GRAFT_AXES_BROADCAST },
  { "Mean", graft_map_rule, run_mean, GRAFT_MAP_OP (FLOATS (add)), GRAFT_OP_WIDEN | GRAFT_OP_COMMUTATIVE,
    .axes = GRAFT_AXES_BROADCAST },
};

GRAFT_DEFINE_OP_FAMILY (graft_arithmetic_ops, "", ops);
