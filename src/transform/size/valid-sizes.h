/* Which sizes the result accepts: judged against those asked for, told to the user, and picked for the proof.
 */
#pragma once

#include "size/limits.h"
#include "transform/transform.h"

/** Refuses unless the plan's conditions allow the @fixed sizes, and others for the remaining symbols. */
gboolean graft_size_check_valid (GraftRewrite *rewrite, const GraftSizePlan *plan, const GArray *ranges,
                                 GHashTable *fixed, GError **error);

void graft_size_report_valid (GraftRewrite *rewrite, const GArray *ranges, GHashTable *fixed);

/** Returns: (transfer full): for GraftClaim.sizes */
GPtrArray *graft_size_pick_trials (const GraftSizePlan *plan, const GArray *ranges, GHashTable *fixed,
                                   gboolean larger_too);
