/* Computes again what the results did not keep. */
#include "run/results-private.h"

GraftRun *
graft_results_run_from_kept (const GraftResults *results, GraftRunRequest request, const GPtrArray *again,
                             const GraftJob *job, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (results->model, 0);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();

  for (GraftId id = 1; id < graft_model_value_id_limit (results->model); id++)
    {
      const GraftValue *value =
          results->records[id].data != NULL ? graft_model_get_value (results->model, id) : NULL;

      if (value != NULL && graft_graph_find_local (results->model->graph, value->name) == value)
        g_hash_table_insert (feeds, g_strdup (value->name), graft_info_ref (results->records[id].data));
    }
  for (guint i = 0; again != NULL && i < again->len; i++)
    g_hash_table_remove (feeds, ((GraftValue *) again->pdata[i])->name);
  graft_session_set_frugal (session, TRUE);
  request.feeds = feeds;
  return graft_session_run (session, &request, job, error);
}

gboolean
graft_results_replay (const GraftResults *results, GraftWatchInsideFunc watch, gpointer user_data,
                      const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GraftRun) run = NULL;

  GRAFT_FOR_EACH_NODE (node, results->model->graph)
    for (guint i = 0; i < node->n_outputs && graft_node_has_inside (node); i++)
      if (node->outputs[i] != NULL && !results->records[node->outputs[i]->id].fed)
        g_ptr_array_add (wanted, node->outputs[i]);
  run = graft_results_run_from_kept (
      results, (GraftRunRequest){ NULL, wanted, NULL, user_data, .watch_only = TRUE, .watch_inside = watch },
      wanted, job, error);
  return run != NULL;
}

static gboolean
fail_to_repeat (const GraftValue *value, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” was not computed that time"), value->name);
}

/* Several values, each as it last was */

typedef struct
{
  const GraftResults *results;
  GHashTable *awaited, *found;
} LastVisits;

static gboolean
catch_last_visit (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  LastVisits *last = user_data;

  if (visit->number == last->results->records[value->id].last_visit
      && g_hash_table_remove (last->awaited, value))
    g_hash_table_insert (last->found, (gpointer) value, graft_info_ref (data));
  return g_hash_table_size (last->awaited) > 0;
}

GHashTable *
graft_results_fetch (const GraftResults *results, const GPtrArray *values, const GraftJob *job,
                     GError **error)
{
  g_autoptr (GHashTable) found = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) graft_info_unref);
  g_autoptr (GHashTable) inner = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) outer = g_ptr_array_new ();
  g_autoptr (GraftRun) run = NULL;

  for (guint i = 0; i < values->len; i++)
    if (((GraftValue *) values->pdata[i])->graph == results->model->graph)
      g_ptr_array_add (outer, values->pdata[i]);
    else
      g_hash_table_add (inner, values->pdata[i]);
  if (outer->len > 0)
    {
      run = graft_results_run_from_kept (results, (GraftRunRequest){ .wanted = outer }, NULL, job, error);
      if (run == NULL || !graft_run_check (run, NULL, error))
        return NULL;
    }
  for (guint i = 0; i < outer->len; i++)
    g_hash_table_insert (found, outer->pdata[i], graft_info_ref (graft_run_get (run, outer->pdata[i])));
  if (g_hash_table_size (inner) > 0
      && !graft_results_replay (results, catch_last_visit, &(LastVisits){ results, inner, found }, job,
                                error))
    return NULL;
  for (guint i = 0; i < values->len; i++)
    if (!g_hash_table_contains (found, values->pdata[i]) && !fail_to_repeat (values->pdata[i], error))
      return NULL;
  return g_steal_pointer (&found);
}

GraftInfo *
graft_results_fetch_one (const GraftResults *results, GraftId id, const GraftJob *job, GError **error)
{
  GraftValue *value = graft_model_get_value (results->model, id);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GHashTable) found = NULL;

  if (graft_results_peek (results, id) != NULL)
    return graft_info_ref (graft_results_peek (results, id));
  if (graft_value_is_stored (value))
    {
      g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);
      g_autoptr (GraftTensor) tensor = graft_weight_load (weight, error);

      return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
    }
  g_ptr_array_add (values, value);
  found = graft_results_fetch (results, values, job, error);
  return found != NULL ? graft_info_ref (g_hash_table_lookup (found, value)) : NULL;
}

/* One value at one visit */

typedef struct
{
  const GraftValue *value;
  GraftMoment *moment;
  GraftInfo *data;
} OneVisit;

static gboolean
catch_visit (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  OneVisit *one = user_data;

  if (value != one->value || visit->number != one->moment->visit)
    return TRUE;
  one->data = graft_info_ref (data);
  graft_moment_init (one->moment, visit);
  return FALSE;
}

GraftInfo *
graft_results_fetch_visit (const GraftResults *results, GraftId id, guint64 visit, GraftMoment *moment,
                           const GraftJob *job, GError **error)
{
  const GraftRecord *record = &results->records[id];
  OneVisit one = { graft_model_get_value (results->model, id), moment };
  const GraftMoment *last =
      g_hash_table_lookup (results->last_moments, GUINT_TO_POINTER (one.value->graph->id));

  *moment = (GraftMoment){ MIN (visit, record->last_visit) };
  if (last == NULL || !record->known)
    return graft_results_fetch_one (results, id, job, error);
  if (record->data != NULL && moment->visit == last->visit)
    {
      *moment = *last;
      return graft_info_ref (record->data);
    }
  if (graft_results_replay (results, catch_visit, &one, job, error) && one.data == NULL)
    fail_to_repeat (one.value, error);
  return one.data;
}
