/* Runs another model on the same inputs, and holds each value against its twin there. */
#include "compare/reference-private.h"
#include "run/feeds.h"
#include "run/order.h"
#include "run/random.h"
#include "run/results-reader.h"

/* Returns: (nullable): an input or a draw. To feed a value that the other model computes would make it agree.
 */
static const GraftValue *
find_fed_twin (const GraftReference *reference, const GraftValue *value)
{
  const GraftValue *twin = graft_pairing_get_value (reference->diff->pairing, value);

  return twin != NULL && twin->graph == reference->model->graph
                 && (twin->producer == NULL || graft_node_is_random (twin->producer))
             ? twin
             : NULL;
}

/* The other model gets this one's inputs, and its random draws. */
static GHashTable *
share_feeds (const GraftReference *reference, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) values = graft_model_list_inputs (model);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();

  graft_model_collect_draws (model, values);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i], *twin = find_fed_twin (reference, value);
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

static void
add_pair (GraftReference *reference, const GraftValue *value, const GraftInfo *got, const GraftInfo *want,
          const GraftVisit *visit)
{
  const GraftValue *twin = reference->counterparts[value->id].twin;
  g_autoptr (GraftInfo) own = graft_info_ref (got), other = graft_info_ref (want);
  gboolean is_output = visit == NULL && graft_value_is_output (value);

  if (graft_twins_prepare (value, &own, twin, &other) || is_output)
    graft_comparison_add (reference->comparison,
                          &(GraftPair){ value, own, other,
                                        is_output ? GRAFT_PAIRED_BY_NAME : GRAFT_PAIRED_BY_PLACE,
                                        g_str_equal (twin->name, value->name) ? NULL : twin->name, visit });
}

/* The main graph */

static gboolean
has_data (const GraftResults *results, const GraftValue *value)
{
  return value != NULL
         && (graft_results_get_summary (results, value->id) != NULL || graft_value_is_stored (value));
}

/* A twin of another shape was passed over while measuring, but between like nodes that is the fault. */
static void
settle_twin (GraftReference *reference, const GraftValue *value)
{
  const GraftValue *twin = graft_reference_find_port (reference, value);
  const GraftValue **chosen = &reference->counterparts[value->id].twin;

  if (*chosen == NULL && has_data (reference->other, twin)
      && (graft_value_is_output (value)
          || (!reference->is_meant_to_differ && !graft_value_is_stored (value)
              && g_str_equal (twin->name, value->name))))
    *chosen = twin;
}

static gboolean
compare_main (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) values = graft_model_list_computed (model),
                        twins = graft_model_list_computed (reference->model);
  g_autoptr (GraftResultsReader) own = graft_results_reader_new (reference->results, values, budget / 2);
  g_autoptr (GraftResultsReader) other = graft_results_reader_new (reference->other, twins, budget / 2);

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    if (graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value->producer == NULL)
      g_ptr_array_add (values, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      g_autoptr (GraftInfo) got = NULL, want = NULL;

      if (value->graph != model->graph)
        continue;
      settle_twin (reference, value);
      if (reference->counterparts[value->id].twin == NULL || !has_data (reference->results, value))
        {
          /* A weight that differs shows in its reader, which is the layer to name. */
          reference->comparison->n_unmatched += !graft_value_is_stored (value);
          continue;
        }
      if ((got = graft_results_reader_get (own, value, job, error)) == NULL
          || (want = graft_results_reader_get (other, reference->counterparts[value->id].twin, job, error))
                 == NULL)
        return FALSE;
      add_pair (reference, value, got, want, NULL);
    }
  return TRUE;
}

/* Inner graphs. The two models cannot run in step, so a stretch of the other's visits is held at a time. */

typedef struct
{
  GraftReference *reference;
  GHashTable *held; /* twins to a GPtrArray of their data from visit @first on, with gaps */
  guint64 first, count;
  gboolean differs;
} Stretch;

static void
unref_if_any (gpointer data)
{
  if (data != NULL)
    graft_info_unref (data);
}

static gboolean
hold (const GraftValue *twin, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  const Stretch *stretch = user_data;
  GPtrArray *visits = g_hash_table_lookup (stretch->held, twin);

  if (visits != NULL && visit->number - stretch->first < stretch->count)
    {
      g_ptr_array_set_size (visits, (int) (visit->number - stretch->first));
      g_ptr_array_add (visits, graft_info_ref (data));
    }
  return TRUE;
}

static gboolean
compare_visit (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  Stretch *stretch = user_data;
  const GPtrArray *visits =
      g_hash_table_lookup (stretch->held, stretch->reference->counterparts[value->id].twin);
  guint64 index = visit->number - stretch->first;
  const GraftMatch *match;

  if (visits == NULL || index >= visits->len || visits->pdata[index] == NULL)
    return TRUE;
  add_pair (stretch->reference, value, data, visits->pdata[index], visit);
  match = graft_reference_find_match (stretch->reference, value->id);
  stretch->differs |= match != NULL && !match->agrees;
  return TRUE;
}

/* What holding a value costs beside its elements. */
#define INFO_BYTES 512

static gboolean
compare_inside (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) values = graft_model_list_computed (model), twins = g_ptr_array_new ();
  Stretch stretch = { reference };
  guint64 n_visits = 0;
  gsize visit_size = 1;

  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i],
                       *twin = graft_pairing_get_value (reference->diff->pairing, value);
      const GraftSummary *summary =
          twin != NULL ? graft_results_get_summary (reference->other, twin->id) : NULL;

      /* The items of a sequence are compared where they are computed, and not again in every trip. */
      if (value->graph == model->graph || summary == NULL || summary->is_container
          || graft_value_is_stored (value))
        continue;
      reference->counterparts[value->id].twin = twin;
      g_ptr_array_add (twins, (gpointer) twin);
      visit_size += summary->size + INFO_BYTES;
      n_visits = MAX (n_visits, graft_results_count_entries (reference->results, value->graph->id));
    }
  stretch.count = CLAMP (budget / visit_size, 1, G_MAXINT);
  for (; stretch.first < n_visits && !(stretch.differs && reference->is_meant_to_differ);
       stretch.first += stretch.count)
    {
      g_autoptr (GHashTable) held =
          g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

      for (guint i = 0; i < twins->len; i++)
        g_hash_table_insert (held, twins->pdata[i], g_ptr_array_new_with_free_func (unref_if_any));
      stretch.held = held;
      if (!graft_results_replay (reference->other, hold, &stretch, job, error)
          || !graft_results_replay (reference->results, compare_visit, &stretch, job, error))
        return FALSE;
    }
  return TRUE;
}

/* The whole */

static void
note_obstacle (GraftReference *reference, const GError *reason)
{
  graft_fail (&reference->obstacle, GRAFT_ERROR_REFUSED,
              _ ("The other model does not run on these inputs. %s"), reason->message);
}

static gboolean
run_other (GraftReference *reference, gsize budget, const GraftJob *job)
{
  g_autoptr (GError) reason = NULL;
  g_autoptr (GHashTable) feeds = share_feeds (reference, &reason);
  const GArray *faults;

  if (feeds != NULL)
    reference->other =
        graft_results_compute (reference->model, &(GraftResultsRequest){ feeds, NULL, budget }, job, &reason);
  faults = reference->other != NULL ? graft_results_get_faults (reference->other) : NULL;
  if (faults == NULL || faults->len > 0)
    note_obstacle (reference, faults == NULL ? reason : g_array_index (faults, GraftRunFault, 0).error);
  return reference->other != NULL;
}

static guint
count_missed_outputs (const GraftReference *reference)
{
  const GraftGraph *own = graft_results_get_model (reference->results)->graph,
                   *other = reference->model->graph;
  g_autoptr (GHashTable) twins = g_hash_table_new (NULL, NULL);
  guint count = 0;

  for (guint i = 0; i < graft_graph_count (own, GRAFT_ROLE_OUTPUT); i++)
    {
      GraftId output = graft_graph_get_entry (own, GRAFT_ROLE_OUTPUT, i)->value->id;

      if (graft_comparison_find (reference->comparison, output) != NULL)
        g_hash_table_add (twins, (gpointer) reference->counterparts[output].twin);
    }
  for (guint i = 0; i < graft_graph_count (other, GRAFT_ROLE_OUTPUT); i++)
    count += !g_hash_table_contains (twins, graft_graph_get_entry (other, GRAFT_ROLE_OUTPUT, i)->value);
  return count;
}

gboolean
graft_reference_match_model (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autofree double *own_noise = NULL;

  reference->diff = graft_diff_new (reference->model, model, job, error);
  if (reference->diff == NULL)
    return FALSE;
  reference->is_meant_to_differ =
      graft_model_is_quantized (model) || graft_model_is_quantized (reference->model)
      || graft_model_suggest_tolerance (model) != graft_model_suggest_tolerance (reference->model);
  if (!run_other (reference, budget / 2, job))
    {
      g_clear_pointer (&reference->comparison, graft_comparison_free);
      return graft_job_check (job, error);
    }
  own_noise = graft_reference_measure_nodes (reference, budget / 2, job, error);
  if (own_noise == NULL || !compare_main (reference, budget / 2, job, error)
      || !compare_inside (reference, budget / 2, job, error)
      || !graft_quantizers_examine_results (reference->results, budget / 2, reference->quantizer_faults, job,
                                            error))
    return FALSE;
  reference->n_outputs_missed = count_missed_outputs (reference);
  if (graft_comparison_finish (reference->comparison,
                               reference->obstacle == NULL ? &reference->obstacle : NULL))
    graft_reference_rank_nodes (reference, own_noise);
  else
    g_clear_pointer (&reference->comparison, graft_comparison_free);
  return TRUE;
}
