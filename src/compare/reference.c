#include "compare/reference.h"

#include "inputs/value-files.h"
#include "run/feeds.h"
#include "run/random.h"

static void
reference_clear (gpointer data)
{
  GraftReference *reference = data;

  g_clear_pointer (&reference->comparison, graft_comparison_free);
  g_clear_pointer (&reference->diff, graft_diff_free);
  g_clear_pointer (&reference->other, graft_results_unref);
  g_clear_pointer (&reference->arrays, g_hash_table_unref);
  g_clear_error (&reference->obstacle);
  graft_results_unref (reference->results);
}

GraftReference *
graft_reference_ref (const GraftReference *reference)
{
  return g_atomic_rc_box_acquire ((GraftReference *) reference);
}

void
graft_reference_unref (GraftReference *reference)
{
  g_atomic_rc_box_release_full (reference, reference_clear);
}

/* An output is held against the output of its name, even if a node was put in before it. */
static const GraftValue *
find_twin (const GraftReference *reference, const GraftGraph *other, const GraftValue *value)
{
  const GraftValue *twin = graft_graph_find_local (other, value->name);

  if (twin == NULL || !graft_value_is_output (twin) || !graft_value_is_output (value))
    twin = graft_pairing_get_value (reference->diff->pairing, value);
  return twin != NULL && twin->graph == other ? twin : NULL;
}

static const GraftValue *
find_computed_twin (const GraftReference *reference, const GraftValue *value)
{
  const GraftValue *twin = find_twin (reference, graft_results_get_model (reference->other)->graph, value);

  return twin != NULL && graft_results_get_summary (reference->other, twin->id) != NULL ? twin : NULL;
}

/* The other model gets this one's inputs, and its random draws. */
static GHashTable *
share_feeds (const GraftReference *reference, const GraftModel *other, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) values = graft_model_list_inputs (model);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();

  graft_model_collect_draws (model, values);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i], *twin = find_twin (reference, other->graph, value);
      const GraftInfo *data = graft_results_peek (reference->results, value->id);
      GraftInfo *adapted;

      if (twin == NULL || data == NULL)
        continue;
      adapted = graft_feed_adapt (twin, data, NULL, error);
      if (adapted == NULL)
        return NULL;
      g_hash_table_insert (feeds, g_strdup (twin->name), adapted);
    }
  return g_steal_pointer (&feeds);
}

static gboolean
compare_batch (GraftReference *reference, const GPtrArray *values, const GraftJob *job, GError **error)
{
  g_autoptr (GraftRun) run = graft_results_fetch (reference->results, values, job, error);
  g_autoptr (GPtrArray) twins = g_ptr_array_new ();
  g_autoptr (GraftRun) other_run = NULL;

  if (run == NULL)
    return FALSE;
  if (reference->arrays != NULL)
    {
      graft_comparison_add_run (reference->comparison, run, reference->arrays);
      return TRUE;
    }

  for (guint i = 0; i < values->len; i++)
    g_ptr_array_add (twins, (gpointer) find_computed_twin (reference, values->pdata[i]));
  other_run = graft_results_fetch (reference->other, twins, job, error);
  if (other_run == NULL || !graft_run_check (run, NULL, error) || !graft_run_check (other_run, NULL, error))
    return FALSE;
  for (guint i = 0; i < values->len; i++)
    graft_comparison_add (reference->comparison, values->pdata[i], graft_run_get (run, values->pdata[i]),
                          graft_run_get (other_run, twins->pdata[i]));
  return TRUE;
}

/* Values that were not kept are computed again, a budget's worth at a time. */
static gboolean
compare_twins (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) batch = g_ptr_array_new ();
  gsize size = 0;

  GRAFT_FOR_EACH_NODE (node, graft_results_get_model (reference->results)->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      {
        GraftValue *value = node->outputs[i];
        const GraftSummary *summary =
            value != NULL ? graft_results_get_summary (reference->results, value->id) : NULL;

        if (summary == NULL || find_computed_twin (reference, value) == NULL)
          {
            reference->comparison->n_unmatched += value != NULL && !graft_value_is_stored (value);
            continue;
          }
        /* A weight that differs shows in its reader, which is the layer to name. */
        if (graft_value_is_stored (value) && !graft_value_is_output (value))
          continue;
        g_ptr_array_add (batch, value);
        if ((size += summary->size) < budget / 2)
          continue;
        if (!compare_batch (reference, batch, job, error))
          return FALSE;
        g_ptr_array_set_size (batch, 0);
        size = 0;
      }
  return compare_batch (reference, batch, job, error);
}

static void
note_obstacle (GraftReference *reference, const GError *reason)
{
  graft_fail (&reference->obstacle, GRAFT_ERROR_REFUSED,
              _ ("The other model does not run on these inputs. %s"), reason->message);
}

static gboolean
compare_with_model (GraftReference *reference, const GraftReferenceRequest *request, const GraftJob *job,
                    GError **error)
{
  g_autoptr (GHashTable) feeds = NULL;
  g_autoptr (GError) reason = NULL;
  const GArray *faults;

  reference->diff = graft_diff_new (request->model, graft_results_get_model (reference->results), job, error);
  if (reference->diff == NULL)
    return FALSE;
  feeds = share_feeds (reference, request->model, &reason);
  if (feeds != NULL)
    reference->other = graft_results_compute (
        request->model, &(GraftResultsRequest){ feeds, NULL, request->budget / 2 }, job, &reason);
  if (reference->other == NULL)
    {
      note_obstacle (reference, reason);
      return graft_job_check (job, error);
    }
  faults = graft_results_get_faults (reference->other);
  if (faults->len > 0)
    note_obstacle (reference, g_array_index (faults, GraftRunFault, 0).error);
  return compare_twins (reference, request->budget, job, error);
}

static gboolean
compare_with_file (GraftReference *reference, const char *path, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  reference->arrays = graft_values_read (path, model, GRAFT_ROLE_OUTPUT, error);
  if (reference->arrays == NULL)
    return FALSE;
  graft_references_collect_values (reference->arrays, model, values);
  return compare_batch (reference, values, job, error);
}

GraftReference *
graft_reference_new (const GraftResults *results, const GraftReferenceRequest *request, const GraftJob *job,
                     GError **error)
{
  g_autoptr (GraftReference) reference = g_atomic_rc_box_new0 (GraftReference);

  reference->results = graft_results_ref (results);
  reference->comparison = graft_comparison_new (graft_results_get_model (results), request->tolerance);
  if (!(request->path != NULL ? compare_with_file (reference, request->path, job, error)
                              : compare_with_model (reference, request, job, error)))
    return NULL;
  if (!graft_comparison_finish (reference->comparison,
                                reference->obstacle == NULL ? &reference->obstacle : NULL))
    g_clear_pointer (&reference->comparison, graft_comparison_free);
  return g_steal_pointer (&reference);
}

const GraftMatch *
graft_reference_find_match (const GraftReference *reference, GraftId value)
{
  for (guint i = 0; reference->comparison != NULL && i < reference->comparison->matches->len; i++)
    if (g_array_index (reference->comparison->matches, GraftMatch, i).value == value)
      return &g_array_index (reference->comparison->matches, GraftMatch, i);
  return NULL;
}

GraftInfo *
graft_reference_fetch (const GraftReference *reference, GraftId id, const GraftJob *job, GError **error)
{
  const GraftValue *value = graft_model_get_value (graft_results_get_model (reference->results), id);

  if (reference->arrays != NULL)
    return graft_info_ref (g_hash_table_lookup (reference->arrays, value->name));
  return graft_results_fetch_one (reference->other, find_computed_twin (reference, value)->id, job, error);
}
