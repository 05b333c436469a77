/* Proves new nodes apart from the model around them. Private to this folder. */
#pragma once

#include "transform/transform.h"

/**
 * The values may be of any version of @model.
 *
 * @from: ends with %NULL; empty for the model's inputs
 * Returns: (transfer full): frozen; what computes @to, which is its one output
 */
GraftModel *graft_model_dup_part (const GraftModel *model, const GraftValue *const *from,
                                  const GraftValue *to, GError **error);

/** Adds the verdict on @part, whose outputs are to be those of @expect, to the rewrite's. @title: as in a
 * claim */
gboolean graft_rewrite_prove_part (GraftRewrite *rewrite, const GraftModel *part, GraftExpectFunc expect,
                                   gpointer data, const char *title, GError **error);
