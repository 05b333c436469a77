#include "ops/nn/activation.h"

#include "ops/nn/expect.h"
#include "ops/nn/workspace.h"
#include "tensor/vector-math.h"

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
  HARD_SWISH,
  SELU,
  PARAMETRIC_SOFTPLUS,
  QUICK_GELU,
  GELU,
  FAST_GELU,
  ERF,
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
  [HARD_SWISH] = { "HardSwish" },
  [SELU] = { "Selu", 2, 1.67326324F, 1.05070099F },
  [PARAMETRIC_SOFTPLUS] = { "ParametricSoftplus", 2, 1, 1 },
  [QUICK_GELU] = { "QuickGelu", 1, 1.702F },
  [GELU] = { "Gelu" },
  [FAST_GELU] = { "FastGelu" },
  [ERF] = { "Erf" },
};

const GraftActivation graft_silu = { QUICK_GELU, 1 };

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
  return graft_op_fail (ctx, graft_unknown_choice_code (ctx), _ ("There is no activation called “%s”"), name);
}

static double
activate (int kind, double alpha, double beta, double x)
{
  switch (kind)
    {
    case SIGMOID:
      return 1 / (1 + exp (-x));
    case TANH:
      return tanh (x);
    case RELU:
      return x < 0 ? 0 : x;
    case AFFINE:
      return alpha * x + beta;
    case LEAKY_RELU:
      return x < 0 ? alpha * x : x;
    case THRESHOLDED_RELU:
      return x <= alpha ? 0 : x;
    case SCALED_TANH:
      return alpha * tanh (beta * x);
    case HARD_SIGMOID:
      return CLAMP (alpha * x + beta, 0, 1);
    case ELU:
      return x < 0 ? alpha * expm1 (x) : x;
    case SOFTSIGN:
      return x / (1 + fabs (x));
    case SOFTPLUS:
      return MAX (x, 0) + log1p (exp (-fabs (x)));
    case HARD_SWISH:
      return x * CLAMP (x / 6 + 0.5, 0, 1);
    case SELU:
      return beta * activate (ELU, alpha, 0, x);
    case PARAMETRIC_SOFTPLUS:
      return alpha * activate (SOFTPLUS, 0, 0, beta * x);
    case QUICK_GELU:
      return x / (1 + exp (-alpha * x));
    case GELU:
      return 0.5 * x * erfc (-x * M_SQRT1_2);
    case FAST_GELU:
      return 0.5 * x * (1 + tanh (sqrt (M_2_PI) * (x + 0.044715 * x * x * x)));
    case ERF:
      return erf (x);
    default:
      return CLAMP (x, alpha, beta);
    }
}

/* Returns: %FALSE unless @kind is one of those that recurrent layers and gates spend their time in */
GRAFT_VECTORIZED (gboolean, activate_floats, (int kind, float alpha, float *values, gint64 count),
                  (kind, alpha, values, count))
{
  if (kind == SIGMOID)
    for (gint64 i = 0; i < count; i++)
      values[i] = graft_sigmoidf (values[i]);
  else if (kind == TANH)
    for (gint64 i = 0; i < count; i++)
      values[i] = graft_tanhf (values[i]);
  else if (kind == QUICK_GELU)
    for (gint64 i = 0; i < count; i++)
      values[i] *= graft_sigmoidf (alpha * values[i]);
  else
    return FALSE;
  return TRUE;
}

void
graft_activation_apply (const GraftActivation *activation, GraftDType dtype, gpointer values, gint64 count)
{
  if (dtype != GRAFT_DTYPE_FLOAT32 || !activate_floats (activation->kind, activation->alpha, values, count))
    for (gint64 i = 0; i < count; i++)
      graft_real_set (dtype, values, i,
                      activate (activation->kind, activation->alpha, activation->beta,
                                graft_real_get (dtype, values, i)));
}
