/* Scaled dot-product attention in float32 or float64, which every attention operator comes down to. */
#pragma once

#include "ops/nn/expect.h"
#include "ops/nn/workspace.h"

/* A vector for each sample, head and token. */
typedef struct
{
  GraftDType dtype;
  gpointer data;
  gint64 sample_step, head_step, token_step;
} GraftHeads;

/** Laid out as [batch, heads, tokens, size]. */
GraftHeads graft_heads_apart (GraftDType dtype, gconstpointer data, gint64 heads, gint64 tokens, gint64 size);
/** Laid out as [batch, tokens, width], where a row starts with the heads side by side. */
GraftHeads graft_heads_joined (GraftDType dtype, gconstpointer data, gint64 tokens, gint64 width,
                               gint64 size);

static inline gpointer
graft_heads_at (const GraftHeads *heads, gint64 sample, gint64 head, gint64 token)
{
  return graft_element_at (heads->dtype, heads->data,
                           sample * heads->sample_step + head * heads->head_step + token * heads->token_step);
}

/** Reads an input that broadcasts to [batch, heads, queries, keys] in all but its last axis. */
GraftHeads graft_heads_read_scores (GraftWorkspace *work, guint index, GraftDType dtype);

typedef struct _GraftAttention GraftAttention;

/* The scores of one query. */
typedef struct
{
  gint64 sample, head, query;
  gpointer scores;
} GraftScoreRow;

/* In the order of the Attention operator's qk_matmul_output_mode. */
typedef enum
{
  GRAFT_SCORES_SCALED,
  GRAFT_SCORES_CAPPED,
  GRAFT_SCORES_MASKED,
  GRAFT_SCORES_NORMALIZED,
} GraftScoreStage;

struct _GraftAttention
{
  GraftDType dtype;
  gint64 batch, heads, key_heads;
  gint64 queries, keys;
  gint64 key_size, value_size;
  GraftHeads query, key, value, out;

  float scale;     /* 0 for one over the root of @key_size */
  float soft_cap;  /* 0 for none */
  GraftHeads bias; /* its data is nullable */
  void (*mask) (const GraftAttention *attention, const GraftScoreRow *row);
  gconstpointer mask_data;
  const float *sinks; /* nullable: for each head, a score that takes its share and has no value */

  gpointer captured; /* nullable: receives all scores at @captured_stage */
  GraftScoreStage captured_stage;
};

static inline void
graft_score_add (const GraftAttention *attention, const GraftScoreRow *row, gint64 key, double amount)
{
  graft_real_set (attention->dtype, row->scores, key,
                  graft_real_get (attention->dtype, row->scores, key) + amount);
}

/** A query that may see no key gives zeros. */
gboolean graft_attend (GraftWorkspace *work, const GraftAttention *attention);

/** Hides the keys outside @first to @end - 1. */
void graft_attention_limit (const GraftAttention *attention, const GraftScoreRow *row, gint64 first,
                            gint64 end);

/**
 * Lays the @past_tokens of @past (nullable) and then the rest from @fresh into a cache of
 * attention->keys tokens.
 *
 * @cache: (nullable): %NULL only once the workspace has failed
 */
GraftHeads graft_attention_extend (const GraftAttention *attention, gpointer cache, gint64 size,
                                   gconstpointer past, gint64 past_tokens, GraftHeads fresh);

/** The elements of such a cache; it saturates, so that an absurd one fails to be allocated. */
gint64 graft_attention_cache_count (const GraftAttention *attention, gint64 size);
