/* A model's values held against references, and which of them is to blame. */
#pragma once

#include "compare/agreement.h"
#include "compare/vouching.h"
#include "run/moment.h"

/* Why a value and a reference are taken to be the same thing, the surest reason first. */
typedef enum
{
  GRAFT_PAIRED_BY_NAME,
  GRAFT_PAIRED_BY_PLACE,    /* a guess: the end of a module, or the like place in another model */
  GRAFT_PAIRED_BY_LIKENESS, /* a guess from the numbers alone */
} GraftPairedBy;

typedef struct
{
  GraftId value;
  GraftId node; /* that computes it; 0 for an input or a weight */
  GraftPairedBy paired_by;
  GraftDifference difference;
  gboolean agrees;
  gboolean is_excused;   /* a guess that differs although what follows from it agrees, as after a fusion */
  gboolean is_output;    /* of the model */
  gboolean can_subtract; /* both are tensors of numbers, of one shape */
  guint64 visit;         /* of an inner value: the first at which it differs, or else the worst */
  const char *reference; /* nullable: its name there */

  /*< private >*/
  gboolean is_telling; /* it would hardly agree if its sources were wrong */
  const char *place, *detail;
  guint major_order;
  guint64 minor_order;
} GraftMatch;

typedef struct
{
  const GraftModel *model;
  double tolerance;
  GArray *matches;   /* of GraftMatch; in the order of the run once finished */
  guint n_unmatched; /* references, or values, for which nothing was found on the other side */

  /* Set by graft_comparison_finish(). */
  guint n_outputs, n_outputs_compared, n_outputs_differing;
  const GraftMatch *first_mismatch; /* nullable: the earliest that differs and is not excused */
  GArray *suspects;                 /* of GraftId: nodes before it that nothing vouches for */

  /*< private >*/
  guint *indices, *ranks; /* by value id, from 1 */
  guint64 n_added;
  GStringChunk *texts;
} GraftComparison;

GraftComparison *graft_comparison_new (const GraftModel *model, double tolerance);
void graft_comparison_free (GraftComparison *comparison);

typedef struct
{
  const GraftValue *value;
  const GraftInfo *got, *want;
  GraftPairedBy paired_by;
  const char *reference;   /* nullable */
  const GraftVisit *visit; /* nullable: an inner value is otherwise taken as it last was */
} GraftPair;

/** A value may be added once for each visit. */
void graft_comparison_add (GraftComparison *comparison, const GraftPair *pair);
/** Call after the last addition. Fails if what was compared says nothing about the model. */
gboolean graft_comparison_finish (GraftComparison *comparison, GError **error);

/** Returns: (transfer full): what the values that agree so far speak for */
GraftVouching *graft_comparison_vouch (const GraftComparison *comparison, gboolean strict);

/** Returns: (nullable) */
const GraftMatch *graft_comparison_find (const GraftComparison *comparison, GraftId value);

/** Returns: (transfer full): a sentence on whether the outputs agree */
char *graft_comparison_describe_outputs (const GraftComparison *comparison);
/** Returns: (transfer full): that sentence, and then the first mismatch or how many values agree */
char *graft_comparison_to_string (const GraftComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftComparison, graft_comparison_free)
