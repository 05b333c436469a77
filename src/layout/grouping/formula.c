#include "layout/grouping/formula.h"

#include "tensor/convert.h"

#include <math.h>

#define N_POINTS 12
/* Admits constants in half precision, a norm's epsilon, and the tanh form of GELU. */
#define TOLERANCE 2e-3

typedef struct
{
  double at[N_POINTS];
} Points;

/* They stand for one row of the axis that a norm runs along. */
static const Points probe = { { -9, -4.2, -2.6, -1.7, -0.8, -0.1, 0.4, 1.1, 2.2, 3.4, 7, 19 } };

typedef enum
{
  ADD,
  SUB,
  MUL,
  DIV,
  POW,
  CLIP,
  MEAN,
  SQRT,
  RECIPROCAL,
  NEG,
  EXP,
  ERF,
  TANH,
  RELU,
  SIGMOID,
  HARD_SIGMOID,
  SOFTPLUS,
  CAST,
  QUANTIZE,
  DEQUANTIZE,
  N_STEPS
} Step;

static Step
find_step (const GraftNode *node)
{
  static const char *const names[N_STEPS] = {
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Pow",
    "Clip",
    "ReduceMean",
    "Sqrt",
    "Reciprocal",
    "Neg",
    "Exp",
    "Erf",
    "Tanh",
    "Relu",
    "Sigmoid",
    "HardSigmoid",
    "Softplus",
    "Cast",
    "QuantizeLinear",
    "DequantizeLinear",
  };
  Step step = 0;

  while (step < N_STEPS && (names[step][0] != node->op_type[0] || !graft_node_is (node, names[step])))
    step++;
  return step;
}

gboolean
graft_formula_takes (const GraftNode *node)
{
  return node->n_outputs == 1 && node->outputs[0] != NULL && graft_node_get_input (node, 0) != NULL
         && find_step (node) != N_STEPS;
}

static double
sigmoid (double x)
{
  return 1 / (1 + exp (-x));
}

static double
mean (const Points *x, double centre, int power)
{
  double sum = 0;

  for (int i = 0; i < N_POINTS; i++)
    sum += (x->at[i] - centre) * (power == 2 ? x->at[i] - centre : 1);
  return sum / N_POINTS;
}

static double
take_step (Step step, const GraftNode *node, const Points *in, int i)
{
  double a = in[0].at[i], b = in[1].at[i];

  switch (step)
    {
    case ADD:
      return a + b;
    case SUB:
      return a - b;
    case MUL:
      return a * b;
    case DIV:
      return a / b;
    case POW:
      return pow (a, b);
    case CLIP:
      return fmin (fmax (a, graft_node_get_float (node, "min", b)),
                   graft_node_get_float (node, "max", in[2].at[i]));
    case MEAN:
      return mean (in, 0, 1);
    case SQRT:
      return sqrt (a);
    case RECIPROCAL:
      return 1 / a;
    case NEG:
      return -a;
    case EXP:
      return exp (a);
    case ERF:
      return erf (a);
    case TANH:
      return tanh (a);
    case RELU:
      return fmax (a, 0);
    case SIGMOID:
      return sigmoid (a);
    case HARD_SIGMOID:
      return fmin (1, fmax (0, graft_node_get_float (node, "alpha", 0.2F) * a
                                   + graft_node_get_float (node, "beta", 0.5F)));
    case SOFTPLUS:
      return log1p (exp (a));
    default:
      return a;
    }
}

typedef struct
{
  const GraftShapes *shapes;
  const GraftNode *const *nodes;
  guint count;
  const GraftValue *argument;
  Points results[GRAFT_FORMULA_MAX_NODES];
  gint64 axis; /* of the means so far, or G_MININT64 */
} Trial;

/* What is omitted is NaN. Returns: %FALSE if @value is neither of the formula nor one known number */
static gboolean
read_operand (const Trial *trial, guint reader, const GraftValue *value, Points *points)
{
  const GraftTensor *tensor = value != NULL ? graft_shapes_get (trial->shapes, value)->tensor : NULL;

  *points = probe;
  if (value == trial->argument)
    return TRUE;
  for (guint i = reader + 1; i < trial->count; i++)
    if (trial->nodes[i]->outputs[0] == value)
      {
        *points = trial->results[i];
        return TRUE;
      }
  if (value != NULL && (tensor == NULL || tensor->count != 1))
    return FALSE;
  for (int i = 0; i < N_POINTS; i++)
    points->at[i] = value != NULL ? graft_tensor_get_double (tensor, 0) : NAN;
  return TRUE;
}

static gboolean
averages_the_axis (Trial *trial, const GraftNode *node)
{
  const GraftAttr *attr = graft_node_find_attr (node, "axes");
  const GraftValue *input = graft_node_get_input (node, 1);
  const GraftTensor *tensor = input != NULL ? graft_shapes_get (trial->shapes, input)->tensor : NULL;
  gint64 earlier = trial->axis;

  if (attr != NULL && attr->type == GRAFT_ATTR_INTS && attr->count == 1)
    trial->axis = attr->ints[0];
  else if (tensor != NULL && tensor->count == 1)
    trial->axis = graft_tensor_get_int (tensor, 0);
  else
    return FALSE;
  return (earlier == G_MININT64 || earlier == trial->axis) && graft_node_get_int (node, "keepdims", 1) == 1;
}

static gboolean
run_node (Trial *trial, guint index)
{
  const GraftNode *node = trial->nodes[index];
  Step step = find_step (node);
  Points operands[3] = { 0 };

  if (step == MEAN && !averages_the_axis (trial, node))
    return FALSE;
  if (step == CAST && !graft_dtype_is_float (graft_dtype_from_code (graft_node_get_int (node, "to", 0))))
    return FALSE;
  for (guint i = 0; i < (step == CLIP ? 3 : step < CLIP ? 2 : 1); i++)
    if (!read_operand (trial, index, graft_node_get_input (node, i), &operands[i]))
      return FALSE;
  for (int i = 0; i < N_POINTS; i++)
    trial->results[index].at[i] = take_step (step, node, operands, i);
  return TRUE;
}

static double
gelu (double x)
{
  return x * (1 + erf (x / G_SQRT2)) / 2;
}

static double
quick_gelu (double x)
{
  return x * sigmoid (1.702 * x);
}

static double
silu (double x)
{
  return x * sigmoid (x);
}

static double
hard_swish (double x)
{
  return x * fmin (1, fmax (0, x / 6 + 0.5));
}

static double
mish (double x)
{
  return x * tanh (log1p (exp (x)));
}

static double
rms_norm (double x)
{
  return x / sqrt (mean (&probe, 0, 2));
}

static double
layer_norm (double x)
{
  double centre = mean (&probe, 0, 1);

  return (x - centre) / sqrt (mean (&probe, centre, 2));
}

static const struct
{
  GraftIdiom idiom;
  double (*function) (double x);
} formulas[] = {
  { { "GELU", GRAFT_CATEGORY_ACTIVATION }, gelu },
  { { "QuickGELU", GRAFT_CATEGORY_ACTIVATION }, quick_gelu },
  { { "SiLU", GRAFT_CATEGORY_ACTIVATION }, silu },
  { { "HardSwish", GRAFT_CATEGORY_ACTIVATION }, hard_swish },
  { { "Mish", GRAFT_CATEGORY_ACTIVATION }, mish },
  { { "RMSNorm", GRAFT_CATEGORY_NORMALIZATION }, rms_norm },
  { { "LayerNorm", GRAFT_CATEGORY_NORMALIZATION }, layer_norm },
};

const GraftIdiom *
graft_formula_identify (const GraftShapes *shapes, const GraftNode *const *nodes, guint count,
                        const GraftValue *argument)
{
  Trial trial = { shapes, nodes, count, argument, .axis = G_MININT64 };

  for (guint i = count; i-- > 0;)
    if (!run_node (&trial, i))
      return NULL;
  for (gsize f = 0; f < G_N_ELEMENTS (formulas); f++)
    {
      int i = 0;

      while (i < N_POINTS
             && fabs (trial.results[0].at[i] - formulas[f].function (probe.at[i]))
                    <= TOLERANCE * fmax (1, fabs (trial.results[0].at[i]) / 2))
        i++;
      if (i == N_POINTS && isfinite (mean (trial.results, 0, 1)))
        return &formulas[f].idiom;
    }
  return NULL;
}
