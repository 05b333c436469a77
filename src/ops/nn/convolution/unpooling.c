/* MaxUnpool: puts the values of a MaxPool back where its indices say. */
#include "ops/nn/convolution/window.h"
#include "ops/nn/families.h"

static gboolean
max_unpool_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  GraftOpList shape;
  GraftWindow window;

  if (!graft_window_read_transposed (ctx, -1, &window)
      || (rank >= 0 && !graft_expect_shape (ctx, 1, rank, dims))
      || !graft_expect_shape (ctx, 2, GRAFT_DIMS (graft_dim_int (window.n_axes + 2)))
      || !graft_op_read_list (ctx, NULL, 2, &shape))
    return FALSE;
  dims[0] = graft_op_input_dim (ctx, 0, 0);
  dims[1] = graft_op_input_dim (ctx, 0, 1);
  if (shape.given && shape.count > 0
      && !(graft_op_unify_dim (ctx, &dims[0], shape.dims[0], 2)
           && graft_dims_agree (&dims[1], shape.dims[1])))
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_SHAPE,
                                _ ("output_shape must keep the input's batch and channels"));
  for (int i = 0; shape.given && i < window.n_axes; i++)
    window.result[i] = shape.count < 0 || graft_dim_is_unknown (shape.dims[i + 2]) ? graft_op_fresh_dim (ctx)
                                                                                   : shape.dims[i + 2];
  return graft_window_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), &window, dims[0], dims[1]);
}

/* Whether each index, counted through an image of @sizes, falls in the window of its own element. */
static gboolean
indices_fit (const GraftWindow *window, const GraftTensor *indices, const gint64 *sizes)
{
  for (gint64 element = 0; element < indices->count; element++)
    {
      gint64 index = ((const gint64 *) indices->data)[element], position = element;

      for (int i = window->n_axes - 1; i >= 0; i--)
        {
          const GraftWindowAxis *axis = &window->axes[i];
          gint64 tap = index % MAX (sizes[i], 1) + axis->before - position % axis->positions * axis->stride;

          if (sizes[i] < 1 || tap < 0 || tap >= axis->taps)
            return FALSE;
          index /= sizes[i];
          position /= axis->positions;
        }
      if (index != position)
        return FALSE;
    }
  return TRUE;
}

static gint64
recount_index (gint64 index, int n_axes, const gint64 *from, const gint64 *to)
{
  gint64 result = 0, step = 1;

  for (int i = n_axes - 1; i >= 0; step *= to[i], index /= from[i--])
    {
      if (index % from[i] >= to[i])
        return -1;
      result += index % from[i] * step;
    }
  return result + index * step;
}

/* Exporters count indices through output_shape, and ONNX's reference through the shape that the window
 * alone gives. The indices themselves tell which is meant. */
static gboolean
max_unpool_kernel (GraftOpContext *ctx)
{
  const GraftTensor *values = graft_op_tensor (ctx, 0), *indices = graft_op_tensor (ctx, 1);
  GraftTensor *out = graft_op_output_zeros (ctx, 0);
  gint64 natural[GRAFT_MAX_RANK];
  GraftWindow window;
  gboolean recounts;

  if (out == NULL || !graft_window_read_transposed (ctx, -1, &window))
    return FALSE;
  for (int i = 0; i < window.n_axes; i++)
    natural[i] = window.axes[i].size;
  recounts = !indices_fit (&window, indices, out->shape + 2) && indices_fit (&window, indices, natural);
  for (gint64 i = 0; i < values->count; i++)
    {
      gint64 given = ((const gint64 *) indices->data)[i];
      gint64 index = recounts ? recount_index (given, window.n_axes, natural, out->shape + 2) : given;

      if (index < 0 || index >= out->count)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME, _ ("The index %lld is outside the output"),
                                    (long long) given);
      graft_tensor_copy_elements (out, index, values, i, 1);
    }
  return TRUE;
}

static const GraftOp ops[] = {
  { "MaxUnpool", max_unpool_rule, max_unpool_kernel, .axes = GRAFT_AXES_UNPOOL,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = 0, .axis = GRAFT_AXIS_SHORTEST },
                  { GRAFT_INPUT_SIZES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_unpooling_family, "", ops);
