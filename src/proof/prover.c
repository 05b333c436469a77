#include "proof/prover.h"

#include "run/describe.h"
#include "run/feeds.h"

#include <math.h>

#define MAX_TOLD_BRANCHES 5

gboolean
graft_prover_fits (GHashTable *feeds, const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *data = g_hash_table_lookup (feeds, ((GraftValue *) inputs->pdata[i])->name);

      if (data == NULL || !graft_feed_check (inputs->pdata[i], data, NULL))
        return FALSE;
    }
  return TRUE;
}

GHashTable *
graft_prover_adapt_feeds (GHashTable *feeds, const GraftModel *model)
{
  GHashTable *adapted = graft_feeds_new ();
  GHashTableIter iter;
  gpointer name, data;

  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &data);)
    {
      const GraftValue *input = graft_graph_find_local (model->graph, name);
      GraftInfo *converted = input != NULL ? graft_feed_adapt (input, data, NULL, NULL) : NULL;

      g_hash_table_insert (adapted, g_strdup (name), converted != NULL ? converted : graft_info_ref (data));
    }
  return adapted;
}

GHashTable *
graft_prover_list_pinned_symbols (const GraftModel *before, const GraftModel *after)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (before);
  GHashTable *symbols = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftEntry *entry = graft_value_find_entry (inputs->pdata[i], GRAFT_ROLE_INPUT);
      const GraftValue *twin = graft_graph_find_local (after->graph, entry->value->name);
      const GraftEntry *changed = twin != NULL ? graft_value_find_entry (twin, GRAFT_ROLE_INPUT) : NULL;

      for (int axis = 0; changed != NULL && axis < MIN (entry->type->rank, changed->type->rank); axis++)
        {
          const char *symbol = graft_dim_get_symbol (entry->type->dims[axis]);

          if (symbol != NULL && changed->type->dims[axis].value > 0)
            g_hash_table_insert (symbols, (gpointer) symbol, &changed->type->dims[axis].value);
        }
    }
  return symbols;
}

GraftRun *
graft_proof_run (const GraftModel *model, GraftRunRequest request, const GraftJob *job, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 0);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GHashTable) selected = graft_feeds_new ();

  for (guint i = 0; i < inputs->len; i++)
    {
      const char *name = ((GraftValue *) inputs->pdata[i])->name;
      const GraftInfo *data = g_hash_table_lookup (request.feeds, name);

      if (data != NULL)
        g_hash_table_insert (selected, g_strdup (name), graft_info_ref (data));
    }
  request.feeds = selected;
  graft_session_set_frugal (session, TRUE);
  return graft_session_run (session, &request, job, error);
}

void
graft_run_collect_outputs (const GraftRun *run, const GraftModel *model, GHashTable *outputs)
{
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *output = graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value;

      g_hash_table_insert (outputs, g_strdup (output->name), graft_info_ref (graft_run_get (run, output)));
    }
}

gboolean
graft_proof_run_model (const GraftModel *model, GHashTable *feeds, GHashTable *outputs, const GraftJob *job,
                       GError **error)
{
  g_autoptr (GraftRun) run = graft_proof_run (model, (GraftRunRequest){ feeds }, job, error);

  if (run == NULL || !graft_run_check (run, NULL, error))
    return FALSE;
  graft_run_collect_outputs (run, model, outputs);
  return TRUE;
}

GraftRun *
graft_prover_run (GraftProver *prover, const GraftModel *model, GraftRunRequest request, GError **error)
{
  GraftRun *run = graft_proof_run (model, request, &prover->quiet, error);
  g_autoptr (GPtrArray) graphs = NULL;

  if (run == NULL || model != prover->before || !graft_run_check (run, NULL, NULL))
    return run;
  graphs = graft_model_list_graphs (model);
  for (guint i = 0; i < graphs->len; i++)
    if (graft_run_count_entries (run, graphs->pdata[i]) > 0)
      g_hash_table_add (prover->entered, GUINT_TO_POINTER (((GraftGraph *) graphs->pdata[i])->id));
  return run;
}

GraftDifference
graft_prover_judge (GraftProver *prover, const GraftValue *value, const GraftInfo *got, const GraftInfo *want)
{
  GraftDifference difference = graft_compare (got, want, prover->tolerance);
  double relative_error = pow (10, -difference.sqnr_db / 20);
  gboolean floats = graft_dtype_is_float (got->dtype) && graft_dtype_is_float (want->dtype);

  if (prover->claim->kind == GRAFT_CLAIM_WITHIN_ERROR && (floats || got->tensor == NULL))
    difference.agrees = difference.max_error == 0 || relative_error <= prover->claim->allowed_error;
  else if (got->tensor != NULL && got->dtype != want->dtype)
    difference.agrees = difference.comparable = FALSE;
  if (difference.agrees && graft_value_is_output (value))
    graft_verdict_add_output (prover->verdict, value->name, difference.max_error, relative_error);
  return difference;
}

char *
graft_prover_describe (const GraftValue *value, const GraftInfo *got, const GraftInfo *want,
                       const GraftDifference *difference)
{
  g_autofree char *place = graft_describe_place (value);
  g_autofree char *how = graft_describe_difference (got, want, difference);

  return g_strdup_printf ("%s: %s", place, how);
}

GraftTrialResult
graft_prover_refute (GraftProver *prover, const GraftValue *value, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  graft_verdict_set (prover->verdict, GRAFT_VERDICT_REFUTED, "%s", text);
  if (value != NULL && value->producer != NULL)
    prover->verdict->node = value->producer->id;
  return GRAFT_TRIAL_ENDS;
}

GraftTrialResult
graft_prover_give_up_sample (GraftProver *prover, const GError *reason)
{
  if (prover->obstacle == NULL && reason != NULL)
    prover->obstacle = g_error_copy (reason);
  return graft_job_check (prover->job, NULL) ? GRAFT_TRIAL_SILENT : GRAFT_TRIAL_ENDS;
}

GraftTrialResult
graft_prover_count_sample (GraftProver *prover, char *phrase)
{
  prover->n_agreed++;
  g_ptr_array_add (prover->verdict->tried, phrase);
  return GRAFT_TRIAL_AGREES;
}

static gboolean
was_entered (const GraftProver *prover, const GraftGraph *graph)
{
  return graph == prover->before->graph
         || g_hash_table_contains (prover->entered, GUINT_TO_POINTER (graph->id));
}

static const char *
get_attribute_name (const GraftGraph *graph)
{
  for (const GraftAttr *attr = graph->owner->attrs; attr < graph->owner->attrs + graph->owner->n_attrs;
       attr++)
    for (guint i = 0; graft_attr_has_graphs (attr) && i < attr->count; i++)
      if (attr->graphs[i] == graph)
        return attr->name;
  return graph->name;
}

gboolean
graft_prover_find_unreached (GraftProver *prover, gboolean tell)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (prover->before);
  guint count = 0;

  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *graph = graphs->pdata[i];

      if (graph->owner == NULL || was_entered (prover, graph) || !was_entered (prover, graph->owner->graph))
        continue;
      if (count++ < MAX_TOLD_BRANCHES && tell)
        graft_verdict_add_unreached (prover->verdict, _ ("No sample went through the %s of “%s”."),
                                     get_attribute_name (graph), graft_node_get_label (graph->owner));
    }
  if (count > MAX_TOLD_BRANCHES && tell)
    graft_verdict_add_unreached (prover->verdict,
                                 g_dngettext (GETTEXT_PACKAGE, "%u more branch was not reached.",
                                              "%u more branches were not reached.",
                                              count - MAX_TOLD_BRANCHES),
                                 count - MAX_TOLD_BRANCHES);
  return count > 0;
}
