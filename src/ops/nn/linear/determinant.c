/* Det, by Gaussian elimination in float64. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/workspace.h"

#include <math.h>

static gboolean
det_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  if (!graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK))
    return FALSE;
  if (rank >= 0 && !graft_dims_agree (&dims[rank - 1], dims[rank - 2]))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE, _ ("Only a square matrix has a determinant"));
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), MAX (rank - 2, -1), dims);
}

/* One step of Gaussian elimination with the largest pivot. Returns: its factor of the determinant */
static double
eliminate_column (double *matrix, gint64 size, gint64 column)
{
  double *top = matrix + column * size, *pivot = top;

  for (double *row = top; row < matrix + size * size; row += size)
    if (fabs (row[column]) > fabs (pivot[column]) || isnan (row[column]))
      pivot = row;
  for (gint64 i = column; i < size; i++)
    {
      double value = top[i];

      top[i] = pivot[i];
      pivot[i] = value;
    }
  for (double *row = top + size; top[column] != 0 && row < matrix + size * size; row += size)
    {
      double factor = row[column] / top[column];

      for (gint64 i = column + 1; i < size; i++)
        row[i] -= factor * top[i];
    }
  return pivot == top ? top[column] : -top[column];
}

static gboolean
det_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  gint64 size = input->shape[input->rank - 1];
  const double *in = graft_workspace_input (&work, 0, GRAFT_DTYPE_FLOAT64);
  double *out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT64);
  double *matrix = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT64, input->count > 0 ? size : 0, size);

  for (gint64 i = 0; !graft_workspace_failed (&work) && i < work.outputs[0]->count; i++)
    {
      memcpy (matrix, in + i * size * size, size * size * sizeof (double));
      out[i] = 1;
      for (gint64 column = 0; column < size && graft_op_keep_going (ctx); column++)
        out[i] *= eliminate_column (matrix, size, column);
    }
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "Det", det_rule, det_kernel, .axes = GRAFT_AXES_BUT_LAST_TWO },
};

GRAFT_DEFINE_OP_FAMILY (graft_determinant_family, "", ops);
