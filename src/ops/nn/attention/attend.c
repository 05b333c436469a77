#include "ops/nn/attention/attend.h"

#include "ops/nn/product.h"

#include <math.h>

/* The scores held at one time, unless a single head has more. */
#define SCORE_BUDGET (1 << 18)

GraftHeads
graft_heads_apart (const float *data, gint64 heads, gint64 tokens, gint64 size)
{
  return (GraftHeads){ (float *) data, heads * tokens * size, tokens * size, size };
}

GraftHeads
graft_heads_joined (const float *data, gint64 tokens, gint64 width, gint64 size)
{
  return (GraftHeads){ (float *) data, tokens * width, size, width };
}

GraftHeads
graft_heads_read_scores (GraftWorkspace *work, guint index)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  gint64 steps[4] = { 0 };

  if (tensor != NULL)
    graft_broadcast_strides (tensor->rank, tensor->shape, 4, steps);
  return (GraftHeads){ (float *) graft_workspace_input (work, index, GRAFT_DTYPE_FLOAT32), steps[0], steps[1],
                       steps[2] };
}

void
graft_attention_limit (const GraftAttention *attention, const GraftScoreRow *row, gint64 first, gint64 end)
{
  for (gint64 key = 0; key < MIN (first, attention->keys); key++)
    row->scores[key] = -INFINITY;
  for (gint64 key = MAX (end, 0); key < attention->keys; key++)
    row->scores[key] = -INFINITY;
}

gint64
graft_attention_cache_count (const GraftAttention *attention, gint64 size)
{
  double count =
      (double) attention->batch * (double) attention->key_heads * (double) attention->keys * (double) size;

  return (gint64) MIN (count, 2.0 * GRAFT_MAX_ELEMENTS);
}

GraftHeads
graft_attention_extend (const GraftAttention *attention, float *cache, gint64 size, const float *past,
                        gint64 past_tokens, GraftHeads fresh)
{
  gint64 heads = attention->key_heads;
  float *to = cache;

  if (cache == NULL || graft_attention_cache_count (attention, size) == 0)
    return (GraftHeads){ cache };
  for (gint64 i = 0; i < attention->batch * heads; i++)
    for (gint64 token = 0; token < attention->keys; token++, to += size)
      memcpy (to,
              token < past_tokens ? past + (i * past_tokens + token) * size
                                  : graft_heads_at (&fresh, i / heads, i % heads, token - past_tokens),
              size * sizeof (float));
  return graft_heads_apart (cache, heads, attention->keys, size);
}

/* Consecutive heads, counted through the batch. */
typedef struct
{
  const GraftAttention *attention;
  gint64 first;
  float *scores;
} Chunk;

static float *
head_in (const Chunk *chunk, const GraftHeads *heads, gint64 index, gboolean shared)
{
  const GraftAttention *a = chunk->attention;
  gint64 head = (chunk->first + index) % a->heads;

  return graft_heads_at (heads, (chunk->first + index) / a->heads,
                         shared ? head / (a->heads / a->key_heads) : head, 0);
}

static void
select_scoring (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Chunk *chunk = data;

  product->a.data = head_in (chunk, &chunk->attention->query, index, FALSE);
  product->b.data = head_in (chunk, &chunk->attention->key, index, TRUE);
  product->out = chunk->scores + index * product->rows * product->columns;
}

static void
select_mixing (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Chunk *chunk = data;

  product->a.data = chunk->scores + index * product->rows * product->depth;
  product->b.data = head_in (chunk, &chunk->attention->value, index, TRUE);
  product->out = head_in (chunk, &chunk->attention->out, index, FALSE);
}

static void
capture (const GraftAttention *a, const GraftScoreRow *row, GraftScoreStage stage)
{
  if (a->captured != NULL && a->captured_stage == stage)
    memcpy (a->captured + ((row->sample * a->heads + row->head) * a->queries + row->query) * a->keys,
            row->scores, a->keys * sizeof (float));
}

static void
cap_scores (const GraftAttention *a, const GraftScoreRow *row)
{
  for (gint64 key = 0; a->soft_cap > 0 && key < a->keys; key++)
    row->scores[key] = a->soft_cap * tanhf (row->scores[key] / a->soft_cap);
  capture (a, row, GRAFT_SCORES_CAPPED);
}

static void
normalize_scores (const GraftAttention *a, const GraftScoreRow *row)
{
  const GraftKernels *kernels = graft_kernels_get ();
  float *scores = row->scores, best_score;
  gint64 best = 0;

  while (best < a->keys && scores[best] == -INFINITY)
    best++;
  if (best == a->keys)
    {
      memset (scores, 0, a->keys * sizeof (float));
      return;
    }
  for (gint64 key = best; a->sinks != NULL && key < a->keys; key++)
    best = scores[key] > scores[best] ? key : best;
  best_score = scores[best];
  kernels->softmax (scores, a->keys, FALSE, scores);
  /* The best key's share tells the sum that the softmax divided by. */
  if (a->sinks != NULL)
    kernels->rescale (scores, a->keys, 0, 1 / (1 + scores[best] * expf (a->sinks[row->head] - best_score)), 0,
                      scores);
}

static void
weigh_rows (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Chunk *chunk = data;
  const GraftAttention *a = chunk->attention;

  for (gint64 i = start; i < end; i++)
    {
      gint64 head = chunk->first + i / a->queries;
      GraftScoreRow row = { head / a->heads, head % a->heads, i % a->queries, chunk->scores + i * a->keys };
      const float *bias =
          a->bias.data != NULL ? graft_heads_at (&a->bias, row.sample, row.head, row.query) : NULL;

      capture (a, &row, GRAFT_SCORES_SCALED);
      cap_scores (a, &row);
      for (gint64 key = 0; bias != NULL && key < a->keys; key++)
        row.scores[key] += bias[key];
      a->mask (a, &row);
      capture (a, &row, GRAFT_SCORES_MASKED);
      normalize_scores (a, &row);
      capture (a, &row, GRAFT_SCORES_NORMALIZED);
    }
}

gboolean
graft_attend (GraftWorkspace *work, const GraftAttention *attention)
{
  const GraftAttention *a = attention;
  gint64 heads =
      a->queries > 0 && (a->value_size > 0 || (a->captured != NULL && a->keys > 0)) ? a->batch * a->heads : 0;
  gint64 step = MIN (SCORE_BUDGET / MAX (a->queries, 1) / MAX (a->keys, 1) + 1, heads);
  Chunk chunk = { a, 0, graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, step * a->queries, a->keys) };
  GraftProduct scoring =
      graft_product (a->queries, a->key_size, a->keys, (GraftMatrix){ NULL, a->query.token_step, 1 },
                     (GraftMatrix){ NULL, 1, a->key.token_step }, NULL);
  GraftProduct mixing = graft_product (a->queries, a->keys, a->value_size, (GraftMatrix){ NULL, a->keys, 1 },
                                       (GraftMatrix){ NULL, a->value.token_step, 1 }, NULL);

  scoring.alpha = a->scale != 0 ? a->scale : 1 / sqrt ((double) a->key_size);
  mixing.out_step = a->out.token_step;
  for (; chunk.first < heads && !graft_workspace_failed (work); chunk.first += step)
    {
      gint64 count = MIN (step, heads - chunk.first);

      graft_multiply_batch (work, GRAFT_DTYPE_FLOAT32, &scoring, count, select_scoring, &chunk);
      graft_workspace_for (work, count * a->queries, 4.0 * a->keys, weigh_rows, &chunk);
      graft_multiply_batch (work, GRAFT_DTYPE_FLOAT32, &mixing, count, select_mixing, &chunk);
    }
  return !graft_workspace_failed (work);
}
