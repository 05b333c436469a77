/* One run of a window's model: all that its worker reads and writes. */
#pragma once

#include "app/preview/runner.h"

typedef struct
{
  GraftCompareKind kind;
  char *path; /* nullable */
} GraftCompareTarget;

/* What a run gives beside its results. */
typedef struct
{
  GraftInputs *inputs; /* nullable: with the preview sizes, and the file of references if that had them */
  GPtrArray *notices;
  gboolean has_random_inputs;
  GArray *quantizer_faults;
  GraftTensor *photo; /* nullable */
  GraftId photo_input;
} GraftRunExtras;

/* It owns each member. */
typedef struct
{
  GraftRunAim aim;
  GraftModel *model;
  GraftModel *other; /* nullable: the model to compare with */
  GraftRunSettings settings;
  GHashTable *sizes;
  GraftCompareTarget target;
  GraftResults *previous; /* nullable */

  GraftResults *results;     /* set even if the comparison then fails */
  GraftReference *reference; /* nullable */
  GraftRunExtras *extras;
} GraftRunJob;

GraftRunExtras *graft_run_extras_new (void);
void graft_run_extras_free (GraftRunExtras *extras);

/** For graft_workspace_start_job(). */
gboolean graft_run_job_work (gpointer data, const GraftJob *job, GError **error);
void graft_run_job_free (gpointer data);
