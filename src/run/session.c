#include "run/session.h"

#include "ops/nn/quantized/integer-layer.h"
#include "run/feeds.h"
#include "run/step.h"

struct _GraftSession
{
  const GraftModel *model;
  GraftPlan *plan;
  GraftMachine machine;
  gboolean watched_inside; /* what the inner plans are scheduled for */
};

struct _GraftRun
{
  GHashTable *results; /* value ids to GraftInfo */
  GArray *faults;
  GraftId n_times;
  float *node_times;
  GHashTable *entries; /* see GraftMachine */
};

GHashTable *
graft_feeds_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) graft_info_unref);
}

/* Results */

static void
clear_fault (gpointer data)
{
  GraftRunFault *fault = data;

  g_error_free (fault->error);
  g_ptr_array_unref (fault->inputs);
}

static GraftRun *
run_new (const GraftModel *model)
{
  GraftRun *run = g_new0 (GraftRun, 1);

  run->results = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) graft_info_unref);
  run->faults = g_array_new (FALSE, FALSE, sizeof (GraftRunFault));
  g_array_set_clear_func (run->faults, clear_fault);
  run->entries = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  run->n_times = graft_model_node_id_limit (model);
  run->node_times = g_new (float, run->n_times);
  for (GraftId id = 0; id < run->n_times; id++)
    run->node_times[id] = -1;
  return run;
}

void
graft_run_free (GraftRun *run)
{
  g_hash_table_unref (run->results);
  g_array_unref (run->faults);
  g_hash_table_unref (run->entries);
  g_free (run->node_times);
  g_free (run);
}

/* @step: (nullable). @error: (transfer full) */
static void
add_fault (GraftRun *run, const GraftPlanStep *step, GraftMachine *machine, GError *error)
{
  GraftRunFault fault = machine->fault;

  machine->fault = (GraftRunFault){ 0 };
  fault.node = step != NULL ? step->node->id : 0;
  fault.error = error;
  if (fault.inputs == NULL)
    fault.inputs = graft_info_array_new ();
  g_array_append_val (run->faults, fault);
}

GraftInfo *
graft_run_get (const GraftRun *run, const GraftValue *value)
{
  return g_hash_table_lookup (run->results, GUINT_TO_POINTER (value->id));
}

const GArray *
graft_run_get_faults (const GraftRun *run)
{
  return run->faults;
}

double
graft_run_get_node_time (const GraftRun *run, GraftId node)
{
  return node < run->n_times ? run->node_times[node] : -1;
}

guint64
graft_run_count_entries (const GraftRun *run, const GraftGraph *graph)
{
  const guint64 *count = g_hash_table_lookup (run->entries, GUINT_TO_POINTER (graph->id));

  return count != NULL ? *count : graph == graph->model->graph;
}

gboolean
graft_run_check (const GraftRun *run, GraftId *node, GError **error)
{
  const GraftRunFault *first = run->faults->len > 0 ? &g_array_index (run->faults, GraftRunFault, 0) : NULL;

  if (node != NULL)
    *node = first != NULL ? first->node : 0;
  if (first != NULL)
    g_propagate_error (error, g_error_copy (first->error));
  return first == NULL;
}

/* Sessions */

GraftSession *
graft_session_new (const GraftModel *model, guint threads)
{
  GraftSession *session = g_new0 (GraftSession, 1);

  session->model = graft_model_ref (model);
  session->plan = graft_plan_new (model->graph, NULL, NULL);
  session->machine.expansions = g_hash_table_new (NULL, NULL);
  session->machine.pool = threads != 1 ? graft_pool_new (threads) : NULL;
  return session;
}

void
graft_session_free (GraftSession *session)
{
  graft_plan_free (session->plan);
  g_hash_table_unref (session->machine.expansions);
  graft_shapes_unref (session->machine.shapes);
  g_clear_pointer (&session->machine.pool, graft_pool_free);
  graft_model_unref ((GraftModel *) session->model);
  g_free (session);
}

void
graft_session_set_frugal (GraftSession *session, gboolean frugal)
{
  session->machine.frugal = frugal;
}

void
graft_session_allow_integer_layers (GraftSession *session)
{
  for (GraftPlanStep *step = session->plan->steps; step < session->plan->steps + session->plan->n_steps;
       step++)
    step->can_read_codes = step->repeatable && graft_integer_layer_can_be (step->node);
}

static gboolean
take_feeds (GraftPlan *plan, GHashTable *feeds, GError **error)
{
  GHashTableIter iter;
  gpointer name, data;

  if (feeds == NULL)
    return TRUE;
  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &data);)
    {
      const GraftValue *value = graft_graph_find_local (plan->graph, name);
      GraftPlanSlot *slot;

      if (value == NULL)
        return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The model has no value named “%s”"),
                           (const char *) name);
      if (!graft_feed_check (value, data, error))
        return FALSE;
      slot = graft_plan_get_slot (plan, value);
      slot->given = TRUE;
      slot->data = graft_info_ref (data);
    }
  return TRUE;
}

static gboolean
mark_wanted (GraftPlan *plan, const GPtrArray *wanted, GError **error)
{
  for (guint i = 0; wanted == NULL && i < graft_graph_count (plan->graph, GRAFT_ROLE_OUTPUT); i++)
    plan->outputs[i]->wanted = TRUE;
  for (guint i = 0; wanted != NULL && i < wanted->len; i++)
    {
      const GraftValue *value = wanted->pdata[i];

      if (value->graph != plan->graph)
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("“%s” is inside a branch, loop or function, so it has no single value to show"),
                           value->name);
      graft_plan_get_slot (plan, value)->wanted = TRUE;
    }
  return TRUE;
}

static gboolean
check_inputs_given (const GraftPlan *plan, GError **error)
{
  for (guint i = 0; i < graft_graph_count (plan->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftPlanSlot *slot = plan->inputs[i];

      if (slot->needed && !slot->given && slot->weight == NULL && slot->producer == NULL)
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("No data was given for the input “%s”"),
                           slot->value->name);
    }
  return TRUE;
}

static gboolean
prepare (GraftPlan *plan, const GraftRunRequest *request, GError **error)
{
  for (guint i = 0; i < plan->slots->len; i++)
    {
      GraftPlanSlot *slot = plan->slots->pdata[i];

      slot->given = slot->wanted = FALSE;
      slot->transient = request->watch_only;
    }
  if (!take_feeds (plan, request->feeds, error) || !mark_wanted (plan, request->wanted, error))
    return FALSE;
  graft_plan_schedule (plan,
                       request->watch != NULL || request->watch_inside != NULL || request->overrides != NULL);
  return check_inputs_given (plan, error);
}

static void
apply_overrides (const GraftPlanStep *step, GHashTable *overrides, gboolean frugal)
{
  for (guint i = 0; overrides != NULL && i < step->node->n_outputs; i++)
    {
      GraftPlanSlot *slot = step->writes[i];
      GraftInfo *data = slot != NULL ? g_hash_table_lookup (overrides, slot->value->name) : NULL;

      /* Kernels may have cached what they made of a constant. */
      if (data != NULL && (frugal || !slot->constant))
        {
          graft_info_unref (slot->data);
          slot->data = graft_info_ref (data);
        }
    }
}

/* Returns: %FALSE if cancelled */
static gboolean
run_steps (GraftSession *session, const GraftRunRequest *request, GraftRun *run, GError **error)
{
  GraftPlan *plan = session->plan;
  guint n_done = 0, reported_percent = G_MAXUINT;

  for (GraftPlanStep *step = plan->steps; step < plan->steps + plan->n_steps; step++)
    {
      GError *fault = NULL;
      GraftOutcome result;
      guint percent;

      if (!step->needed)
        continue;
      percent = (guint) (n_done++ * 100ULL / plan->n_needed);
      if (percent != reported_percent)
        graft_job_report (session->machine.job, (reported_percent = percent) / 100.0,
                          _ ("Running the model"));

      result = graft_plan_step_run (step, &session->machine, &fault);
      if (g_error_matches (fault, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        {
          g_propagate_error (error, fault);
          return FALSE;
        }
      if (session->machine.stopped)
        {
          g_clear_error (&fault);
          break;
        }
      if (result == GRAFT_OUTCOME_FAILED)
        add_fault (run, step, &session->machine, fault);
      else if (result == GRAFT_OUTCOME_DONE)
        apply_overrides (step, request->overrides, session->machine.frugal);
      graft_plan_step_finish (step, &session->machine);
    }
  return TRUE;
}

static void
collect_results (GraftSession *session, GraftRun *run)
{
  for (guint i = 0; i < session->plan->slots->len; i++)
    {
      GraftPlanSlot *slot = session->plan->slots->pdata[i];
      GError *fault = NULL;

      if (!slot->wanted || slot->transient)
        continue;
      if (graft_plan_slot_fill (slot, NULL, &session->machine, &fault) == GRAFT_OUTCOME_FAILED)
        add_fault (run, NULL, &session->machine, fault);
      else if (slot->data != NULL)
        g_hash_table_insert (run->results, GUINT_TO_POINTER (slot->value->id), graft_info_ref (slot->data));
    }
}

static void
start_run (GraftSession *session, const GraftRunRequest *request, GraftRun *run, const GraftJob *job)
{
  GraftMachine *machine = &session->machine;

  if (machine->frugal || session->watched_inside != (request->watch_inside != NULL))
    {
      for (guint i = 0; i < session->plan->n_steps; i++)
        g_clear_pointer (&session->plan->steps[i].inner_plans, g_ptr_array_unref);
      machine->n_expanded = 0;
      machine->loop_bytes = 0;
    }
  session->watched_inside = request->watch_inside != NULL;
  machine->job = job;
  machine->n_runs++;
  machine->request = request;
  machine->entries = run->entries;
  machine->node_times = run->node_times;
  machine->stopped = FALSE;
}

GraftRun *
graft_session_run (GraftSession *session, const GraftRunRequest *request, const GraftJob *job, GError **error)
{
  g_autoptr (GraftRun) run = run_new (session->model);
  gboolean finished;

  start_run (session, request, run, job);
  finished = prepare (session->plan, request, error) && run_steps (session, request, run, error);
  if (finished)
    collect_results (session, run);
  graft_plan_empty_slots (session->plan);
  g_clear_pointer (&session->machine.fault.inputs, g_ptr_array_unref);
  session->machine.job = NULL;
  return finished ? g_steal_pointer (&run) : NULL;
}
