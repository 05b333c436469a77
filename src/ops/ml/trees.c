/* TreeEnsemble, TreeEnsembleClassifier and TreeEnsembleRegressor. */
#include "ops/families.h"
#include "ops/ml/forest.h"
#include "ops/ml/predictor.h"
#include "ops/operands.h"

#include <math.h>

/* The numbers are those of TreeEnsemble's attribute. */
typedef enum
{
  AGGREGATE_AVERAGE,
  AGGREGATE_SUM,
  AGGREGATE_MIN,
  AGGREGATE_MAX,
} Aggregate;

typedef struct
{
  const GraftForest *forest;
  gint64 n_targets;
  Aggregate aggregate;
  GraftPostTransform transform;
  const GraftTensor *bases;
  guint8 *voted;

  /* Of two classes, the trees may score only one. */
  gint64 only_target; /* or -1 */
  gboolean votes_are_chances;
} Ensemble;

static gint64
count_targets (const GraftOpContext *ctx)
{
  return graft_op_int (ctx, "n_targets", graft_predictor_count_classes (ctx));
}

static const GraftAttr *
find_bases (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "base_values_as_tensor", "base_values", NULL);
}

static gboolean
check_choice (GraftOpContext *ctx, const char *name, gint64 most)
{
  gint64 choice = graft_op_int (ctx, name, 0);

  return (choice >= 0 && choice <= most)
         || graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” must lie between 0 and %d."),
                           name, (int) most);
}

static gboolean
shape_ensemble (GraftOpContext *ctx)
{
  static const char *const lists[][2] = {
    { "nodes_featureids", "nodes_splits" },   { "nodes_truenodeids", "nodes_splits" },
    { "nodes_falsenodeids", "nodes_splits" }, { "nodes_trueleafs", "nodes_splits" },
    { "nodes_falseleafs", "nodes_splits" },   { "nodes_modes", "nodes_splits" },
    { "leaf_targetids", "leaf_weights" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (!graft_table_require_count (ctx, lists[i][0], graft_op_attr (ctx, lists[i][0]),
                                    graft_table_count (graft_op_attr (ctx, lists[i][1]))))
      return FALSE;
  return graft_op_require_rank (ctx, 0, 2, 2) && check_choice (ctx, "aggregate_function", AGGREGATE_MAX)
         && check_choice (ctx, "post_transform", GRAFT_POST_PROBIT)
         && graft_predictor_set_shapes (ctx, graft_op_input (ctx, 0)->dtype, count_targets (ctx));
}

static gboolean
shape_old_ensemble (GraftOpContext *ctx)
{
  const GraftAttr *bases = find_bases (ctx);
  gboolean one_for_two = graft_predictor_count_classes (ctx) == 2 && graft_table_count (bases) == 1;

  return graft_predictor_set_shapes (ctx, GRAFT_DTYPE_FLOAT32, count_targets (ctx))
         && (bases == NULL || one_for_two
             || graft_table_require_count (ctx, NULL, bases, count_targets (ctx)));
}

static Aggregate
read_aggregate (const GraftOpContext *ctx)
{
  static const char *const names[] = { "AVERAGE", "SUM", "MIN", "MAX", NULL };

  return graft_op_choice (ctx, "aggregate_function", names, AGGREGATE_SUM);
}

static void
count_votes (const Ensemble *ensemble, const GraftTreeNode *leaf, double *scores)
{
  for (gint64 at = leaf->first_vote; at >= 0;)
    {
      const GraftTreeVote *vote = &g_array_index (ensemble->forest->votes, GraftTreeVote, at);
      double *score = &scores[vote->target];

      if (ensemble->aggregate <= AGGREGATE_SUM || !ensemble->voted[vote->target])
        *score += vote->weight;
      else
        *score = (ensemble->aggregate == AGGREGATE_MIN ? fmin : fmax) (*score, vote->weight);
      ensemble->voted[vote->target] = TRUE;
      at = vote->next;
    }
}

static gint64
finish_scores (const Ensemble *ensemble, double *scores)
{
  const double *bases = ensemble->bases->data;
  gint64 best;

  if (ensemble->only_target >= 0)
    {
      double score = scores[ensemble->only_target]
                     + (ensemble->bases->count > 0 ? bases[ensemble->bases->count - 1] : 0);

      graft_scores_pair (ensemble->transform, score, ensemble->votes_are_chances, scores);
      return score > (ensemble->votes_are_chances ? 0.5 : 0);
    }

  for (gint64 i = 0; i < ensemble->n_targets; i++)
    {
      if (ensemble->aggregate == AGGREGATE_AVERAGE)
        scores[i] /= ensemble->forest->roots->len;
      if (i < ensemble->bases->count)
        scores[i] += bases[i];
    }
  best = graft_scores_find_best (scores, ensemble->n_targets);
  graft_scores_transform (ensemble->transform, scores, ensemble->n_targets);
  return best;
}

static gint64
predict (GraftOpContext *ctx, gconstpointer model, const double *features, double *scores)
{
  const Ensemble *ensemble = model;

  memset (scores, 0, ensemble->n_targets * sizeof *scores);
  memset (ensemble->voted, 0, ensemble->n_targets);
  for (guint tree = 0; tree < ensemble->forest->roots->len; tree++)
    {
      const GraftTreeNode *leaf = graft_forest_descend (ensemble->forest, tree, features);

      if (leaf == NULL)
        {
          graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                         _ ("The branches of tree %u run in a circle. Export the model again."), tree);
          return -1;
        }
      count_votes (ensemble, leaf, scores);
    }
  return finish_scores (ensemble, scores);
}

static void
look_for_single_score (Ensemble *ensemble)
{
  const GArray *votes = ensemble->forest->votes;

  ensemble->votes_are_chances = TRUE;
  for (guint i = 0; i < votes->len; i++)
    {
      const GraftTreeVote *vote = &g_array_index (votes, GraftTreeVote, i);

      ensemble->only_target = i == 0 || vote->target == ensemble->only_target ? vote->target : -1;
      ensemble->votes_are_chances &= vote->weight >= 0;
    }
}

static gboolean
run_ensemble (GraftOpContext *ctx)
{
  gint64 n_targets = count_targets (ctx);
  g_autoptr (GraftForest) forest =
      graft_forest_read (ctx, graft_predictor_count_features (ctx).value, n_targets);
  g_autoptr (GraftTensor) bases = graft_table_load (ctx, find_bases (ctx), GRAFT_DTYPE_FLOAT64);
  g_autoptr (GraftTensor) voted =
      bases != NULL ? graft_tensor_new (GRAFT_DTYPE_BOOL, 1, &n_targets, &ctx->error) : NULL;
  Ensemble ensemble = { forest, n_targets,        read_aggregate (ctx), graft_predictor_get_transform (ctx),
                        bases,  .only_target = -1 };

  if (voted == NULL)
    return FALSE;
  ensemble.voted = voted->data;
  if (graft_predictor_count_classes (ctx) == 2)
    look_for_single_score (&ensemble);
  return graft_predictor_run (ctx, predict, &ensemble);
}

static const GraftOp ops[] = {
  { "TreeEnsemble", shape_ensemble, run_ensemble, .flags = GRAFT_OP_STEPS, .axes = GRAFT_AXES_LEADING },
  { "TreeEnsembleClassifier", shape_old_ensemble, run_ensemble, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_LEADING },
  { "TreeEnsembleRegressor", shape_old_ensemble, run_ensemble, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_LEADING },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_tree_ops, "ai.onnx.ml", ops);
