/* The layers that ONNX Runtime's highest level of optimisation writes, with channels in blocks as wide as the
 * processor's vectors. The file does not say how wide that was, so they have shapes and no results. */
#include "ops/compose.h"
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"

static const GraftInfo *
as_standard (GraftComposer *c)
{
  return graft_composer_call (c, &(GraftCall){ c->ctx->op->name, GRAFT_OWN_ATTRS (c),
                                               (const GraftInfo *const *) c->ctx->inputs, c->ctx->n_inputs });
}

/* The row's data tells whether the attribute channels_last speaks of the input or of the output. */
static gboolean
reorder_rule (GraftOpContext *ctx)
{
  gboolean enters = GPOINTER_TO_INT (ctx->op->data), last = graft_op_int (ctx, "channels_last", 0) != 0;
  GraftDim channels = enters ? graft_op_fresh_dim (ctx) : graft_dim_int (graft_op_int (ctx, "channels", 0));
  GraftDim dims[GRAFT_MAX_RANK] = { graft_op_input_dim (ctx, 0, 0) };
  int rank = graft_op_input_rank (ctx, 0), from = last && enters ? 1 : 2, to = last && !enters ? 1 : 2;

  dims[to == 1 ? MAX (rank - 1, 1) : 1] = channels;
  for (int axis = 0; axis < rank - 2; axis++)
    dims[to + axis] = graft_op_input_dim (ctx, 0, from + axis);
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

static gboolean
upsample_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  guint count;
  const gint64 *scales = graft_op_ints (ctx, "scales", &count);

  for (int axis = 0; axis < rank; axis++)
    dims[axis] = count == (guint) rank ? graft_dim_mul (dims[axis], graft_dim_int (scales[axis]))
                                       : graft_dim_unknown ();
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

static gboolean
refuse (GraftOpContext *ctx)
{
  return graft_op_fail (
      ctx, GRAFT_ERROR_UNSUPPORTED,
      _ ("ONNX Runtime laid this node out for one processor, and the file does not say which. "
         "Use the original model, or optimise it again at the level ORT_ENABLE_EXTENDED."));
}

#define ROW(name, rule, data) name, rule, refuse, data, GRAFT_OP_SHAPES_ONLY, .axes = GRAFT_AXES_MIXED
#define STANDARD(name) ROW (name, graft_composed_rule, &(const GraftComposition){ as_standard })

static const GraftOp ops[] = {
  { STANDARD ("Conv"), .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
  { STANDARD ("MaxPool") },
  { STANDARD ("AveragePool") },
  { STANDARD ("GlobalMaxPool") },
  { STANDARD ("GlobalAveragePool") },
  { ROW ("ReorderInput", reorder_rule, GINT_TO_POINTER (TRUE)) },
  { ROW ("ReorderOutput", reorder_rule, GINT_TO_POINTER (FALSE)) },
  { ROW ("Upsample", upsample_rule, NULL) },
};

GRAFT_DEFINE_OP_FAMILY (graft_blocked_channels_family, "com.microsoft.nchwc", ops);
