/* GroupedMatMul: each row times the matrices that its indices choose. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/product.h"

enum
{
  ROWS,
  WEIGHTS,
  CHOICES,
  BIAS,
};

static gboolean
grouped_rule (GraftOpContext *ctx)
{
  GraftDim any = graft_dim_unknown (), rows[] = { any, any }, weights[] = { any, any, any },
           out[] = { any, any, any };
  int depth_axis = graft_op_int (ctx, "transB", 0) != 0 ? 2 : 1;

  if (!graft_expect_shape (ctx, ROWS, 2, rows))
    return FALSE;
  weights[depth_axis] = rows[1];
  out[0] = rows[0];
  if (!graft_expect_shape (ctx, WEIGHTS, 3, weights) || !graft_expect_batched_shape (ctx, CHOICES, 0, 2, out))
    return FALSE;
  out[2] = weights[3 - depth_axis];
  return graft_expect_shape (ctx, BIAS, GRAFT_DIMS (weights[0], out[2]))
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, ROWS), 3, out);
}

typedef struct
{
  GraftDType dtype;
  const gint64 *choices;
  gint64 per_row;
} Choices;

static void
select_choice (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Choices *c = data;

  graft_product_advance (product, c->dtype, index / c->per_row * product->depth,
                         c->choices[index] * product->depth * product->columns, index * product->columns);
}

static gboolean
grouped_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *chosen = graft_op_tensor (ctx, CHOICES);
  gboolean transposed = graft_op_int (ctx, "transB", 0) != 0;
  const gint64 *shape = graft_op_tensor (ctx, WEIGHTS)->shape;
  gint64 depth = shape[transposed ? 2 : 1], columns = shape[transposed ? 1 : 2];
  Choices c = { graft_real_dtype (ctx), graft_workspace_input (&work, CHOICES, GRAFT_DTYPE_INT64),
                chosen->shape[1] };
  gconstpointer bias = graft_workspace_input (&work, BIAS, c.dtype);
  GraftMatrix rows = { graft_workspace_input (&work, ROWS, c.dtype), depth, 1 };
  GraftMatrix weights = { graft_workspace_input (&work, WEIGHTS, c.dtype), transposed ? 1 : columns,
                          transposed ? depth : 1 };
  GraftProduct product =
      graft_product (1, depth, columns, rows, weights, graft_workspace_output (&work, 0, c.dtype));

  product.accumulates = bias != NULL;
  for (gint64 i = 0; !graft_workspace_failed (&work) && i < chosen->count; i++)
    {
      if (c.choices[i] < 0 || c.choices[i] >= shape[0])
        return graft_op_fail_input (
            ctx, CHOICES, GRAFT_ERROR_RUNTIME, _ ("The index %lld is outside %s, whose row count is %lld"),
            (long long) c.choices[i], graft_op_input_name (ctx, WEIGHTS), (long long) shape[0]);
      if (bias != NULL)
        memcpy (graft_element_at (c.dtype, product.out, i * columns),
                graft_element_at (c.dtype, bias, c.choices[i] * columns),
                columns * graft_dtype_size (c.dtype));
    }
  return graft_multiply_batch (&work, c.dtype, &product, chosen->count, select_choice, &c)
         && graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "GroupedMatMul", grouped_rule, grouped_kernel, .axes = GRAFT_AXES_LEADING, .cost = &graft_product_cost,
    GRAFT_INPUTS ([WEIGHTS] = { GRAFT_INPUT_WEIGHTS },
                  { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = WEIGHTS }, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_grouped_matmul_family, "", ops);
