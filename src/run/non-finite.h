/* Watches a run for NaN and infinity, and follows each back to where it arises. */
#pragma once

#include "run/moment.h"

typedef struct
{
  GraftId value;     /* a node's output, an input or a weight */
  gboolean is_nan;   /* otherwise an infinity */
  gboolean is_meant; /* an infinity that the model stores, as for a mask */
  GraftMoment moment;
} GraftNonFinite;

typedef struct _GraftNonFiniteFinder GraftNonFiniteFinder;

GraftNonFiniteFinder *graft_non_finite_finder_new (const GraftModel *model);
void graft_non_finite_finder_free (GraftNonFiniteFinder *finder);

/** Takes each input, and then each value as it is computed. @visit: (nullable) */
void graft_non_finite_finder_see (GraftNonFiniteFinder *finder, const GraftValue *value,
                                  const GraftInfo *data, const GraftVisit *visit);
/** The same for a value whose data has been looked through already. */
void graft_non_finite_finder_note (GraftNonFiniteFinder *finder, const GraftValue *value, gboolean has_nan,
                                   gboolean has_infinity, const GraftVisit *visit);

/**
 * Returns: (nullable): the origin of the first NaN, which may be an overflow; without a NaN, the first
 * overflow; without that, the first infinity that is meant
 */
const GraftNonFinite *graft_non_finite_finder_get (const GraftNonFiniteFinder *finder);

/** Returns: (transfer full): a sentence */
char *graft_non_finite_to_string (const GraftNonFinite *origin, const GraftModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftNonFiniteFinder, graft_non_finite_finder_free)
