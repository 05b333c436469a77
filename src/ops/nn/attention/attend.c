#include "ops/nn/attention/attend.h"

#include "ops/nn/norm/moments.h"
#include "ops/nn/product.h"

#include <math.h>

/* The scores held at one time, unless a single head has more. */
#define SCORE_BUDGET (1 << 18)

GraftHeads
graft_heads_apart (GraftDType dtype, gconstpointer data, gint64 heads, gint64 tokens, gint64 size)
{
  return (GraftHeads){ dtype, (gpointer) data, heads * tokens * size, tokens * size, size };
}

GraftHeads
graft_heads_joined (GraftDType dtype, gconstpointer data, gint64 tokens, gint64 width, gint64 size)
{
  return (GraftHeads){ dtype, (gpointer) data, tokens * width, size, width };
}

GraftHeads
graft_heads_read_scores (GraftWorkspace *work, guint index, GraftDType dtype)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  gint64 steps[4] = { 0 };

  if (tensor != NULL)
    graft_broadcast_strides (tensor->rank, tensor->shape, 4, steps);
  return (GraftHeads){ dtype, (gpointer) graft_workspace_input (work, index, dtype), steps[0], steps[1],
                       steps[2] };
}

void
graft_attention_limit (const GraftAttention *attention, const GraftScoreRow *row, gint64 first, gint64 end)
{
  for (gint64 key = 0; key < MIN (first, attention->keys); key++)
    graft_real_set (attention->dtype, row->scores, key, -INFINITY);
  for (gint64 key = MAX (end, 0); key < attention->keys; key++)
    graft_real_set (attention->dtype, row->scores, key, -INFINITY);
}

gint64
graft_attention_cache_count (const GraftAttention *attention, gint64 size)
{
  double count =
      (double) attention->batch * (double) attention->key_heads * (double) attention->keys * (double) size;

  return (gint64) MIN (count, 2.0 * GRAFT_MAX_ELEMENTS);
}

GraftHeads
graft_attention_extend (const GraftAttention *attention, gpointer cache, gint64 size, gconstpointer past,
                        gint64 past_tokens, GraftHeads fresh)
{
  gint64 heads = attention->key_heads;
  GraftDType dtype = attention->dtype;

  if (cache == NULL || graft_attention_cache_count (attention, size) == 0)
    return (GraftHeads){ dtype, cache };
  for (gint64 i = 0; i < attention->batch * heads; i++)
    for (gint64 token = 0; token < attention->keys; token++)
      memcpy (graft_element_at (dtype, cache, (i * attention->keys + token) * size),
              token < past_tokens ? graft_element_at (dtype, past, (i * past_tokens + token) * size)
                                  : graft_heads_at (&fresh, i / heads, i % heads, token - past_tokens),
              size * graft_dtype_size (dtype));
  return graft_heads_apart (dtype, cache, heads, attention->keys, size);
}

/* Consecutive heads, counted through the batch. */
typedef struct
{
  const GraftAttention *attention;
  gint64 first;
  gpointer scores;
} Chunk;

static gpointer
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
  product->out =
      graft_element_at (chunk->attention->dtype, chunk->scores, index * product->rows * product->columns);
}

static void
select_mixing (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Chunk *chunk = data;

  product->a.data =
      graft_element_at (chunk->attention->dtype, chunk->scores, index * product->rows * product->depth);
  product->b.data = head_in (chunk, &chunk->attention->value, index, TRUE);
  product->out = head_in (chunk, &chunk->attention->out, index, FALSE);
}

static void
capture (const GraftAttention *a, const GraftScoreRow *row, GraftScoreStage stage)
{
  if (a->captured != NULL && a->captured_stage == stage)
    memcpy (graft_element_at (a->dtype, a->captured,
                              ((row->sample * a->heads + row->head) * a->queries + row->query) * a->keys),
            row->scores, a->keys * graft_dtype_size (a->dtype));
}

static void
cap_scores (const GraftAttention *a, const GraftScoreRow *row)
{
  for (gint64 key = 0; a->soft_cap > 0 && key < a->keys; key++)
    graft_real_set (a->dtype, row->scores, key,
                    a->soft_cap * tanh (graft_real_get (a->dtype, row->scores, key) / a->soft_cap));
  capture (a, row, GRAFT_SCORES_CAPPED);
}

static void
normalize_scores (const GraftAttention *a, const GraftScoreRow *row)
{
  gint64 best = 0;
  double best_score;

  while (best < a->keys && graft_real_get (a->dtype, row->scores, best) == -INFINITY)
    best++;
  if (best == a->keys)
    {
      memset (row->scores, 0, a->keys * graft_dtype_size (a->dtype));
      return;
    }
  for (gint64 key = best; a->sinks != NULL && key < a->keys; key++)
    if (graft_real_get (a->dtype, row->scores, key) > graft_real_get (a->dtype, row->scores, best))
      best = key;
  best_score = graft_real_get (a->dtype, row->scores, best);
  graft_reals_softmax (a->dtype, row->scores, a->keys, FALSE, row->scores);
  /* The best key's share tells the sum that the softmax divided by. */
  if (a->sinks != NULL)
    graft_reals_rescale (
        a->dtype, row->scores, a->keys, 0,
        1 / (1 + graft_real_get (a->dtype, row->scores, best) * exp (a->sinks[row->head] - best_score)), 0,
        row->scores);
}

static void
weigh_rows (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Chunk *chunk = data;
  const GraftAttention *a = chunk->attention;

  for (gint64 i = start; i < end; i++)
    {
      gint64 head = chunk->first + i / a->queries;
      GraftScoreRow row = { head / a->heads, head % a->heads, i % a->queries,
                            graft_element_at (a->dtype, chunk->scores, i * a->keys) };
      const float *bias =
          a->bias.data != NULL ? graft_heads_at (&a->bias, row.sample, row.head, row.query) : NULL;

      capture (a, &row, GRAFT_SCORES_SCALED);
      cap_scores (a, &row);
      for (gint64 key = 0; bias != NULL && key < a->keys; key++)
        graft_score_add (a, &row, key, bias[key]);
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
  Chunk chunk = { a, 0, graft_workspace_alloc (work, a->dtype, step * a->queries, a->keys) };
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

      graft_multiply_batch (work, a->dtype, &scoring, count, select_scoring, &chunk);
      graft_workspace_for (work, count * a->queries, 4.0 * a->keys, weigh_rows, &chunk);
      graft_multiply_batch (work, a->dtype, &mixing, count, select_mixing, &chunk);
    }
  return !graft_workspace_failed (work);
}
