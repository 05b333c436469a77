/* GatedDeltaNet, which is linear attention that works out its own gates, and the gates as an operator. */
#include "ops/compose.h"
#include "ops/cost.h"
#include "ops/nn/attention/linear-attention.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"

enum
{
  QUERY,
  KEY,
  VALUE,
  STARTS,
  DECAY,
  RATE,
  STATE,
  LOG_SPEED,
  DECAY_BIAS,
};

#define UNIT_NORM_EPSILON 1e-12F

typedef struct
{
  GraftHeadDims key, value;
  int token_axes; /* 1 where the samples' tokens follow each other */
} Dims;

static const GraftInfo *
input (const GraftComposer *c, guint index)
{
  return graft_composer_input (c, index);
}

static gboolean
read_dims (GraftOpContext *ctx, Dims *dims)
{
  gboolean packed = graft_op_input (ctx, KEY) == NULL;
  int axes = dims->token_axes = graft_op_input_rank (ctx, QUERY) - (packed ? 1 : 2);
  GraftHeadDims *key = &dims->key, *value = &dims->value;

  if (!graft_require_default (ctx, "state_update_capacity", 0)
      || !graft_op_require_rank (ctx, QUERY, packed ? 2 : 3, packed ? 3 : 4)
      || !graft_op_require_rank (ctx, STATE, 4, 4) || !graft_expect_input (ctx, packed ? STATE : VALUE))
    return FALSE;
  if (graft_op_input (ctx, STARTS) != NULL)
    return graft_refuse_feature (ctx, graft_op_input_name (ctx, STARTS));
  if (axes == 1 && !graft_expect_input (ctx, STATE))
    return FALSE;
  value->batch = graft_op_input_dim (ctx, axes == 2 ? QUERY : STATE, 0);
  value->tokens = axes == 2 ? graft_op_input_dim (ctx, QUERY, 1)
                            : graft_dim_floor_div (graft_op_input_dim (ctx, QUERY, 0), value->batch);
  value->heads = packed ? graft_op_input_dim (ctx, STATE, 1) : graft_op_input_dim (ctx, VALUE, -2);
  value->size = packed ? graft_op_input_dim (ctx, STATE, 2) : graft_op_input_dim (ctx, VALUE, -1);
  *key = *value;
  key->size = graft_op_input_dim (ctx, packed ? STATE : QUERY, -1);
  key->heads = packed ? graft_dim_floor_div (graft_dim_sub (graft_op_input_dim (ctx, QUERY, -1),
                                                            graft_dim_mul (value->heads, value->size)),
                                             graft_dim_add (key->size, key->size))
                      : graft_op_input_dim (ctx, QUERY, -2);
  return TRUE;
}

/* As [batch, tokens, heads * @each]. */
static const GraftInfo *
by_token (GraftComposer *c, const GraftInfo *values, const GraftHeadDims *dims, GraftDim each)
{
  return graft_composer_view (c, values,
                              GRAFT_DIMS (dims->batch, dims->tokens, graft_dim_mul (dims->heads, each)));
}

static const GraftInfo *
by_head (GraftComposer *c, const GraftInfo *values, const GraftHeadDims *dims, GraftDim each)
{
  return graft_composer_view (c, graft_composer_cast (c, values, GRAFT_DTYPE_FLOAT32),
                              GRAFT_DIMS (dims->batch, dims->tokens, dims->heads, each));
}

static const GraftInfo *
to_unit_length (GraftComposer *c, const GraftInfo *vectors)
{
  const GraftInfo *squares =
      graft_compose (c, "ReduceSumSquare", vectors, graft_composer_ints (c, 1, (gint64[]){ -1 }));

  return graft_compose (
      c, "Div", vectors,
      graft_compose (c, "Sqrt",
                     graft_compose (c, "Add", squares, graft_composer_float (c, UNIT_NORM_EPSILON))));
}

static void
read_operands (GraftComposer *c, const Dims *dims, const GraftInfo **operands)
{
  gint64 width = graft_dim_mul (dims->key.heads, dims->key.size).value;
  gint64 parts[] = { width, width, graft_dim_mul (dims->value.heads, dims->value.size).value };

  for (guint i = QUERY; i <= VALUE; i++)
    operands[i] = input (c, i);
  if (operands[KEY] == NULL)
    operands[QUERY] = graft_composer_call (
        c, &(GraftCall){ "Split", GRAFT_ATTRS (GRAFT_INT_ATTR ("axis", -1)),
                         GRAFT_ARGUMENTS (input (c, QUERY), graft_composer_ints (c, 3, parts)),
                         .n_more_outputs = 2, .more_outputs = operands + KEY });
  for (guint i = QUERY; i <= VALUE; i++)
    {
      const GraftHeadDims *own = i == VALUE ? &dims->value : &dims->key;

      operands[i] = by_head (c, operands[i], own, own->size);
      if (i != VALUE && graft_op_int (c->ctx, "qk_l2_norm", 0) != 0)
        operands[i] = to_unit_length (c, operands[i]);
      operands[i] = by_token (c, operands[i], own, own->size);
    }
}

/* A vector with one number, or a whole row of them, for each head. */
static const GraftInfo *
read_per_head (GraftComposer *c, guint index, GraftDim heads)
{
  if (!graft_expect_input (c->ctx, index))
    return graft_info_unknown ();
  return graft_composer_view (
      c, input (c, index),
      GRAFT_DIMS (heads, graft_dim_floor_div (graft_info_count (input (c, index)), heads)));
}

static const GraftInfo *
read_decay (GraftComposer *c, const Dims *dims)
{
  static const char *const activations[] = { "none", "softplus", "qwen", "sigmoid", "kda", NULL };
  GraftDim each =
      graft_op_input_rank (c->ctx, DECAY) == dims->token_axes + 2 ? dims->key.size : graft_dim_int (1);
  const GraftInfo *decay, *speed;
  int activation;

  if (!graft_expect_input (c->ctx, DECAY)
      || !graft_read_choice (c->ctx, "gate_activation", activations, &activation))
    return graft_info_unknown ();
  decay = by_head (c, input (c, DECAY), &dims->value, each);
  if (activation == 0)
    return by_token (c, decay, &dims->value, each);
  speed = graft_compose (c, "Exp", read_per_head (c, LOG_SPEED, dims->value.heads));
  decay = graft_compose (c, "Add", decay, read_per_head (c, DECAY_BIAS, dims->value.heads));
  if (activation <= 2)
    decay = graft_compose (c, "Mul", graft_compose (c, "Softplus", decay), graft_compose (c, "Neg", speed));
  else
    decay = graft_compose (c, "Mul", graft_compose (c, "Sigmoid", graft_compose (c, "Mul", decay, speed)),
                           graft_composer_float (c, graft_op_float (c->ctx, "gate_lower_bound", -5)));
  return by_token (c, decay, &dims->value, each);
}

static const GraftInfo *
read_rate (GraftComposer *c, const Dims *dims)
{
  static const char *const activations[] = { "none", "sigmoid", NULL };
  const GraftInfo *rate;
  int activation;

  if (!graft_expect_input (c->ctx, RATE)
      || !graft_read_choice (c->ctx, "beta_activation", activations, &activation))
    return graft_info_unknown ();
  rate = by_token (c, graft_composer_cast (c, input (c, RATE), GRAFT_DTYPE_FLOAT32), &dims->value,
                   graft_dim_int (1));
  return activation != 0 ? graft_compose (c, "Sigmoid", rate) : rate;
}

/* Its state is the transpose of LinearAttention's. */
static const GraftInfo *
recur (GraftComposer *c, const Dims *dims, gboolean decays, gboolean corrects)
{
  const char *rule = graft_op_string (c->ctx, "update_rule", "gated_delta");
  const GraftInfo *operands[6], *state, *result;

  read_operands (c, dims, operands);
  operands[3] = input (c, STATE) != NULL ? graft_composer_move_axis (c, input (c, STATE), 2, 3) : NULL;
  operands[4] = decays ? read_decay (c, dims) : NULL;
  operands[5] = corrects ? read_rate (c, dims) : NULL;
  result = graft_composer_call (
      c, &(GraftCall){ "LinearAttention",
                       GRAFT_ATTRS (GRAFT_INT_ATTR ("q_num_heads", dims->key.heads.value),
                                    GRAFT_INT_ATTR ("kv_num_heads", dims->key.heads.value),
                                    GRAFT_INT_ATTR ("v_num_heads", dims->value.heads.value),
                                    GRAFT_FLOAT_ATTR ("scale", graft_op_float (c->ctx, "scale", 0)),
                                    { "update_rule", GRAFT_ATTR_STRING, 1, .strings = &rule }),
                       operands, G_N_ELEMENTS (operands), .n_more_outputs = 1, .more_outputs = &state });
  graft_composer_set_output (c, 1, graft_composer_move_axis (c, state, 2, 3));
  return result;
}

static const GraftInfo *
delta_net (GraftComposer *c)
{
  const GraftInfo *result = graft_info_unknown ();
  GraftDim shape[GRAFT_MAX_RANK];
  gboolean decays, corrects;
  Dims dims;

  if (!graft_read_update_rule (c->ctx, &decays, &corrects) || !read_dims (c->ctx, &dims)
      || dims.token_axes < 0)
    return result;
  if (graft_dim_is_int (graft_dim_mul (dims.key.heads, dims.key.size))
      && graft_dim_is_int (graft_dim_mul (dims.value.heads, dims.value.size)))
    result = recur (c, &dims, decays, corrects);
  else
    graft_set_heads_shape (c->ctx, 1, GRAFT_DTYPE_FLOAT32,
                           &(GraftHeadDims){ dims.value.batch, dims.value.heads, .size = dims.key.size },
                           dims.value.size);
  graft_op_input_dims (c->ctx, QUERY, shape);
  shape[dims.token_axes] = dims.value.heads;
  shape[dims.token_axes + 1] = dims.value.size;
  return graft_composer_cast (c, graft_composer_view (c, result, dims.token_axes + 2, shape),
                              graft_op_input_dtype (c->ctx, QUERY));
}

static GraftDim
count_macs (GraftOpContext *ctx)
{
  gboolean decays, corrects;
  Dims dims;

  if (!graft_read_update_rule (ctx, &decays, &corrects) || !read_dims (ctx, &dims))
    return graft_dim_unknown ();
  return graft_dim_mul (graft_dim_mul (graft_info_count (ctx->outputs[0]), dims.key.size),
                        graft_dim_int (corrects ? 3 : 2));
}

static const GraftInfo *
gates (GraftComposer *c)
{
  const GraftInfo *decay =
      graft_compose (c, "Softplus", graft_compose (c, "Add", input (c, 0), input (c, 1)));

  if (graft_op_wants_output (c->ctx, 1) && graft_expect_input (c->ctx, 3))
    graft_composer_set_output (c, 1, graft_compose (c, "Sigmoid", input (c, 3)));
  return graft_compose (c, "Mul", decay, input (c, 2));
}

static const GraftOp ops[] = {
  { "GatedDeltaNet", GRAFT_COMPOSED (delta_net), .axes = GRAFT_AXES_MIXED,
    .cost = &(const GraftOpCost){ count_macs },
    GRAFT_INPUTS ([STARTS] = { GRAFT_INPUT_OFFSETS }, [STATE] = { GRAFT_INPUT_CACHE },
                  [9] = { GRAFT_INPUT_COUNT }, { GRAFT_INPUT_SETTING }) },
  { "LinearAttentionGate", GRAFT_COMPOSED (gates), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }, [3] = GRAFT_EACH_SAMPLE) },
};

GRAFT_DEFINE_OP_FAMILY (graft_delta_net_family, GRAFT_MICROSOFT_DOMAIN, ops);
