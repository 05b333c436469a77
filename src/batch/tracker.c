#include "batch/tracker.h"

gboolean
graft_batch_reads_only_the_shape (const GraftNode *node)
{
  return graft_batch_get_axes_class (node) == GRAFT_AXES_MEASURE;
}

static void
mark_per_sample (GraftTracker *tracker, const GraftGraph *graph, guint *position)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint n = 0; n < nodes->len; n++)
    {
      const GraftNode *node = nodes->pdata[n];
      gboolean per_sample = FALSE;

      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (node, reads);
      for (guint i = 0; i < reads->len && !graft_batch_reads_only_the_shape (node); i++)
        per_sample |= tracker->per_sample[((GraftValue *) reads->pdata[i])->id];
      tracker->positions[node->id] = *position;
      *position += per_sample;
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
          mark_per_sample (tracker, node->attrs[i].graphs[k], position);
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          tracker->per_sample[node->outputs[i]->id] = (guint8) per_sample;
    }
}

void
graft_tracker_init (GraftTracker *tracker, GraftBatchPlan *plan, const GraftJob *job)
{
  guint position = 0;

  *tracker = (GraftTracker){
    .plan = plan,
    .job = job,
    .per_sample = g_new0 (guint8, plan->n_values),
    .follows = g_new0 (guint8, plan->n_values),
    .positions = g_new0 (guint, graft_model_node_id_limit (plan->model)),
    .tail = g_ptr_array_new (),
    .tail_members = g_hash_table_new (NULL, NULL),
    .signatures = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_signature_free),
  };
  g_ptr_array_set_size (tracker->signatures, (int) graft_model_node_id_limit (plan->model));
  for (guint i = 0; i < plan->inputs->len; i++)
    tracker->per_sample[((GraftValue *) plan->inputs->pdata[i])->id] =
        (guint8) graft_tracker_is_batched (tracker, plan->inputs->pdata[i]);
  mark_per_sample (tracker, plan->model->graph, &position);
}

void
graft_tracker_clear (GraftTracker *tracker)
{
  g_clear_error (&tracker->error);
  g_clear_pointer (&tracker->per_sample, g_free);
  g_clear_pointer (&tracker->follows, g_free);
  g_clear_pointer (&tracker->positions, g_free);
  g_clear_pointer (&tracker->signatures, g_ptr_array_unref);
  g_clear_pointer (&tracker->tail, g_ptr_array_unref);
  g_clear_pointer (&tracker->tail_members, g_hash_table_unref);
  g_clear_pointer (&tracker->session, graft_session_free);
  g_clear_pointer (&tracker->feeds, g_hash_table_unref);
}

gboolean
graft_tracker_is_batched (const GraftTracker *tracker, const GraftValue *value)
{
  return graft_batch_plan_get_place (tracker->plan, value).kind != GRAFT_PLACE_NONE;
}

const GraftSignature *
graft_tracker_get_signature (GraftTracker *tracker, const GraftNode *node)
{
  if (tracker->signatures->pdata[node->id] == NULL)
    tracker->signatures->pdata[node->id] = graft_signature_new (node, tracker->plan->frozen);
  return tracker->signatures->pdata[node->id];
}

void
graft_tracker_set_place (GraftTracker *tracker, const GraftValue *value, GraftPlace place)
{
  GraftBatchPlan *plan = tracker->plan;
  g_autoptr (GraftInfo) info = NULL;
  const GraftInfo *frozen;
  GraftDims dims;

  if (value == NULL)
    return;
  plan->places[value->id] = place;
  frozen = graft_shapes_get (plan->frozen, value);
  dims = graft_batch_plan_get_dims (plan, value, place);
  if (place.kind != GRAFT_PLACE_NONE && frozen->kind == GRAFT_KIND_TENSOR)
    info = graft_info_new (frozen->dtype, dims.rank, dims.dims);
  graft_shapes_set (plan->freed, value, info != NULL ? info : frozen);
}

static GraftMend *
append_mend (GraftTracker *tracker, const GraftMend *mend)
{
  GArray *mends = g_array_append_vals (tracker->plan->mends, mend, 1);

  return &g_array_index (mends, GraftMend, mends->len - 1);
}

GraftMend *
graft_tracker_add_mend (GraftTracker *tracker, GraftMendKind kind, GraftNode *node, guint input)
{
  return append_mend (tracker, &(GraftMend){ kind, node, NULL, input, graft_node_get_input (node, input) });
}

GraftMend *
graft_tracker_add_output_mend (GraftTracker *tracker, GraftMendKind kind, GraftEntry *output)
{
  return append_mend (tracker, &(GraftMend){ kind, NULL, output, 0, output->value });
}

gboolean
graft_tracker_refuse (GraftTracker *tracker, const GraftNode *node, const char *format, ...)
{
  g_autofree char *reason = NULL;
  va_list args;

  if (tracker->error != NULL)
    return FALSE;
  va_start (args, format);
  reason = g_strdup_vprintf (format, args);
  va_end (args);
  tracker->culprit = node->id;
  return graft_fail (&tracker->error, GRAFT_ERROR_REFUSED, _ ("The batch cannot pass “%s” (%s): %s"),
                     graft_node_get_label (node), node->op_type, reason);
}

const GraftValue *
graft_tracker_find_batched_input (const GraftTracker *tracker, const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_tracker_is_batched (tracker, node->inputs[i]))
      return node->inputs[i];
  return NULL;
}
