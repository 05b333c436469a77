/* ArgMax, ArgMin and TopK. */
#include "ops/families.h"
#include "ops/operands.h"

#include <math.h>

#define ELEMENTS_PER_PIECE 16384

/* An element as an integer that is larger the better it ranks. */
typedef struct
{
  gint64 key;
  gint64 index;
} Candidate;

typedef struct
{
  const GraftTensor *input;
  GraftAxisSplit split;
  gint64 k;
  gboolean largest;
  gboolean prefer_last;
  gint64 nan_key;
  GraftTensor *values; /* nullable */
  GraftTensor *indices;
  GCancellable *cancellable;
} Ranking;

static inline gint64
read_key (const Ranking *ranking, gint64 at)
{
  const GraftTensor *input = ranking->input;
  gint64 key;

  if (input->dtype == GRAFT_DTYPE_FLOAT32 || graft_dtype_is_float (input->dtype))
    {
      double value = input->dtype == GRAFT_DTYPE_FLOAT32 ? ((const float *) input->data)[at]
                                                         : graft_tensor_get_double (input, at);

      if (isnan (value))
        return ranking->nan_key;
      /* The bits of a float order it by size, whatever its sign. */
      memcpy (&key, &value, sizeof key);
      key = key < 0 ? -(key & G_MAXINT64) : key;
    }
  else
    key = graft_tensor_get_int (input, at) ^ (input->dtype == GRAFT_DTYPE_UINT64 ? G_MININT64 : 0);
  return ranking->largest ? key : ~key;
}

static inline gboolean
is_worse (Candidate a, Candidate b)
{
  return a.key < b.key || (a.key == b.key && a.index > b.index);
}

/* Settles @moving from @place down, in a heap that has its worst candidate on top. */
static void
sift_down (Candidate *heap, gint64 size, gint64 place, Candidate moving)
{
  for (gint64 child; (child = 2 * place + 1) < size; place = child)
    {
      if (child + 1 < size && is_worse (heap[child + 1], heap[child]))
        child++;
      if (!is_worse (heap[child], moving))
        break;
      heap[place] = heap[child];
    }
  heap[place] = moving;
}

static void
rank_line (const Ranking *ranking, gint64 line, Candidate *heap)
{
  gint64 inner = ranking->split.inner;
  gint64 from = line / inner * ranking->split.length * inner + line % inner;
  gint64 to = line / inner * ranking->k * inner + line % inner;

  for (gint64 i = ranking->k; i-- > 0;)
    sift_down (heap, ranking->k, i, (Candidate){ read_key (ranking, from + i * inner), i });
  for (gint64 i = ranking->k; i < ranking->split.length; i++)
    {
      gint64 key = read_key (ranking, from + i * inner);

      if (key > heap[0].key || (ranking->prefer_last && key == heap[0].key))
        sift_down (heap, ranking->k, 0, (Candidate){ key, i });
    }

  for (gint64 i = ranking->k; i-- > 0;)
    {
      ((gint64 *) ranking->indices->data)[to + i * inner] = heap[0].index;
      if (ranking->values != NULL)
        graft_tensor_copy_elements (ranking->values, to + i * inner, ranking->input,
                                    from + heap[0].index * inner, 1);
      sift_down (heap, i, 0, heap[i]);
    }
}

static void
rank_lines (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Ranking *ranking = user_data;
  g_autofree Candidate *heap = g_new (Candidate, ranking->k);

  for (gint64 line = start; line < end && !g_cancellable_is_cancelled (ranking->cancellable); line++)
    rank_line (ranking, line, heap);
}

static gboolean
rank_all (GraftOpContext *ctx, Ranking *ranking, gint64 axis)
{
  if (ranking->indices == NULL || ranking->indices->count == 0)
    return ranking->indices != NULL;
  ranking->input = graft_op_tensor (ctx, 0);
  ranking->split = graft_split_at_axis (ranking->input, axis);
  ranking->cancellable = ctx->cancellable;
  graft_pool_for (ctx->pool, ranking->split.outer * ranking->split.inner,
                  1 + ELEMENTS_PER_PIECE / ranking->split.length, rank_lines, ranking);
  return graft_op_keep_going (ctx);
}

static gboolean
shape_arg_extreme (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = 0;
  int axis;

  if (input->rank < 0)
    return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_INT64, -1, NULL);
  if (!graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", 0), input->rank, &axis))
    return FALSE;
  if (graft_dim_is (input->dims[axis], 0))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("Axis %d is empty, so it has no element to pick."), axis);

  for (int i = 0; i < input->rank; i++)
    if (i != axis || graft_op_int (ctx, "keepdims", 1) != 0)
      dims[rank++] = i == axis ? graft_dim_int (1) : input->dims[i];
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_INT64, rank, dims);
}

static gboolean
run_arg_extreme (GraftOpContext *ctx)
{
  Ranking ranking = {
    .k = 1,
    .largest = GPOINTER_TO_INT (ctx->op->data),
    .prefer_last = graft_op_int (ctx, "select_last_index", 0) != 0,
    .nan_key = G_MAXINT64,
    .indices = graft_op_output (ctx, 0),
  };

  return rank_all (ctx, &ranking, graft_op_int (ctx, "axis", 0));
}

static GraftDim
read_k (const GraftOpContext *ctx)
{
  return graft_op_single_dim (ctx, 1, graft_dim_int (graft_op_int (ctx, "k", 0)));
}

static gboolean
shape_top_k (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK];
  GraftDim k = read_k (ctx);
  int axis;

  if (!graft_op_require_single (ctx, 1))
    return FALSE;
  if (input->rank >= 0)
    {
      if (!graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", -1), input->rank, &axis))
        return FALSE;
      if (graft_dim_less (input->dims[axis], k) == GRAFT_YES
          || graft_dim_less (k, graft_dim_int (0)) == GRAFT_YES)
        {
          g_autofree char *wanted = graft_dim_to_string (k);
          g_autofree char *size = graft_dim_to_string (input->dims[axis]);

          return graft_op_fail_input (
              ctx, ctx->n_inputs > 1 ? 1 : -1, GRAFT_ERROR_SHAPE,
              _ ("K is %s, but it must lie between 0 and the %s elements of axis %d."), wanted, size, axis);
        }
      memcpy (dims, input->dims, input->rank * sizeof *dims);
      dims[axis] = graft_dim_is_unknown (k) ? graft_op_fresh_dim (ctx) : k;
    }
  return graft_op_set_shape (ctx, 0, input->dtype, input->rank, dims)
         && graft_op_set_shape (ctx, 1, GRAFT_DTYPE_INT64, input->rank, dims);
}

static gboolean
run_top_k (GraftOpContext *ctx)
{
  gboolean largest = graft_op_int (ctx, "largest", 1) != 0;
  Ranking ranking = {
    .k = read_k (ctx).value,
    .largest = largest,
    .nan_key = largest ? G_MAXINT64 : G_MININT64,
    .values = graft_op_output (ctx, 0),
  };

  ranking.indices = ranking.values != NULL ? graft_op_output (ctx, 1) : NULL;
  return rank_all (ctx, &ranking, graft_op_int (ctx, "axis", -1));
}

static const GraftOp ops[] = {
  { "ArgMax", shape_arg_extreme, run_arg_extreme, GINT_TO_POINTER (TRUE), .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_REDUCE },
  { "ArgMin", shape_arg_extreme, run_arg_extreme, GINT_TO_POINTER (FALSE), .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_REDUCE },
  { "TopK", shape_top_k, run_top_k, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_ALONG_AXIS,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_PICKS, .table = 0, .axis = GRAFT_AXIS_OF_ATTRIBUTE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_ranking_ops, "", ops);
