/* The groups of a stretch without module names. Each step works between @start and @end on a shelf. */
#pragma once

#include "layout/grouping/shelf.h"
#include "layout/grouping/survey.h"

/** Wraps what lies between a fork and the node where its paths meet again. */
void graft_shelf_wrap_blocks (GraftShelf *shelf, guint start, guint end);
/** Wraps runs of members that come again and again. */
void graft_shelf_wrap_repeats (GraftShelf *shelf, guint start, guint end);

/** Returns: (nullable): the feature map that the operator at @position makes, if it may set a new resolution
 */
const GraftInfo *graft_grouping_get_feature_map (const GraftGrouping *grouping, guint position);
gboolean graft_feature_maps_differ (const GraftInfo *a, const GraftInfo *b);
