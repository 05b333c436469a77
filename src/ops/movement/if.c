/* If: one branch when the condition is known, and what both agree on otherwise. */
#include "ops/movement/body.h"

static gboolean
check_branch_types (GraftOpContext *ctx, guint index, const GraftInfo *a, const GraftInfo *b)
{
  if (a->kind != GRAFT_KIND_TENSOR || b->kind != GRAFT_KIND_TENSOR || a->dtype == b->dtype
      || a->dtype == GRAFT_DTYPE_UNKNOWN || b->dtype == GRAFT_DTYPE_UNKNOWN)
    return TRUE;
  return graft_op_fail (ctx, GRAFT_ERROR_TYPE, _ ("Output %u is %s in one branch and %s in the other"), index,
                        graft_dtype_name (a->dtype), graft_dtype_name (b->dtype));
}

/* The rule and the kernel alike: with a known condition only one branch counts. */
static gboolean
take_branches (GraftOpContext *ctx)
{
  const GraftGraph *then_branch = graft_body_get (ctx, "then_branch", 0, ctx->n_outputs);
  const GraftGraph *else_branch = graft_body_get (ctx, "else_branch", 0, ctx->n_outputs);
  GraftDim condition = graft_info_get_element (ctx->inputs[0], 0);
  g_autoptr (GPtrArray) first = NULL;
  g_autoptr (GPtrArray) second = NULL;

  if (then_branch == NULL || else_branch == NULL || !graft_op_require_single (ctx, 0))
    return FALSE;
  first = graft_body_run (ctx, graft_dim_is (condition, 0) ? else_branch : then_branch, NULL);
  if (first == NULL)
    return FALSE;
  second = graft_dim_is_int (condition) ? g_ptr_array_ref (first) : graft_body_run (ctx, else_branch, NULL);
  for (guint i = 0; second != NULL && i < ctx->n_outputs; i++)
    {
      g_autoptr (GraftInfo) either = graft_info_join (first->pdata[i], second->pdata[i]);

      if (!check_branch_types (ctx, i, first->pdata[i], second->pdata[i])
          || !graft_body_set_output (ctx, i, either))
        return FALSE;
    }
  return second != NULL;
}

static const GraftOp ops[] = {
  { "If", take_branches, take_branches, .flags = GRAFT_OP_KERNEL_ONLY, .axes = GRAFT_AXES_BODY,
    GRAFT_INPUTS ({ GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_if_ops, "", ops);
