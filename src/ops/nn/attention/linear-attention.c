/* Linear attention: each head keeps one matrix, which every token decays, corrects and reads. */
#include "ops/nn/attention/linear-attention.h"
#include "ops/cost.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"

#include <math.h>

enum
{
  QUERY,
  KEY,
  VALUE,
  PAST,
  DECAY,
  RATE,
};

typedef struct
{
  GraftHeadDims query, key, value; /* the state has the heads of the values */
  GraftDim out_heads;
} Dims;

gboolean
graft_read_update_rule (GraftOpContext *ctx, gboolean *decays, gboolean *corrects)
{
  static const char *const rules[] = { "gated_delta", "gated", "delta", "linear", NULL };
  int rule;

  if (!graft_read_choice (ctx, "update_rule", rules, &rule))
    return FALSE;
  *decays = g_str_has_prefix (rules[rule], "gated");
  *corrects = g_str_has_suffix (rules[rule], "delta");
  return TRUE;
}

/* ONNX Runtime's form gives the keys as many heads as their width holds. */
static gboolean
read_dims (GraftOpContext *ctx, Dims *dims)
{
  GraftDim any = graft_dim_unknown ();
  gint64 heads, key_heads, value_heads;

  if (!graft_require_default (ctx, "state_window", 0)
      || !graft_read_setting (ctx, "q_num_heads", 0, 1, &heads)
      || !graft_read_setting (ctx, "kv_num_heads", 0, 1, &key_heads)
      || !graft_read_setting (ctx, "v_num_heads", 0, 0, &value_heads))
    return FALSE;
  for (guint i = QUERY; i <= VALUE; i++)
    if (!graft_op_require_rank (ctx, i, 3, 3))
      return FALSE;
  dims->query = (GraftHeadDims){ any, graft_dim_int (heads), any, any };
  if (!graft_expect_heads (ctx, QUERY, &dims->query))
    return FALSE;
  value_heads = value_heads > 0 ? value_heads : key_heads;
  dims->key = dims->value = dims->query;
  dims->key.heads = ctx->op->data != NULL
                        ? graft_dim_floor_div (graft_op_input_dim (ctx, KEY, 2), dims->key.size)
                        : graft_dim_int (key_heads);
  dims->value.heads = graft_dim_int (value_heads);
  dims->value.size = any;
  dims->out_heads = graft_dim_int (MAX (heads, value_heads));
  if (MAX (heads, value_heads) % MIN (heads, value_heads) != 0 || graft_dim_is (dims->key.heads, 0)
      || graft_dim_is (dims->key.size, 0) || value_heads % MAX (dims->key.heads.value, 1) != 0)
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                          _ ("The numbers of query, key and value heads must divide each other"));
  return graft_expect_heads (ctx, KEY, &dims->key) && graft_expect_heads (ctx, VALUE, &dims->value);
}

/* For each token, a number for each head, or else @other numbers. */
static gboolean
expect_gate (GraftOpContext *ctx, guint index, gboolean needed, const GraftHeadDims *value, GraftDim other)
{
  gboolean is_other = graft_dim_equal (graft_op_input_dim (ctx, index, 2), other) != GRAFT_NO;

  if (needed)
    return graft_expect_input (ctx, index)
           && graft_expect_batched_shape (
               ctx, index, 0, GRAFT_DIMS (value->batch, value->tokens, is_other ? other : value->heads));
  return graft_op_input (ctx, index) == NULL || ctx->op->data != NULL
         || graft_op_fail_input (ctx, (int) index, GRAFT_ERROR_ARITY,
                                 _ ("This update_rule has no use for the input %s"),
                                 graft_op_input_name (ctx, index));
}

static gboolean
linear_attention_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, QUERY);
  GraftDType state_dtype = graft_op_input (ctx, PAST) != NULL ? graft_op_input_dtype (ctx, PAST) : dtype;
  gboolean decays, corrects;
  Dims dims;
  const GraftHeadDims *value = &dims.value;

  return graft_read_update_rule (ctx, &decays, &corrects) && read_dims (ctx, &dims)
         && graft_expect_batched_shape (ctx, PAST, 0,
                                        GRAFT_DIMS (value->batch, value->heads, dims.key.size, value->size))
         && expect_gate (ctx, DECAY, decays, value, graft_dim_mul (value->heads, dims.key.size))
         && expect_gate (ctx, RATE, corrects, value, graft_dim_int (1))
         && graft_op_set_shape (
             ctx, 0, dtype,
             GRAFT_DIMS (value->batch, value->tokens, graft_dim_mul (dims.out_heads, value->size)))
         && graft_set_heads_shape (ctx, 1, state_dtype, value, dims.key.size)
         && graft_op_set_shape (
             ctx, 2, state_dtype,
             GRAFT_DIMS (value->batch, value->tokens, value->heads, dims.key.size, value->size));
}

typedef struct
{
  gint64 tokens, query_heads, key_heads, heads, out_heads, key_size, value_size;
  float scale;
  GraftHeads query, key, value, out;
  const float *decays, *rates; /* nullable */
  gint64 decay_width, rate_width;
  float *states, *scratch;
  float *trajectory; /* nullable */
} Recurrence;

/* @out = @factor * (@vector times @state) */
static void
read_state (const Recurrence *r, const float *state, const float *vector, float factor, float *restrict out)
{
  memset (out, 0, r->value_size * sizeof (float));
  for (gint64 i = 0; i < r->key_size; i++)
    for (gint64 j = 0; j < r->value_size; j++)
      out[j] += factor * vector[i] * state[i * r->value_size + j];
}

static void
update_state (const Recurrence *r, gint64 sample, gint64 head, gint64 token, float *state,
              float *restrict change)
{
  const float *key = graft_heads_at (&r->key, sample, head * r->key_heads / r->heads, token);
  const float *value = graft_heads_at (&r->value, sample, head, token);
  gint64 row = sample * r->tokens + token;

  for (gint64 i = 0; r->decays != NULL && i < r->key_size; i++)
    {
      float kept = expf (
          r->decays[row * r->decay_width + (r->decay_width == r->heads ? head : head * r->key_size + i)]);

      for (gint64 j = 0; j < r->value_size; j++)
        state[i * r->value_size + j] *= kept;
    }
  if (r->rates != NULL)
    {
      read_state (r, state, key, 1, change);
      for (gint64 j = 0; j < r->value_size; j++)
        change[j] = r->rates[row * r->rate_width + head % r->rate_width] * (value[j] - change[j]);
      value = change;
    }
  for (gint64 i = 0; i < r->key_size; i++)
    for (gint64 j = 0; j < r->value_size; j++)
      state[i * r->value_size + j] += key[i] * value[j];
}

static void
run_heads (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Recurrence *r = data;
  gint64 size = r->key_size * r->value_size, readers = r->out_heads / r->heads;

  for (gint64 i = start; i < end; i++)
    for (gint64 token = 0, sample = i / r->heads, head = i % r->heads; token < r->tokens; token++)
      {
        float *state = r->states + i * size;

        update_state (r, sample, head, token, state, r->scratch + worker * r->value_size);
        for (gint64 out = head * readers; out < (head + 1) * readers; out++)
          read_state (r, state,
                      graft_heads_at (&r->query, sample, out * r->query_heads / r->out_heads, token),
                      r->scale, graft_heads_at (&r->out, sample, out, token));
        if (r->trajectory != NULL)
          memcpy (r->trajectory + ((sample * r->tokens + token) * r->heads + head) * size, state,
                  size * sizeof (float));
      }
}

static gboolean
linear_attention_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const float *past = graft_workspace_input (&work, PAST, GRAFT_DTYPE_FLOAT32);
  float scale = graft_op_float (ctx, "scale", 0);
  gboolean decays, corrects;
  Recurrence r;
  Dims dims;

  if (!graft_read_update_rule (ctx, &decays, &corrects) || !read_dims (ctx, &dims))
    return FALSE;
  r = (Recurrence){ dims.query.tokens.value, dims.query.heads.value,
                    dims.key.heads.value,    dims.value.heads.value,
                    dims.out_heads.value,    dims.key.size.value,
                    dims.value.size.value,   scale != 0 ? scale : 1 / sqrtf ((float) dims.key.size.value) };
  r.query = graft_heads_read (&work, QUERY, &dims.query);
  r.key = graft_heads_read (&work, KEY, &dims.key);
  r.value = graft_heads_read (&work, VALUE, &dims.value);
  r.out = graft_heads_joined (GRAFT_DTYPE_FLOAT32, graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32),
                              r.tokens, r.out_heads * r.value_size, r.value_size);
  r.decays = decays ? graft_workspace_input (&work, DECAY, GRAFT_DTYPE_FLOAT32) : NULL;
  r.rates = corrects ? graft_workspace_input (&work, RATE, GRAFT_DTYPE_FLOAT32) : NULL;
  r.decay_width = graft_op_input_dim (ctx, DECAY, 2).value;
  r.rate_width = graft_op_input_dim (ctx, RATE, 2).value;
  r.trajectory = graft_workspace_output (&work, 2, GRAFT_DTYPE_FLOAT32);
  r.scratch = graft_workspace_per_thread (&work, GRAFT_DTYPE_FLOAT32, r.value_size);
  r.states = graft_workspace_output (&work, 1, GRAFT_DTYPE_FLOAT32);
  if (r.states == NULL)
    return FALSE;
  for (gint64 i = 0; i < work.outputs[1]->count; i++)
    r.states[i] = past != NULL ? past[i] : 0;
  graft_workspace_for (&work, dims.query.batch.value * r.heads, 4.0 * r.tokens * r.key_size * r.value_size,
                       run_heads, &r);
  return graft_workspace_finish (&work);
}

/* Each token reads the state for every output head, adds to it, and under a delta rule reads it once more. */
static GraftDim
count_macs (GraftOpContext *ctx)
{
  gboolean decays, corrects;
  GraftDim passes;
  Dims dims;

  if (!graft_read_update_rule (ctx, &decays, &corrects) || !read_dims (ctx, &dims))
    return graft_dim_unknown ();
  passes = graft_dim_int (dims.out_heads.value + (corrects ? 2 : 1) * dims.value.heads.value);
  return graft_dim_product (
      (GraftDim[]){ dims.value.batch, dims.value.tokens, dims.key.size, dims.value.size, passes }, 5);
}

#define TRAITS                                                                                               \
  .axes = GRAFT_AXES_LEADING, .cost = &(const GraftOpCost){ count_macs },                                    \
  GRAFT_INPUTS ([KEY] = GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE, { GRAFT_INPUT_CACHE, .per_sample = TRUE },     \
                GRAFT_EACH_SAMPLE, GRAFT_EACH_SAMPLE)

static const GraftOp standard_ops[] = {
  { "LinearAttention", linear_attention_rule, linear_attention_kernel, TRAITS },
};

static const GraftOp microsoft_ops[] = {
  { "LinearAttention", linear_attention_rule, linear_attention_kernel, GRAFT_MICROSOFT_DOMAIN, TRAITS },
};

GRAFT_DEFINE_OP_FAMILY (graft_linear_attention_family, "", standard_ops);
GRAFT_DEFINE_OP_FAMILY (graft_microsoft_linear_attention_family, GRAFT_MICROSOFT_DOMAIN, microsoft_ops);
