/* Attention and rotary embeddings. Operands are brought to [batch, heads, tokens, size]. */
#include "transform/opset/formulas/formulas.h"

#include <math.h>

typedef struct
{
  GraftValue *query, *key, *value;
  GraftValue *bias;    /* nullable: added to the scores */
  GraftValue *allowed; /* nullable: where they count */
  gboolean may_hide_all;
  GraftValue *stages[4]; /* results: the scores scaled, capped, masked and normalised */
} Attention;

static GraftValue *
split_heads (GraftPatch *p, GraftValue *x, gint64 heads)
{
  GraftBuilder *b = p->b;

  if (graft_patch_rank (p, x) != 3)
    return x;
  if (heads < 1)
    graft_patch_refuse (p, _ ("It does not state its number of heads."));
  x = GRAFT_OP (b, "Reshape", x,
                GRAFT_CONCAT (b, 0, GRAFT_INTS (b, 0, 0, heads),
                              GRAFT_OP (b, "Div", graft_add_dim (b, x, 2), GRAFT_INTS (b, MAX (heads, 1)))));
  return graft_add_transpose (b, x, GRAFT_LIST (gint64, 0, 2, 1, 3));
}

static GraftValue *
join_heads (GraftPatch *p, GraftValue *x)
{
  GraftBuilder *b = p->b;
  GraftValue *width = GRAFT_OP (b, "Mul", graft_add_dim (b, x, 1), graft_add_dim (b, x, 3));

  return GRAFT_OP (b, "Reshape", graft_add_transpose (b, x, GRAFT_LIST (gint64, 0, 2, 1, 3)),
                   GRAFT_CONCAT (b, 0, GRAFT_INTS (b, 0, 0), width));
}

static GraftValue *
repeat_heads (GraftPatch *p, GraftValue *x, GraftValue *query)
{
  gint64 have = graft_patch_size (p, x, 1), want = graft_patch_size (p, query, 1);

  if (have <= 1 || want <= have)
    return x;

  gint64 group = want / have;

  return graft_add_gather (
      p->b, x,
      graft_patch_with (p, "Div", graft_add_positions (p->b, graft_add_int (p->b, want)), (double) group), 1);
}

static void
restrict_to (GraftPatch *p, Attention *a, GraftValue *allowed)
{
  a->allowed = a->allowed != NULL ? GRAFT_OP (p->b, "And", a->allowed, allowed) : allowed;
}

/* @places: of the queries among the keys, in a last axis of one. A negative reach has no end. */
static void
limit_reach (GraftPatch *p, Attention *a, GraftValue *places, gint64 before, gint64 after)
{
  GraftBuilder *b = p->b;
  GraftValue *distance = GRAFT_OP (b, "Sub", graft_add_positions (b, graft_add_dim (b, a->key, 2)), places);

  if (after >= 0)
    restrict_to (p, a, GRAFT_OP (b, "Less", distance, graft_add_int (b, MIN (after, G_MAXINT32) + 1)));
  if (before >= 0)
    restrict_to (p, a, GRAFT_OP (b, "Greater", distance, graft_add_int (b, -MIN (before, G_MAXINT32) - 1)));
}

static GraftValue *
attend (GraftPatch *p, Attention *a)
{
  GraftBuilder *b = p->b;
  double scale = graft_patch_float (p, "scale", 0), cap = graft_patch_float (p, "softcap", 0);
  GraftValue *keys =
      graft_add_transpose (b, repeat_heads (p, a->key, a->query), GRAFT_LIST (gint64, 0, 1, 3, 2));
  GraftValue *scores;

  if (scale == 0 && (*p->node->domain != '\0' || graft_patch_attr (p, "scale") == NULL))
    scale = 1 / sqrt ((double) MAX (graft_patch_size (p, a->query, 3), 1));
  a->stages[0] = scores =
      GRAFT_OP (b, "MatMul", graft_patch_with (p, "Mul", graft_patch_widen (p, a->query), scale),
                graft_patch_widen (p, keys));
  if (cap != 0)
    scores = graft_patch_with (p, "Mul", GRAFT_OP (b, "Tanh", graft_patch_with (p, "Div", scores, cap)), cap);
  a->stages[1] = scores;
  if (a->bias != NULL)
    scores = GRAFT_OP (b, "Add", scores, GRAFT_OP (b, "CastLike", a->bias, scores));
  if (a->allowed != NULL)
    scores = GRAFT_OP (b, "Where", a->allowed, scores, graft_add_like (b, scores, -INFINITY));
  a->stages[2] = scores;
  a->stages[3] = graft_add_softmax (b, "Softmax", scores, 3);

  /* A query that sees no key gives zeros, where a softmax gives NaN. */
  if (a->may_hide_all)
    {
      GraftValue *hidden = GRAFT_OP (b, "CastLike", graft_patch_with (p, "Equal", scores, -INFINITY), scores);
      GraftValue *sees_any =
          graft_patch_with (p, "Less", graft_add_reduce (b, "ReduceMin", hidden, 3, TRUE), 1);

      a->stages[3] = GRAFT_OP (b, "Where", sees_any, a->stages[3], graft_add_like (b, scores, 0));
    }
  return GRAFT_OP (b, "CastLike",
                   GRAFT_OP (b, "MatMul", GRAFT_OP (b, "CastLike", a->stages[3], a->value),
                             repeat_heads (p, a->value, a->query)),
                   a->query);
}

static void
append_to_past (GraftPatch *p, Attention *a, guint past_key)
{
  if (p->in[past_key] != NULL && p->in[past_key + 1] != NULL)
    {
      a->key = GRAFT_CONCAT (p->b, 2, p->in[past_key], a->key);
      a->value = GRAFT_CONCAT (p->b, 2, p->in[past_key + 1], a->value);
    }
  p->out[1] = a->key;
  p->out[2] = a->value;
}

static GraftValue *
place_queries (GraftPatch *p, const Attention *a, GraftValue *first)
{
  GraftValue *places =
      graft_patch_as_column (p, graft_add_positions (p->b, graft_add_dim (p->b, a->query, 2)), 1);

  return first != NULL ? GRAFT_OP (p->b, "Add", places, first) : places;
}

/* Keys past the end of a short mask are hidden. Before opset 24 a mask of one key broadcasts instead. */
static void
add_mask (GraftPatch *p, Attention *a, GraftValue *mask)
{
  GraftBuilder *b = p->b;
  int rank = graft_patch_rank (p, mask);
  GraftDType dtype = graft_patch_info (p, mask)->dtype;
  GraftDim width = rank > 0 ? graft_patch_info (p, mask)->dims[rank - 1] : graft_dim_unknown ();
  const GraftInfo *key = graft_patch_info (p, a->key);

  if (rank > 0 && !(key->rank == 4 && graft_dim_is_int (width) && graft_dim_is (key->dims[2], width.value))
      && (p->form >= 24 || (graft_dim_is_int (width) && width.value != 1)))
    {
      GraftValue *missing = GRAFT_OP (b, "Sub", graft_add_dim (b, a->key, 2), graft_add_dim (b, mask, -1));
      GraftValue *shape = GRAFT_CONCAT (b, 0, graft_add_shape (b, mask, 0, -1), missing);

      mask = GRAFT_CONCAT (b, -1, mask,
                           graft_add_fill (b, shape, dtype, dtype == GRAFT_DTYPE_BOOL ? 0 : -INFINITY));
    }
  *(dtype == GRAFT_DTYPE_BOOL ? &a->allowed : &a->bias) = mask;
}

static GraftValue *
attention (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 key_heads = graft_patch_int (p, "kv_num_heads", 0),
         before = graft_patch_int (p, "left_window_size", -1);
  gint64 after = graft_patch_int (p, "right_window_size", -1),
         stage = graft_patch_int (p, "qk_matmul_output_mode", 0);
  Attention a = { split_heads (p, p->in[0], graft_patch_int (p, "q_num_heads", 0)),
                  split_heads (p, p->in[1], key_heads), split_heads (p, p->in[2], key_heads) };
  GraftValue *first = p->in[4] != NULL ? graft_add_dim (b, p->in[4], 2) : NULL, *y;

  graft_patch_attr (p, "softmax_precision");
  append_to_past (p, &a, 4);
  if (p->in[3] != NULL)
    add_mask (p, &a, p->in[3]);
  if (p->in[6] != NULL)
    {
      GraftValue *counts = graft_patch_as_column (p, p->in[6], 3);

      restrict_to (p, &a, GRAFT_OP (b, "Less", graft_add_positions (b, graft_add_dim (b, a.key, 2)), counts));
      if (first == NULL)
        first = GRAFT_OP (b, "Sub", counts, graft_add_dim (b, a.query, 2));
    }
  limit_reach (p, &a, place_queries (p, &a, first), before,
               graft_patch_int (p, "is_causal", 0) != 0 ? 0 : after);
  a.may_hide_all = p->in[3] != NULL || p->in[6] != NULL || before >= 0;
  y = attend (p, &a);
  p->out[3] = GRAFT_OP (b, "CastLike", a.stages[CLAMP (stage, 0, 3)], p->in[0]);
  return graft_patch_rank (p, p->in[0]) == 3 ? join_heads (p, y) : y;
}

static GraftValue *
multi_head_attention (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 heads = graft_patch_int (p, "num_heads", 0), start = 0;
  GraftValue *operands[3];
  Attention a;

  for (int i = 0; i < 3; i++)
    {
      gint64 width = p->in[3] != NULL ? graft_patch_size (p, p->in[i], 2) : 0;

      if (graft_patch_rank (p, p->in[i]) != 3 && (i == 0 || p->in[3] != NULL))
        return graft_patch_refuse (p, _ ("Its operands are packed in a way that Graft cannot write out."));
      operands[i] = p->in[3] != NULL ? GRAFT_OP (b, "Add", p->in[i],
                                                 graft_add_slice (b, p->in[3], 0, start, start + width))
                                     : p->in[i];
      start += width;
    }
  a = (Attention){ split_heads (p, operands[0], heads), split_heads (p, operands[1], heads),
                   split_heads (p, operands[2], heads), p->in[5] };
  append_to_past (p, &a, 6);
  if (p->in[4] != NULL && graft_patch_rank (p, p->in[4]) != 2)
    return graft_patch_refuse (p, _ ("Its operands are packed in a way that Graft cannot write out."));
  if (p->in[4] != NULL)
    {
      GraftValue *hidden =
          GRAFT_OP (b, "Unsqueeze", graft_patch_with (p, "Less", p->in[4], 1), GRAFT_INTS (b, 1, 2));
      GraftValue *penalty = graft_patch_with (p, "Mul", GRAFT_OP (b, "CastLike", hidden, a.query),
                                              graft_patch_float (p, "mask_filter_value", -10000));

      a.bias = a.bias != NULL ? GRAFT_OP (b, "Add", a.bias, penalty) : penalty;
    }
  if (graft_patch_int (p, "unidirectional", 0) != 0)
    limit_reach (p, &a, place_queries (p, &a, p->in[6] != NULL ? graft_add_dim (b, p->in[6], 2) : NULL), -1,
                 0);
  return join_heads (p, attend (p, &a));
}

/* @cosines, @sines: [batch, tokens, pairs] */
static GraftValue *
rotate (GraftPatch *p, GraftValue *x, GraftValue *cosines, GraftValue *sines, gint64 turned,
        gboolean interleaved)
{
  GraftBuilder *b = p->b;
  gint64 size = graft_patch_size (p, x, 3), half = (turned = turned > 0 ? turned : size) / 2;
  g_autofree gint64 *apart = NULL;
  g_autofree gint64 *together = NULL;
  GraftValue *first, *second, *parts[3];

  if (size < turned || half < 1 || size > G_MAXUINT16)
    {
      graft_patch_refuse (p, _ ("Its rotary tables do not fit the size of a head."));
      return x;
    }
  apart = g_new (gint64, size);
  together = g_new (gint64, size);
  for (gint64 i = 0; i < size; i++)
    apart[together[i] = i < 2 * half ? i / 2 + i % 2 * half : i] = i;
  if (interleaved)
    x = graft_add_gather (b, x, graft_add_ints (b, size, apart), 3);
  first = graft_add_slice (b, x, 3, 0, half);
  second = graft_add_slice (b, x, 3, half, 2 * half);
  cosines = graft_add_unsqueeze (b, cosines, 1);
  sines = graft_add_unsqueeze (b, sines, 1);
  parts[0] = GRAFT_OP (b, "Sub", GRAFT_OP (b, "Mul", first, cosines), GRAFT_OP (b, "Mul", second, sines));
  parts[1] = GRAFT_OP (b, "Add", GRAFT_OP (b, "Mul", first, sines), GRAFT_OP (b, "Mul", second, cosines));
  parts[2] = graft_add_slice (b, x, 3, 2 * half, size);
  x = graft_add_concat (b, 3, 2 * half < size ? 3 : 2, parts);
  return interleaved ? graft_add_gather (b, x, graft_add_ints (b, size, together), 3) : x;
}

static GraftValue *
look_up (GraftPatch *p, GraftValue *table, GraftValue *positions)
{
  return positions != NULL ? graft_add_gather (p->b, table, positions, 0) : table;
}

static GraftValue *
rotary_embedding (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gboolean is_standard = graft_node_is (p->node, "RotaryEmbedding"),
           is_joined = graft_patch_rank (p, p->in[0]) == 3;
  GraftValue *positions = p->in[is_standard ? 3 : 1], *const *tables = p->in + (is_standard ? 1 : 2), *x;
  gint64 heads = graft_patch_int (p, "num_heads", 0);

  if (heads == 0 && is_joined && !is_standard)
    heads = graft_patch_size (p, p->in[0], 2) / MAX (2 * graft_patch_size (p, tables[0], -1), 1);
  x = split_heads (p, p->in[0], heads);
  if (!is_standard && graft_patch_rank (p, positions) < 2)
    positions = graft_add_unsqueeze (
        b, GRAFT_OP (b, "Add", graft_add_positions (b, graft_add_dim (b, x, 2)), positions), 0);
  x = rotate (p, x, look_up (p, tables[0], positions), look_up (p, tables[1], positions),
              graft_patch_int (p, "rotary_embedding_dim", 0), graft_patch_int (p, "interleaved", 0) != 0);
  return is_joined ? join_heads (p, x) : x;
}

/* Each sample's past up to @starts, then its new tokens, then zeros. */
static GraftValue *
fill_cache (GraftPatch *p, GraftValue *past, GraftValue *fresh, GraftValue *starts, GraftValue *total)
{
  GraftBuilder *b = p->b;
  GraftValue *tokens = graft_add_dim (b, fresh, 2), *kept = graft_add_dim (b, past, 2);
  GraftValue *length = GRAFT_OP (b, "Max", total, kept),
             *slots = graft_patch_as_column (p, graft_add_positions (b, length), 1);
  GraftValue *rows =
      GRAFT_OP (b, "Add", GRAFT_OP (b, "Min", GRAFT_OP (b, "Sub", slots, starts), tokens), kept);
  GraftValue *source =
      GRAFT_OP (b, "Pad", GRAFT_CONCAT (b, 2, past, fresh), GRAFT_INTS (b, 0, 0, 0, 0, 0, 0, 1, 0));

  rows = GRAFT_OP (b, "Where", GRAFT_OP (b, "Less", slots, starts), slots, rows);
  rows =
      GRAFT_OP (b, "Expand", rows,
                GRAFT_CONCAT (b, 0, graft_add_shape (b, fresh, 0, 2), length, graft_add_dim (b, fresh, 3)));
  return graft_with_int (GRAFT_OP (b, "GatherElements", source, rows), "axis", 2);
}

static GraftValue *
group_query_attention (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 heads = graft_patch_int (p, "num_heads", 0), key_heads = graft_patch_int (p, "kv_num_heads", 0);
  gint64 window = graft_patch_int (p, "local_window_size", -1);
  gboolean interleaved = graft_patch_int (p, "rotary_interleaved", 0) != 0,
           rotates = graft_patch_int (p, "do_rotary", 0) != 0;
  GraftValue *parts[3], *tokens = graft_add_dim (b, p->in[0], 1), *total, *starts, *places;
  Attention a;

  for (guint i = 3; i < (rotates ? 9 : 7); i++)
    if (p->in[i] == NULL)
      return graft_patch_refuse (p, _ ("It lacks its input %u."), i);
  if (p->in[1] == NULL || p->in[2] == NULL)
    graft_add_split (b, split_heads (p, p->in[0], heads + 2 * key_heads), 1,
                     GRAFT_INTS (b, heads, key_heads, key_heads), 3, parts);
  else
    for (int i = 0; i < 3; i++)
      parts[i] = split_heads (p, p->in[i], i == 0 ? heads : key_heads);

  /* A first prompt starts at 0, however much of it is padding. */
  total = GRAFT_OP (b, "Reshape", graft_add_cast (b, p->in[6], GRAFT_DTYPE_INT64), GRAFT_INTS (b, 1));
  starts = GRAFT_OP (b, "Reshape", graft_add_cast (b, p->in[5], GRAFT_DTYPE_INT64), GRAFT_INTS (b, -1, 1));
  starts = GRAFT_OP (b, "Where", GRAFT_OP (b, "Equal", total, tokens), GRAFT_INTS (b, 0),
                     GRAFT_OP (b, "Sub", graft_patch_with (p, "Add", starts, 1), tokens));
  places = GRAFT_OP (b, "Add", starts, graft_add_positions (b, tokens));
  for (int i = 0; rotates && i < 2; i++)
    parts[i] = rotate (p, parts[i], look_up (p, p->in[7], places), look_up (p, p->in[8], places),
                       2 * graft_patch_size (p, p->in[7], 1), interleaved);
  starts = GRAFT_OP (b, "Unsqueeze", starts, GRAFT_INTS (b, 2, 3));
  a = (Attention){ parts[0], p->out[1] = fill_cache (p, p->in[3], parts[1], starts, total),
                   p->out[2] = fill_cache (p, p->in[4], parts[2], starts, total) };
  limit_reach (p, &a, GRAFT_OP (b, "Unsqueeze", places, GRAFT_INTS (b, 1, 3)), window > 0 ? window - 1 : -1,
               0);
  return join_heads (p, attend (p, &a));
}

const GraftFormula graft_attention_formulas[] = {
  { "Attention", attention, 3, 7 },
  { "RotaryEmbedding", rotary_embedding, 3, 4 },
  { "GroupQueryAttention", group_query_attention, 1, 9, GRAFT_MICROSOFT },
  { "MultiHeadAttention", multi_head_attention, 3, 8, GRAFT_MICROSOFT },
  { "RotaryEmbedding", rotary_embedding, 4, 4, GRAFT_MICROSOFT },
  { NULL },
};
