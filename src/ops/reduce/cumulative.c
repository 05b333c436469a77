/* CumSum, CumProd and LogCumSumExp. */
#include "ops/elementwise/map.h"
#include "ops/families.h"
#include "ops/operands.h"

#include <math.h>

/* Walks @length rows of @width elements, @step elements apart, which is negative to go backwards. */
typedef void (*Scan) (gconstpointer input, gpointer output, gint64 length, gint64 width, gint64 step,
                      gboolean exclusive);

typedef struct
{
  Scan f32, f64, integers;
} Scans;

#define DEFINE_SCAN(name, Type, start, operation)                                                            \
  static void name (gconstpointer input, gpointer output, gint64 length, gint64 width, gint64 step,          \
                    gboolean exclusive)                                                                      \
  {                                                                                                          \
    const Type *in = input;                                                                                  \
    Type *out = output;                                                                                      \
                                                                                                             \
    for (gint64 j = 0; j < width; j++)                                                                       \
      out[j] = exclusive ? start : in[j];                                                                    \
    for (gint64 row = 1; row < length; row++)                                                                \
      for (gint64 at = row * step; at < row * step + width; at++)                                            \
        out[at] = operation (out[at - step], in[exclusive ? at - step : at]);                                \
  }

#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))

static double
log_add_exp (double a, double b)
{
  return a == b ? a + G_LN2 : fmax (a, b) + log1p (exp (-fabs (a - b)));
}

DEFINE_SCAN (sum_f32, float, 0, PLUS)
DEFINE_SCAN (sum_f64, double, 0, PLUS)
DEFINE_SCAN (sum_integers, guint64, 0, PLUS)
DEFINE_SCAN (product_f32, float, 1, TIMES)
DEFINE_SCAN (product_f64, double, 1, TIMES)
DEFINE_SCAN (product_integers, guint64, 1, TIMES)
DEFINE_SCAN (log_sum_f32, float, -INFINITY, (float) log_add_exp)
DEFINE_SCAN (log_sum_f64, double, -INFINITY, log_add_exp)

static GraftDim
get_axis (const GraftOpContext *ctx)
{
  return graft_op_single_dim (ctx, 1, graft_dim_int (graft_op_int (ctx, "axis", 0)));
}

static gboolean
shape_cumulative (GraftOpContext *ctx)
{
  GraftDim axis = get_axis (ctx);
  int rank = graft_op_input (ctx, 0)->rank;
  int resolved;

  if (rank >= 0 && graft_dim_is_int (axis) && !graft_op_resolve_axis (ctx, axis.value, rank, &resolved))
    return FALSE;
  return graft_op_require_single (ctx, 1) && graft_op_shape_like_input (ctx);
}

static gboolean
run_cumulative (GraftOpContext *ctx)
{
  const Scans *scans = ctx->op->data;
  const GraftTensor *given = graft_op_tensor (ctx, 0);
  GraftDType dtype = graft_map_compute_dtype (given->dtype);
  Scan scan = dtype == GRAFT_DTYPE_FLOAT32   ? scans->f32
              : dtype == GRAFT_DTYPE_FLOAT64 ? scans->f64
                                             : scans->integers;
  GraftAxisSplit split = graft_split_at_axis (given, get_axis (ctx).value);
  gboolean reverse = graft_op_int (ctx, "reverse", 0) != 0;
  gboolean exclusive = graft_op_int (ctx, "exclusive", 0) != 0;
  g_autoptr (GraftTensor) input = graft_op_dup_converted (ctx, 0, dtype);
  g_autoptr (GraftTensor) output =
      input != NULL ? graft_tensor_new (dtype, given->rank, given->shape, &ctx->error) : NULL;

  if (output == NULL)
    return FALSE;
  for (gint64 outer = 0; outer < split.outer && output->count > 0; outer++)
    {
      gint64 first_row = outer * split.length + (reverse ? split.length - 1 : 0);
      gsize offset = first_row * split.inner * graft_dtype_size (dtype);

      scan ((const char *) input->data + offset, (char *) output->data + offset, split.length, split.inner,
            reverse ? -split.inner : split.inner, exclusive);
    }
  return graft_op_set_tensor (ctx, 0, graft_tensor_convert (output, given->dtype, &ctx->error));
}

static const GraftOp ops[] = {
  { "CumSum", shape_cumulative, run_cumulative, &(const Scans){ sum_f32, sum_f64, sum_integers },
    .axes = GRAFT_AXES_ALONG_AXIS, GRAFT_INPUTS ([1] = { GRAFT_INPUT_AXES }) },
  { "CumProd", shape_cumulative, run_cumulative, &(const Scans){ product_f32, product_f64, product_integers },
    .axes = GRAFT_AXES_ALONG_AXIS, GRAFT_INPUTS ([1] = { GRAFT_INPUT_AXES }) },
  { "LogCumSumExp", shape_cumulative, run_cumulative, &(const Scans){ log_sum_f32, log_sum_f64 },
    .axes = GRAFT_AXES_ALONG_AXIS },
};

GRAFT_DEFINE_OP_FAMILY (graft_cumulative_ops, "", ops);
