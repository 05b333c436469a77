#include "run/results.h"

#include "run/changes.h"
#include "run/random.h"

typedef struct
{
  gboolean known;
  gboolean fed;
  gboolean pinned; /* it could not be computed again, so it is kept whatever the budget */
  GraftSummary summary;
  GraftInfo *data; /* owned, nullable */
} Record;

struct _GraftResults
{
  const GraftModel *model;
  Record *records; /* by value id */
  float *times;    /* by node id */
  GraftRun *run;   /* for its faults */
  gsize budget, kept_size;
  gboolean has_inner_random;
  guint n_run, n_reused;
  GraftId non_finite_origin;
};

static void
results_clear (gpointer data)
{
  GraftResults *results = data;

  for (GraftId id = 0; id < graft_model_value_id_limit (results->model); id++)
    g_clear_pointer (&results->records[id].data, graft_info_unref);
  g_clear_pointer (&results->run, graft_run_free);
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

static const Record *
find_record (const GraftResults *results, GraftId value)
{
  gboolean exists = results != NULL && value < graft_model_value_id_limit (results->model);

  return exists && results->records[value].known ? &results->records[value] : NULL;
}

/* Recording */

static GraftSummary
summarize (const GraftInfo *data)
{
  GraftSummary total = { .stats.first_non_finite = -1 };

  if (data->tensor != NULL)
    return (GraftSummary){ graft_tensor_get_stats (data->tensor), graft_tensor_byte_size (data->tensor) };
  for (guint i = 0; i < data->items->len; i++)
    {
      GraftSummary item = summarize (data->items->pdata[i]);

      total.stats.n_nan += item.stats.n_nan;
      total.stats.n_inf += item.stats.n_inf;
      total.size += item.size;
    }
  return total;
}

/* @data: (nullable) */
static void
record (GraftResults *results, GraftId value, GraftSummary summary, const GraftInfo *data, gboolean pinned)
{
  Record *slot = &results->records[value];

  if (slot->known)
    return;
  *slot = (Record){ .known = TRUE, .pinned = pinned, .summary = summary };
  if (data == NULL || (!pinned && results->kept_size + summary.size > results->budget))
    return;
  slot->data = graft_info_ref (data);
  results->kept_size += pinned ? 0 : summary.size;
}

static gboolean
record_computed (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  GraftResults *results = user_data;
  const GraftNode *node = value->producer;
  gboolean has_inside =
      graft_node_has_graphs (node) || graft_model_find_function (results->model, node) != NULL;

  if (!results->records[value->id].known)
    record (results, value->id, summarize (data), data,
            graft_node_is_random (node) || (results->has_inner_random && has_inside));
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
      record (results, value->id, summarize (data), data, TRUE);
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
      const Record *now = find_record (results, id), *old = find_record (previous, id);

      if (now != NULL ? old == NULL || old->data == NULL || !same_data (old->data, now->data)
                      : old != NULL && old->fed)
        g_hash_table_add (changed, GUINT_TO_POINTER (id));
    }
  return changed;
}

static void
reuse_previous (GraftResults *results, const GraftResults *previous, const GPtrArray *nodes)
{
  g_autoptr (GHashTable) changed = list_changed_feeds (results, previous);
  g_autofree guint8 *unchanged = graft_model_mark_unchanged (previous->model, results->model, changed);

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];

      for (guint output = 0; output < node->n_outputs; output++)
        {
          GraftId id = node->outputs[output] != NULL ? node->outputs[output]->id : 0;
          const Record *old = unchanged[id] ? find_record (previous, id) : NULL;

          if (old == NULL)
            continue;
          record (results, id, old->summary, old->data, old->pinned);
          results->times[node->id] = previous->times[node->id];
        }
    }
}

/* NaN and infinity */

static gboolean
is_non_finite (const GraftResults *results, const GraftValue *value)
{
  const Record *known = find_record (results, value->id);
  g_autoptr (GraftWeight) weight = known == NULL ? graft_value_dup_constant (value) : NULL;
  g_autoptr (GraftTensor) tensor = weight != NULL ? graft_weight_load (weight, NULL) : NULL;

  if (known != NULL)
    return known->summary.stats.n_nan + known->summary.stats.n_inf > 0;
  return tensor != NULL && graft_tensor_get_stats (tensor).first_non_finite >= 0;
}

/* Masks hold infinities on purpose, so a NaN anywhere counts before them. */
static const GraftValue *
find_first_non_finite (const GraftResults *results, const GPtrArray *nodes)
{
  const GraftValue *first_infinite = NULL;

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];

      for (guint k = 0; k < node->n_inputs + node->n_outputs; k++)
        {
          const GraftValue *value = k < node->n_inputs ? node->inputs[k] : node->outputs[k - node->n_inputs];
          const Record *known = value != NULL ? find_record (results, value->id) : NULL;

          if (known != NULL && known->summary.stats.n_nan > 0)
            return value;
          if (known != NULL && known->summary.stats.n_inf > 0 && first_infinite == NULL)
            first_infinite = value;
        }
    }
  return first_infinite;
}

static const GraftValue *
find_non_finite_input (const GraftResults *results, const GraftNode *node)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    if (is_non_finite (results, reads->pdata[i]))
      return reads->pdata[i];
  return NULL;
}

static GraftId
trace_non_finite (const GraftResults *results, const GPtrArray *nodes)
{
  const GraftValue *value = find_first_non_finite (results, nodes), *cause;

  /* Bounded, since a value that is fed may sit in a cycle. */
  for (guint i = 0; value != NULL && value->producer != NULL && i < nodes->len; i++, value = cause)
    if ((cause = find_non_finite_input (results, value->producer)) == NULL)
      break;
  return value != NULL ? value->id : 0;
}

/* Running */

static GHashTable *
feed_what_is_kept (const GraftResults *results)
{
  GHashTable *feeds = graft_feeds_new ();

  for (GraftId id = 1; id < graft_model_value_id_limit (results->model); id++)
    {
      const GraftValue *value =
          results->records[id].data != NULL ? graft_model_get_value (results->model, id) : NULL;

      if (value != NULL && graft_graph_find_local (results->model->graph, value->name) == value)
        g_hash_table_insert (feeds, g_strdup (value->name), graft_info_ref (results->records[id].data));
    }
  return feeds;
}

static GraftRun *
run_from_kept (const GraftResults *results, GraftRunRequest request, const GraftJob *job, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (results->model, 0);
  g_autoptr (GHashTable) feeds = feed_what_is_kept (results);

  graft_session_set_frugal (session, TRUE);
  request.feeds = feeds;
  return graft_session_run (session, &request, job, error);
}

GraftRun *
graft_results_fetch (const GraftResults *results, const GPtrArray *values, const GraftJob *job,
                     GError **error)
{
  return run_from_kept (results, (GraftRunRequest){ .wanted = values }, job, error);
}

GraftInfo *
graft_results_fetch_one (const GraftResults *results, GraftId id, const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GraftRun) run = NULL;

  if (graft_results_peek (results, id) != NULL)
    return graft_info_ref (graft_results_peek (results, id));
  g_ptr_array_add (values, graft_model_get_value (results->model, id));
  run = graft_results_fetch (results, values, job, error);
  if (run == NULL || !graft_run_check (run, NULL, error))
    return NULL;
  return graft_info_ref (graft_run_get (run, values->pdata[0]));
}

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
  GRAFT_FOR_EACH_NODE (node, results->model->graph)
    {
      double time = graft_run_get_node_time (results->run, node->id);

      if (time >= 0)
        {
          results->times[node->id] = (float) time;
          results->n_run++;
        }
      else
        results->n_reused += results->times[node->id] >= 0;
    }
}

GraftResults *
graft_results_compute (const GraftModel *model, const GraftResultsRequest *request, const GraftJob *job,
                       GError **error)
{
  g_autoptr (GraftResults) results = g_atomic_rc_box_new0 (GraftResults);
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (model->graph, NULL), wanted = NULL;

  results->model = graft_model_ref (model);
  results->budget = request->budget;
  results->has_inner_random = graft_model_find_inner_random (model) != NULL;
  results->records = g_new0 (Record, graft_model_value_id_limit (model));
  results->times = g_new (float, graft_model_node_id_limit (model));
  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    results->times[id] = -1;

  record_feeds (results, request->feeds);
  if (request->previous != NULL)
    reuse_previous (results, request->previous, nodes);
  wanted = list_unknown_values (results);
  results->run = run_from_kept (
      results, (GraftRunRequest){ NULL, wanted, record_computed, results, .watch_only = TRUE }, job, error);
  if (results->run == NULL)
    return NULL;
  take_times (results);
  results->non_finite_origin = trace_non_finite (results, nodes);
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
  const Record *known = find_record (results, value);

  return known != NULL ? &known->summary : NULL;
}

GraftInfo *
graft_results_peek (const GraftResults *results, GraftId value)
{
  const Record *known = find_record (results, value);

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

GraftId
graft_results_get_non_finite_origin (const GraftResults *results)
{
  return results->non_finite_origin;
}
