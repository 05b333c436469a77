/* Fuses padding, biases and transposes into convolutions and matrix products. */
#include "transform/simplify/reshapes.h"
#include "transform/simplify/rules.h"

static gboolean
pads_with_zeros (const GraftRewriter *self, const GraftNode *pad)
{
  const GraftValue *fill = graft_node_get_input (pad, 2);
  double number = graft_node_get_float (pad, "value", 0);

  return g_str_equal (graft_node_get_string (pad, "mode", "constant"), "constant")
         && graft_node_get_input (pad, 3) == NULL
         && (fill == NULL || graft_rewriter_uniform (self, fill, &number)) && number == 0;
}

gboolean
graft_fuse_pad_into_conv (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *pad = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("Pad"));
  gint64 added[2 * GRAFT_MAX_RANK], pads[2 * GRAFT_MAX_RANK] = { 0 };
  int rank, n_own, count = 0;

  if (pad == NULL || !pads_with_zeros (self, pad)
      || g_str_has_prefix (graft_node_get_string (node, "auto_pad", ""), "SAME"))
    return FALSE;
  rank = graft_rewriter_read_ints (self, pad, "pads", 1, added) / 2;
  n_own = g_str_equal (graft_node_get_string (node, "auto_pad", ""), "VALID")
              ? 0
              : graft_rewriter_read_ints (self, node, "pads", G_MAXUINT, pads);
  if (rank < 3 || (n_own != 0 && n_own != 2 * (rank - 2)))
    return FALSE;

  for (int i = 0; i < 2 * rank; i++)
    {
      gboolean spatial = i % rank >= 2;

      if (added[i] < 0 || added[i] > (spatial ? G_MAXINT32 : 0))
        return FALSE;
      if (spatial)
        pads[count++] += added[i];
    }
  graft_node_remove_attr (node, "auto_pad");
  graft_node_set_ints (node, "pads", count, pads);
  graft_rewriter_set_input (node, 0, pad->inputs[0]);
  return TRUE;
}

static gboolean
is_matrix (const GraftRewriter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_rewriter_info (self, value);

  /* Runtimes have no Gemm for integers. */
  return info->rank == 2 && graft_dtype_is_float (info->dtype);
}

gboolean
graft_fuse_gemm (GraftRewriter *self, GraftNode *node)
{
  for (guint side = 0; side < 2; side++)
    {
      const GraftNode *product =
          graft_rewriter_sole_producer (self, node->inputs[side], GRAFT_OPS ("MatMul"));
      GraftValue *bias = node->inputs[1 - side];

      if (product != NULL && is_matrix (self, product->inputs[0]) && is_matrix (self, product->inputs[1])
          && graft_value_is_stored (bias)
          && graft_rewriter_same_shape (self, node->inputs[side], node->outputs[0]))
        return graft_rewriter_become (node, "Gemm",
                                      GRAFT_VALUES (product->inputs[0], product->inputs[1], bias));
    }
  return FALSE;
}

gboolean
graft_fuse_transpose_into_gemm (GraftRewriter *self, GraftNode *node)
{
  for (guint side = 0; side < 2; side++)
    {
      const GraftNode *transpose =
          graft_rewriter_producer (self, node->inputs[side], GRAFT_OPS ("Transpose"));
      const char *flag = side == 0 ? "transA" : "transB";
      gint64 order[2 * GRAFT_MAX_RANK];

      if (transpose != NULL && graft_rewriter_read_permutation (self, transpose, order) == 2 && order[0] == 1)
        {
          graft_node_set_int (node, flag, graft_node_get_int (node, flag, 0) == 0);
          graft_rewriter_set_input (node, side, transpose->inputs[0]);
          return TRUE;
        }
    }
  return FALSE;
}

/* Whether @rows is @tensor with its leading axes merged, and @result has those axes back. */
static gboolean
restores_leading_axes (const GraftInfo *tensor, const GraftInfo *rows, const GraftInfo *result)
{
  gboolean same = tensor->rank > 2 && tensor->rank == result->rank && rows->rank == 2
                  && graft_dim_same (tensor->dims[tensor->rank - 1], rows->dims[1]);

  for (int axis = 0; same && axis < tensor->rank - 1; axis++)
    same = graft_dim_same (tensor->dims[axis], result->dims[axis]);
  return same;
}

/* MatMul takes any leading axes, so a Gemm that is wrapped in two reshapes is shorter as MatMul and Add. */
gboolean
graft_unwrap_gemm (GraftRewriter *self, GraftNode *node)
{
  GraftNode *gemm = graft_rewriter_sole_producer (self, node->inputs[0], GRAFT_OPS ("Gemm", "MatMul"));
  const GraftNode *flatten = gemm != NULL ? graft_sole_reshaper (self, gemm->inputs[0]) : NULL;
  GraftValue *weight, *bias;

  if (flatten == NULL
      || !restores_leading_axes (graft_rewriter_info (self, flatten->inputs[0]),
                                 graft_rewriter_info (self, gemm->inputs[0]),
                                 graft_rewriter_info (self, node->outputs[0])))
    return FALSE;
  weight = gemm->inputs[1];
  bias = graft_node_get_input (gemm, 2);
  if (!is_matrix (self, weight) || (bias != NULL && graft_rewriter_info (self, bias)->rank != 1)
      || graft_node_get_int (gemm, "transA", 0) != 0 || graft_node_get_float (gemm, "alpha", 1) != 1
      || graft_node_get_float (gemm, "beta", 1) != 1)
    return FALSE;

  if (graft_node_get_int (gemm, "transB", 0) != 0)
    {
      /* The next round folds it, as that frees the weight. */
      if (!graft_value_is_stored (weight) || weight->n_uses > 1)
        return FALSE;
      weight = GRAFT_OP (self->b, "Transpose", weight);
    }
  if (bias == NULL)
    return graft_rewriter_become (node, "MatMul", GRAFT_VALUES (flatten->inputs[0], weight));
  weight = GRAFT_OP (self->b, "MatMul", flatten->inputs[0], weight);
  return graft_rewriter_become (node, "Add", GRAFT_VALUES (weight, bias));
}
