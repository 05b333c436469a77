/* ONNX Runtime's Gelu and its relatives. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/simd/kernels.h"
#include "ops/nn/workspace.h"

typedef struct
{
  GraftCurve curve;
  float alpha;
  gint64 length;
  const float *in, *bias;
  float *out;
} Rows;

static gboolean
gelu_rule (GraftOpContext *ctx)
{
  int rank = graft_op_input_rank (ctx, 0);

  if (graft_op_input (ctx, 1) != NULL
      && !(graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK)
           && graft_expect_shape (ctx, 1, GRAFT_DIMS (graft_op_input_dim (ctx, 0, MAX (rank - 1, 0))))))
    return FALSE;
  return graft_op_shape_like_input (ctx);
}

static void
apply_to_elements (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Rows *rows = data;
  const float *in = rows->in;

  if (rows->bias != NULL)
    {
      for (gint64 i = start, column = start % rows->length; i < end; i++)
        {
          rows->out[i] = in[i] + rows->bias[column];
          column = column + 1 < rows->length ? column + 1 : 0;
        }
      in = rows->out;
    }
  graft_kernels_get ()->apply_curve (rows->curve, rows->alpha, in + start, end - start, rows->out + start);
}

static gboolean
gelu_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Rows rows = { *(const GraftCurve *) ctx->op->data, graft_op_float (ctx, "alpha", 1.702F),
                graft_op_input_dim (ctx, 1, 0).value };

  graft_refuse_float64 (ctx, 0);
  rows.in = graft_workspace_input (&work, 0, GRAFT_DTYPE_FLOAT32);
  rows.bias = graft_workspace_input (&work, 1, GRAFT_DTYPE_FLOAT32);
  rows.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  graft_workspace_for (&work, graft_op_tensor (ctx, 0)->count, 4, apply_to_elements, &rows);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "Gelu", gelu_rule, gelu_kernel, &(const GraftCurve){ GRAFT_CURVE_GELU }, .axes = GRAFT_AXES_POINTWISE },
  { "BiasGelu", gelu_rule, gelu_kernel, &(const GraftCurve){ GRAFT_CURVE_GELU }, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }) },
  { "FastGelu", gelu_rule, gelu_kernel, &(const GraftCurve){ GRAFT_CURVE_TANH_GELU },
    .axes = GRAFT_AXES_BROADCAST, GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }) },
  { "QuickGelu", gelu_rule, gelu_kernel, &(const GraftCurve){ GRAFT_CURVE_SWISH },
    .axes = GRAFT_AXES_POINTWISE },
};

GRAFT_DEFINE_OP_FAMILY (graft_gelu_family, GRAFT_MICROSOFT_DOMAIN, ops);
