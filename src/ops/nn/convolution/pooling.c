/* Max, average and Lp pooling, over windows and over whole planes. */
#include "ops/nn/convolution/padding.h"
#include "ops/nn/families.h"

#include <math.h>

typedef enum
{
  POOL_MAX,
  POOL_AVERAGE,
  POOL_LP,
} PoolKind;

static const PoolKind max_kind = POOL_MAX, average_kind = POOL_AVERAGE, lp_kind = POOL_LP;

typedef struct
{
  PoolKind kind;
  double power;
  gboolean counts_padding, column_major;
  GraftWindow window;
  gint64 pixels, positions;

  GraftDType dtype;
  gconstpointer in;
  gpointer out;
  gint64 *indices; /* nullable */

  GraftPlaneSlider slider;
  float *ones, *divisors;
} Pool;

/* The taps of one window that fall on the image. */
typedef struct
{
  gint64 first[GRAFT_MAX_RANK]; /* coordinates */
  gint64 count[GRAFT_MAX_RANK];
  double divisor;
} Footprint;

typedef struct
{
  double value;
  gint64 index; /* of the largest; -1 before the first */
} Summary;

static void
find_footprint (const Pool *pool, gint64 position, Footprint *footprint)
{
  footprint->divisor = 1;
  for (int i = pool->window.n_axes - 1; i >= 0; i--)
    {
      const GraftWindowAxis *axis = &pool->window.axes[i];
      gint64 start = position % axis->positions * axis->stride - axis->before;
      gint64 skipped = start < 0 ? graft_ceil_div (-start, axis->dilation) : 0;
      gint64 inside = MIN (axis->taps, graft_ceil_div (axis->size - start, axis->dilation));
      gint64 padded = MIN (axis->taps, graft_ceil_div (axis->size + axis->after - start, axis->dilation));

      footprint->first[i] = start + skipped * axis->dilation;
      footprint->count[i] = MAX (inside - skipped, 0);
      footprint->divisor *= (double) (pool->counts_padding ? padded : footprint->count[i]);
      position /= axis->positions;
    }
}

static void
summarize (const Pool *pool, const Footprint *footprint, int i, gint64 offset, Summary *summary)
{
  const GraftWindowAxis *axis = &pool->window.axes[i];

  for (gint64 tap = 0; tap < footprint->count[i]; tap++)
    {
      gint64 at = offset * axis->size + footprint->first[i] + tap * axis->dilation;
      double value;

      if (i + 1 < pool->window.n_axes)
        {
          summarize (pool, footprint, i + 1, at, summary);
          continue;
        }
      value = graft_real_get (pool->dtype, pool->in, at);
      if (pool->kind != POOL_MAX)
        summary->value += pool->kind == POOL_LP ? pow (fabs (value), pool->power) : value;
      else if (summary->index < 0 || value > summary->value || (isnan (value) && !isnan (summary->value)))
        *summary = (Summary){ value, at };
    }
}

static gint64
to_column_major (const Pool *pool, gint64 index)
{
  gint64 pixel = index % pool->pixels, reversed = 0;

  for (int i = pool->window.n_axes - 1; i >= 0; pixel /= pool->window.axes[i--].size)
    reversed = reversed * pool->window.axes[i].size + pixel % pool->window.axes[i].size;
  return index - index % pool->pixels + reversed;
}

static void
pool_elements (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Pool *pool = data;

  for (gint64 i = start; i < end; i++)
    {
      Summary summary = { pool->kind == POOL_MAX ? -INFINITY : 0, -1 };
      Footprint footprint;

      find_footprint (pool, i % pool->positions, &footprint);
      summarize (pool, &footprint, 0, i / pool->positions, &summary);
      if (pool->kind == POOL_AVERAGE)
        summary.value /= footprint.divisor;
      else if (pool->kind == POOL_LP)
        summary.value = pow (summary.value, 1 / pool->power);
      graft_real_set (pool->dtype, pool->out, i, summary.value);
      if (pool->indices != NULL)
        pool->indices[i] =
            pool->column_major && summary.index >= 0 ? to_column_major (pool, summary.index) : summary.index;
    }
}

static void
pool_planes (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Pool *pool = data;
  const GraftKernels *kernels = graft_kernels_get ();

  for (gint64 plane = start; plane < end; plane++)
    {
      const float *padded = graft_plane_slider_load (&pool->slider, worker, pool->in, plane);
      float *out = (float *) pool->out + plane * pool->positions;

      if (pool->kind == POOL_MAX)
        {
          kernels->max_pool_plane (&pool->slider.window, padded, out);
          continue;
        }
      kernels->convolve_plane (&pool->slider.window, padded, pool->ones, 0, &GRAFT_NO_EPILOGUE, out);
      for (gint64 i = 0; i < pool->positions; i++)
        out[i] /= pool->divisors[i];
    }
}

static void
average_whole_planes (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Pool *pool = data;

  for (gint64 plane = start; plane < end; plane++)
    {
      double sum = graft_kernels_get ()->sum ((const float *) pool->in + plane * pool->pixels, pool->pixels);

      ((float *) pool->out)[plane] = (float) (sum / (double) pool->pixels);
    }
}

static gboolean
prepare_planes (GraftWorkspace *work, Pool *pool)
{
  if (pool->dtype != GRAFT_DTYPE_FLOAT32 || pool->kind == POOL_LP || pool->indices != NULL
      || pool->positions == 1
      || !graft_plane_slider_init (work, &pool->window, pool->kind == POOL_MAX ? -INFINITY : 0,
                                   &pool->slider))
    return FALSE;
  if (pool->kind == POOL_MAX)
    return TRUE;
  pool->ones = graft_workspace_alloc (work, pool->dtype, 1, pool->slider.window.n_taps);
  pool->divisors = graft_workspace_alloc (work, pool->dtype, 1, pool->positions);
  if (graft_workspace_failed (work))
    return FALSE;
  for (gint64 i = 0; i < pool->slider.window.n_taps; i++)
    pool->ones[i] = 1;
  for (gint64 i = 0; i < pool->positions; i++)
    {
      Footprint footprint;

      find_footprint (pool, i, &footprint);
      pool->divisors[i] = (float) footprint.divisor;
    }
  return TRUE;
}

static gboolean
run_pool (GraftOpContext *ctx, Pool *pool, gboolean global)
{
  g_auto (GraftWorkspace) work = { ctx };
  gint64 planes = graft_span_count (graft_op_tensor (ctx, 0), 0, 2);
  double taps;

  pool->kind = *(const PoolKind *) ctx->op->data;
  pool->power = (double) graft_op_int (ctx, "p", 2);
  pool->counts_padding = graft_op_int (ctx, "count_include_pad", 0) != 0;
  pool->column_major = graft_op_int (ctx, "storage_order", 0) != 0;
  pool->pixels = graft_window_count_pixels (&pool->window);
  pool->positions = graft_window_count_positions (&pool->window);
  pool->dtype = graft_real_dtype (ctx);
  pool->in = graft_workspace_input (&work, 0, pool->dtype);
  pool->out = graft_workspace_output (&work, 0, pool->dtype);
  pool->indices = graft_workspace_output (&work, 1, GRAFT_DTYPE_INT64);
  if (graft_workspace_failed (&work) || planes == 0 || pool->positions == 0)
    return graft_workspace_finish (&work);

  taps = (double) MIN (graft_window_count_taps (&pool->window), pool->pixels);
  if (global && pool->kind == POOL_AVERAGE && pool->dtype == GRAFT_DTYPE_FLOAT32)
    graft_workspace_for (&work, planes, taps, average_whole_planes, pool);
  else if (prepare_planes (&work, pool))
    graft_workspace_for (&work, planes, taps * pool->positions / 4, pool_planes, pool);
  else
    graft_workspace_for (&work, planes * pool->positions, 4 * taps + 20, pool_elements, pool);
  return graft_workspace_finish (&work);
}

static gboolean
check_power (GraftOpContext *ctx)
{
  const GraftAttr *attr = graft_op_attr (ctx, "p");
  gint64 power;

  if (attr != NULL && attr->type != GRAFT_ATTR_INT)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED, _ ("Graft knows %s from opset 2 on"), ctx->op->name);
  return graft_read_setting (ctx, "p", 2, 1, &power);
}

static gboolean
pool_rule (GraftOpContext *ctx)
{
  GraftDim batch = graft_op_input_dim (ctx, 0, 0), channels = graft_op_input_dim (ctx, 0, 1);
  GraftWindow window;

  return check_power (ctx) && graft_window_read (ctx, -1, &window)
         && graft_window_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), &window, batch, channels)
         && graft_window_set_shape (ctx, 1, GRAFT_DTYPE_INT64, &window, batch, channels);
}

static gboolean
pool_kernel (GraftOpContext *ctx)
{
  Pool pool;

  return graft_window_read (ctx, -1, &pool.window) && run_pool (ctx, &pool, FALSE);
}

static gboolean
global_pool_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  for (int axis = 2; axis < rank; axis++)
    dims[axis] = graft_dim_int (1);
  return check_power (ctx) && graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK)
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

static gboolean
global_pool_kernel (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  gint64 pixels = graft_span_count (input, 2, input->rank);
  Pool pool = { .window = {
                    1, { { .size = pixels, .taps = pixels, .positions = 1, .stride = 1, .dilation = 1 } } } };

  return run_pool (ctx, &pool, TRUE);
}

static const GraftOp ops[] = {
  { "MaxPool", pool_rule, pool_kernel, &max_kind, .axes = GRAFT_AXES_LEADING },
  { "AveragePool", pool_rule, pool_kernel, &average_kind, .axes = GRAFT_AXES_LEADING },
  { "LpPool", pool_rule, pool_kernel, &lp_kind, .axes = GRAFT_AXES_LEADING },
  { "GlobalMaxPool", global_pool_rule, global_pool_kernel, &max_kind, .axes = GRAFT_AXES_LEADING },
  { "GlobalAveragePool", global_pool_rule, global_pool_kernel, &average_kind, .axes = GRAFT_AXES_LEADING },
  { "GlobalLpPool", global_pool_rule, global_pool_kernel, &lp_kind, .axes = GRAFT_AXES_LEADING },
};

GRAFT_DEFINE_OP_FAMILY (graft_pooling_family, "", ops);
