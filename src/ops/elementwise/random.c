/* Operators that draw random numbers, and Dropout. */
#include "ops/families.h"
#include "ops/operands.h"
#include "tensor/vector-math.h"

#define CHECK_EVERY 65536

typedef double (*Draw) (GRand *generator, double first, double second);

typedef struct
{
  Draw draw;
  const char *first_name, *second_name; /* attributes that default to 0 and 1 */
} Distribution;

/* Without a seed the node's place serves, so that a run can be repeated and compared. */
static guint32
read_seed (const GraftOpContext *ctx)
{
  const GraftAttr *seed = graft_op_attr (ctx, "seed");
  const GraftValue *output = graft_node_get_output (ctx->node, 0);

  if (seed == NULL)
    return (output != NULL ? g_str_hash (output->name) : 0) ^ ctx->call_site;
  return seed->type == GRAFT_ATTR_INT ? (guint32) seed->ints[0] : graft_float_to_bits (seed->floats[0]);
}

static GRand *
new_generator (const GraftOpContext *ctx)
{
  const guint32 seeds[] = { read_seed (ctx), ctx->n_earlier_calls };

  return ctx->n_earlier_calls == 0 ? g_rand_new_with_seed (seeds[0])
                                   : g_rand_new_with_seed_array (seeds, G_N_ELEMENTS (seeds));
}

static double
draw_uniform (GRand *generator, double low, double high)
{
  return low + (high - low) * g_rand_double (generator);
}

static double
draw_normal (GRand *generator, double mean, double deviation)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (generator)));

  return mean + deviation * radius * cos (2 * G_PI * g_rand_double (generator));
}

static gboolean
keep_going_at (GraftOpContext *ctx, gint64 index)
{
  return index % CHECK_EVERY != 0 || graft_op_keep_going (ctx);
}

static gboolean
shape_from_attribute (GraftOpContext *ctx)
{
  GraftDType dtype = GRAFT_DTYPE_FLOAT32;
  guint rank;
  const gint64 *shape = graft_op_ints (ctx, "shape", &rank);
  g_autofree GraftDim *dims = g_new (GraftDim, rank);

  for (guint i = 0; i < rank; i++)
    dims[i] = graft_dim_int (shape[i]);
  return graft_op_read_dtype (ctx, "dtype", &dtype) && graft_op_set_shape (ctx, 0, dtype, (int) rank, dims);
}

static gboolean
shape_from_input (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input (ctx, 0)->dtype;

  if (graft_op_attr (ctx, "dtype") == NULL && dtype != GRAFT_DTYPE_UNKNOWN && !graft_dtype_is_float (dtype))
    return graft_op_fail_input (
        ctx, 0, GRAFT_ERROR_TYPE,
        _ ("Random numbers cannot be of the input's type, %s. Set the attribute “dtype”."),
        graft_dtype_name (dtype));
  return graft_op_read_dtype (ctx, "dtype", &dtype) && graft_op_set_shape_like (ctx, 0, 0, dtype);
}

static gboolean
run_distribution (GraftOpContext *ctx)
{
  const Distribution *distribution = ctx->op->data;
  double first = graft_op_float (ctx, distribution->first_name, 0);
  double second = graft_op_float (ctx, distribution->second_name, 1);
  g_autoptr (GRand) generator = new_generator (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count && keep_going_at (ctx, i); i++)
    graft_tensor_set_double (output, i, distribution->draw (generator, first, second));
  return ctx->error == NULL;
}

static gboolean
run_bernoulli (GraftOpContext *ctx)
{
  const GraftTensor *chances = graft_op_tensor (ctx, 0);
  g_autoptr (GRand) generator = new_generator (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count && keep_going_at (ctx, i); i++)
    graft_tensor_set_int (output, i, g_rand_double (generator) < graft_tensor_get_double (chances, i));
  return ctx->error == NULL;
}

static gboolean
shape_multinomial (GraftOpContext *ctx)
{
  GraftDType dtype = GRAFT_DTYPE_INT32;
  const GraftDim dims[] = { graft_op_input_dim (ctx, 0, 0),
                            graft_dim_int (graft_op_int (ctx, "sample_size", 1)) };

  if (graft_dim_is (graft_op_input_dim (ctx, 0, 1), 0))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE, _ ("There are no classes to draw from."));
  return graft_op_require_rank (ctx, 0, 2, 2) && graft_op_read_dtype (ctx, "dtype", &dtype)
         && graft_op_set_shape (ctx, 0, dtype, 2, dims);
}

/* Turns logarithms of weights into the weights' running totals. */
static void
accumulate_weights (double *values, gint64 count)
{
  double peak = -INFINITY;

  for (gint64 i = 0; i < count; i++)
    peak = fmax (peak, values[i]);
  for (gint64 i = 0; i < count; i++)
    values[i] = (i > 0 ? values[i - 1] : 0) + exp (values[i] - peak);
}

static gboolean
run_multinomial (GraftOpContext *ctx)
{
  const GraftTensor *logits = graft_op_tensor (ctx, 0);
  gint64 n_classes = logits->shape[1];
  g_autofree double *totals = g_new (double, MIN (n_classes, logits->count));
  g_autoptr (GRand) generator = new_generator (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count && graft_op_keep_going (ctx); i++)
    {
      gint64 drawn = 0;
      double point;

      if (i % output->shape[1] == 0)
        {
          graft_tensor_read_doubles (logits, i / output->shape[1] * n_classes, n_classes, totals);
          accumulate_weights (totals, n_classes);
        }
      point = g_rand_double (generator) * totals[n_classes - 1];
      while (drawn < n_classes - 1 && totals[drawn] <= point)
        drawn++;
      graft_tensor_set_int (output, i, drawn);
    }
  return ctx->error == NULL;
}

static gboolean
shape_dropout (GraftOpContext *ctx)
{
  GraftDType mask = ctx->opset < 10 ? graft_op_input (ctx, 0)->dtype : GRAFT_DTYPE_BOOL;

  return graft_op_require_single (ctx, 1) && graft_op_require_single (ctx, 2)
         && graft_op_shape_like_input (ctx) && graft_op_set_shape_like (ctx, 1, 0, mask);
}

static gboolean
drop_elements (GraftOpContext *ctx, double ratio, GraftTensor *mask)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  g_autoptr (GRand) generator = new_generator (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count && keep_going_at (ctx, i); i++)
    {
      gboolean kept = g_rand_double (generator) >= ratio;

      graft_tensor_set_double (output, i, kept ? graft_tensor_get_double (input, i) / (1 - ratio) : 0);
      if (mask != NULL)
        graft_tensor_set_int (mask, i, kept);
    }
  return ctx->error == NULL;
}

static gboolean
run_dropout (GraftOpContext *ctx)
{
  gboolean training = graft_op_single_double (ctx, 2, 0) != 0;
  double ratio = training ? graft_op_single_double (ctx, 1, 0.5) : 0;
  GraftTensor *mask = NULL;

  if (!(ratio >= 0 && ratio < 1))
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                _ ("The ratio is %g, but it must be at least 0 and under 1."), ratio);
  if (graft_op_wants_output (ctx, 1) && (mask = graft_op_output (ctx, 1)) == NULL)
    return FALSE;
  if (ratio > 0)
    return drop_elements (ctx, ratio, mask);

  for (gint64 i = 0; mask != NULL && i < mask->count; i++)
    graft_tensor_set_int (mask, i, 1);
  return graft_op_set_tensor (ctx, 0, graft_tensor_ref (graft_op_tensor (ctx, 0)));
}

static const Distribution uniform = { draw_uniform, "low", "high" };
static const Distribution normal = { draw_normal, "mean", "scale" };

static const GraftOp ops[] = {
  { "RandomUniform", shape_from_attribute, run_distribution, &uniform, GRAFT_OP_RANDOM,
    .axes = GRAFT_AXES_SOURCE },
  { "RandomNormal", shape_from_attribute, run_distribution, &normal, GRAFT_OP_RANDOM,
    .axes = GRAFT_AXES_SOURCE },
  { "RandomUniformLike", shape_from_input, run_distribution, &uniform, GRAFT_OP_RANDOM,
    .axes = GRAFT_AXES_POINTWISE, GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "RandomNormalLike", shape_from_input, run_distribution, &normal, GRAFT_OP_RANDOM,
    .axes = GRAFT_AXES_POINTWISE, GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "Bernoulli", shape_from_input, run_bernoulli, NULL, GRAFT_OP_RANDOM | GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_POINTWISE },
  { "Multinomial", shape_multinomial, run_multinomial, NULL, GRAFT_OP_RANDOM, .axes = GRAFT_AXES_LEADING },
  { "Dropout", shape_dropout, run_dropout, NULL, GRAFT_OP_RANDOM, .axes = GRAFT_AXES_POINTWISE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_SETTING }, { GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_random_ops, "", ops);
