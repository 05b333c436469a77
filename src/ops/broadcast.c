#include "ops/broadcast.h"
#include "ops/copy.h"

#include <string.h>

/* The input that brought @size: @index if it did, else an earlier one. */
static int
find_fixed_input (const GraftOpContext *ctx, gint64 size, int index, gboolean is_own)
{
  if (is_own)
    return graft_op_input (ctx, (guint) index) != NULL ? index : -1;
  for (int i = 0; i < (int) ctx->n_inputs; i++)
    for (int axis = 0; i != index && ctx->inputs[i] != NULL && axis < ctx->inputs[i]->rank; axis++)
      if (graft_dim_is (ctx->inputs[i]->dims[axis], size))
        return i;
  return -1;
}

/* One of @dim and @other is a number, the other an expression that would have to equal it. */
static void
merge_with_number (GraftOpContext *ctx, GraftDim *dim, GraftDim other, int index)
{
  gboolean other_is_fixed = graft_dim_is_int (other);
  GraftDim fixed = other_is_fixed ? other : *dim, symbolic = other_is_fixed ? *dim : other;
  int culprit = find_fixed_input (ctx, fixed.value, index, other_is_fixed);
  g_autofree char *text = NULL;

  /* A size that data decides is simply learnt. */
  if (graft_dim_depends_on_data (symbolic) || culprit < 0)
    {
      *dim = fixed;
      return;
    }
  text = graft_dim_to_string (symbolic);
  graft_op_note_frozen (ctx, culprit, _ ("“%s” has a fixed size of %lld where the data has %s"),
                        ctx->node->inputs[culprit]->name, (long long) fixed.value, text);
  *dim = symbolic;
}

/* A driver that solves for sizes takes the two as an equation. */
static gboolean
leave_to_driver (GraftOpContext *ctx, GraftDim *dim, GraftDim other)
{
  if (ctx->driver == NULL || ctx->driver->equate == NULL || graft_dim_is_unknown (*dim)
      || graft_dim_is_unknown (other) || (graft_dim_is_int (*dim) && graft_dim_is_int (other)))
    return FALSE;
  ctx->driver->equate (ctx, *dim, other);
  *dim = graft_dim_is_int (*dim) ? other : *dim;
  return TRUE;
}

gboolean
graft_op_unify_dim (GraftOpContext *ctx, GraftDim *dim, GraftDim other, int index)
{
  if (graft_dim_is_unknown (other) || graft_dim_same (*dim, other) || leave_to_driver (ctx, dim, other))
    return TRUE;
  if (graft_dim_is_unknown (*dim))
    {
      *dim = other;
      return TRUE;
    }
  if (graft_dim_equal (*dim, other) == GRAFT_NO)
    return FALSE;
  if (graft_dim_is_int (*dim) || graft_dim_is_int (other))
    merge_with_number (ctx, dim, other, index);
  else if (graft_dim_depends_on_data (*dim) != graft_dim_depends_on_data (other))
    *dim = graft_dim_depends_on_data (other) ? *dim : other;
  else if (graft_dim_get_symbol (*dim) == NULL && graft_dim_get_symbol (other) != NULL)
    *dim = other;
  return TRUE;
}

static gboolean
may_be_one (GraftDim dim)
{
  return graft_dim_equal (dim, graft_dim_int (1)) != GRAFT_NO;
}

static gboolean
broadcast_dim (GraftOpContext *ctx, GraftDim *dim, GraftDim other, int index)
{
  if (graft_dim_is (other, 1) || graft_dim_same (*dim, other))
    return TRUE;
  if (graft_dim_is (*dim, 1))
    *dim = other;
  else if (leave_to_driver (ctx, dim, other))
    return TRUE;
  else if (graft_dim_is_unknown (*dim) || graft_dim_is_unknown (other))
    {
      /* The unknown one is 1 or equal, so only a size that cannot be 1 is certain. */
      GraftDim known = graft_dim_is_unknown (other) ? *dim : other;

      *dim = may_be_one (known) ? graft_dim_unknown () : known;
    }
  else if (graft_dim_is_int (*dim) || graft_dim_is_int (other))
    {
      if (graft_op_unify_dim (ctx, dim, other, index))
        return TRUE;
      if (!may_be_one (*dim) && !may_be_one (other))
        return FALSE;
      *dim = graft_dim_is_int (other) ? other : *dim;
    }
  else if (!may_be_one (*dim) && !may_be_one (other))
    return graft_op_unify_dim (ctx, dim, other, index);
  else if (!may_be_one (other))
    *dim = other;
  else if (may_be_one (*dim))
    /* Either may be the 1. An empty size beats a 1 without being larger, so data gets a new name. */
    *dim = graft_dim_depends_on_data (*dim) || graft_dim_depends_on_data (other)
               ? graft_op_fresh_dim (ctx)
               : graft_dim_max (*dim, other);
  return TRUE;
}

static gboolean
fail_to_broadcast (GraftOpContext *ctx, int rank, const GraftDim *dims, int other_rank, const GraftDim *other,
                   int from_end, int index)
{
  g_autoptr (GraftInfo) a = graft_info_new (GRAFT_DTYPE_UNKNOWN, rank, dims);
  g_autoptr (GraftInfo) b = graft_info_new (GRAFT_DTYPE_UNKNOWN, other_rank, other);
  g_autofree char *a_shape = graft_info_shape_to_string (a);
  g_autofree char *b_shape = graft_info_shape_to_string (b);
  g_autofree char *a_size = graft_dim_to_string (dims[rank - from_end]);
  g_autofree char *b_size = graft_dim_to_string (other[other_rank - from_end]);

  return graft_op_fail_input (
      ctx, index, GRAFT_ERROR_SHAPE,
      _ ("The shapes %s and %s do not broadcast: the sizes %s and %s differ, and neither is 1"), a_shape,
      b_shape, a_size, b_size);
}

gboolean
graft_op_broadcast_into (GraftOpContext *ctx, int *rank, GraftDim *dims, int other_rank,
                         const GraftDim *other, int index)
{
  GraftDim result[GRAFT_MAX_RANK];
  int result_rank = MAX (*rank, other_rank);

  if (*rank < 0 || other_rank < 0)
    {
      *rank = -1;
      return TRUE;
    }
  if (result_rank > GRAFT_MAX_RANK)
    return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_UNKNOWN, result_rank, NULL);
  for (int from_end = 1; from_end <= result_rank; from_end++)
    {
      GraftDim *dim = &result[result_rank - from_end];

      *dim = from_end <= *rank ? dims[*rank - from_end] : graft_dim_int (1);
      if (from_end <= other_rank && !broadcast_dim (ctx, dim, other[other_rank - from_end], index))
        return fail_to_broadcast (ctx, *rank, dims, other_rank, other, from_end, index);
    }
  memcpy (dims, result, (gsize) result_rank * sizeof *dims);
  *rank = result_rank;
  return TRUE;
}

gboolean
graft_op_broadcast_inputs (GraftOpContext *ctx, int *rank, GraftDim *dims)
{
  *rank = 0;
  for (guint i = 0; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] != NULL
        && !graft_op_broadcast_into (ctx, rank, dims, ctx->inputs[i]->rank, ctx->inputs[i]->dims, (int) i))
      return FALSE;
  return TRUE;
}

void
graft_broadcast_strides (int rank, const gint64 *shape, int out_rank, gint64 *strides)
{
  gint64 stride = 1;

  for (int from_end = 1; from_end <= out_rank; from_end++)
    {
      gint64 size = from_end <= rank ? shape[rank - from_end] : 1;

      strides[out_rank - from_end] = size == 1 ? 0 : stride;
      stride *= size;
    }
}

GraftTensor *
graft_tensor_broadcast (const GraftTensor *tensor, int rank, const gint64 *shape, GraftPool *pool,
                        GError **error)
{
  GraftWalk walk = { .rank = rank };

  for (int axis = 0; axis < rank; axis++)
    walk.sizes[axis] = shape[axis];
  graft_broadcast_strides (tensor->rank, tensor->shape, rank, walk.strides);
  return graft_tensor_walk (tensor, &walk, rank, shape, pool, error);
}
