/* Carries out a plan. */
#pragma once

#include "edit/builder.h"
#include "size/plan.h"
#include "transform/report.h"

typedef struct
{
  GraftBuilder *builder;
  GraftShapes *shapes; /* of the nodes mended so far */
  GHashTable *fixed;   /* the symbols that become numbers */
} GraftSizeMender;

/**
 * @model: a copy of the one that @plan was made for, whose inputs have their new sizes
 * @fixed: symbols to the `gint64 *` that they become
 * @report: (nullable)
 * @culprit: (out): the node that a refusal is about
 */
gboolean graft_size_apply_plan (const GraftSizePlan *plan, GraftModel *model, GHashTable *fixed,
                                GraftReport *report, GraftId *culprit, GError **error);

/** What @size is in the new model. */
GraftDim graft_size_mender_resolve (const GraftSizeMender *self, GraftDim size);
/** Returns: @size as a list of one number of @dtype */
GraftValue *graft_size_mender_add_size (GraftSizeMender *self, GraftDim size, GraftDType dtype);
/** Returns: 0, 1, 2... of @dtype, lying along @axis of @rank */
GraftValue *graft_size_mender_add_indices (GraftSizeMender *self, GraftDim size, GraftDType dtype, int axis,
                                           int rank);
/** Returns: a constant in place of @value, if it is computed from constants alone */
GraftValue *graft_size_mender_fold (GraftSizeMender *self, GraftValue *value);

/* tables.c */
GraftValue *graft_size_add_table (GraftSizeMender *self, const GraftTable *table);

/* pools.c. Returns: why, for the report */
const char *graft_size_mend_pool (GraftSizeMender *self, GraftNode *node, const GArray *entries);
