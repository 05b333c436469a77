/* NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss. */
#include "ops/families.h"
#include "ops/operands.h"

#include <math.h>

static gboolean
has_reduction (const GraftOpContext *ctx, const char *name)
{
  return g_str_equal (graft_op_string (ctx, "reduction", "mean"), name);
}

static gboolean
fail_misfit (GraftOpContext *ctx, int index)
{
  g_autofree char *scores = graft_info_shape_to_string (graft_op_input (ctx, 0));
  g_autofree char *other = graft_info_shape_to_string (graft_op_input (ctx, index));

  return graft_op_fail_input (
      ctx, index, GRAFT_ERROR_SHAPE,
      index == 1 ? _ ("Scores of shape %s need labels of that shape without axis 1, not %s.")
                 : _ ("Scores of shape %s need one weight for each class of axis 1, not %s."),
      scores, other);
}

static gboolean
shape_loss (GraftOpContext *ctx)
{
  const GraftInfo *scores = graft_op_input (ctx, 0);
  const GraftInfo *labels = graft_op_input (ctx, 1);
  int rank = scores->rank >= 0 ? scores->rank - 1 : labels->rank;
  GraftDim classes = graft_op_input_dim (ctx, 0, 1);
  GraftDim dims[GRAFT_MAX_RANK];

  if (!graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK) || !graft_op_require_rank (ctx, 2, 1, 1))
    return FALSE;
  if (labels->rank >= 0 && labels->rank != rank)
    return fail_misfit (ctx, 1);
  for (int axis = 0; axis < rank; axis++)
    {
      dims[axis] = graft_op_input_dim (ctx, 0, axis + (axis > 0));
      if (!graft_op_unify_dim (ctx, &dims[axis], graft_op_input_dim (ctx, 1, axis), 1))
        return fail_misfit (ctx, 1);
    }
  if (graft_op_input (ctx, 2) != NULL
      && !graft_op_unify_dim (ctx, &classes, graft_op_input_dim (ctx, 2, 0), 2))
    return fail_misfit (ctx, 2);

  return graft_op_set_shape (ctx, 0, scores->dtype, has_reduction (ctx, "none") ? rank : 0, dims)
         && graft_op_set_shape_like (ctx, 1, 0, scores->dtype);
}

static gboolean
compute_loss (GraftOpContext *ctx, const GraftTensor *log_chances)
{
  const GraftTensor *labels = graft_op_tensor (ctx, 1);
  const GraftTensor *weights = graft_op_tensor (ctx, 2);
  const GraftAttr *ignored = graft_op_attr (ctx, "ignore_index");
  GraftAxisSplit split = graft_split_at_axis (log_chances, 1);
  gboolean each = has_reduction (ctx, "none");
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  double total = 0, total_weight = 0;

  if (output == NULL)
    return FALSE;
  for (gint64 i = 0; i < labels->count; i++)
    {
      gint64 label = graft_tensor_get_int (labels, i);
      double weight, loss;

      if (ignored != NULL && label == ignored->ints[0])
        continue;
      if (label < 0 || label >= split.length)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                    _ ("A label is %lld, but there are only %lld classes, counted from 0."),
                                    (long long) label, (long long) split.length);

      weight = weights != NULL ? graft_tensor_get_double (weights, label) : 1;
      loss = -weight
             * graft_tensor_get_double (log_chances, (i / split.inner * split.length + label) * split.inner
                                                         + i % split.inner);
      if (each)
        graft_tensor_set_double (output, i, loss);
      total += loss;
      total_weight += weight;
    }
  if (!each)
    graft_tensor_set_double (output, 0, has_reduction (ctx, "mean") ? total / total_weight : total);
  return TRUE;
}

static gboolean
run_likelihood_loss (GraftOpContext *ctx)
{
  return compute_loss (ctx, graft_op_tensor (ctx, 0));
}

static void
take_log_softmax (double *values, gint64 count, gint64 stride)
{
  double peak = -INFINITY;
  double total = 0;

  for (gint64 i = 0; i < count; i++)
    peak = fmax (peak, values[i * stride]);
  for (gint64 i = 0; i < count; i++)
    total += exp (values[i * stride] - peak);
  total = log (total);
  for (gint64 i = 0; i < count; i++)
    values[i * stride] = values[i * stride] - peak - total;
}

static gboolean
run_cross_entropy (GraftOpContext *ctx)
{
  const GraftTensor *scores = graft_op_tensor (ctx, 0);
  GraftAxisSplit split = graft_split_at_axis (scores, 1);
  g_autoptr (GraftTensor) logs =
      graft_tensor_new (GRAFT_DTYPE_FLOAT64, scores->rank, scores->shape, &ctx->error);

  if (logs == NULL)
    return FALSE;
  graft_tensor_read_doubles (scores, 0, scores->count, logs->data);
  for (gint64 line = 0; line < split.outer * split.inner; line++)
    {
      if (!graft_op_keep_going (ctx))
        return FALSE;
      take_log_softmax ((double *) logs->data + line / split.inner * split.length * split.inner
                            + line % split.inner,
                        split.length, split.inner);
    }
  return compute_loss (ctx, logs)
         && (!graft_op_wants_output (ctx, 1)
             || graft_op_set_tensor (ctx, 1, graft_tensor_convert (logs, scores->dtype, &ctx->error)));
}

static const GraftOp ops[] = {
  { "NegativeLogLikelihoodLoss", shape_loss, run_likelihood_loss, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_INDEX, .table = 0, .axis = 1 }) },
  { "SoftmaxCrossEntropyLoss", shape_loss, run_cross_entropy, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_INDEX, .table = 0, .axis = 1 }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_loss_ops, "", ops);
