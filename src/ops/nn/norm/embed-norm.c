/* EmbedLayerNormalization: the normalised sum of the embeddings of words, positions and segments. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"

enum
{
  WORD_IDS,
  SEGMENT_IDS,
  WORD_TABLE,
  POSITION_TABLE,
  SEGMENT_TABLE,
  EMBED_SCALE,
  EMBED_BIAS,
  EMBED_MASK,
  POSITION_IDS,
};

static gboolean
embed_norm_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, WORD_TABLE);
  GraftDim any = graft_dim_unknown (), dims[] = { any, any, any };

  if (!graft_expect_shape (ctx, WORD_IDS, 2, dims)
      || !graft_expect_batched_shape (ctx, SEGMENT_IDS, 0, 2, dims)
      || !graft_expect_batched_shape (ctx, EMBED_MASK, 0, 2, dims)
      || !graft_expect_broadcast (ctx, POSITION_IDS, 2, dims)
      || !graft_expect_shape (ctx, EMBED_SCALE, 1, &dims[2])
      || !graft_expect_shape (ctx, EMBED_BIAS, 1, &dims[2]))
    return FALSE;
  for (guint table = WORD_TABLE; table <= SEGMENT_TABLE; table++)
    if (!graft_expect_shape (ctx, table, GRAFT_DIMS (any, dims[2])))
      return FALSE;
  if (graft_op_input (ctx, SEGMENT_IDS) != NULL && graft_op_input (ctx, SEGMENT_TABLE) == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Segment ids need a segment embedding"));
  return graft_op_set_shape (ctx, 0, dtype, 3, dims)
         && graft_op_set_shape (ctx, 1, GRAFT_DTYPE_INT32, 1, dims)
         && graft_op_set_shape (ctx, 2, dtype, 3, dims);
}

/* Adds to each row of @sum a row of @table: the one that input @ids names, or else its own position's. */
static gboolean
add_embeddings (GraftWorkspace *work, guint table, guint ids, float *sum)
{
  const GraftTensor *words = graft_op_tensor (work->ctx, WORD_IDS);
  const gint64 *shape = graft_op_tensor (work->ctx, table)->shape;
  const gint64 *rows = graft_workspace_broadcast (work, ids, GRAFT_DTYPE_INT64, 2, words->shape);
  const float *values = graft_workspace_input (work, table, GRAFT_DTYPE_FLOAT32);

  for (gint64 token = 0; values != NULL && token < words->count; token++)
    {
      gint64 row = rows != NULL ? rows[token] : token % words->shape[1];

      if (row < 0 || row >= shape[0])
        return graft_op_fail_input (work->ctx, rows != NULL ? ids : table, GRAFT_ERROR_RUNTIME,
                                    _ ("The index %lld is outside %s, whose row count is %lld"),
                                    (long long) row, graft_op_input_name (work->ctx, table),
                                    (long long) shape[0]);
      for (gint64 i = 0; i < shape[1]; i++)
        sum[token * shape[1] + i] += values[row * shape[1] + i];
    }
  return values != NULL;
}

static gboolean
embed_norm_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *words = graft_op_tensor (ctx, WORD_IDS);
  GraftRowNorm norm = { GRAFT_DTYPE_FLOAT32, graft_op_tensor (ctx, EMBED_SCALE)->count, TRUE,
                        graft_op_float (ctx, "epsilon", 1e-12F) };
  const gint32 *mask = graft_workspace_input (&work, EMBED_MASK, GRAFT_DTYPE_INT32);
  gint32 *lengths = graft_workspace_output (&work, 1, GRAFT_DTYPE_INT32);
  float *sum;

  norm.scale = graft_workspace_input (&work, EMBED_SCALE, norm.dtype);
  norm.bias = graft_workspace_input (&work, EMBED_BIAS, norm.dtype);
  norm.out = graft_workspace_output (&work, 0, norm.dtype);
  norm.in = sum = graft_op_wants_output (ctx, 2) ? graft_workspace_output (&work, 2, norm.dtype) : norm.out;
  if (graft_workspace_failed (&work))
    return FALSE;
  memset (sum, 0, words->count * norm.length * sizeof (float));
  if (!add_embeddings (&work, WORD_TABLE, WORD_IDS, sum)
      || !add_embeddings (&work, POSITION_TABLE, POSITION_IDS, sum)
      || (graft_op_input (ctx, SEGMENT_IDS) != NULL
          && !add_embeddings (&work, SEGMENT_TABLE, SEGMENT_IDS, sum)))
    return FALSE;
  for (gint64 n = 0; lengths != NULL && n < words->shape[0]; n++)
    {
      lengths[n] = 0;
      for (gint64 i = 0; mask != NULL && i < words->shape[1]; i++)
        lengths[n] += mask[n * words->shape[1] + i] == 1;
    }
  return graft_normalize_rows (&work, &norm, words->count) && graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "EmbedLayerNormalization", embed_norm_rule, embed_norm_kernel, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS (
        { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = 2, .axis = 0 },
        { GRAFT_INPUT_INDEX, .per_sample = TRUE, .table = 4, .axis = 0 }, [6] = { GRAFT_INPUT_BIAS },
        { GRAFT_INPUT_MASK, .per_sample = TRUE },
        { GRAFT_INPUT_POSITIONS, .per_sample = TRUE, .table = 3, .axis = 0 }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_embed_norm_family, GRAFT_MICROSOFT_DOMAIN, ops);
