/* Casts that change nothing, and chains of them. */
#include "transform/simplify/rules.h"

/* The bits of a whole number that a float holds exactly; 0 for the types of 8 bits and under. */
static guint
count_exact_bits (GraftDType dtype)
{
  switch (dtype)
    {
    case GRAFT_DTYPE_BFLOAT16:
      return 8;
    case GRAFT_DTYPE_FLOAT16:
      return 11;
    case GRAFT_DTYPE_FLOAT32:
      return 24;
    case GRAFT_DTYPE_FLOAT64:
      return 53;
    default:
      return 0;
    }
}

static gboolean
is_lossless (GraftDType from, GraftDType to)
{
  guint bits = graft_dtype_bits (from);

  if (from == GRAFT_DTYPE_BOOL)
    return count_exact_bits (to) > 0 || (graft_dtype_is_integer (to) && graft_dtype_bits (to) >= 8);
  if (graft_dtype_is_integer (from) && graft_dtype_is_integer (to))
    return graft_dtype_bits (to) > bits && (graft_dtype_is_unsigned (from) || !graft_dtype_is_unsigned (to));
  if (graft_dtype_is_integer (from))
    return bits <= count_exact_bits (to);
  return count_exact_bits (from) > 0 && count_exact_bits (to) > 0 && graft_dtype_bits (to) > bits;
}

gboolean
graft_merge_casts (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *earlier = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("Cast"));
  GraftDType from = graft_rewriter_info (self, node->inputs[0])->dtype;
  GraftDType to = graft_rewriter_info (self, node->outputs[0])->dtype;

  if (to == GRAFT_DTYPE_UNKNOWN)
    return FALSE;
  if (from == to)
    return graft_rewriter_replace (self, node->outputs[0], node->inputs[0]);

  if (graft_node_is (node, "CastLike"))
    {
      graft_rewriter_set_input (node, 1, NULL);
      graft_node_set_n_inputs (node, 1);
      graft_node_set_op (node, node->domain, "Cast");
      graft_node_set_int (node, "to", to);
      return TRUE;
    }

  /* The same number is spelled differently as an integer and as a float. */
  if (earlier == NULL || to == GRAFT_DTYPE_STRING
      || !is_lossless (graft_rewriter_info (self, earlier->inputs[0])->dtype, from))
    return FALSE;
  graft_rewriter_set_input (node, 0, earlier->inputs[0]);
  return TRUE;
}
