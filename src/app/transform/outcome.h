/* What a previewed step comes to: its verdict, what was tried, and its counts. */
#pragma once

#include <adwaita.h>

#include "recipe/recipe.h"
#include "transform/report.h"

#define GRAFT_TYPE_OUTCOME (graft_outcome_get_type ())
G_DECLARE_FINAL_TYPE (GraftOutcome, graft_outcome, GRAFT, OUTCOME, AdwBin)

/** Returns: the kind of the verdict on all of @step */
GraftVerdictKind graft_outcome_show_step (GraftOutcome *self, const GraftStep *step);
/** For a form that is not complete. */
void graft_outcome_show_hint (GraftOutcome *self, const char *text);
