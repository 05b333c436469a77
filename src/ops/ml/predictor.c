#include "ops/ml/predictor.h"

#include <math.h>

static const GraftAttr *
find_labels (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "classlabels_strings", "classlabels_ints", "classlabels_int64s", NULL);
}

static gboolean
is_classifier (const GraftOpContext *ctx)
{
  return ctx->schema->n_outputs == 2;
}

gint64
graft_predictor_count_classes (const GraftOpContext *ctx)
{
  return graft_table_count (find_labels (ctx));
}

GraftDim
graft_predictor_count_features (const GraftOpContext *ctx)
{
  return graft_op_input_dim (ctx, 0, graft_op_input (ctx, 0)->rank == 1 ? 0 : 1);
}

gboolean
graft_predictor_require_matrix (GraftOpContext *ctx, const char *name, gint64 n_rows)
{
  GraftDim count = graft_dim_mul (graft_predictor_count_features (ctx), graft_dim_int (n_rows));

  if (graft_dim_is_int (count))
    return graft_table_require_count (ctx, name, graft_op_attr (ctx, name), count.value);
  return graft_op_tensor (ctx, 0) == NULL
         || graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” is too short for this input."),
                           name);
}

gboolean
graft_predictor_set_shapes (GraftOpContext *ctx, GraftDType dtype, gint64 n_scores)
{
  const GraftDim dims[] = {
    graft_op_input (ctx, 0)->rank == 1 ? graft_dim_int (1) : graft_op_input_dim (ctx, 0, 0),
    graft_dim_int (n_scores),
  };

  if (is_classifier (ctx) && find_labels (ctx) == NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("%s needs its class labels. Set them as strings or integers."),
                          ctx->node->op_type);
  if (n_scores < 1)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("%s needs at least one target. Set their number."),
                          ctx->node->op_type);
  return graft_op_require_rank (ctx, 0, 1, 2) && graft_op_set_shape (ctx, is_classifier (ctx), dtype, 2, dims)
         && (!is_classifier (ctx)
             || graft_op_set_shape (ctx, 0, graft_table_dtype (find_labels (ctx)), 1, dims));
}

gboolean
graft_predictor_run (GraftOpContext *ctx, GraftPredict predict, gconstpointer model)
{
  gint64 n_features = graft_predictor_count_features (ctx).value;
  GraftTensor *scores = graft_op_output (ctx, is_classifier (ctx));
  GraftTensor *chosen = scores != NULL && is_classifier (ctx) ? graft_op_output (ctx, 0) : NULL;
  g_autoptr (GraftTensor) labels =
      chosen != NULL ? graft_table_load (ctx, find_labels (ctx), chosen->dtype) : NULL;
  g_autoptr (GraftTensor) features = graft_op_dup_converted (ctx, 0, GRAFT_DTYPE_FLOAT64);
  g_autoptr (GraftTensor) row_scores =
      features != NULL ? graft_tensor_new (GRAFT_DTYPE_FLOAT64, 1, &scores->shape[1], &ctx->error) : NULL;

  if (row_scores == NULL)
    return FALSE;
  for (gint64 row = 0; row < scores->shape[0]; row++)
    {
      gint64 best =
          predict (ctx, model, (const double *) features->data + row * n_features, row_scores->data);

      if (best < 0 || !graft_op_keep_going (ctx))
        return FALSE;
      graft_tensor_write_doubles (scores, row * row_scores->count, row_scores->count, row_scores->data);
      if (chosen != NULL)
        graft_tensor_copy_elements (chosen, row, labels, best, 1);
    }
  return TRUE;
}

GraftPostTransform
graft_predictor_get_transform (const GraftOpContext *ctx)
{
  static const char *const names[] = { "NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT", NULL };

  return graft_op_choice (ctx, "post_transform", names, GRAFT_POST_NONE);
}

/* The inverse of the normal distribution function, by bisection. */
static double
probit (double chance)
{
  double point = 0;

  if (!(chance > 0 && chance < 1))
    return chance == 0 ? -INFINITY : chance == 1 ? INFINITY : NAN;
  for (int halvings = -5; halvings < 45; halvings++)
    point += ldexp (erfc (-point * M_SQRT1_2) / 2 < chance ? 1 : -1, -halvings);
  return point;
}

static void
softmax (double *scores, gint64 count, gboolean keep_zeros)
{
  double peak = scores[graft_scores_find_best (scores, count)];
  double total = 0;

  for (gint64 i = 0; i < count; i++)
    {
      scores[i] = keep_zeros && fabs (scores[i]) <= 1e-7 ? 0 : exp (scores[i] - peak);
      total += scores[i];
    }
  for (gint64 i = 0; i < count; i++)
    scores[i] /= total;
}

void
graft_scores_transform (GraftPostTransform transform, double *scores, gint64 count)
{
  /* A lone score is left alone, unless it is to become a probit. */
  if (transform == GRAFT_POST_NONE || (count == 1 && transform != GRAFT_POST_PROBIT))
    return;
  if (transform == GRAFT_POST_SOFTMAX || transform == GRAFT_POST_SOFTMAX_ZERO)
    softmax (scores, count, transform == GRAFT_POST_SOFTMAX_ZERO);
  else
    for (gint64 i = 0; i < count; i++)
      scores[i] = transform == GRAFT_POST_PROBIT ? probit (scores[i]) : 1 / (1 + exp (-scores[i]));
}

void
graft_scores_pair (GraftPostTransform transform, double score, gboolean is_chance, double *scores)
{
  scores[0] = is_chance ? 1 - score : -score;
  scores[1] = score;
  if (transform == (is_chance ? GRAFT_POST_PROBIT : GRAFT_POST_LOGISTIC))
    graft_scores_transform (transform, scores, 2);
}

gint64
graft_scores_find_best (const double *scores, gint64 count)
{
  gint64 best = 0;

  for (gint64 i = 1; i < count; i++)
    if (scores[i] > scores[best])
      best = i;
  return best;
}
