/* What a run is compared with: arrays from a file, or another model run on the same inputs.
 * Immutable, and safe to share between threads. */
#pragma once

#include "compare/comparison.h"
#include "compare/diff/diff.h"
#include "compare/quantizers.h"
#include "run/results.h"

/* The error that a node makes by itself, when it is given the other model's values as inputs. */
typedef struct
{
  GraftId node;
  GraftId value;   /* where the error was measured */
  double own_db;   /* the signal-to-noise ratio there, with that error alone */
  double added_db; /* how far that noise is above the default tolerance */
} GraftBlame;

typedef struct _GraftReference GraftReference;

struct _GraftReference
{
  GraftComparison *comparison; /* nullable: if no values could be compared */
  GError *obstacle;            /* nullable: why not, or why not all */

  /* With another model. */
  GraftDiff *diff;             /* nullable: the changes from the other model to this one */
  const GraftModel *model;     /* nullable: that model */
  gboolean is_meant_to_differ; /* one of the two is quantised or has narrower floats */
  guint n_outputs_missed;      /* of that model: no output of this one was held against them */
  GArray *worst;               /* of GraftBlame, the worst first */
  GArray *quantizer_faults;    /* of GraftQuantizerFault */

  /*< private >*/
  GraftResults *results, *other;
  GHashTable *arrays;
  struct _GraftCounterpart *counterparts; /* by value id */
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

/** Whether the references at @path come with data for an input of @model. */
gboolean graft_references_hold_inputs (const char *path, const GraftModel *model);

/** Returns: (nullable) */
const GraftMatch *graft_reference_find_match (const GraftReference *reference, GraftId value);
/** Returns: (nullable) */
const GraftBlame *graft_reference_find_blame (const GraftReference *reference, GraftId node);

/**
 * Gets a value that has a match as it was compared: quantised numbers as floats, and the reference laid
 * out like the model's own.
 *
 * @visit: see graft_results_fetch_visit()
 * @got, @want: (out) (transfer full)
 * @moment: (out)
 */
gboolean graft_reference_fetch (const GraftReference *reference, GraftId id, guint64 visit, GraftInfo **got,
                                GraftInfo **want, GraftMoment *moment, const GraftJob *job, GError **error);

/** Returns: (transfer full): whether the outputs agree, and then what is to blame */
char *graft_reference_to_string (const GraftReference *reference);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftReference, graft_reference_unref)
