/* What a run is compared with: arrays from a file, or another model run on the same inputs.
 * Immutable, and safe to share between threads. */
#pragma once

#include "compare/comparison.h"
#include "compare/diff/diff.h"
#include "run/results.h"

typedef struct _GraftReference GraftReference;

struct _GraftReference
{
  GraftComparison *comparison; /* nullable: if no values could be compared */
  GError *obstacle;            /* nullable: why not, or why not all */
  GraftDiff *diff;             /* nullable: the changes from the other model to this one */

  /*< private >*/
  GraftResults *results, *other;
  GHashTable *arrays;
};

typedef struct
{
  const char *path;        /* nullable: see graft_values_read() */
  const GraftModel *model; /* if there is no @path */
  double tolerance;
  gsize budget; /* bytes of data to hold at once */
} GraftReferenceRequest;

/** Returns: (transfer full): %NULL if cancelled, or if the file or a weight cannot be read */
GraftReference *graft_reference_new (const GraftResults *results, const GraftReferenceRequest *request,
                                     const GraftJob *job, GError **error);
GraftReference *graft_reference_ref (const GraftReference *reference);
void graft_reference_unref (GraftReference *reference);

/** Returns: (nullable) */
const GraftMatch *graft_reference_find_match (const GraftReference *reference, GraftId value);

/** Returns: (transfer full): the reference's data for a value that has a match */
GraftInfo *graft_reference_fetch (const GraftReference *reference, GraftId id, const GraftJob *job,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftReference, graft_reference_unref)
