/* Values that all samples share, where a reader needs them once for each sample. */
#include "batch/tracker.h"

#include "inputs/sample.h"
#include "model/stored.h"
#include "tensor/convert.h"

static gboolean
start_session (GraftTracker *tracker)
{
  GraftBatchPlan *plan = tracker->plan;
  g_autoptr (GraftModel) pinned = NULL;

  if (tracker->session != NULL)
    return TRUE;
  tracker->feeds = graft_feeds_new ();
  pinned = graft_batch_plan_dup_frozen_model (plan);
  tracker->session = graft_session_new (plan->model, 1);
  return graft_sample_inputs (pinned, &(GraftSampleOptions){ .vary_masks = TRUE }, tracker->feeds, NULL);
}

/* Returns: (transfer full) (nullable): the data of a shared value that is the same in every run */
static GraftTensor *
dup_known_data (const GraftTracker *tracker, const GraftValue *value)
{
  const GraftTensor *inferred = graft_shapes_get (tracker->plan->frozen, value)->tensor;

  return inferred != NULL ? graft_tensor_ref (inferred) : graft_value_load_stored (value);
}

/* Returns: (transfer full) (nullable): the data of a shared value for made-up inputs */
static GraftTensor *
dup_computed_data (GraftTracker *tracker, const GraftValue *value)
{
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GraftRun) run = NULL;
  const GraftInfo *result;

  if (value->graph != tracker->plan->model->graph || !start_session (tracker))
    return NULL;
  g_ptr_array_add (wanted, (gpointer) value);
  run =
      graft_session_run (tracker->session, &(GraftRunRequest){ tracker->feeds, wanted }, tracker->job, NULL);
  result = run != NULL ? graft_run_get (run, value) : NULL;
  return result != NULL && result->tensor != NULL ? graft_tensor_ref (result->tensor) : NULL;
}

gboolean
graft_tracker_is_nonnegative (GraftTracker *tracker, const GraftValue *value)
{
  g_autoptr (GraftTensor) data = NULL;

  if (graft_node_is (value->producer, "ArgMax") || graft_node_is (value->producer, "ArgMin"))
    return TRUE;
  /* Made-up inputs say nothing of what a caller will pass. */
  if (!graft_tracker_is_batched (tracker, value))
    data = dup_known_data (tracker, value);
  for (gint64 i = 0; data != NULL && i < data->count; i++)
    if (graft_tensor_get_int (data, i) < 0)
      return FALSE;
  return data != NULL;
}

/* Whether sample @index is @first plus @index steps, in which case @step, if it is not set yet, is found. */
static gboolean
continues_count (const GraftTensor *first, const GraftTensor *sample, gint64 index, GraftTensor **step)
{
  if (first->dtype != GRAFT_DTYPE_INT64 && first->dtype != GRAFT_DTYPE_INT32)
    return FALSE;
  if (*step == NULL
      && (index != 1 || (*step = graft_tensor_new (first->dtype, first->rank, first->shape, NULL)) == NULL))
    return FALSE;
  for (gint64 i = 0; i < first->count; i++)
    {
      guint64 distance =
          (guint64) graft_tensor_get_int (sample, i) - (guint64) graft_tensor_get_int (first, i);

      if (index == 1)
        graft_tensor_set_int (*step, i, (gint64) distance);
      else if (distance != (guint64) index * (guint64) graft_tensor_get_int (*step, i))
        return FALSE;
    }
  return TRUE;
}

/* The frozen model has the value once for each of its samples, which must be alike or count up. */
static gboolean
study_samples (GraftTracker *tracker, GraftMend *mend)
{
  gint64 size = tracker->plan->frozen_size;
  GraftDims frozen = graft_dims_of (tracker->plan->frozen, mend->value, 0);
  gboolean leads =
      graft_dim_matches (graft_dim_mul (mend->to.inner, graft_dim_int (size)), frozen.dims[mend->to.axis]);
  g_autoptr (GraftTensor) data = dup_known_data (tracker, mend->value);
  gboolean is_fixed = data != NULL;
  g_autoptr (GraftTensor) first = NULL;
  g_autoptr (GraftTensor) step = NULL;
  GraftPlace place = mend->to;

  /* Where it cannot be run alone, the verification has to tell. */
  if (data == NULL && (data = dup_computed_data (tracker, mend->value)) == NULL)
    return leads;
  if (leads && place.axis < data->rank)
    place.inner = graft_dim_int (data->shape[place.axis] / size);
  first = graft_place_take_sample (place, data, size, 0, NULL);
  for (gint64 i = 1; first != NULL && i < size; i++)
    {
      g_autoptr (GraftTensor) sample = graft_place_take_sample (place, data, size, i, NULL);

      if (sample == NULL
          || ((step != NULL || !graft_tensor_equal (sample, first))
              && !continues_count (first, sample, i, &step)))
        return FALSE;
    }
  mend->counts = step != NULL;
  if (first != NULL && is_fixed)
    {
      mend->sample = g_steal_pointer (&first);
      mend->step = g_steal_pointer (&step);
      return TRUE;
    }
  /* A computed value is cut with a Slice. */
  return first != NULL && leads;
}

gboolean
graft_tracker_plan_arrival (GraftTracker *tracker, GraftMend *mend, GraftPlace to)
{
  GraftBatchPlan *plan = tracker->plan;
  GraftDims frozen = graft_dims_of (plan->frozen, mend->value, to.padding);
  gboolean is_shared, is_fine;

  mend->from = graft_batch_plan_get_place (plan, mend->value);
  mend->to = to;
  is_shared = mend->from.kind == GRAFT_PLACE_NONE;
  mend->kind = is_shared ? GRAFT_MEND_REPEAT : GRAFT_MEND_MOVE;
  is_fine = is_shared ? mend->broadcasts && graft_place_is_whole_axis (to, &frozen, 1)
                      : graft_place_equal (mend->from, to);
  if (is_fine)
    {
      g_array_set_size (plan->mends, plan->mends->len - 1);
      return TRUE;
    }
  if (frozen.rank < 0 || graft_shapes_get (plan->frozen, mend->value)->kind != GRAFT_KIND_TENSOR)
    return FALSE;
  return plan->frozen_size == 1
         || (is_shared && to.padding == 0 && to.axis < frozen.rank && study_samples (tracker, mend));
}
