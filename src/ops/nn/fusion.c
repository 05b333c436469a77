#include "ops/nn/fusion.h"

#include <math.h>
#include <string.h>

gboolean
graft_fusion_can_lead (const GraftNode *node)
{
  return graft_node_is (node, "Conv") || graft_node_is (node, "MatMul") || graft_node_is (node, "Gemm");
}

gboolean
graft_fusion_can_follow (const GraftNode *node)
{
  return graft_node_is (node, "Add") || graft_node_is (node, "Relu") || graft_node_is (node, "Clip")
         || graft_node_is (node, "QuantizeLinear");
}

static const GraftTensor *
float_input (const GraftOpContext *follower, guint index)
{
  const GraftTensor *tensor = graft_op_tensor (follower, index);

  return tensor != NULL && tensor->dtype == GRAFT_DTYPE_FLOAT32 ? tensor : NULL;
}

static gboolean
absorb_addition (GraftEpilogue *epilogue, const GraftTensor *other, const GraftTensor *result,
                 gboolean takes_column_bias)
{
  if (other == NULL || other->rank < 1 || other->rank > result->rank || epilogue->addend != NULL)
    return FALSE;
  if (other->rank == result->rank && memcmp (other->shape, result->shape, other->rank * sizeof (gint64)) == 0)
    epilogue->addend = other->data;
  else if (takes_column_bias && epilogue->column_bias == NULL && other->count > 0
           && other->count == other->shape[other->rank - 1]
           && other->count == result->shape[result->rank - 1])
    epilogue->column_bias = other->data;
  else
    return FALSE;
  return TRUE;
}

static gboolean
read_bound (const GraftOpContext *clip, guint index, const char *name, float fallback, float *bound)
{
  const GraftTensor *tensor = float_input (clip, index);

  *bound = graft_op_float (clip, name, fallback);
  if (graft_node_get_input (clip->node, index) == NULL)
    return !isnan (*bound);
  if (tensor == NULL || tensor->rank > 0)
    return FALSE;
  *bound = *(const float *) tensor->data;
  return !isnan (*bound);
}

/* A Clip without both bounds is left to its own kernel, which knows what the missing one defaults to. */
static gboolean
absorb_clip (GraftEpilogue *epilogue, const GraftOpContext *clip)
{
  float low, high;

  if (!read_bound (clip, 1, "min", NAN, &low) || !read_bound (clip, 2, "max", NAN, &high))
    return FALSE;
  epilogue->low = low;
  epilogue->high = high;
  return TRUE;
}

GraftEpilogue
graft_fusion_absorb (GraftOpContext *ctx, const GraftTensor *result, gboolean takes_column_bias)
{
  GraftEpilogue epilogue = GRAFT_NO_EPILOGUE;
  const GraftValue *previous = graft_node_get_output (ctx->node, 0);

  if (result->dtype != GRAFT_DTYPE_FLOAT32)
    return epilogue;
  for (ctx->n_fused = 0; ctx->n_fused < ctx->n_followers; ctx->n_fused++)
    {
      const GraftOpContext *follower = ctx->followers[ctx->n_fused];
      const GraftNode *node = follower->node;
      gboolean reads_first = graft_node_get_input (node, 0) == previous;

      if (graft_node_is (node, "Add") && follower->opset >= 7
          && absorb_addition (&epilogue, float_input (follower, reads_first ? 1 : 0), result,
                              takes_column_bias))
        {
          previous = graft_node_get_output (node, 0);
          continue;
        }
      if (graft_node_is (node, "Relu"))
        {
          epilogue.low = 0;
          ctx->n_fused++;
        }
      else if (graft_node_is (node, "Clip") && reads_first && absorb_clip (&epilogue, follower))
        ctx->n_fused++;
      break;
    }
  return epilogue;
}
