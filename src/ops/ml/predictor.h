/* What the classifiers and regressors share: each turns rows of features into rows of scores.
 *
 * Where ONNX leaves the case of two classes open, they follow ONNX Runtime. */
#pragma once

#include "ops/elementwise/table.h"
#include "ops/operands.h"

/* The numbers are those of TreeEnsemble's attribute. */
typedef enum
{
  GRAFT_POST_NONE,
  GRAFT_POST_SOFTMAX,
  GRAFT_POST_LOGISTIC,
  GRAFT_POST_SOFTMAX_ZERO,
  GRAFT_POST_PROBIT,
} GraftPostTransform;

/** Fills one row of @scores. Returns: the class that wins, or -1 with ctx->error set */
typedef gint64 (*GraftPredict) (GraftOpContext *ctx, gconstpointer model, const double *features,
                                double *scores);

/** Runs @predict on every row. A node with two outputs gets labels and scores, any other just scores. */
gboolean graft_predictor_run (GraftOpContext *ctx, GraftPredict predict, gconstpointer model);
/** The rule's part in the same. */
gboolean graft_predictor_set_shapes (GraftOpContext *ctx, GraftDType dtype, gint64 n_scores);

GraftDim graft_predictor_count_features (const GraftOpContext *ctx);
/** Fails if the input's width is known and attribute @name has not that many values for each of @n_rows rows.
 */
gboolean graft_predictor_require_matrix (GraftOpContext *ctx, const char *name, gint64 n_rows);
gint64 graft_predictor_count_classes (const GraftOpContext *ctx);

GraftPostTransform graft_predictor_get_transform (const GraftOpContext *ctx);
void graft_scores_transform (GraftPostTransform transform, double *scores, gint64 count);
/** Makes the scores of two classes from that of the second, which is a chance or else a margin. */
void graft_scores_pair (GraftPostTransform transform, double score, gboolean is_chance, double *scores);
gint64 graft_scores_find_best (const double *scores, gint64 count);
