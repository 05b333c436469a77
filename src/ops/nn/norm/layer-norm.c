/* Normalisation over the last axes, alone or after the sum of a skip connection. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"

/* The outputs and inputs that an operator has; -1 for none. */
typedef struct
{
  gboolean centred;
  int mean_output, spread_output;
  int bias_input, skip_bias_input;
} Form;

static const Form layer_form = { TRUE, 1, 2, 2, -1 };
static const Form rms_form = { FALSE, -1, 1, -1, -1 };
static const Form skip_form = { TRUE, 1, 2, 3, 4 };
static const Form skip_rms_form = { FALSE, 1, 2, -1, 3 };

static gboolean
set_statistics_shapes (GraftOpContext *ctx, int axis)
{
  const Form *form = ctx->op->data;
  GraftDType dtype = graft_dtype_from_code (graft_op_int (ctx, "stash_type", GRAFT_DTYPE_FLOAT32));
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  if (!graft_dtype_is_float (dtype))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute stash_type must name a float type"));
  for (int i = MAX (axis, 0); i < rank; i++)
    dims[i] = graft_dim_int (1);
  return (form->mean_output < 0 || graft_op_set_shape (ctx, form->mean_output, dtype, rank, dims))
         && graft_op_set_shape (ctx, form->spread_output, dtype, rank, dims);
}

/* Fills in all of @norm but its input and parameters. */
static GraftRowNorm
start_norm (GraftWorkspace *work, gint64 length, float default_epsilon)
{
  const Form *form = work->ctx->op->data;
  GraftDType dtype = graft_real_dtype (work->ctx);
  GraftRowNorm norm = { dtype, length, form->centred,
                        graft_op_float (work->ctx, "epsilon", default_epsilon) };

  norm.out = graft_workspace_output (work, 0, dtype);
  norm.means = form->mean_output >= 0 ? graft_workspace_output (work, form->mean_output, dtype) : NULL;
  norm.inverse_spreads = graft_workspace_output (work, form->spread_output, dtype);
  return norm;
}

static gboolean
layer_norm_rule (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims), axis = 0;

  return (rank < 0 || graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", -1), rank, &axis))
         && graft_expect_broadcast (ctx, 1, rank, dims) && graft_expect_broadcast (ctx, 2, rank, dims)
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, form->centred ? 0 : 1), rank, dims)
         && set_statistics_shapes (ctx, axis);
}

/* A parameter is spread over one row, or over all of them if it differs between rows. */
static gconstpointer
read_parameter (GraftWorkspace *work, guint index, int axis, gint64 *step)
{
  const GraftTensor *input = graft_op_tensor (work->ctx, 0), *parameter = graft_op_tensor (work->ctx, index);
  gint64 shape[GRAFT_MAX_RANK];
  gboolean varies;

  if (parameter == NULL)
    return NULL;
  varies = graft_span_count (parameter, 0, parameter->rank - (input->rank - axis)) != 1;
  *step = varies ? graft_span_count (input, axis, input->rank) : 0;
  for (int i = 0; i < input->rank; i++)
    shape[i] = i < axis && !varies ? 1 : input->shape[i];
  return graft_workspace_broadcast (work, index, graft_real_dtype (work->ctx), input->rank, shape);
}

static gboolean
layer_norm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  GraftRowNorm norm;
  int axis;

  if (!graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", -1), input->rank, &axis))
    return FALSE;
  norm = start_norm (&work, graft_span_count (input, axis, input->rank), 1e-5F);
  norm.in = graft_workspace_input (&work, 0, norm.dtype);
  norm.scale = read_parameter (&work, 1, axis, &norm.scale_step);
  norm.bias = read_parameter (&work, 2, axis, &norm.bias_step);
  return graft_normalize_rows (&work, &norm, graft_span_count (input, 0, axis))
         && graft_workspace_finish (&work);
}

/* With a skip connection */

static gboolean
skip_norm_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  if (!graft_op_require_rank (ctx, 0, 2, 3) || !graft_expect_broadcast (ctx, 1, rank, dims))
    return FALSE;
  for (guint i = 2; rank > 0 && i < ctx->n_inputs; i++)
    if (!graft_expect_shape (ctx, i, 1, &dims[rank - 1]))
      return FALSE;
  return graft_op_set_shape (ctx, 0, dtype, rank, dims) && graft_op_set_shape (ctx, 3, dtype, rank, dims)
         && set_statistics_shapes (ctx, rank - 1);
}

static gboolean
skip_norm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const Form *form = ctx->op->data;
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  GraftRowNorm norm = start_norm (&work, input->shape[input->rank - 1], 1e-12F);
  GraftDType dtype = norm.dtype;
  gconstpointer in = graft_workspace_input (&work, 0, dtype);
  gconstpointer skip = graft_workspace_broadcast (&work, 1, dtype, input->rank, input->shape);
  gconstpointer skip_bias = graft_workspace_input (&work, form->skip_bias_input, dtype);
  gpointer sum = graft_op_wants_output (ctx, 3) ? graft_workspace_output (&work, 3, dtype) : norm.out;

  norm.in = sum;
  norm.scale = graft_workspace_input (&work, 2, dtype);
  norm.bias = form->bias_input >= 0 ? graft_workspace_input (&work, form->bias_input, dtype) : NULL;
  if (graft_workspace_failed (&work))
    return FALSE;
  for (gint64 row = 0; row < input->count; row += norm.length)
    for (gint64 i = 0; i < norm.length; i++)
      graft_real_set (dtype, sum, row + i,
                      graft_real_get (dtype, in, row + i) + graft_real_get (dtype, skip, row + i)
                          + (skip_bias != NULL ? graft_real_get (dtype, skip_bias, i) : 0));
  return graft_normalize_rows (&work, &norm, graft_span_count (input, 0, input->rank - 1))
         && graft_workspace_finish (&work);
}

static const GraftOp standard_ops[] = {
  { "LayerNormalization", layer_norm_rule, layer_norm_kernel, &layer_form, .axes = GRAFT_AXES_LAYER_NORM,
    GRAFT_INPUTS ([2] = { GRAFT_INPUT_BIAS }) },
  { "RMSNormalization", layer_norm_rule, layer_norm_kernel, &rms_form, .axes = GRAFT_AXES_LAYER_NORM },
  { "SimplifiedLayerNormalization", layer_norm_rule, layer_norm_kernel, &rms_form,
    .axes = GRAFT_AXES_LAYER_NORM },
};

static const GraftOp microsoft_ops[] = {
  { "SkipLayerNormalization", skip_norm_rule, skip_norm_kernel, &skip_form, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE) },
  { "SkipSimplifiedLayerNormalization", skip_norm_rule, skip_norm_kernel, &skip_rms_form,
    .axes = GRAFT_AXES_LEADING, GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE) },
};

GRAFT_DEFINE_OP_FAMILY (graft_layer_norm_family, "", standard_ops);
GRAFT_DEFINE_OP_FAMILY (graft_fused_layer_norm_family, GRAFT_MICROSOFT_DOMAIN, microsoft_ops);
