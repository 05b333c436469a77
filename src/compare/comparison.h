/* A model's values held against references, one by one in the order they are computed. */
#pragma once

#include "compare/agreement.h"
#include "run/session.h"

typedef struct
{
  GraftId value;
  GraftId node; /* that computes it; 0 for an input or a weight */
  GraftDifference difference;
  gboolean agrees;
  gboolean can_subtract; /* both are tensors of numbers, of one shape */

  /*< private >*/
  guint order;
} GraftMatch;

typedef struct
{
  const GraftModel *model;
  double tolerance;
  GArray *matches;   /* of GraftMatch; in graph order once finished */
  guint n_unmatched; /* references that name no value, or a value that could not be computed */

  /* The earliest match that does not agree, and its data on both sides; all %NULL if there is none. */
  const GraftMatch *first_mismatch;
  GraftInfo *got, *want;

  /*< private >*/
  guint *node_order;
  guint earliest;
} GraftComparison;

GraftComparison *graft_comparison_new (const GraftModel *model, double tolerance);
void graft_comparison_free (GraftComparison *comparison);

void graft_comparison_add (GraftComparison *comparison, const GraftValue *value, const GraftInfo *got,
                           const GraftInfo *want);
/** Adds each of @references (names to data) that @run holds. */
void graft_comparison_add_run (GraftComparison *comparison, const GraftRun *run, GHashTable *references);
/** Call after the last addition. Fails if nothing at all was compared. */
gboolean graft_comparison_finish (GraftComparison *comparison, GError **error);

/** Appends the values of the main graph that @references names. */
void graft_references_collect_values (GHashTable *references, const GraftModel *model, GPtrArray *values);

/** Returns: (transfer full): a sentence that names the first mismatch, or says that all agree */
char *graft_comparison_to_string (const GraftComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftComparison, graft_comparison_free)
