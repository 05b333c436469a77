#include "ops/reduce/reducer.h"

#include "tensor/instruction-set.h"

#include <math.h>

/* Partial results kept side by side along a row, so that the loop vectorises. */
#define LANES 16
/* Columns combined at once when the axis is not the last. */
#define COLUMNS 256
#define ELEMENTS_PER_PIECE 32768

/* Gives @width results, at most COLUMNS, each of @length elements that are @stride apart. With a stride of 1
 * their elements follow each other, and otherwise they lie side by side. */
typedef void (*Kernel) (gconstpointer input, gint64 length, gint64 stride, gint64 width, gpointer output);

#define DEFINE_REDUCER(name, Type, Total, start, PREPARE, COMBINE)                                           \
  GRAFT_LOOP_INLINE Total name##_lanes (const Type *in, gint64 count)                                        \
  {                                                                                                          \
    Total lanes[LANES];                                                                                      \
                                                                                                             \
    GRAFT_FOR_EACH_LANE (j, LANES)                                                                           \
      lanes[j] = PREPARE ((Total) in[j]);                                                                    \
    for (gint64 at = LANES; at < count; at += LANES)                                                         \
      GRAFT_FOR_EACH_LANE (j, LANES)                                                                         \
        lanes[j] = COMBINE (lanes[j], PREPARE ((Total) in[at + j]));                                         \
    GRAFT_FOR_EACH_LANE (j, 4)                                                                               \
      lanes[j] = COMBINE (COMBINE (lanes[j], lanes[j + 4]), COMBINE (lanes[j + 8], lanes[j + 12]));          \
    return COMBINE (COMBINE (lanes[0], lanes[1]), COMBINE (lanes[2], lanes[3]));                             \
  }                                                                                                          \
  GRAFT_LOOP_INLINE void name##_rows (const Type *in, gint64 length, gint64 n_rows, Type *out)               \
  {                                                                                                          \
    for (gint64 row = 0, whole = length - length % LANES; row < n_rows; row++, in += length)                 \
      {                                                                                                      \
        Total total = whole > 0 ? name##_lanes (in, whole) : start;                                          \
                                                                                                             \
        for (gint64 i = whole; i < length; i++)                                                              \
          total = COMBINE (total, PREPARE ((Total) in[i]));                                                  \
        out[row] = (Type) total;                                                                             \
      }                                                                                                      \
  }                                                                                                          \
  GRAFT_LOOP_INLINE void name##_columns (const Type *in, gint64 length, gint64 stride, gint64 width,         \
                                         Type *out)                                                          \
  {                                                                                                          \
    Total totals[COLUMNS];                                                                                   \
                                                                                                             \
    for (gint64 j = 0; j < width; j++)                                                                       \
      totals[j] = start;                                                                                     \
    for (gint64 row = 0; row < length; row++)                                                                \
      for (gint64 j = 0; j < width; j++)                                                                     \
        totals[j] = COMBINE (totals[j], PREPARE ((Total) in[row * stride + j]));                             \
    for (gint64 j = 0; j < width; j++)                                                                       \
      out[j] = (Type) totals[j];                                                                             \
  }                                                                                                          \
  HEAD_FOR_##Type (void, name, (gconstpointer in, gint64 length, gint64 stride, gint64 width, gpointer out), \
                   (in, length, stride, width, out))                                                         \
  {                                                                                                          \
    if (stride == 1)                                                                                         \
      name##_rows (in, length, width, out);                                                                  \
    else                                                                                                     \
      name##_columns (in, length, stride, width, out);                                                       \
  }

#define PLAIN_HEAD(Result, name, parameters, arguments) static Result name parameters
#define HEAD_FOR_float GRAFT_VECTORIZED
#define HEAD_FOR_double PLAIN_HEAD
#define HEAD_FOR_gint64 PLAIN_HEAD
#define HEAD_FOR_guint64 PLAIN_HEAD

#define SAME(x) (x)
#define SQUARE(x) ((x) * (x))
#define SIGNED_SIZE(x) ((gint64) (x) < 0 ? -(x) : (x))
#define ADD(a, b) ((a) + (b))
#define MULTIPLY(a, b) ((a) * (b))
#define LARGER(a, b) ((((b) > (a)) | (isnan (b) != 0)) ? (b) : (a))
#define SMALLER(a, b) ((((b) < (a)) | (isnan (b) != 0)) ? (b) : (a))

/* Sums of floats are kept as doubles, which loses nothing however long the axis is. */
#define FLOAT_REDUCERS(name, Total32, start, PREPARE, COMBINE)                                               \
  DEFINE_REDUCER (name##_f32, float, Total32, start, PREPARE, COMBINE)                                       \
  DEFINE_REDUCER (name##_f64, double, double, start, PREPARE, COMBINE)

FLOAT_REDUCERS (sum, double, 0, SAME, ADD)
FLOAT_REDUCERS (sizes, double, 0, fabs, ADD)
FLOAT_REDUCERS (squares, double, 0, SQUARE, ADD)
FLOAT_REDUCERS (product, double, 1, SAME, MULTIPLY)
FLOAT_REDUCERS (max, float, -INFINITY, SAME, LARGER)
FLOAT_REDUCERS (min, float, INFINITY, SAME, SMALLER)
DEFINE_REDUCER (sum_bits, guint64, guint64, 0, SAME, ADD)
DEFINE_REDUCER (sizes_i64, guint64, guint64, 0, SIGNED_SIZE, ADD)
DEFINE_REDUCER (squares_bits, guint64, guint64, 0, SQUARE, ADD)
DEFINE_REDUCER (product_bits, guint64, guint64, 1, SAME, MULTIPLY)
DEFINE_REDUCER (max_i64, gint64, gint64, G_MININT64, SAME, MAX)
DEFINE_REDUCER (max_u64, guint64, guint64, 0, SAME, MAX)
DEFINE_REDUCER (min_i64, gint64, gint64, G_MAXINT64, SAME, MIN)
DEFINE_REDUCER (min_u64, guint64, guint64, G_MAXUINT64, SAME, MIN)

static const struct
{
  Kernel f32, f64, i64, u64;
  GraftReducer then; /* combines partial results */
} reducers[] = {
  [GRAFT_REDUCER_SUM] = { sum_f32, sum_f64, sum_bits, sum_bits, GRAFT_REDUCER_SUM },
  [GRAFT_REDUCER_SUM_OF_SIZES] = { sizes_f32, sizes_f64, sizes_i64, sum_bits, GRAFT_REDUCER_SUM },
  [GRAFT_REDUCER_SUM_OF_SQUARES] = { squares_f32, squares_f64, squares_bits, squares_bits,
                                     GRAFT_REDUCER_SUM },
  [GRAFT_REDUCER_PRODUCT] = { product_f32, product_f64, product_bits, product_bits, GRAFT_REDUCER_PRODUCT },
  [GRAFT_REDUCER_MAX] = { max_f32, max_f64, max_i64, max_u64, GRAFT_REDUCER_MAX },
  [GRAFT_REDUCER_MIN] = { min_f32, min_f64, min_i64, min_u64, GRAFT_REDUCER_MIN },
};

typedef struct
{
  Kernel kernel;
  const GraftTensor *input;
  GraftTensor *output;
  gint64 length, inner;
  GCancellable *cancellable;
} Pass;

static void
reduce_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Pass *pass = user_data;
  gsize size = graft_dtype_size (pass->input->dtype);

  for (gint64 at = start, width; at < end && !g_cancellable_is_cancelled (pass->cancellable); at += width)
    {
      gint64 column = at % pass->inner;

      width = MIN (COLUMNS, pass->inner == 1 ? end - at : MIN (pass->inner - column, end - at));
      pass->kernel ((const char *) pass->input->data + ((at - column) * pass->length + column) * size,
                    pass->length, pass->inner, width, (char *) pass->output->data + at * size);
    }
}

/* Combines the neighbouring axes @first to @end - 1. */
static GraftTensor *
reduce_span (GraftOpContext *ctx, GraftReducer reducer, const GraftTensor *tensor, int first, int end)
{
  Pass pass = {
    .kernel = tensor->dtype == GRAFT_DTYPE_FLOAT32   ? reducers[reducer].f32
              : tensor->dtype == GRAFT_DTYPE_FLOAT64 ? reducers[reducer].f64
              : tensor->dtype == GRAFT_DTYPE_INT64   ? reducers[reducer].i64
                                                     : reducers[reducer].u64,
    .input = tensor,
    .length = 1,
    .inner = 1,
    .cancellable = ctx->cancellable,
  };
  gint64 shape[GRAFT_MAX_RANK];

  for (int axis = 0; axis < tensor->rank; axis++)
    {
      shape[axis] = axis >= first && axis < end ? 1 : tensor->shape[axis];
      if (axis >= first)
        *(axis < end ? &pass.length : &pass.inner) *= tensor->shape[axis];
    }
  pass.output = graft_tensor_new (tensor->dtype, tensor->rank, shape, &ctx->error);
  if (pass.output == NULL || pass.output->count == 0)
    return pass.output;

  graft_pool_for (ctx->pool, pass.output->count,
                  MAX (ELEMENTS_PER_PIECE / MAX (pass.length, 1), MIN (pass.inner, COLUMNS)), reduce_range,
                  &pass);
  if (!graft_op_keep_going (ctx))
    g_clear_pointer (&pass.output, graft_tensor_unref);
  return pass.output;
}

GraftTensor *
graft_reduce (GraftOpContext *ctx, GraftReducer reducer, const GraftTensor *tensor, guint32 axes)
{
  g_autoptr (GraftTensor) partial = NULL;
  int end = axes != 0 ? (int) g_bit_storage (axes) : tensor->rank;
  int first = end;

  while (first > 0 && (axes >> (first - 1) & 1) != 0)
    axes &= ~(1U << --first);
  partial = reduce_span (ctx, reducer, tensor, first, end);
  if (partial == NULL || axes == 0)
    return g_steal_pointer (&partial);
  return graft_reduce (ctx, reducers[reducer].then, partial, axes);
}
