#include "view/probe.h"

static GraftInfo *
load_weight (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, error);

  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}

static gboolean
load_compared (GraftProbe *probe, const GraftProbeRequest *request, const GraftMatch *match,
               const GraftJob *job, GError **error)
{
  const GraftReference *reference = request->reference;
  g_autoptr (GraftInfo) got = NULL, want = NULL;
  g_autoptr (GraftTensor) difference = NULL;

  if (!graft_reference_fetch (reference, request->value, request->visit, &got, &want, &probe->moment, job,
                              error))
    return FALSE;
  probe->difference = graft_compare (got, want, reference->comparison->tolerance);
  probe->is_compared = TRUE;
  probe->is_at_fault = !probe->difference.agrees && !match->is_excused && !reference->is_meant_to_differ;
  probe->focus = probe->difference.agrees ? -1 : probe->difference.worst;
  if (request->side == GRAFT_SIDE_REFERENCE)
    probe->data = g_steal_pointer (&want);
  else if (request->side == GRAFT_SIDE_DIFFERENCE && match->can_subtract && probe->difference.comparable)
    {
      if ((difference = graft_tensor_new_difference (got->tensor, want->tensor, error)) == NULL)
        return FALSE;
      probe->data = graft_info_new_for_tensor (difference);
    }
  probe->side = probe->data != NULL ? request->side : GRAFT_SIDE_MODEL;
  return TRUE;
}

/* The model's own side may show a moment that the reference lacks. */
static gboolean
load (GraftProbe *probe, const GraftProbeRequest *request, const GraftJob *job, GError **error)
{
  const GraftMatch *match =
      request->reference != NULL ? graft_reference_find_match (request->reference, request->value) : NULL;
  guint64 compared_visit;

  probe->side = GRAFT_SIDE_MODEL;
  probe->focus = -1;
  if (match != NULL && request->side == GRAFT_SIDE_MODEL)
    load_compared (probe, request, match, job, NULL);
  else if (match != NULL && !load_compared (probe, request, match, job, error))
    return FALSE;
  if (probe->data != NULL)
    return TRUE;
  compared_visit = probe->moment.visit;
  probe->data = request->weight != NULL
                    ? load_weight (request->weight, error)
                    : graft_results_fetch_visit (request->results, request->value, request->visit,
                                                 &probe->moment, job, error);
  probe->is_compared &= probe->moment.visit == compared_visit;
  return probe->data != NULL;
}

static void
collect_tensors (const GraftInfo *data, GPtrArray *tensors)
{
  if (data->tensor != NULL)
    g_ptr_array_add (tensors, data->tensor);
  for (guint i = 0; data->items != NULL && i < data->items->len; i++)
    collect_tensors (data->items->pdata[i], tensors);
}

GraftProbe *
graft_probe_new (const GraftProbeRequest *request, const GraftJob *job, GError **error)
{
  g_autoptr (GraftProbe) probe = g_new0 (GraftProbe, 1);
  g_autoptr (GPtrArray) tensors = g_ptr_array_new ();

  if (!load (probe, request, job, error))
    return NULL;
  collect_tensors (probe->data, tensors);
  probe->n_items = tensors->len;
  if (tensors->len == 0)
    return g_steal_pointer (&probe);

  probe->item = MIN (request->item, tensors->len - 1);
  probe->tensor = graft_tensor_ref (tensors->pdata[probe->item]);
  probe->stats = graft_tensor_get_stats (probe->tensor);
  if (probe->stats.first_non_finite >= 0 || probe->focus >= probe->tensor->count)
    probe->focus = probe->stats.first_non_finite;
  if (!graft_job_check (job, error))
    return NULL;
  graft_tensor_fill_histogram (probe->tensor, probe->stats.min, probe->stats.max, GRAFT_PROBE_BINS,
                               probe->bins);
  return g_steal_pointer (&probe);
}

void
graft_probe_free (GraftProbe *probe)
{
  g_clear_pointer (&probe->data, graft_info_unref);
  g_clear_pointer (&probe->tensor, graft_tensor_unref);
  g_free (probe);
}
