/* Comparisons, operations on truth values and bits, and Where. */
#include "ops/elementwise/kernels.h"
#include "ops/families.h"

#define COMPARISON_KERNELS(name, expression)                                                                 \
  FAST_KERNEL (name##_f32, float, guint8, expression)                                                        \
  DEFINE_KERNEL (name##_f64, double, guint8, expression)                                                     \
  DEFINE_KERNEL (name##_i64, gint64, guint8, expression)                                                     \
  DEFINE_KERNEL (name##_u64, guint64, guint8, expression)

#define COMPARISON(name) FLOATS (name), INTEGERS (name), .gives_bool = TRUE

#define WHERE_BODY(Type, take)                                                                               \
  {                                                                                                          \
    const guint8 *conditions = block->inputs[0];                                                             \
    __typeof__ (Type) const *xs = block->inputs[1], *ys = block->inputs[2];                                  \
    Type *out = block->output;                                                                               \
                                                                                                             \
    for (gint64 i = 0, count = block->count; i < count; i++)                                                 \
      {                                                                                                      \
        Type x = xs[i];                                                                                      \
        Type y = ys[i];                                                                                      \
                                                                                                             \
        out[i] = take (conditions[i] ? x : y);                                                               \
      }                                                                                                      \
    return TRUE;                                                                                             \
  }

#define WHERE_KERNEL(name, Type, take) PLAIN_KERNEL_HEAD (name) WHERE_BODY (Type, take)
#define FAST_WHERE_KERNEL(name, Type) FAST_KERNEL_HEAD (name) WHERE_BODY (Type, )

typedef struct
{
  guint64 halves[2];
} SixteenBytes;

COMPARISON_KERNELS (equal, x == y)
DEFINE_KERNEL (equal_strings, char *, guint8, g_str_equal (x, y))
COMPARISON_KERNELS (less, x < y)
COMPARISON_KERNELS (less_or_equal, x <= y)
COMPARISON_KERNELS (greater, x > y)
COMPARISON_KERNELS (greater_or_equal, x >= y)
FAST_KERNEL (and_bools, guint8, guint8, (x) & (y))
FAST_KERNEL (or_bools, guint8, guint8, x | y)
FAST_KERNEL (xor_bools, guint8, guint8, x ^ y)
WRAPPING_KERNEL (and_bits, (x) & (y))
WRAPPING_KERNEL (or_bits, x | y)
WRAPPING_KERNEL (xor_bits, x ^ y)
WRAPPING_KERNEL (shift_left, y < 64 ? x << y : 0)
DEFINE_KERNEL (shift_right_i64, gint64, gint64, x >> MIN ((guint64) y, 63))
DEFINE_KERNEL (shift_right_u64, guint64, guint64, y < 64 ? x >> y : 0)
FAST_WHERE_KERNEL (where_1, guint8)
FAST_WHERE_KERNEL (where_2, guint16)
FAST_WHERE_KERNEL (where_4, guint32)
WHERE_KERNEL (where_8, guint64, )
WHERE_KERNEL (where_16, SixteenBytes, )
WHERE_KERNEL (where_strings, char *, g_strdup)

static gboolean
run_bit_shift (GraftOpContext *ctx)
{
  gboolean left = g_str_equal (graft_op_string (ctx, "direction", ""), "LEFT");

  return graft_map_apply_to_node (ctx, left ? GRAFT_MAP_OP (WRAPPING (shift_left))
                                            : GRAFT_MAP_OP (INTEGERS (shift_right)));
}

static gboolean
shape_where (GraftOpContext *ctx)
{
  return graft_map_set_broadcast_shape (ctx, graft_map_shared_dtype (ctx, 1));
}

static gboolean
run_where (GraftOpContext *ctx)
{
  static const GraftMapKernel by_size[] = {
    [1] = where_1, [2] = where_2, [4] = where_4, [8] = where_8, [16] = where_16
  };
  GraftDType dtype = graft_op_tensor (ctx, 1)->dtype;
  const GraftMap map = {
    .kernel = dtype == GRAFT_DTYPE_STRING ? where_strings : by_size[graft_dtype_size (dtype)],
    .inputs = { graft_op_tensor (ctx, 0), graft_op_tensor (ctx, 1), graft_op_tensor (ctx, 2) },
  };

  return graft_map_run (ctx, &map, graft_op_output (ctx, 0));
}

static const GraftOp ops[] = {
  { "Equal", GRAFT_BINARY (COMPARISON (equal), .strings = equal_strings),
    .flags = GRAFT_OP_STEPS | GRAFT_OP_COMMUTATIVE },
  { "Less", GRAFT_BINARY (COMPARISON (less)), .flags = GRAFT_OP_STEPS },
  { "LessOrEqual", GRAFT_BINARY (COMPARISON (less_or_equal)), .flags = GRAFT_OP_STEPS },
  { "Greater", GRAFT_BINARY (COMPARISON (greater)), .flags = GRAFT_OP_STEPS },
  { "GreaterOrEqual", GRAFT_BINARY (COMPARISON (greater_or_equal)), .flags = GRAFT_OP_STEPS },
  { "And", GRAFT_BINARY (.bools = and_bools, .gives_bool = TRUE), .flags = GRAFT_OP_COMMUTATIVE },
  { "Or", GRAFT_BINARY (.bools = or_bools, .gives_bool = TRUE), .flags = GRAFT_OP_COMMUTATIVE },
  { "Xor", GRAFT_BINARY (.bools = xor_bools, .gives_bool = TRUE), .flags = GRAFT_OP_COMMUTATIVE },
  { "BitwiseAnd", GRAFT_BINARY (WRAPPING (and_bits)), .flags = GRAFT_OP_COMMUTATIVE },
  { "BitwiseOr", GRAFT_BINARY (WRAPPING (or_bits)), .flags = GRAFT_OP_COMMUTATIVE },
  { "BitwiseXor", GRAFT_BINARY (WRAPPING (xor_bits)), .flags = GRAFT_OP_COMMUTATIVE },
  { "BitShift", graft_map_rule, run_bit_shift, GRAFT_MAP_OP (0), .axes = GRAFT_AXES_BROADCAST },
  { "Where", shape_where, run_where, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ({ GRAFT_INPUT_MASK }, { GRAFT_INPUT_KEPT }, { GRAFT_INPUT_KEPT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_logic_ops, "", ops);
