/* Window functions and the mel filter bank. */
#include "ops/families.h"
#include "ops/operands.h"

#include <math.h>

static gboolean
set_weights_shape (GraftOpContext *ctx, int rank, const GraftDim *dims)
{
  GraftDType dtype = GRAFT_DTYPE_FLOAT32;

  for (guint i = 0; i < ctx->n_inputs; i++)
    if (!graft_op_require_single (ctx, i))
      return FALSE;
  return graft_op_read_dtype (ctx, "output_datatype", &dtype)
         && graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

static gboolean
shape_window (GraftOpContext *ctx)
{
  GraftDim size = graft_op_single_dim (ctx, 0, graft_dim_unknown ());

  return set_weights_shape (ctx, 1, &size);
}

static gboolean
run_window (GraftOpContext *ctx)
{
  const double stated[] = { graft_op_float (ctx, "alpha", 0.54F), graft_op_float (ctx, "beta", 0.46F), 0 };
  const double *terms =
      ctx->opset >= 29 && g_str_equal (ctx->op->name, "HammingWindow") ? stated : ctx->op->data;
  gboolean periodic = graft_op_int (ctx, "periodic", 1) != 0;
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count; i++)
    {
      double angle = 2 * G_PI * (double) i / (double) (output->count - !periodic);

      graft_tensor_set_double (output, i, terms[0] - terms[1] * cos (angle) + terms[2] * cos (2 * angle));
    }
  return output != NULL;
}

static gboolean
shape_mel (GraftOpContext *ctx)
{
  GraftDim length = graft_op_single_dim (ctx, 1, graft_dim_unknown ());
  const GraftDim dims[] = {
    graft_dim_add (graft_dim_floor_div (length, graft_dim_int (2)), graft_dim_int (1)),
    graft_op_single_dim (ctx, 0, graft_dim_unknown ()),
  };

  return set_weights_shape (ctx, 2, dims);
}

/* The spectrum's bin at corner @index of the filters, whose corners are evenly spaced in pitch. */
static double
corner_bin (const GraftOpContext *ctx, gint64 index)
{
  double low = log1p (graft_op_single_double (ctx, 3, 0) / 700);
  double high = log1p (graft_op_single_double (ctx, 4, 0) / 700);
  double hertz = 700 * expm1 (low + (high - low) * (double) index / (graft_op_single_double (ctx, 0, 0) + 2));

  return floor ((graft_op_single_double (ctx, 1, 0) + 1) * hertz / graft_op_single_double (ctx, 2, 0));
}

static gboolean
run_mel (GraftOpContext *ctx)
{
  GraftTensor *output = graft_op_output_zeros (ctx, 0);

  for (gint64 filter = 0; output != NULL && filter < output->shape[1]; filter++)
    {
      double left = corner_bin (ctx, filter);
      double peak = corner_bin (ctx, filter + 1);
      double right = corner_bin (ctx, filter + 2);

      if (!(left >= 0 && left <= peak && peak < (double) output->shape[0]
            && right <= (double) output->shape[0]))
        return graft_op_fail (
            ctx, GRAFT_ERROR_RUNTIME,
            _ ("The edge frequencies must rise, and lie between 0 and half the sample rate."));

      for (gint64 bin = (gint64) left; bin < (gint64) MAX (right, peak + 1); bin++)
        {
          double at = (double) bin;
          double weight = at < peak   ? (at - left) / (peak - left)
                          : at > peak ? (right - at) / (right - peak)
                                      : 1;

          graft_tensor_set_double (output, bin * output->shape[1] + filter, weight);
        }
    }
  return output != NULL;
}

static const GraftOp ops[] = {
  { "HannWindow", shape_window, run_window, (const double[]){ 0.5, 0.5, 0 }, .axes = GRAFT_AXES_SOURCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SIZES }) },
  { "HammingWindow", shape_window, run_window, (const double[]){ 25.0 / 46, 21.0 / 46, 0 },
    .axes = GRAFT_AXES_SOURCE, GRAFT_INPUTS ({ GRAFT_INPUT_SIZES }) },
  { "BlackmanWindow", shape_window, run_window, (const double[]){ 0.42, 0.5, 0.08 },
    .axes = GRAFT_AXES_SOURCE, GRAFT_INPUTS ({ GRAFT_INPUT_SIZES }) },
  { "MelWeightMatrix", shape_mel, run_mel, .axes = GRAFT_AXES_SOURCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SIZES }, { GRAFT_INPUT_COUNT }, { GRAFT_INPUT_SETTING },
                  { GRAFT_INPUT_SETTING }, { GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_signal_weight_ops, "", ops);
