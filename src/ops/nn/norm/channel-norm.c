/* Normalisation of images by channel: over the batch, a plane, a group, neighbours or chosen axes. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"

#include <math.h>

/* The input as [batch, channels, pixels], with its parameters as doubles. */
typedef struct
{
  GraftDType dtype;
  gint64 batch, channels, pixels;
  gconstpointer in;
  gpointer out;
  double epsilon;
  const double *scale, *bias;
  const double *means, *variances; /* of a batch normalisation */
  gint64 group_size;               /* in channels */
  gboolean parameters_by_group;
  const GraftOpContext *ctx;
} Planes;

/* Returns: %FALSE if there is nothing more to do */
static gboolean
read_planes (GraftWorkspace *work, int channel_axes, Planes *planes)
{
  const GraftTensor *input = graft_op_tensor (work->ctx, 0);
  int split = MIN (1 + channel_axes, input->rank);

  *planes = (Planes){
    .dtype = graft_real_dtype (work->ctx),
    .batch = input->shape[0],
    .channels = graft_span_count (input, 1, split),
    .pixels = graft_span_count (input, split, input->rank),
    .epsilon = graft_op_float (work->ctx, "epsilon", 1e-5F),
    .ctx = work->ctx,
  };
  planes->in = graft_workspace_input (work, 0, planes->dtype);
  planes->scale = graft_workspace_input (work, 1, GRAFT_DTYPE_FLOAT64);
  planes->bias = graft_workspace_input (work, 2, GRAFT_DTYPE_FLOAT64);
  planes->out = graft_workspace_output (work, 0, planes->dtype);
  return !graft_workspace_failed (work) && input->count > 0;
}

static gconstpointer
plane_in (const Planes *planes, gint64 plane)
{
  return graft_element_at (planes->dtype, planes->in, plane * planes->pixels);
}

static void
rescale_plane (const Planes *planes, gint64 plane, gint64 parameter, double mean, double variance)
{
  graft_reals_rescale (planes->dtype, plane_in (planes, plane), planes->pixels, mean,
                       planes->scale[parameter] / sqrt (variance + planes->epsilon), planes->bias[parameter],
                       graft_element_at (planes->dtype, planes->out, plane * planes->pixels));
}

/* BatchNormalization */

static gboolean
is_training (const GraftOpContext *ctx)
{
  gboolean wants_statistics = FALSE;

  for (guint i = 1; i < ctx->n_outputs; i++)
    wants_statistics |= graft_op_wants_output (ctx, i);
  return ctx->opset >= 14 ? graft_op_int (ctx, "training_mode", 0) != 0 : wants_statistics;
}

static gboolean
batch_norm_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  int parameter_rank = graft_op_int (ctx, "spatial", 1) != 0 ? 1 : MAX (rank - 1, -1);

  if (!graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK))
    return FALSE;
  if (rank < 2)
    dims[1] = rank == 1 ? graft_dim_int (1) : graft_dim_unknown ();
  for (guint i = 1; i <= 4 && parameter_rank >= 0; i++)
    if (!graft_expect_shape (ctx, i, parameter_rank, dims + 1))
      return FALSE;
  for (guint i = 1; i <= 4; i++)
    {
      if (graft_op_wants_output (ctx, i) && !is_training (ctx))
        return graft_op_fail (ctx, GRAFT_ERROR_ARITY,
                              _ ("The running mean and variance need training_mode=1"));
      if (!graft_op_set_shape (ctx, i, graft_op_input_dtype (ctx, 3), parameter_rank, dims + 1))
        return FALSE;
    }
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

static void
write_statistic (GraftWorkspace *work, guint index, const double *running, const double *current,
                 gint64 count)
{
  double momentum = graft_op_float (work->ctx, "momentum", 0.9F);
  double *updated = graft_workspace_output (work, index, GRAFT_DTYPE_FLOAT64);

  for (gint64 i = 0; updated != NULL && i < count; i++)
    updated[i] = running[i] * momentum + current[i] * (1 - momentum);
}

static gboolean
use_batch_statistics (GraftWorkspace *work, Planes *planes)
{
  gint64 channels = planes->channels, end = planes->pixels > 0 ? planes->batch * channels : 0;
  double *means = graft_workspace_zeros (work, GRAFT_DTYPE_FLOAT64, 2, channels), *variances;
  double count = (double) planes->batch * (double) planes->pixels;

  if (means == NULL)
    return FALSE;
  /* ONNX leaves open what these hold, and runtimes differ. */
  if (graft_op_wants_output (work->ctx, 3) || graft_op_wants_output (work->ctx, 4))
    return graft_op_fail (
        work->ctx, GRAFT_ERROR_UNSUPPORTED,
        _ ("Graft cannot compute saved_mean and saved_var; export the model for inference"));
  variances = means + channels;
  for (gint64 plane = 0; plane < end; plane++)
    means[plane % channels] +=
        graft_reals_sum (planes->dtype, plane_in (planes, plane), planes->pixels) / count;
  for (gint64 plane = 0; plane < end; plane++)
    variances[plane % channels] += graft_reals_sum_squares (planes->dtype, plane_in (planes, plane),
                                                            planes->pixels, means[plane % channels])
                                   / count;
  write_statistic (work, 1, planes->means, means, channels);
  write_statistic (work, 2, planes->variances, variances, channels);
  planes->means = means;
  planes->variances = variances;
  return TRUE;
}

static void
normalize_by_channel (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Planes *planes = data;

  for (gint64 plane = start; plane < end; plane++)
    {
      gint64 channel = plane % planes->channels;

      rescale_plane (planes, plane, channel, planes->means[channel], planes->variances[channel]);
    }
}

static gboolean
batch_norm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Planes planes;
  gboolean has_elements = read_planes (&work, graft_op_input_rank (ctx, 1), &planes);

  planes.means = graft_workspace_input (&work, 3, GRAFT_DTYPE_FLOAT64);
  planes.variances = graft_workspace_input (&work, 4, GRAFT_DTYPE_FLOAT64);
  if (is_training (ctx) && !use_batch_statistics (&work, &planes))
    return FALSE;
  if (has_elements)
    graft_workspace_for (&work, planes.batch * planes.channels, planes.pixels + 20.0, normalize_by_channel,
                         &planes);
  return graft_workspace_finish (&work);
}

/* InstanceNormalization and GroupNormalization */

static gboolean
has_parameters_by_group (const GraftOpContext *ctx)
{
  return graft_op_attr (ctx, "num_groups") != NULL && ctx->opset < 21;
}

static gboolean
group_norm_rule (GraftOpContext *ctx)
{
  GraftDim channels = graft_op_input_dim (ctx, 0, 1), parameters;
  gint64 groups;

  if (!graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK)
      || !graft_read_setting (ctx, "num_groups", 1, 1, &groups))
    return FALSE;
  parameters = has_parameters_by_group (ctx) ? graft_dim_int (groups) : channels;
  return graft_expect_multiple (ctx, 0, channels, groups) && graft_expect_shape (ctx, 1, 1, &parameters)
         && graft_expect_shape (ctx, 2, 1, &parameters) && graft_op_shape_like_input (ctx);
}

static void
normalize_groups (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Planes *planes = data;
  gint64 size = planes->group_size, count = size * planes->pixels;

  for (gint64 first = start * size; first < end * size; first += size)
    {
      double mean = graft_reals_sum (planes->dtype, plane_in (planes, first), count) / (double) count;
      double variance =
          graft_reals_sum_squares (planes->dtype, plane_in (planes, first), count, mean) / (double) count;

      for (gint64 plane = first; plane < first + size; plane++)
        rescale_plane (planes, plane, plane % planes->channels / (planes->parameters_by_group ? size : 1),
                       mean, variance);
    }
}

static gboolean
group_norm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Planes planes;

  if (read_planes (&work, 1, &planes))
    {
      gint64 groups = graft_op_int (ctx, "num_groups", planes.channels);

      planes.group_size = planes.channels / groups;
      planes.parameters_by_group = has_parameters_by_group (ctx);
      graft_workspace_for (&work, planes.batch * groups, 2.0 * planes.group_size * planes.pixels,
                           normalize_groups, &planes);
    }
  return graft_workspace_finish (&work);
}

/* LRN */

static gboolean
lrn_rule (GraftOpContext *ctx)
{
  gint64 size;

  return graft_read_setting (ctx, "size", 0, 1, &size) && graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK)
         && graft_op_shape_like_input (ctx);
}

static void
normalize_by_neighbours (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Planes *planes = data;
  gint64 size = planes->group_size;
  double alpha = graft_op_float (planes->ctx, "alpha", 1e-4F) / (double) size;
  double beta = graft_op_float (planes->ctx, "beta", 0.75F), bias = graft_op_float (planes->ctx, "bias", 1);

  for (gint64 i = start; i < end; i++)
    {
      gint64 channel = i / planes->pixels % planes->channels;
      gint64 last = MIN (size / 2, planes->channels - 1 - channel);
      double squares = 0;

      for (gint64 away = -MIN ((size - 1) / 2, channel); away <= last; away++)
        {
          double value = graft_real_get (planes->dtype, planes->in, i + away * planes->pixels);

          squares += value * value;
        }
      graft_real_set (planes->dtype, planes->out, i,
                      graft_real_get (planes->dtype, planes->in, i) / pow (bias + alpha * squares, beta));
    }
}

static gboolean
lrn_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Planes planes;

  if (read_planes (&work, 1, &planes))
    {
      planes.group_size = graft_op_int (ctx, "size", 1);
      graft_workspace_for (&work, graft_op_tensor (ctx, 0)->count,
                           50.0 + MIN (planes.group_size, planes.channels), normalize_by_neighbours, &planes);
    }
  return graft_workspace_finish (&work);
}

/* MeanVarianceNormalization */

/* Makes the sizes of the chosen axes 1. */
static gboolean
reduce_shape (GraftOpContext *ctx, int rank, gint64 *shape)
{
  static const gint64 defaults[] = { 0, 2, 3 };
  guint count;
  const gint64 *axes = graft_op_ints (ctx, "axes", &count);

  if (graft_op_attr (ctx, "axes") == NULL)
    {
      axes = defaults;
      count = G_N_ELEMENTS (defaults);
    }
  for (guint i = 0; i < (count > 0 ? count : (guint) rank); i++)
    {
      int axis;

      if (!graft_op_resolve_axis (ctx, count > 0 ? axes[i] : i, rank, &axis))
        return FALSE;
      shape[axis] = 1;
    }
  /* This and normalize_variance belong to the form before opset 9. */
  if (graft_op_int (ctx, "across_channels", 0) != 0)
    shape[1] = 1;
  return TRUE;
}

static gboolean
mean_variance_rule (GraftOpContext *ctx)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = graft_op_input_rank (ctx, 0);

  return (rank < 0 || reduce_shape (ctx, rank, shape)) && graft_op_shape_like_input (ctx);
}

static gboolean
mean_variance_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  GraftTensor reduced = *input;
  double epsilon = graft_op_float (ctx, "epsilon", 1e-9F);
  const double *in = graft_workspace_input (&work, 0, GRAFT_DTYPE_FLOAT64);
  double *out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT64), *means, *variances, share;
  gint64 *groups = graft_workspace_zeros (&work, GRAFT_DTYPE_INT64, 1, input->count), n_groups;

  if (groups == NULL || input->count == 0 || !reduce_shape (ctx, input->rank, reduced.shape))
    return graft_workspace_finish (&work);
  n_groups = graft_span_count (&reduced, 0, input->rank);
  share = (double) n_groups / (double) input->count;
  means = graft_workspace_zeros (&work, GRAFT_DTYPE_FLOAT64, 1, n_groups);
  variances = graft_workspace_zeros (&work, GRAFT_DTYPE_FLOAT64, 1, n_groups);
  if (variances == NULL)
    return FALSE;

  for (int axis = 0; axis < input->rank; axis++)
    for (gint64 i = 0, step = graft_span_count (input, axis + 1, input->rank); i < input->count; i++)
      groups[i] = groups[i] * reduced.shape[axis] + i / step % reduced.shape[axis];
  for (gint64 i = 0; i < input->count; i++)
    means[groups[i]] += in[i] * share;
  for (gint64 i = 0; i < input->count; i++)
    {
      out[i] = in[i] - means[groups[i]];
      variances[groups[i]] += out[i] * out[i] * share;
    }
  if (graft_op_int (ctx, "normalize_variance", 1) != 0)
    for (gint64 i = 0; i < input->count; i++)
      out[i] /= sqrt (variances[groups[i]]) + epsilon;
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "BatchNormalization", batch_norm_rule, batch_norm_kernel, .axes = GRAFT_AXES_PER_CHANNEL,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_BIAS }, [4] = { GRAFT_INPUT_POSITIVE }) },
  { "InstanceNormalization", group_norm_rule, group_norm_kernel, .axes = GRAFT_AXES_PER_CHANNEL,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_BIAS }) },
  { "GroupNormalization", group_norm_rule, group_norm_kernel, .axes = GRAFT_AXES_LEADING },
  { "LRN", lrn_rule, lrn_kernel, .axes = GRAFT_AXES_LEADING },
  { "MeanVarianceNormalization", mean_variance_rule, mean_variance_kernel, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_channel_norm_family, "", ops);
