/* One step of Adagrad, Momentum or Adam.
 *
 * After the rate and the step count come all the tensors, then all their gradients, then each kind of
 * state. The outputs are the same without the gradients. */
#include "ops/families.h"
#include "ops/operands.h"

#include <math.h>

#define FIRST_TENSOR 2
#define MAX_RESULTS 3

typedef struct
{
  double rate, step, alpha, beta, epsilon, decay, shrink;
  gboolean nesterov;
} Settings;

typedef struct
{
  guint n_results; /* the tensor and its states */
  void (*update) (const Settings *settings, double gradient, double *results);
} Optimizer;

static void
update_adagrad (const Settings *s, double gradient, double *results)
{
  results[1] += gradient * gradient;
  results[0] -= s->rate / (1 + s->step * s->decay) * gradient / (sqrt (results[1]) + s->epsilon);
}

static void
update_momentum (const Settings *s, double gradient, double *results)
{
  results[1] = s->alpha * results[1] + (s->step > 0 ? s->beta : 1) * gradient;
  results[0] -= s->rate * (s->nesterov ? gradient + s->alpha * results[1] : results[1]);
}

static void
update_adam (const Settings *s, double gradient, double *results)
{
  double correction = s->step > 0 ? sqrt (1 - pow (s->beta, s->step)) / (1 - pow (s->alpha, s->step)) : 1;

  results[1] = s->alpha * results[1] + (1 - s->alpha) * gradient;
  results[2] = s->beta * results[2] + (1 - s->beta) * gradient * gradient;
  results[0] =
      (1 - s->shrink) * (results[0] - s->rate * correction * results[1] / (sqrt (results[2]) + s->epsilon));
}

/* Returns: the input that output @index is the new value of */
static guint
source_of (guint index, guint n_tensors)
{
  return FIRST_TENSOR + index + (index >= n_tensors ? n_tensors : 0);
}

static gboolean
shape_optimizer (GraftOpContext *ctx)
{
  const Optimizer *optimizer = ctx->op->data;
  guint n_tensors = ctx->n_outputs / optimizer->n_results;

  if (ctx->n_outputs % optimizer->n_results != 0
      || ctx->n_inputs != FIRST_TENSOR + ctx->n_outputs + n_tensors)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY,
                          _ ("%s needs %u inputs and %u outputs for each tensor that it updates."),
                          ctx->node->op_type, optimizer->n_results + 1, optimizer->n_results);

  for (guint i = FIRST_TENSOR; i < ctx->n_inputs; i++)
    {
      const GraftInfo *input = graft_op_input (ctx, i);
      const GraftInfo *tensor = graft_op_input (ctx, FIRST_TENSOR + (i - FIRST_TENSOR) % n_tensors);

      if (input == NULL || graft_dim_equal (graft_info_count (input), graft_info_count (tensor)) == GRAFT_NO)
        return graft_op_fail_input (ctx, (int) i, GRAFT_ERROR_SHAPE,
                                    _ ("Input %u must have the shape of the tensor that it belongs to."), i);
    }
  for (guint i = 0; i < ctx->n_outputs; i++)
    if (!graft_op_set_shape_like (ctx, i, source_of (i, n_tensors),
                                  graft_op_input (ctx, source_of (i, n_tensors))->dtype))
      return FALSE;
  return graft_op_require_single (ctx, 0) && graft_op_require_single (ctx, 1);
}

static gboolean
update_tensor (GraftOpContext *ctx, const Settings *settings, guint index, guint n_tensors)
{
  const Optimizer *optimizer = ctx->op->data;
  const GraftTensor *gradients = graft_op_tensor (ctx, FIRST_TENSOR + n_tensors + index);
  double penalty = graft_op_float (ctx, "norm_coefficient", 0);
  GraftTensor *outputs[MAX_RESULTS];
  double results[MAX_RESULTS] = { 0 };

  for (guint k = 0; k < optimizer->n_results; k++)
    if ((outputs[k] = graft_op_output (ctx, k * n_tensors + index)) == NULL)
      return FALSE;

  for (gint64 i = 0; i < gradients->count; i++)
    {
      for (guint k = 0; k < optimizer->n_results; k++)
        results[k] =
            graft_tensor_get_double (graft_op_tensor (ctx, source_of (k * n_tensors + index, n_tensors)), i);
      optimizer->update (settings, graft_tensor_get_double (gradients, i) + penalty * results[0], results);
      for (guint k = 0; k < optimizer->n_results; k++)
        graft_tensor_set_double (outputs[k], i, results[k]);
    }
  return graft_op_keep_going (ctx);
}

static gboolean
run_optimizer (GraftOpContext *ctx)
{
  guint n_tensors = ctx->n_outputs / ((const Optimizer *) ctx->op->data)->n_results;
  const Settings settings = {
    .rate = graft_op_single_double (ctx, 0, 0),
    .step = graft_op_single_double (ctx, 1, 0),
    .alpha = graft_op_float (ctx, "alpha", 0.9F),
    .beta = graft_op_float (ctx, "beta", 0.999F),
    .epsilon = graft_op_float (ctx, "epsilon", 1e-6F),
    .decay = graft_op_float (ctx, "decay_factor", 0),
    .shrink = graft_op_float (ctx, "norm_coefficient_post", 0),
    .nesterov = g_str_equal (graft_op_string (ctx, "mode", ""), "nesterov"),
  };

  for (guint i = 0; i < n_tensors; i++)
    if (!update_tensor (ctx, &settings, i, n_tensors))
      return FALSE;
  return TRUE;
}

static const GraftOp ops[] = {
  { "Adagrad", shape_optimizer, run_optimizer, &(const Optimizer){ 2, update_adagrad },
    .axes = GRAFT_AXES_MIXED, GRAFT_INPUTS ({ GRAFT_INPUT_SETTING }, { GRAFT_INPUT_COUNT }) },
  { "Momentum", shape_optimizer, run_optimizer, &(const Optimizer){ 2, update_momentum },
    .axes = GRAFT_AXES_MIXED, GRAFT_INPUTS ({ GRAFT_INPUT_SETTING }, { GRAFT_INPUT_COUNT }) },
  { "Adam", shape_optimizer, run_optimizer, &(const Optimizer){ 3, update_adam }, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_SETTING }, { GRAFT_INPUT_COUNT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_optimizer_ops, "ai.onnx.preview.training", ops);
