/* What a proof showed, and what it did not. */
#pragma once

#include "model/model.h"

/* From the strongest to the weakest. */
typedef enum
{
  GRAFT_VERDICT_UNCHANGED,  /* there was nothing to prove */
  GRAFT_VERDICT_VERIFIED,   /* the claim held on every sample */
  GRAFT_VERDICT_PARTIAL,    /* it held in part, and the summary says which */
  GRAFT_VERDICT_NOT_RUN,    /* nothing was claimed, or the proof was skipped */
  GRAFT_VERDICT_UNVERIFIED, /* no sample could be compared */
  GRAFT_VERDICT_REFUTED,
} GraftVerdictKind;

/* The worst that an output came to on any sample. */
typedef struct
{
  char *name;
  double max_error;
  double relative_error; /* the length of the error over that of the reference */
} GraftOutputError;

typedef struct
{
  GraftVerdictKind kind;
  char *summary;        /* whole sentences */
  GPtrArray *tried;     /* a phrase for each sample that was compared */
  GPtrArray *unreached; /* a sentence for each thing that the samples say nothing about */
  GArray *outputs;      /* of GraftOutputError */
  GraftId node;         /* of the changed model: the first at which the claim fails, or 0 */

  gboolean is_approximate; /* an error was allowed, so that of each output is worth showing */
  gboolean used_evidence;  /* the user's inputs were among the samples */
  gboolean needs_evidence; /* it would not have held, or been tried, without the user's data */
} GraftVerdict;

/** @summary: (nullable). Returns: (transfer full) */
GraftVerdict *graft_verdict_new (GraftVerdictKind kind, const char *summary);
void graft_verdict_free (GraftVerdict *verdict);

void graft_verdict_set (GraftVerdict *verdict, GraftVerdictKind kind, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void graft_verdict_add_unreached (GraftVerdict *verdict, const char *format, ...) G_GNUC_PRINTF (2, 3);
void graft_verdict_add_output (GraftVerdict *verdict, const char *name, double max_error,
                               double relative_error);
/** Makes @verdict cover a @later step too. It is then as strong as the weaker of the two. */
void graft_verdict_merge (GraftVerdict *verdict, const GraftVerdict *later);

/** Returns: (transfer full): a sentence on the error of output @index */
char *graft_verdict_describe_output (const GraftVerdict *verdict, guint index);
double graft_verdict_get_max_error (const GraftVerdict *verdict);
/** The word for JSON and style sheets. */
const char *graft_verdict_kind_get_name (GraftVerdictKind kind);
/** A translated heading, such as "Verified". */
const char *graft_verdict_kind_get_title (GraftVerdictKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftVerdict, graft_verdict_free)
