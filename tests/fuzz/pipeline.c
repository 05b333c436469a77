/* The target that opens a model and runs it. */
#include "bounds.h"
#include "check/check.h"
#include "inputs/sample.h"
#include "model/io.h"
#include "run/session.h"
#include "targets.h"

/* Whatever inference states as a number must turn out to be true. */
static gboolean
compare_with_inference (const GraftValue *value, GraftInfo *data, gpointer shapes)
{
  const GraftInfo *inferred = graft_shapes_get (shapes, value);
  gboolean agrees = (inferred->dtype == GRAFT_DTYPE_UNKNOWN || inferred->dtype == data->dtype)
                    && (inferred->rank < 0 || inferred->rank == data->rank);

  for (int axis = 0; agrees && axis < inferred->rank; axis++)
    agrees = !graft_dim_is_int (inferred->dims[axis]) || inferred->dims[axis].value == data->dims[axis].value;
  if (!agrees)
    g_error ("“%s” was inferred as %s, but is %s", value->name, graft_info_to_string (inferred),
             graft_info_to_string (data));
  return TRUE;
}

/* Past an unknown operator inference believes the file, and past a frozen size it goes on as if that were
 * mended. */
static gboolean
rests_on_assumptions (const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    {
      int code = g_array_index (faults, GraftFault, i).error->code;

      if (code == GRAFT_ERROR_UNKNOWN_OP || code == GRAFT_ERROR_UNSUPPORTED || code == GRAFT_ERROR_FROZEN_DIM)
        return TRUE;
    }
  return FALSE;
}

static void
run (const GraftModel *model, GraftShapes *shapes, const GraftJob *job)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GPtrArray) findings = graft_check_weights (model, NULL, job, NULL);
  g_autoptr (GraftSession) session = NULL;
  g_autoptr (GraftRun) result = NULL;
  g_autoptr (GError) error = NULL;
  GraftRunRequest request = { feeds, .watch_data = shapes };

  if (findings == NULL || !graft_sample_inputs (model, &(GraftSampleOptions){ 0 }, feeds, NULL))
    return;
  /* A watcher turns fusion off, so half of the inputs go without. */
  if ((graft_model_value_id_limit (model) % 2 == 0 || model->graph->n_nodes == 1)
      && !rests_on_assumptions (shapes))
    request.watch = compare_with_inference;
  session = graft_session_new (model, 1);
  result = graft_session_run (session, &request, job, NULL);
  if (result != NULL && !graft_run_check (result, NULL, &error))
    g_assert_nonnull (error);
}

void
fuzz_pipeline (GBytes *input)
{
  g_autoptr (GraftModel) model = graft_model_load_bytes (input, NULL);
  g_autoptr (GraftShapes) shapes = NULL;
  Deadline deadline;

  if (model == NULL)
    return;
  shapes = fuzz_show (model);
  if (!is_small (model, shapes))
    return;
  run (model, shapes, start_deadline (&deadline));
  end_deadline (&deadline);
}
