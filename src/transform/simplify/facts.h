/* The shapes that simplification may rely on. */
#pragma once

#include "transform/simplify/rewriter.h"

/**
 * Infers the model, whose graphs are sorted, and notes its faulty nodes. What inference merely hopes is
 * taken back: that a frozen size will be mended.
 *
 * Returns: %FALSE if cancelled
 */
gboolean graft_rewriter_gather_facts (GraftRewriter *self, const GraftJob *job, GError **error);

/** The same for a whole model. Returns: (transfer full): %NULL if cancelled */
GraftShapes *graft_simplify_infer_facts (GraftModel *model, GHashTable *input_types, const GraftJob *job,
                                         GError **error);
