/* Applies the rules of simplification until none finds anything. */
#pragma once

#include "base/job.h"
#include "transform/simplify/rewrites.h"

typedef enum
{
  GRAFT_RULES_EXACT, /* those that leave every bit of the results as it is */
  GRAFT_RULES_ALL,   /* also the fusions, which round differently */
} GraftRuleSet;

/** @model: its graphs must be sorted. @modified: set if it changes. Returns: %FALSE if cancelled */
gboolean graft_simplify_in_rounds (GraftModel *model, GHashTable *input_types, GraftRuleSet set,
                                   GraftRewrites *rewrites, gboolean *modified, const GraftJob *job,
                                   GError **error);
