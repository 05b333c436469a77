/* MoE and QMoE: each token passes through the two-layer networks that its router scores highest. */
#include "ops/cost.h"
#include "ops/nn/activation.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"
#include "ops/nn/quantized/codes.h"
#include "ops/nn/quantized/expanding.h"
#include "tensor/narrow-float.h"

#include <math.h>

#define NONE G_MAXUINT

enum
{
  TOKENS,
  SCORES,
};

enum
{
  UP,
  DOWN,
  GATE,
  N_LAYERS
};

/* Where an operator has the inputs of each layer. */
typedef struct
{
  guint weights[N_LAYERS], biases[N_LAYERS], scales[N_LAYERS], zeros[N_LAYERS];
  guint shares;
} Form;

static const Form float_form = { { 2, 4, 6 }, { 3, 5, 7 }, { NONE, NONE, NONE }, { NONE, NONE, NONE }, NONE };
static const Form quantized_form = { { 2, 5, 8 }, { 4, 7, 10 }, { 3, 6, 9 }, { 11, 12, 13 }, 14 };

static gint64
get_bits (const GraftOpContext *ctx, int layer)
{
  static const char *const overrides[] = { "fc1_expert_weight_bits", "fc2_expert_weight_bits",
                                           "fc3_expert_weight_bits" };

  return graft_op_int (ctx, overrides[layer], graft_op_int (ctx, "expert_weight_bits", 4));
}

/* Of all experts. */
static GraftDim
count_weights (const GraftOpContext *ctx, int layer)
{
  const GraftInfo *weights = graft_op_input (ctx, ((const Form *) ctx->op->data)->weights[layer]);

  if (weights == NULL)
    return graft_dim_int (0);
  if (weights->dtype != GRAFT_DTYPE_UINT8)
    return graft_info_count (weights);
  return graft_dim_floor_div (graft_dim_mul (graft_info_count (weights), graft_dim_int (8)),
                              graft_dim_int (get_bits (ctx, layer)));
}

static GraftDim
count_tokens (const GraftOpContext *ctx)
{
  const GraftInfo *tokens = graft_op_input (ctx, TOKENS);

  return tokens->rank > 0 ? graft_dim_product (tokens->dims, tokens->rank - 1) : graft_dim_unknown ();
}

static gboolean
experts_rule (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;
  GraftDim scores[] = { count_tokens (ctx), graft_op_input_dim (ctx, form->weights[UP], 0) };
  gint64 chosen;

  if (!graft_op_require_rank (ctx, TOKENS, 2, 3) || !graft_op_require_rank (ctx, form->weights[UP], 3, 3)
      || !graft_expect_batched_shape (ctx, SCORES, 0, 2, scores)
      || !graft_expect_batched_shape (ctx, form->shares, 0, 2, scores)
      || !graft_read_setting (ctx, "k", 1, 1, &chosen))
    return FALSE;
  if (graft_dim_less (scores[1], graft_dim_int (chosen)) == GRAFT_YES)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute k asks for more experts than there are"));
  return graft_op_shape_like_input (ctx);
}

/* One layer of all experts, with a row of weights for each of its outputs. */
typedef struct
{
  gint64 depth, columns, bits, blocks;
  const GraftTensor *weights;
  const float *scales, *biases; /* nullable, as is @zeros */
  const guint8 *zeros;
  gint64 expert;
} Layer;

static int
zero_point (const Layer *layer, gint64 column, gint64 block)
{
  gint64 row_bytes = graft_ceil_div ((layer->blocks > 1 ? layer->blocks : layer->columns) * layer->bits, 8);

  if (layer->zeros == NULL)
    return 1 << (layer->bits - 1);
  if (layer->blocks == 1)
    return graft_code_at (layer->zeros + layer->expert * row_bytes, column, layer->bits);
  return graft_code_at (layer->zeros + (layer->expert * layer->columns + column) * row_bytes, block,
                        layer->bits);
}

static void
expand_column (gconstpointer data, gint64 column, float *weights)
{
  const Layer *layer = data;
  gint64 row = layer->expert * layer->columns + column, run = layer->depth / layer->blocks;

  if (layer->weights->dtype == GRAFT_DTYPE_FLOAT32)
    memcpy (weights, graft_tensor_at (layer->weights, row * layer->depth), layer->depth * sizeof (float));
  else if (layer->scales == NULL)
    graft_narrow_decode_floats (layer->weights->dtype, graft_tensor_at (layer->weights, row * layer->depth),
                                layer->depth, weights);
  else
    for (gint64 block = 0; block < layer->blocks; block++)
      for (gint64 k = block * run, zero = zero_point (layer, column, block); k < (block + 1) * run; k++)
        weights[k] =
            (float) (graft_code_at (layer->weights->data, row * layer->depth + k, layer->bits) - zero)
            * layer->scales[row * layer->blocks + block];
}

static gboolean
read_quantization (GraftWorkspace *work, int which, gint64 experts, Layer *layer)
{
  GraftOpContext *ctx = work->ctx;
  const Form *form = ctx->op->data;
  gint64 zero_bytes;

  if (!g_str_equal (graft_op_string (ctx, "quant_type", "int"), "int")
      || layer->weights->dtype != GRAFT_DTYPE_UINT8)
    return graft_refuse_feature (ctx, "quant_type");
  if (graft_op_int (ctx, "weights_prepacked", -1) > 0)
    return graft_refuse_feature (ctx, "weights_prepacked");
  if (layer->bits != 2 && layer->bits != 4 && layer->bits != 8)
    return graft_refuse_feature (ctx, "expert_weight_bits");
  layer->blocks = graft_op_input_rank (ctx, form->scales[which]) == 3
                      ? MAX (graft_op_input_dim (ctx, form->scales[which], 2).value, 1)
                      : 1;
  zero_bytes = layer->blocks > 1 ? layer->columns * graft_ceil_div (layer->blocks * layer->bits, 8)
                                 : graft_ceil_div (layer->columns * layer->bits, 8);
  layer->scales = graft_workspace_input (work, form->scales[which], GRAFT_DTYPE_FLOAT32);
  layer->zeros = graft_workspace_input (work, form->zeros[which], GRAFT_DTYPE_UINT8);
  return graft_expect_input (ctx, form->scales[which])
         && graft_expect_multiple (ctx, form->weights[which], graft_dim_int (layer->depth), layer->blocks)
         && graft_expect_count (ctx, form->scales[which],
                                graft_dim_int (experts * layer->columns * layer->blocks))
         && graft_expect_count (ctx, form->zeros[which], graft_dim_int (experts * zero_bytes));
}

/* Older files state the last two sizes of the weights the other way round, so only their product is used. */
static gboolean
read_layer (GraftWorkspace *work, int which, gint64 depth, gint64 columns, Layer *layer)
{
  GraftOpContext *ctx = work->ctx;
  const Form *form = ctx->op->data;
  gint64 experts = graft_op_tensor (ctx, SCORES)->shape[1];
  GraftDim count = graft_dim_product (
      (GraftDim[]){ graft_dim_int (experts), graft_dim_int (depth), graft_dim_int (columns) }, 3);

  *layer = (Layer){ depth, columns, get_bits (ctx, which), 1, graft_op_tensor (ctx, form->weights[which]) };
  layer->biases = graft_workspace_input (work, form->biases[which], GRAFT_DTYPE_FLOAT32);
  if (form->scales[which] != NONE && !read_quantization (work, which, experts, layer))
    return FALSE;
  if (!graft_dim_same (count, count_weights (ctx, which)))
    return graft_op_fail_input (ctx, (int) form->weights[which], GRAFT_ERROR_SHAPE,
                                _ ("Input %s must hold %lld by %lld weights for each expert"),
                                graft_op_input_name (ctx, form->weights[which]), (long long) columns,
                                (long long) depth);
  return graft_expect_count (ctx, form->biases[which], graft_dim_int (experts * columns));
}

typedef struct
{
  gint64 tokens, width, experts, chosen;
  Layer up, down;
  gboolean gated;
  GraftActivation activation;
  const float *in;
  float *shares; /* of each expert in each token */
  gint8 *is_chosen;
  float *rows, *inner, *out;
} Mixture;

static gboolean
read_activation (GraftOpContext *ctx, Mixture *m)
{
  static const char *const types[] = { "relu", "gelu", "silu", "swiglu", "identity", NULL };
  static const char *const names[] = { "Relu", "FastGelu", "QuickGelu", "QuickGelu", "Affine" };
  int type, n_parameters;

  if (!graft_read_choice (ctx, "activation_type", types, &type)
      || !graft_activation_find (ctx, names[type], &m->activation, &n_parameters))
    return FALSE;
  m->gated = g_str_equal (types[type], "swiglu");
  m->activation.alpha = m->gated ? graft_op_float (ctx, "activation_alpha", 1) : 1;
  if (graft_op_input (ctx, ((const Form *) ctx->op->data)->weights[GATE]) != NULL)
    return graft_refuse_feature (ctx, "fc3_experts_weights");
  if (m->gated && graft_op_int (ctx, "swiglu_fusion", 0) != 1)
    return graft_refuse_feature (ctx, "swiglu_fusion");
  return graft_require_default (ctx, "use_sparse_mixer", 0)
         && graft_require_default (ctx, "swiglu_limit_after_activation", 0);
}

/* Each gate is followed by its value; the results move to the front. */
static void
apply_gates (const GraftOpContext *ctx, const Mixture *m, gint64 count)
{
  float limit = graft_op_float (ctx, "swiglu_limit", INFINITY),
        shift = graft_op_float (ctx, "activation_beta", 0);

  for (gint64 i = 0; i < count; i++)
    {
      float gate = MIN (m->inner[2 * i], limit), value = CLAMP (m->inner[2 * i + 1], -limit, limit);

      graft_activation_apply (&m->activation, GRAFT_DTYPE_FLOAT32, &gate, 1);
      m->inner[i] = gate * (value + shift);
    }
}

/* QMoE takes the softmax of the chosen scores alone, unless it is given their shares. */
static void
route_token (const GraftOpContext *ctx, const Mixture *m, const float *scores, const float *given,
             gint64 token)
{
  gboolean normalizes = graft_op_int (ctx, "normalize_routing_weights", 0) != 0
                        || (ctx->op->data == &quantized_form && given == NULL);
  gint8 *is_chosen = m->is_chosen + token * m->experts;
  float *shares = m->shares + token * m->experts, sum = 0;

  scores += token * m->experts;
  if (given != NULL)
    memcpy (shares, given + token * m->experts, m->experts * sizeof (float));
  else
    graft_reals_softmax (GRAFT_DTYPE_FLOAT32, scores, m->experts, FALSE, shares);
  for (gint64 k = 0; k < m->chosen; k++)
    {
      gint64 best = -1;

      for (gint64 i = 0; i < m->experts; i++)
        if (!is_chosen[i] && (best < 0 || scores[i] >= scores[best]))
          best = i;
      is_chosen[best] = TRUE;
      sum += shares[best];
    }
  for (gint64 i = 0; normalizes && sum != 0 && i < m->experts; i++)
    shares[i] /= sum;
}

static gboolean
apply_layer (GraftWorkspace *work, Layer *layer, gint64 expert, const float *in, gint64 rows, float *out)
{
  GraftPackedMatrix matrix = { layer->depth, layer->columns, expand_column, layer,
                               graft_element_at (GRAFT_DTYPE_FLOAT32, layer->biases,
                                                 expert * layer->columns) };

  layer->expert = expert;
  return graft_multiply_packed (work, in, rows, &matrix, out);
}

static void
run_expert (GraftWorkspace *work, Mixture *m, gint64 expert)
{
  const float *result = m->rows;
  gint64 rows = 0;

  for (gint64 token = 0; token < m->tokens; token++)
    if (m->is_chosen[token * m->experts + expert])
      memcpy (m->rows + rows++ * m->width, m->in + token * m->width, m->width * sizeof (float));
  if (rows == 0 || !apply_layer (work, &m->up, expert, m->rows, rows, m->inner))
    return;
  if (m->gated)
    apply_gates (work->ctx, m, rows * m->down.depth);
  else
    graft_activation_apply (&m->activation, GRAFT_DTYPE_FLOAT32, m->inner, rows * m->down.depth);
  if (!apply_layer (work, &m->down, expert, m->inner, rows, m->rows))
    return;
  for (gint64 token = 0; token < m->tokens; token++)
    for (gint64 i = 0; m->is_chosen[token * m->experts + expert] && i < m->width; i++)
      m->out[token * m->width + i] += m->shares[token * m->experts + expert] * *result++;
}

static gboolean
experts_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const float *scores = graft_workspace_input (&work, SCORES, GRAFT_DTYPE_FLOAT32);
  const float *shares =
      graft_workspace_input (&work, ((const Form *) ctx->op->data)->shares, GRAFT_DTYPE_FLOAT32);
  Mixture m = { count_tokens (ctx).value, graft_op_input_dim (ctx, TOKENS, -1).value,
                graft_op_tensor (ctx, SCORES)->shape[1], graft_op_int (ctx, "k", 1) };
  gint64 inner = count_weights (ctx, DOWN).value / m.experts / MAX (m.width, 1);

  if (!read_activation (ctx, &m) || !read_layer (&work, UP, m.width, m.gated ? 2 * inner : inner, &m.up)
      || !read_layer (&work, DOWN, inner, m.width, &m.down))
    return FALSE;
  m.in = graft_workspace_input (&work, TOKENS, GRAFT_DTYPE_FLOAT32);
  m.shares = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT32, m.tokens, m.experts);
  m.is_chosen = graft_workspace_zeros (&work, GRAFT_DTYPE_INT8, m.tokens, m.experts);
  m.rows = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT32, m.tokens, m.width);
  m.inner = graft_workspace_alloc (&work, GRAFT_DTYPE_FLOAT32, m.tokens, m.up.columns);
  m.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  if (m.out == NULL)
    return FALSE;
  memset (m.out, 0, m.tokens * m.width * sizeof (float));
  for (gint64 token = 0; token < m.tokens; token++)
    route_token (ctx, &m, scores, shares, token);
  for (gint64 expert = 0; expert < m.experts; expert++)
    run_expert (&work, &m, expert);
  return graft_workspace_finish (&work);
}

/* Only the chosen experts work. */
static GraftDim
count_macs (GraftOpContext *ctx)
{
  GraftDim weights = graft_dim_int (0);

  for (int layer = 0; layer < N_LAYERS; layer++)
    weights = graft_dim_add (weights, count_weights (ctx, layer));
  return graft_dim_mul (graft_dim_floor_div (weights, graft_op_input_dim (ctx, float_form.weights[UP], 0)),
                        graft_dim_mul (count_tokens (ctx), graft_dim_int (graft_op_int (ctx, "k", 1))));
}

static GraftDim
count_packed (GraftOpContext *ctx, guint index)
{
  for (int layer = 0; layer < N_LAYERS; layer++)
    if (quantized_form.weights[layer] == index)
      return count_weights (ctx, layer);
  return graft_dim_unknown ();
}

#define FLOAT_LAYER                                                                                          \
  { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }
#define QUANTIZED_LAYER                                                                                      \
  { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_BIAS }

static const GraftOp ops[] = {
  { "MoE", experts_rule, experts_kernel, &float_form, GRAFT_OP_STEPS, .axes = GRAFT_AXES_LEADING,
    .cost = &(const GraftOpCost){ count_macs },
    GRAFT_INPUTS ([SCORES] = GRAFT_EACH_SAMPLE, FLOAT_LAYER, FLOAT_LAYER, FLOAT_LAYER) },
  { "QMoE", experts_rule, experts_kernel, &quantized_form, GRAFT_OP_STEPS, .axes = GRAFT_AXES_LEADING,
    .cost = &(const GraftOpCost){ count_macs }, .count_packed = count_packed,
    GRAFT_INPUTS ([SCORES] = GRAFT_EACH_SAMPLE, QUANTIZED_LAYER, QUANTIZED_LAYER, QUANTIZED_LAYER,
                  { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_ZERO_POINT }, { GRAFT_INPUT_ZERO_POINT },
                  GRAFT_EACH_SAMPLE, { GRAFT_INPUT_SCALE }),
    .n_repeated = 1 },
};

GRAFT_DEFINE_OP_FAMILY (graft_experts_family, GRAFT_MICROSOFT_DOMAIN, ops);
