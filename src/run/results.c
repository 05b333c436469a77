#include "ops/tally.h"
#include "run/changes.h"
#include "run/random.h"
#include "run/results-private.h"

#include <math.h>

static void
results_clear (gpointer data)
{
  GraftResults *results = data;

  for (GraftId id = 0; id < graft_model_value_id_limit (results->model); id++)
    g_clear_pointer (&results->records[id].data, graft_info_unref);
  g_clear_pointer (&results->run, graft_run_free);
  graft_non_finite_finder_free (results->finder);
  g_hash_table_unref (results->last_moments);
  graft_model_unref ((GraftModel *) results->model);
  g_free (results->records);
  g_free (results->times);
}

GraftResults *
graft_results_ref (const GraftResults *results)
{
  return g_atomic_rc_box_acquire ((GraftResults *) results);
}

void
graft_results_unref (GraftResults *results)
{
  g_atomic_rc_box_release_full (results, results_clear);
}

static const GraftRecord *
find_record (const GraftResults *results, GraftId value)
{
  gboolean exists = results != NULL && value < graft_model_value_id_limit (results->model);

  return exists && results->records[value].known ? &results->records[value] : NULL;
}

/* Recording */

static GraftSummary
summarize (const GraftInfo *data)
{
  GraftTally tally;

  if (data->tensor != NULL)
    return (GraftSummary){ graft_tensor_get_stats (data->tensor), graft_tensor_byte_size (data->tensor),
                           data->tensor->count };
  tally = graft_info_tally (data);
  return (GraftSummary){ { .n_nan = tally.n_nan, .n_inf = tally.n_inf, .first_non_finite = -1 },
                         (gsize) tally.size,
                         .is_container = TRUE };
}

/* @data: (nullable) */
static void
keep (GraftResults *results, GraftRecord *slot, const GraftInfo *data)
{
  if (data == NULL || (!slot->pinned && results->kept_size + slot->summary.size > results->budget))
    return;
  slot->data = graft_info_ref (data);
  results->kept_size += slot->pinned ? 0 : slot->summary.size;
}

static void
look_for_non_finite (GraftResults *results, const GraftValue *value, const GraftStats *stats,
                     const GraftVisit *visit)
{
  graft_non_finite_finder_note (results->finder, value, stats->n_nan > 0, stats->n_inf > 0, visit);
}

/* @data: (nullable) */
static void
record (GraftResults *results, const GraftValue *value, GraftSummary summary, const GraftInfo *data,
        gboolean pinned)
{
  GraftRecord *slot = &results->records[value->id];

  if (slot->known)
    return;
  *slot = (GraftRecord){ .known = TRUE, .pinned = pinned, .summary = summary };
  keep (results, slot, data);
  look_for_non_finite (results, value, &summary.stats, NULL);
}

static void
pool_summaries (GraftSummary *total, const GraftSummary *more)
{
  GraftStats *a = &total->stats;
  const GraftStats *b = &more->stats;

  if (a->n_finite == 0)
    *a = (GraftStats){ 0, a->n_zeros, a->n_nan, a->n_inf, -1, b->min, b->max, b->mean, b->deviation };
  else if (b->n_finite > 0)
    {
      double share = (double) b->n_finite / (double) (a->n_finite + b->n_finite), step = b->mean - a->mean;

      a->deviation = sqrt ((1 - share) * a->deviation * a->deviation + share * b->deviation * b->deviation
                           + share * (1 - share) * step * step);
      a->mean += share * step;
      a->min = MIN (a->min, b->min);
      a->max = MAX (a->max, b->max);
    }
  a->n_finite += b->n_finite;
  a->n_zeros += b->n_zeros;
  a->n_nan += b->n_nan;
  a->n_inf += b->n_inf;
  total->size = MAX (total->size, more->size);
  total->count = more->count;
  total->is_container = more->is_container;
}

static void
record_moment (GraftResults *results, const GraftVisit *visit)
{
  gpointer graph = GUINT_TO_POINTER (visit->graph->id);
  GraftMoment *moment = g_hash_table_lookup (results->last_moments, graph);

  if (moment != NULL && moment->visit == visit->number)
    return;
  if (moment == NULL)
    g_hash_table_insert (results->last_moments, graph, moment = g_new0 (GraftMoment, 1));
  graft_moment_init (moment, visit);
}

/* Only the latest data is kept, so that a long loop takes no more memory than one trip. */
static gboolean
record_inner (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  GraftResults *results = user_data;
  GraftRecord *slot = &results->records[value->id];
  GraftSummary summary = summarize (data);

  if (slot->data != NULL)
    results->kept_size -= slot->summary.size;
  g_clear_pointer (&slot->data, graft_info_unref);
  pool_summaries (&slot->summary, &summary);
  slot->known = TRUE;
  slot->last_visit = visit->number;
  keep (results, slot, data);
  record_moment (results, visit);
  look_for_non_finite (results, value, &summary.stats, visit);
  return TRUE;
}

static gboolean
record_computed (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  GraftResults *results = user_data;
  const GraftNode *node = value->producer;

  if (!results->records[value->id].known)
    record (results, value, summarize (data), data,
            graft_node_is_random (node) || (results->has_inner_random && graft_node_has_inside (node)));
  return TRUE;
}

static gboolean
same_data (const GraftInfo *a, const GraftInfo *b)
{
  return a == b || (a->tensor != NULL && b->tensor != NULL && graft_tensor_equal (a->tensor, b->tensor));
}

static void
record_feeds (GraftResults *results, GHashTable *feeds)
{
  GHashTableIter iter;
  gpointer name, data;

  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &data);)
    {
      const GraftValue *value = graft_graph_find_local (results->model->graph, name);

      if (value == NULL)
        continue;
      record (results, value, summarize (data), data, TRUE);
      results->records[value->id].fed = TRUE;
    }
}

/* Returns: (transfer full): the ids of values that are fed otherwise than they were, or no longer at all */
static GHashTable *
list_changed_feeds (const GraftResults *results, const GraftResults *previous)
{
  GHashTable *changed = g_hash_table_new (NULL, NULL);

  for (GraftId id = 1; id < graft_model_value_id_limit (results->model); id++)
    {
      const GraftRecord *now = find_record (results, id), *old = find_record (previous, id);

      if (now != NULL ? old == NULL || old->data == NULL || !same_data (old->data, now->data)
                      : old != NULL && old->fed)
        g_hash_table_add (changed, GUINT_TO_POINTER (id));
    }
  return changed;
}

/* Functions are shared between calls, so inner values are reused all together or not at all. */
static gboolean
can_reuse_inside (const GraftResults *results, const GraftResults *previous, const guint8 *unchanged)
{
  GRAFT_FOR_EACH_NODE (node, previous->model->graph)
    for (guint i = 0; i < node->n_outputs && graft_node_has_inside (node); i++)
      if (node->outputs[i] != NULL
          && (graft_model_get_value (results->model, node->outputs[i]->id) == NULL
              || !unchanged[node->outputs[i]->id] || find_record (previous, node->outputs[i]->id) == NULL))
        return FALSE;
  GRAFT_FOR_EACH_NODE (node, results->model->graph)
    if (graft_node_has_inside (node) && graft_node_get_output (node, 0) != NULL
        && !unchanged[node->outputs[0]->id])
      return FALSE;

  /* Only a run can tell in which trip a NaN arises. */
  return graft_non_finite_finder_get (previous->finder) == NULL;
}

static void
reuse_inside (GraftResults *results, const GraftResults *previous)
{
  GHashTableIter iter;
  gpointer graph, moment;

  for (GraftId id = 1; id < graft_model_value_id_limit (results->model); id++)
    {
      const GraftValue *value = graft_model_get_value (results->model, id);
      const GraftRecord *old = find_record (previous, id);

      if (value == NULL || old == NULL || value->graph == results->model->graph)
        continue;
      record (results, value, old->summary, old->data, FALSE);
      results->records[id].last_visit = old->last_visit;
      if (value->producer != NULL)
        results->times[value->producer->id] =
            (float) graft_results_get_node_time (previous, value->producer->id);
    }
  for (g_hash_table_iter_init (&iter, previous->last_moments);
       g_hash_table_iter_next (&iter, &graph, &moment);)
    g_hash_table_insert (results->last_moments, graph, g_memdup2 (moment, sizeof (GraftMoment)));
}

static void
reuse_previous (GraftResults *results, const GraftResults *previous)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (results->model->graph, NULL);
  g_autoptr (GHashTable) changed = list_changed_feeds (results, previous);
  g_autofree guint8 *unchanged = graft_model_mark_unchanged (previous->model, results->model, changed);
  gboolean with_inside = can_reuse_inside (results, previous, unchanged);

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];

      for (guint output = 0; output < node->n_outputs && (with_inside || !graft_node_has_inside (node));
           output++)
        {
          GraftId id = node->outputs[output] != NULL ? node->outputs[output]->id : 0;
          const GraftRecord *old = unchanged[id] ? find_record (previous, id) : NULL;

          if (old == NULL)
            continue;
          record (results, node->outputs[output], old->summary, old->data, old->pinned);
          results->times[node->id] = previous->times[node->id];
        }
    }
  if (with_inside)
    reuse_inside (results, previous);
}

/* Running */

static GPtrArray *
list_unknown_values (const GraftResults *results)
{
  GPtrArray *values = g_ptr_array_new ();

  GRAFT_FOR_EACH_NODE (node, results->model->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && !results->records[node->outputs[i]->id].known)
        g_ptr_array_add (values, node->outputs[i]);
  return values;
}

static void
take_times (GraftResults *results)
{
  for (GraftId id = 1; id < graft_model_node_id_limit (results->model); id++)
    {
      double time = graft_run_get_node_time (results->run, id);

      if (time >= 0)
        {
          results->times[id] = (float) time;
          results->n_run++;
        }
      else
        results->n_reused += results->times[id] >= 0;
    }
}

/* A branch that only hands on an outer value shows the watcher nothing. */
static void
count_silent_graphs (GraftResults *results)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (results->model);

  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *graph = graphs->pdata[i];
      GraftMoment last = { graft_run_count_entries (results->run, graph) - 1 };

      if (last.visit != G_MAXUINT64 && graft_results_count_entries (results, graph->id) == 0)
        g_hash_table_insert (results->last_moments, GUINT_TO_POINTER (graph->id),
                             g_memdup2 (&last, sizeof last));
    }
}

GraftResults *
graft_results_compute (const GraftModel *model, const GraftResultsRequest *request, const GraftJob *job,
                       GError **error)
{
  g_autoptr (GraftResults) results = g_atomic_rc_box_new0 (GraftResults);
  g_autoptr (GPtrArray) wanted = NULL;
  GraftRunRequest watching = { .watch = record_computed, results, .watch_only = TRUE, record_inner };

  results->model = graft_model_ref (model);
  results->budget = request->budget;
  results->has_inner_random = graft_model_find_inner_random (model) != NULL;
  results->records = g_new0 (GraftRecord, graft_model_value_id_limit (model));
  results->last_moments = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  results->finder = graft_non_finite_finder_new (model);
  results->times = g_new (float, graft_model_node_id_limit (model));
  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    results->times[id] = -1;

  record_feeds (results, request->feeds);
  if (request->previous != NULL)
    reuse_previous (results, request->previous);
  watching.wanted = wanted = list_unknown_values (results);
  results->run = graft_results_run_from_kept (results, watching, NULL, job, error);
  if (results->run == NULL)
    return NULL;
  take_times (results);
  count_silent_graphs (results);
  return g_steal_pointer (&results);
}

/* Reading */

const GraftModel *
graft_results_get_model (const GraftResults *results)
{
  return results->model;
}

const GraftSummary *
graft_results_get_summary (const GraftResults *results, GraftId value)
{
  const GraftRecord *known = find_record (results, value);

  return known != NULL ? &known->summary : NULL;
}

GraftInfo *
graft_results_peek (const GraftResults *results, GraftId value)
{
  const GraftRecord *known = find_record (results, value);

  return known != NULL ? known->data : NULL;
}

gsize
graft_results_get_kept_size (const GraftResults *results)
{
  return results->kept_size;
}

double
graft_results_get_node_time (const GraftResults *results, GraftId node)
{
  return node < graft_model_node_id_limit (results->model) ? results->times[node] : -1;
}

guint
graft_results_count_run (const GraftResults *results)
{
  return results->n_run;
}

guint
graft_results_count_reused (const GraftResults *results)
{
  return results->n_reused;
}

const GArray *
graft_results_get_faults (const GraftResults *results)
{
  return graft_run_get_faults (results->run);
}

guint64
graft_results_count_entries (const GraftResults *results, GraftId graph)
{
  const GraftMoment *last = g_hash_table_lookup (results->last_moments, GUINT_TO_POINTER (graph));

  return last != NULL ? last->visit + 1 : graph == results->model->graph->id;
}

const GraftNonFinite *
graft_results_get_non_finite (const GraftResults *results)
{
  return graft_non_finite_finder_get (results->finder);
}
