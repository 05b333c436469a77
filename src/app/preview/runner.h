/* Runs a window's model on a worker, and holds the inputs, the latest results and their comparison.
 *
 * Signals:
 *   changed   void (GraftRunner *)                  any of the above, or what is stale
 *   finished  void (GraftRunner *, GraftRunAim)     after `changed`, when a run has given results */
#pragma once

#include "app/shell/workspace.h"
#include "compare/reference.h"
#include "inputs/inputs.h"

#define GRAFT_TYPE_RUNNER (graft_runner_get_type ())
G_DECLARE_FINAL_TYPE (GraftRunner, graft_runner, GRAFT, RUNNER, GObject)

/* What to show once the run is done. */
typedef enum
{
  GRAFT_AIM_NOTHING,
  GRAFT_AIM_RESULTS,
  GRAFT_AIM_NON_FINITE,
} GraftRunAim;

typedef struct
{
  GraftInputs *inputs; /* the document's preview sizes, which cannot be 0, come before its symbols */
  gsize budget;
  double tolerance;
} GraftRunSettings;

typedef enum
{
  GRAFT_COMPARE_NOTHING,
  GRAFT_COMPARE_ARRAYS,
  GRAFT_COMPARE_AS_OPENED,
  GRAFT_COMPARE_MODEL_FILE,
} GraftCompareKind;

/** Returns: (transfer none): the window's runner, made at the first call */
GraftRunner *graft_runner_of (GraftWorkspace *workspace);

const GraftRunSettings *graft_runner_get_settings (GraftRunner *self);
/** Copies @settings. */
void graft_runner_set_settings (GraftRunner *self, const GraftRunSettings *settings);

/** Computes what is stale, or everything afresh if nothing is. Takes the place of a run under way. */
void graft_runner_run (GraftRunner *self, GraftRunAim aim);
/** Makes the next edit start a run, whatever the setting. */
void graft_runner_follow_next_edit (GraftRunner *self);
/** Runs, and compares this and every later run. @path: (nullable) */
void graft_runner_compare (GraftRunner *self, GraftCompareKind kind, const char *path);
/** Returns: (transfer full): what is compared with, for display */
char *graft_runner_dup_reference_name (GraftRunner *self);

/** Each returns (transfer none) (nullable) what the last run gave, whose model may be an earlier version. */
GraftResults *graft_runner_get_results (GraftRunner *self);
GraftReference *graft_runner_get_reference (GraftRunner *self);
/** Returns: (transfer none): sentences on where the last run's inputs came from */
const GPtrArray *graft_runner_get_notices (GraftRunner *self);
/** Returns: (transfer none) (nullable): where the last run took its inputs from */
const GraftInputs *graft_runner_get_used_inputs (GraftRunner *self);
gboolean graft_runner_has_random_inputs (GraftRunner *self);
/** Returns: (transfer none): of GraftQuantizerFault, the worst first */
const GArray *graft_runner_get_quantizer_faults (GraftRunner *self);
/** Returns: (transfer none) (nullable): the first input that is an image. @input: (out): its id */
GraftTensor *graft_runner_get_photo (GraftRunner *self, GraftId *input);

/** Returns: (transfer full) (nullable): the class names that were chosen, or else the model's own */
GPtrArray *graft_runner_dup_labels (GraftRunner *self);
void graft_runner_set_labels (GraftRunner *self, GPtrArray *labels);

/** Each is %FALSE before the first run, and tells of the document's current model. */
gboolean graft_runner_is_stale (GraftRunner *self, const GraftValue *value);
gboolean graft_runner_is_node_stale (GraftRunner *self, const GraftNode *node);
/** Whether the model or its inputs have changed since the last run, even if no value is stale. */
gboolean graft_runner_is_outdated (GraftRunner *self);

/** Returns: (nullable): how @node, or one inside it, failed in the last run, unless that is stale */
const GraftRunFault *graft_runner_find_fault (GraftRunner *self, const GraftNode *node);
