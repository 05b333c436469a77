/* LinearClassifier and LinearRegressor. */
#include "ops/cost.h"
#include "ops/families.h"
#include "ops/ml/predictor.h"

typedef struct
{
  gint64 n_features, n_rows;
  gboolean one_row_for_two;
  const float *coefficients;
  const float *intercepts; /* nullable */
  GraftPostTransform transform;
} Linear;

static Linear
read_linear (const GraftOpContext *ctx)
{
  gint64 n_classes = graft_predictor_count_classes (ctx);
  guint n_coefficients, n_intercepts;
  Linear linear = {
    .n_features = graft_predictor_count_features (ctx).value,
    .coefficients = graft_op_floats (ctx, "coefficients", &n_coefficients),
    .intercepts = graft_op_floats (ctx, "intercepts", &n_intercepts),
    .transform = graft_predictor_get_transform (ctx),
  };

  if (n_intercepts == 0)
    linear.intercepts = NULL;
  linear.one_row_for_two = n_classes == 2 && (n_intercepts == 1 || n_coefficients == linear.n_features);
  linear.n_rows = linear.one_row_for_two ? 1 : n_classes > 0 ? n_classes : graft_op_int (ctx, "targets", 1);
  return linear;
}

static gboolean
shape_linear (GraftOpContext *ctx)
{
  Linear linear = read_linear (ctx);

  return graft_predictor_set_shapes (ctx, GRAFT_DTYPE_FLOAT32, linear.one_row_for_two ? 2 : linear.n_rows)
         && graft_predictor_require_matrix (ctx, "coefficients", linear.n_rows)
         && (linear.intercepts == NULL
             || graft_table_require_count (ctx, NULL, graft_op_attr (ctx, "intercepts"), linear.n_rows));
}

static gint64
predict (GraftOpContext *ctx, gconstpointer model, const double *features, double *scores)
{
  const Linear *linear = model;
  gint64 best;

  for (gint64 row = 0; row < linear->n_rows; row++)
    {
      scores[row] = linear->intercepts != NULL ? linear->intercepts[row] : 0;
      for (gint64 i = 0; i < linear->n_features; i++)
        scores[row] += features[i] * linear->coefficients[row * linear->n_features + i];
    }

  best = linear->one_row_for_two ? scores[0] > 0 : graft_scores_find_best (scores, linear->n_rows);
  if (linear->one_row_for_two)
    graft_scores_pair (linear->transform, scores[0], linear->transform != GRAFT_POST_LOGISTIC, scores);
  else
    graft_scores_transform (linear->transform, scores, linear->n_rows);
  return best;
}

static gboolean
run_linear (GraftOpContext *ctx)
{
  Linear linear = read_linear (ctx);

  return graft_predictor_run (ctx, predict, &linear);
}

static const GraftOp ops[] = {
  { "LinearClassifier", shape_linear, run_linear, .axes = GRAFT_AXES_LEADING, .cost = &graft_predictor_cost },
  { "LinearRegressor", shape_linear, run_linear, .axes = GRAFT_AXES_LEADING, .cost = &graft_predictor_cost },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_linear_ops, "ai.onnx.ml", ops);
