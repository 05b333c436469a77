/* Runs one step of a plan, with the bodies and functions inside it. Private to this folder. */
#pragma once

#include "base/job.h"
#include "infer/infer.h"
#include "run/plan.h"
#include "run/session.h"

/* What all the steps of a session share. */
typedef struct
{
  GraftPool *pool;
  const GraftJob *job;
  gboolean frugal;
  guint64 n_runs;         /* counting the present one */
  guint64 n_expanded;     /* nodes in the plans of function calls and bodies */
  GHashTable *expansions; /* graphs to the number of nodes that they expand to */
  GraftShapes *shapes;    /* owned, nullable: inferred when first needed */

  /* Of the present run. */
  const GraftRunRequest *request;
  const GraftVisit *visit; /* nullable */
  GHashTable *entries;     /* graph ids to a guint64 */
  float *node_times;
  gint64 watching_time; /* microseconds spent in watchers, which are no node's */
  gsize loop_bytes;     /* of constants that loops keep between trips, though the session is frugal */
  gboolean stopped;     /* by a watcher */
  GraftRunFault fault;  /* the culprit and inputs of the failure that is being passed outwards */
} GraftMachine;

typedef enum
{
  GRAFT_OUTCOME_DONE,
  GRAFT_OUTCOME_BLOCKED, /* an earlier fault left it without an input */
  GRAFT_OUTCOME_FAILED,
} GraftOutcome;

/** Also times the step and shows its results to the watchers. On failure @error names the node and its
 * actual inputs, unless it is a cancellation. */
GraftOutcome graft_plan_step_run (GraftPlanStep *step, GraftMachine *machine, GError **error);

/** Runs the operator of @step, once it has its inputs, and stores the results. */
gboolean graft_plan_step_call_kernel (GraftPlanStep *step, GraftMachine *machine, GError **error);

/* codes.c */

/** For a DequantizeLinear that integer layers read. Returns: whether that is all it has to do */
gboolean graft_plan_step_pass_codes_on (GraftPlanStep *step);
/** Returns: %FALSE if the layer turns out to need floats, which the next function then gives it */
gboolean graft_plan_step_run_as_integers (GraftPlanStep *step);
gboolean graft_plan_step_dequantize_inputs (GraftPlanStep *step, GraftMachine *machine);

/* slots.c */

void graft_plan_step_store (GraftPlanStep *step, guint index, GraftInfo *data, GraftMachine *machine);
/** A frugal session passes a weight into an inner graph unread, for the node that needs it to read. */
gboolean graft_plan_slot_passes_unread (const GraftPlanSlot *slot, const GraftMachine *machine);
/** Shows them to the watchers. Returns: %FALSE once one has stopped the run */
gboolean graft_plan_slots_show (GraftPlanSlot *const *slots, guint count, GraftMachine *machine);

/** Empties the slots that no later step reads. */
void graft_plan_step_finish (GraftPlanStep *step, GraftMachine *machine);

/**
 * Makes sure that @slot has its data, reading a weight if need be.
 *
 * @reader: (nullable): %NULL once every step has run
 */
GraftOutcome graft_plan_slot_fill (GraftPlanSlot *slot, const GraftPlanStep *reader, GraftMachine *machine,
                                   GError **error);

/* inner.c */

/* The data of graft_plan_driver. */
typedef struct
{
  GraftPlanStep *step;
  GraftMachine *machine;
  guint64 n_trips;
} GraftCaller;

extern const GraftOpDriver graft_plan_driver;

/** Runs the function that @step calls, once it has its inputs. */
gboolean graft_plan_step_call (GraftPlanStep *step, GraftMachine *machine, GError **error);
