/* Transforms that make a model fit a runtime. Its inputs and outputs stay as they are. */
#pragma once

#include "target/obstacles.h"
#include "transform/transform.h"

/* Mends all that a target refuses, or refuses and names what is left. */
extern const GraftTransform graft_retarget;
/* Rewrites a model so that no value has more than a number of axes. */
extern const GraftTransform graft_limit_rank;

/** Returns: (transfer full) (nullable): the line that mends @finding, from graft_check_target() on @target
 * (nullable) */
char *graft_retarget_dup_line (const GraftTarget *target, const GraftFinding *finding);

/** The work of graft_limit_rank, without a proof of its own. */
gboolean graft_rewrite_limit_rank (GraftRewrite *rewrite, int limit, GError **error);
