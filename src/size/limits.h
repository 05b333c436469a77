/* The sizes at which a plan's conditions hold. */
#pragma once

#include "size/plan.h"

/* With the other sizes at their old values. */
typedef struct
{
  const char *symbol;
  gint64 frozen;
  gint64 step; /* valid sizes lie so far apart; 0 if none but @frozen is */
  gint64 least;
  gint64 most;     /* 0 if there is no limit */
  GraftDim tied;   /* unknown, or what it has to equal */
  GraftId limiter; /* the node that sets @most */
} GraftSizeRange;

/** Returns: (transfer full): a GraftSizeRange for each of the plan's symbols */
GArray *graft_size_plan_find_ranges (const GraftSizePlan *plan);

/** Returns: (transfer full): the old sizes, with @symbol (nullable) at @size, and the tied ones following */
GHashTable *graft_size_ranges_pick (const GraftSizePlan *plan, const GArray *ranges, const char *symbol,
                                    gint64 size);
/** Brings the tied sizes of @sizes in line with the others. */
void graft_size_ranges_tie (const GArray *ranges, GHashTable *sizes);

/** Returns: (nullable): the first condition that fails at @sizes, which has a value for each symbol */
const GraftSizeCondition *graft_size_plan_find_breach (const GraftSizePlan *plan, GHashTable *sizes);
/** Returns: (nullable): the condition that keeps the symbol of @range at its old value */
const GraftSizeCondition *graft_size_plan_find_pin (const GraftSizePlan *plan, const GArray *ranges,
                                                    const GraftSizeRange *range);
