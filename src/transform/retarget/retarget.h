/* Transforms that make a model fit a runtime. Its inputs and outputs stay as they are. */
#pragma once

#include "target/obstacles.h"
#include "transform/transform.h"

/* Mends all that a target refuses, or refuses and names what is left. */
extern const GraftTransform graft_retarget;
/* Rewrites a model so that no value has more than a number of axes. */
extern const GraftTransform graft_limit_rank;

/** Whether @finding is one of graft_check_target() that the line below is for. */
gboolean graft_retarget_mends (const GraftTarget *target, const GraftFinding *finding);
/** Returns: (transfer full): the line that fits a model to @target; without one, to runtimes at large */
char *graft_retarget_dup_line (const GraftTarget *target);

/** The work of graft_limit_rank, without a proof of its own. */
gboolean graft_rewrite_limit_rank (GraftRewrite *rewrite, int limit, GError **error);
