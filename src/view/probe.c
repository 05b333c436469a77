#include "view/probe.h"

static GraftInfo *
load_weight (const GraftWeight *weight, GError **error)
{
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, error);

  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}

static GraftInfo *
load_compared (GraftProbe *probe, const GraftProbeRequest *request, const GraftJob *job, GError **error)
{
  g_autoptr (GraftInfo) got = NULL, want = NULL;
  g_autoptr (GraftTensor) difference = NULL;
  GraftDifference measured;

  if (!graft_reference_fetch (request->reference, request->value, request->visit, &got, &want, &probe->moment,
                              job, error))
    return NULL;
  measured = graft_compare (got, want, request->reference->comparison->tolerance);
  probe->focus = measured.agrees ? -1 : measured.worst;
  if (probe->side == GRAFT_SIDE_REFERENCE)
    return g_steal_pointer (&want);
  if (!measured.comparable)
    {
      probe->side = GRAFT_SIDE_MODEL;
      return g_steal_pointer (&got);
    }
  difference = graft_tensor_new_difference (got->tensor, want->tensor, error);
  return difference != NULL ? graft_info_new_for_tensor (difference) : NULL;
}

static gboolean
load (GraftProbe *probe, const GraftProbeRequest *request, const GraftJob *job, GError **error)
{
  const GraftMatch *match =
      request->reference != NULL ? graft_reference_find_match (request->reference, request->value) : NULL;

  probe->side = match != NULL ? request->side : GRAFT_SIDE_MODEL;
  if (probe->side == GRAFT_SIDE_DIFFERENCE && !match->can_subtract)
    probe->side = GRAFT_SIDE_MODEL;
  probe->focus = match != NULL && !match->agrees ? match->difference.worst : -1;

  if (probe->side != GRAFT_SIDE_MODEL)
    probe->data = load_compared (probe, request, job, error);
  else if (request->weight != NULL)
    probe->data = load_weight (request->weight, error);
  else
    probe->data = graft_results_fetch_visit (request->results, request->value, request->visit, &probe->moment,
                                             job, error);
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
