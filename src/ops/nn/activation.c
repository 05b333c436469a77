#include "ops/nn/activation.h"

#include "ops/nn/simd/kernels.h"

#include <math.h>

enum
{
  SIGMOID,
  TANH,
  RELU,
  AFFINE,
  LEAKY_RELU,
  THRESHOLDED_RELU,
  SCALED_TANH,
  HARD_SIGMOID,
  ELU,
  SOFTSIGN,
  SOFTPLUS,
  CLIP,
};

static const struct
{
  const char *name;
  int n_parameters;
  float alpha, beta;
} kinds[] = {
  [SIGMOID] = { "Sigmoid" },
  [TANH] = { "Tanh" },
  [RELU] = { "Relu" },
  [AFFINE] = { "Affine", 2, 1, 0 },
  [LEAKY_RELU] = { "LeakyRelu", 1, 0.01F },
  [THRESHOLDED_RELU] = { "ThresholdedRelu", 1, 1 },
  [SCALED_TANH] = { "ScaledTanh", 2, 1, 1 },
  [HARD_SIGMOID] = { "HardSigmoid", 2, 0.2F, 0.5F },
  [ELU] = { "Elu", 1, 1 },
  [SOFTSIGN] = { "Softsign" },
  [SOFTPLUS] = { "Softplus" },
  [CLIP] = { "Clip", 2, -INFINITY, INFINITY },
};

gboolean
graft_activation_find (GraftOpContext *ctx, const char *name, GraftActivation *activation, int *n_parameters)
{
  for (int kind = 0; kind < (int) G_N_ELEMENTS (kinds); kind++)
    if (g_ascii_strcasecmp (name, kinds[kind].name) == 0)
      {
        *activation = (GraftActivation){ kind, kinds[kind].alpha, kinds[kind].beta };
        *n_parameters = kinds[kind].n_parameters;
        return TRUE;
      }
  return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("There is no activation called “%s”"), name);
}

static float
activate (int kind, float alpha, float beta, float x)
{
  switch (kind)
    {
    case RELU:
      return x < 0 ? 0 : x;
    case AFFINE:
      return alpha * x + beta;
    case LEAKY_RELU:
      return x < 0 ? alpha * x : x;
    case THRESHOLDED_RELU:
      return x <= alpha ? 0 : x;
    case SCALED_TANH:
      return alpha * tanhf (beta * x);
    case HARD_SIGMOID:
      return CLAMP (alpha * x + beta, 0, 1);
    case ELU:
      return x < 0 ? alpha * expm1f (x) : x;
    case SOFTSIGN:
      return x / (1 + fabsf (x));
    case SOFTPLUS:
      return MAX (x, 0) + log1pf (expf (-fabsf (x)));
    default:
      return CLAMP (x, alpha, beta);
    }
}

void
graft_activation_apply (const GraftActivation *activation, float *values, gint64 count)
{
  if (activation->kind == SIGMOID || activation->kind == TANH)
    graft_kernels_get ()->apply_curve (activation->kind == TANH ? GRAFT_CURVE_TANH : GRAFT_CURVE_SIGMOID, 0,
                                       values, count, values);
  else
    for (gint64 i = 0; i < count; i++)
      values[i] = activate (activation->kind, activation->alpha, activation->beta, values[i]);
}
