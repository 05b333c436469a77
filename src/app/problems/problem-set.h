/* The findings of a document, rechecked on a worker after every edit. Main thread only.
 *
 * Signals, all `void (GraftProblemSet *)`:
 *   changed          the problems, and perhaps the stage
 *   stage-changed    the stage alone
 *   current-changed  another problem is the current one */
#pragma once

#include "app/document/document.h"
#include "runtime/tryout.h"
#include "target/target.h"
#include "transform/fix/fix.h"

typedef struct
{
  const GraftFinding *finding;
  GraftFixKind fix;
  const char *fix_label; /* nullable */
  GPtrArray *paths;      /* as from graft_trace_conflict() */
  const char *title;     /* nullable: in place of that of the finding's code */
  const char *action;    /* nullable: what the button does that is no fix */
} GraftProblem;

typedef enum
{
  GRAFT_STAGE_CHECKING, /* nothing is known of this version yet */
  GRAFT_STAGE_READING,  /* the weights are still to be read */
  GRAFT_STAGE_UNREAD,   /* they could not be */
  GRAFT_STAGE_DONE,
} GraftCheckStage;

#define GRAFT_TYPE_PROBLEM_SET (graft_problem_set_get_type ())
G_DECLARE_FINAL_TYPE (GraftProblemSet, graft_problem_set, GRAFT, PROBLEM_SET, GObject)

/** It does not keep @document alive. g_object_run_dispose() stops its work. */
GraftProblemSet *graft_problem_set_new (GraftDocument *document);

GraftCheckStage graft_problem_set_get_stage (GraftProblemSet *self);
/** Returns: (nullable): the version that the problems are of, which lags an edit by a moment */
const GraftModel *graft_problem_set_get_model (GraftProblemSet *self);
/** Returns: (transfer none): the GraftFinding of each problem, errors first */
const GPtrArray *graft_problem_set_get_findings (GraftProblemSet *self);
/** Returns: (nullable): valid until the next `changed` */
const GraftProblem *graft_problem_set_get (GraftProblemSet *self, int index);
/** @code: GRAFT_N_FINDING_CODES for any. Those that need a file from the user do not count. */
guint graft_problem_set_count_fixable (GraftProblemSet *self, GraftFindingCode code);

/** @target: (nullable): whose refusals join the problems. `stage-changed` follows at once. */
void graft_problem_set_set_target (GraftProblemSet *self, GraftDocument *document, const GraftTarget *target);
const GraftTarget *graft_problem_set_get_target (GraftProblemSet *self);
/** Lists what went wrong in a runtime until the next edit. Returns: its index, or -1 if nothing did */
int graft_problem_set_set_tryout (GraftProblemSet *self, const GraftModel *model, const GraftShapes *shapes,
                                  const GraftTryout *tryout);
/** Returns: (nullable) */
const GraftTryout *graft_problem_set_get_tryout (GraftProblemSet *self);

/** The current problem stays so across rechecks for as long as it exists. -1 is none. */
int graft_problem_set_get_current (GraftProblemSet *self);
void graft_problem_set_set_current (GraftProblemSet *self, int index);
