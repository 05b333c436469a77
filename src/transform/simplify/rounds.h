/* Applies the rules of simplification until none finds anything. */
#pragma once

#include "base/job.h"
#include "model/model.h"

/** @model: its graphs must be sorted. @modified: (out). Returns: %FALSE if cancelled */
gboolean graft_simplify_in_rounds (GraftModel *model, gboolean *modified, const GraftJob *job,
                                   GError **error);
