/* The Reduce operators. */
#include "ops/elementwise/kernels.h"
#include "ops/families.h"
#include "ops/operands.h"
#include "ops/reduce/reducer.h"

typedef struct
{
  GraftReducer reducer;
  GraftMapOp finish; /* applied to each total, with the number of its elements as parameter */
} Reduction;

FLOAT_KERNELS (mean, x / alpha)
DEFINE_KERNEL (mean_i64, gint64, gint64, alpha > 0 ? x / (gint64) alpha : 0)
DEFINE_KERNEL (mean_u64, guint64, guint64, alpha > 0 ? x / (guint64) alpha : 0)
FLOAT_KERNELS (root, sqrt (x))
FLOAT_KERNELS (log, LOG (x))
FLOAT_KERNELS (exp_below_peak, EXP (x - (isinf (y) ? 0 : y)))
FLOAT_KERNELS (log_above_peak, LOG (x) + (isinf (y) ? 0 : y))

/* @axes is set only if @list->constant, or no list is given. */
static gboolean
read_axes (GraftOpContext *ctx, int rank, GraftOpList *list, guint32 *axes)
{
  *axes = 0;
  if (!graft_op_read_list (ctx, "axes", 1, list))
    return FALSE;
  if (!list->given || list->count == 0)
    {
      list->constant = TRUE;
      *axes = graft_op_int (ctx, "noop_with_empty_axes", 0) != 0 ? 0 : G_MAXUINT32;
      return TRUE;
    }
  for (int i = 0, axis; rank >= 0 && list->constant && i < list->count; i++)
    {
      if (!graft_op_resolve_axis (ctx, list->ints[i], rank, &axis))
        return FALSE;
      *axes |= 1U << axis;
    }
  return TRUE;
}

static gboolean
shape_reduce (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  gboolean keep = graft_op_int (ctx, "keepdims", 1) != 0;
  GraftDim dims[GRAFT_MAX_RANK];
  GraftOpList list;
  guint32 axes;
  int rank = 0;

  if (!read_axes (ctx, input->rank, &list, &axes))
    return FALSE;
  if (input->rank < 0)
    return graft_op_set_shape (ctx, 0, input->dtype, !keep && axes == G_MAXUINT32 ? 0 : -1, NULL);
  if (!list.constant && !keep)
    return graft_op_set_shape (ctx, 0, input->dtype, list.count < 0 ? -1 : MAX (input->rank - list.count, -1),
                               NULL);

  for (int axis = 0; axis < input->rank; axis++)
    if (!list.constant)
      dims[rank++] = graft_dim_is (input->dims[axis], 1) ? input->dims[axis] : graft_dim_unknown ();
    else if ((axes >> axis & 1) == 0)
      dims[rank++] = input->dims[axis];
    else if (keep)
      dims[rank++] = graft_dim_int (1);
  return graft_op_set_shape (ctx, 0, input->dtype, rank, dims);
}

/* Returns: (transfer full) (nullable): the input in a type that graft_reduce() takes */
static GraftTensor *
prepare (GraftOpContext *ctx, gboolean needs_floats, guint32 *axes)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  GraftDType dtype =
      input->dtype == GRAFT_DTYPE_BOOL ? GRAFT_DTYPE_UINT64 : graft_map_compute_dtype (input->dtype);
  GraftOpList list;

  if (!read_axes (ctx, input->rank, &list, axes))
    return NULL;
  *axes &= (1U << input->rank) - 1;
  return graft_op_dup_converted (ctx, 0,
                                 needs_floats && !graft_dtype_is_float (dtype) ? GRAFT_DTYPE_FLOAT64 : dtype);
}

static gboolean
deliver (GraftOpContext *ctx, const GraftTensor *totals)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_output_shape (ctx, 0, shape);
  g_autoptr (GraftTensor) shaped = graft_tensor_new_view (totals, 0, rank, shape);

  return graft_op_set_tensor (ctx, 0,
                              graft_tensor_convert (shaped, graft_op_tensor (ctx, 0)->dtype, &ctx->error));
}

/* The extremes of no elements are the limits of the input's type, not of the type computed in. */
static void
fill_with_limit (GraftTensor *totals, GraftDType dtype, GraftReducer reducer)
{
  double least, most;

  graft_dtype_get_range (dtype, &least, &most);
  for (gint64 i = 0; i < totals->count; i++)
    graft_tensor_set_double (totals, i, reducer == GRAFT_REDUCER_MAX ? least : most);
}

static gboolean
run_reduce (GraftOpContext *ctx)
{
  const Reduction *reduction = ctx->op->data;
  GraftDType dtype = graft_op_tensor (ctx, 0)->dtype;
  GraftMapOp finish = reduction->finish;
  guint32 axes;
  g_autoptr (GraftTensor) input = prepare (ctx, finish.f64 != NULL && finish.i64 == NULL, &axes);
  g_autoptr (GraftTensor) totals = input != NULL ? graft_reduce (ctx, reduction->reducer, input, axes) : NULL;

  if (totals == NULL)
    return FALSE;
  if (input->count == 0 && graft_dtype_is_integer (dtype) && reduction->reducer >= GRAFT_REDUCER_MAX)
    fill_with_limit (totals, dtype, reduction->reducer);

  finish.attrs[0].fallback = (double) input->count / (double) MAX (totals->count, 1);
  if (finish.f64 != NULL && !graft_map_apply (ctx, &finish, (const GraftTensor *[]){ totals, NULL }, totals))
    return FALSE;
  return deliver (ctx, totals);
}

static gboolean
run_log_sum_exp (GraftOpContext *ctx)
{
  guint32 axes;
  g_autoptr (GraftTensor) input = prepare (ctx, TRUE, &axes);
  g_autoptr (GraftTensor) peaks = input != NULL ? graft_reduce (ctx, GRAFT_REDUCER_MAX, input, axes) : NULL;
  g_autoptr (GraftTensor) powers = NULL;
  g_autoptr (GraftTensor) totals = NULL;

  if (peaks == NULL)
    return FALSE;
  powers = graft_tensor_new (input->dtype, input->rank, input->shape, &ctx->error);
  if (!graft_map_apply (ctx, GRAFT_MAP_OP (FLOATS (exp_below_peak)),
                        (const GraftTensor *[]){ input, peaks, NULL }, powers))
    return FALSE;
  totals = graft_reduce (ctx, GRAFT_REDUCER_SUM, powers, axes);
  return totals != NULL
         && graft_map_apply (ctx, GRAFT_MAP_OP (FLOATS (log_above_peak)),
                             (const GraftTensor *[]){ totals, peaks, NULL }, totals)
         && deliver (ctx, totals);
}

#define REDUCTION(name, ...)                                                                                 \
  {                                                                                                          \
    name, shape_reduce, run_reduce, &(const Reduction){ __VA_ARGS__ },                                       \
        .axes = GRAFT_AXES_REDUCE, GRAFT_INPUTS ([1] = { GRAFT_INPUT_AXES })                                 \
  }

static const GraftOp ops[] = {
  REDUCTION ("ReduceSum", GRAFT_REDUCER_SUM),
  REDUCTION ("ReduceMean", GRAFT_REDUCER_SUM, { FLOATS (mean), INTEGERS (mean) }),
  REDUCTION ("ReduceLogSum", GRAFT_REDUCER_SUM, { FLOATS (log) }),
  REDUCTION ("ReduceL1", GRAFT_REDUCER_SUM_OF_SIZES),
  REDUCTION ("ReduceL2", GRAFT_REDUCER_SUM_OF_SQUARES, { FLOATS (root) }),
  REDUCTION ("ReduceSumSquare", GRAFT_REDUCER_SUM_OF_SQUARES),
  REDUCTION ("ReduceProd", GRAFT_REDUCER_PRODUCT),
  REDUCTION ("ReduceMax", GRAFT_REDUCER_MAX),
  REDUCTION ("ReduceMin", GRAFT_REDUCER_MIN),
  { "ReduceLogSumExp", shape_reduce, run_log_sum_exp, .axes = GRAFT_AXES_REDUCE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_AXES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_reduce_ops, "", ops);
