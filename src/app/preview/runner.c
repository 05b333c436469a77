#include "app/preview/runner.h"

#include "app/preview/run-job.h"
#include "app/shell/worker.h"
#include "model/io.h"
#include "run/changes.h"
#include "view/labels.h"

struct _GraftRunner
{
  GObject parent_instance;

  GraftWorkspace *workspace; /* owns this */
  GraftModel *model;         /* the document's, as last seen */
  GraftRunSettings settings;
  GraftCompareTarget target;
  GCancellable *running; /* nullable */

  GraftResults *results;
  GraftReference *reference;
  GraftRunExtras *extras;
  GPtrArray *labels; /* nullable */
  GHashTable *sizes; /* the preview sizes of the last run */
  gboolean inputs_changed, follows_next_edit;
  guint8 *unchanged; /* by value id of @model; %NULL unless the results are outdated */
};

G_DEFINE_FINAL_TYPE (GraftRunner, graft_runner, G_TYPE_OBJECT)

static guint changed_signal, finished_signal;

/* What is stale */

static gboolean
sizes_differ (GHashTable *a, GHashTable *b)
{
  GHashTableIter iter;
  gpointer symbol, size;

  for (g_hash_table_iter_init (&iter, a); g_hash_table_iter_next (&iter, &symbol, &size);)
    if (!g_hash_table_contains (b, symbol) || !g_int64_equal (size, g_hash_table_lookup (b, symbol)))
      return TRUE;
  return g_hash_table_size (a) != g_hash_table_size (b);
}

static void
mark_stale (GraftRunner *self)
{
  GraftDocument *document = graft_workspace_get_document (self->workspace);
  g_autoptr (GHashTable) changed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);

  g_clear_pointer (&self->unchanged, g_free);
  if (self->results != NULL)
    {
      if (self->inputs_changed || sizes_differ (self->sizes, graft_document_get_preview_sizes (document)))
        for (guint i = 0; i < inputs->len; i++)
          g_hash_table_add (changed, GUINT_TO_POINTER (((GraftValue *) inputs->pdata[i])->id));
      if (g_hash_table_size (changed) > 0 || graft_results_get_model (self->results) != self->model)
        self->unchanged =
            graft_model_mark_unchanged (graft_results_get_model (self->results), self->model, changed);
    }
  g_signal_emit (self, changed_signal, 0);
}

gboolean
graft_runner_is_stale (GraftRunner *self, const GraftValue *value)
{
  return self->unchanged != NULL && !self->unchanged[value->id];
}

gboolean
graft_runner_is_node_stale (GraftRunner *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_runner_is_stale (self, node->outputs[i]))
      return TRUE;
  return FALSE;
}

gboolean
graft_runner_is_outdated (GraftRunner *self)
{
  return self->unchanged != NULL;
}

static gboolean
has_stale (GraftRunner *self)
{
  if (self->unchanged == NULL)
    return FALSE;
  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    if (graft_runner_is_node_stale (self, node))
      return TRUE;
  return FALSE;
}

/* A source belongs to its input, whatever that is renamed to. */
static void
carry_sources_over (GraftRunner *self, const GraftModel *model)
{
  g_autoptr (GraftInputs) old = graft_inputs_copy (self->settings.inputs);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  g_hash_table_remove_all (self->settings.inputs->sources);
  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftValue *was = self->model != NULL ? graft_model_get_value (self->model, input->id) : NULL;
      const GraftSource *source = g_hash_table_lookup (old->sources, was != NULL ? was->name : input->name);

      if (source != NULL)
        graft_inputs_set_source (self->settings.inputs, input->name, source);
    }
}

/* Also called for every change of the shapes, since those follow the preview sizes. */
static void
follow_document (GraftRunner *self, GraftDocument *document)
{
  GraftModel *model = graft_model_ref (graft_document_get_model (document));

  carry_sources_over (self, model);
  g_clear_pointer (&self->model, graft_model_unref);
  self->model = model;
  mark_stale (self);
  if (self->follows_next_edit && graft_runner_is_outdated (self))
    graft_runner_run (self, GRAFT_AIM_NOTHING);
}

static void
cancel_run (GraftRunner *self)
{
  g_cancellable_cancel (self->running);
  g_clear_object (&self->running);
}

static void
forget_results (GraftRunner *self)
{
  cancel_run (self);
  g_clear_pointer (&self->results, graft_results_unref);
  g_clear_pointer (&self->reference, graft_reference_unref);
  g_clear_pointer (&self->model, graft_model_unref);
  g_clear_pointer (&self->unchanged, g_free);
  g_array_set_size (self->extras->quantizer_faults, 0);
  g_clear_pointer (&self->extras->photo, graft_tensor_unref);
}

/* Running */

#define SWAP(a, b)                                                                                           \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    gpointer swapped = (a);                                                                                  \
    (a) = (b);                                                                                               \
    (b) = swapped;                                                                                           \
  }                                                                                                          \
  G_STMT_END

static void
run_done (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  GraftRunner *self = graft_runner_of (window_job->workspace);
  GraftRunJob *run = data;

  if (!graft_job_check (window_job->job, NULL))
    return;
  if (error != NULL)
    {
      graft_workspace_show_error (
          self->workspace, run->results != NULL ? _ ("Could Not Compare") : _ ("Could Not Run the Model"),
          error);
      if (run->results == NULL)
        return;
      run->target.kind = GRAFT_COMPARE_NOTHING;
    }
  SWAP (self->results, run->results);
  SWAP (self->reference, run->reference);
  SWAP (self->extras, run->extras);
  SWAP (self->sizes, run->sizes);
  SWAP (self->target.path, run->target.path);
  self->target.kind = run->target.kind;
  self->inputs_changed = FALSE;
  mark_stale (self);
  g_signal_emit (self, finished_signal, 0, run->aim);
}

static void
start (GraftRunner *self, GraftRunAim aim, GraftCompareTarget target, gboolean afresh)
{
  GraftDocument *document = graft_workspace_get_document (self->workspace);
  g_autoptr (GError) error = NULL;
  GraftRunJob *run;

  cancel_run (self);
  self->follows_next_edit = FALSE;
  if (!graft_model_check_source (self->model, &error))
    {
      graft_workspace_show_error (self->workspace, _ ("Could Not Run the Model"), error);
      return;
    }
  run = g_new (GraftRunJob, 1);
  *run = (GraftRunJob){
    .aim = aim,
    .model = graft_model_ref (self->model),
    .settings = { graft_inputs_copy (self->settings.inputs), self->settings.budget,
                  self->settings.tolerance },
    .sizes = g_hash_table_ref (graft_document_get_preview_sizes (document)),
    .target = { target.kind, g_strdup (target.path) },
    .previous = self->results != NULL && !afresh ? graft_results_ref (self->results) : NULL,
    .extras = graft_run_extras_new (),
  };
  if (target.kind == GRAFT_COMPARE_AS_OPENED)
    run->other = graft_model_ref (graft_history_get_first_model (graft_document_get_history (document)));

  self->running = g_object_ref (graft_workspace_start_job (self->workspace, _ ("Running"), graft_run_job_work,
                                                           run_done, run, graft_run_job_free));
}

void
graft_runner_run (GraftRunner *self, GraftRunAim aim)
{
  start (self, aim, self->target, aim == GRAFT_AIM_RESULTS && !has_stale (self));
}

void
graft_runner_follow_next_edit (GraftRunner *self)
{
  self->follows_next_edit = TRUE;
}

void
graft_runner_compare (GraftRunner *self, GraftCompareKind kind, const char *path)
{
  if (kind != GRAFT_COMPARE_NOTHING)
    {
      start (self, GRAFT_AIM_RESULTS, (GraftCompareTarget){ kind, (char *) path }, FALSE);
      return;
    }
  cancel_run (self);
  self->target.kind = kind;
  g_clear_pointer (&self->reference, graft_reference_unref);
  g_signal_emit (self, changed_signal, 0);
}

/* Reading and setting */

char *
graft_runner_dup_reference_name (GraftRunner *self)
{
  return self->target.path != NULL ? g_filename_display_basename (self->target.path)
                                   : g_strdup (_ ("As Opened"));
}

const GraftRunSettings *
graft_runner_get_settings (GraftRunner *self)
{
  return &self->settings;
}

void
graft_runner_set_settings (GraftRunner *self, const GraftRunSettings *settings)
{
  GraftInputs *inputs = graft_inputs_copy (settings->inputs);

  cancel_run (self);
  graft_inputs_free (self->settings.inputs);
  self->settings = (GraftRunSettings){ inputs, settings->budget, settings->tolerance };
  self->inputs_changed = TRUE;
  mark_stale (self);
}

GraftResults *
graft_runner_get_results (GraftRunner *self)
{
  return self->results;
}

GraftReference *
graft_runner_get_reference (GraftRunner *self)
{
  return self->reference;
}

const GPtrArray *
graft_runner_get_notices (GraftRunner *self)
{
  return self->extras->notices;
}

const GraftInputs *
graft_runner_get_used_inputs (GraftRunner *self)
{
  return self->extras->inputs;
}

gboolean
graft_runner_has_random_inputs (GraftRunner *self)
{
  return self->extras->has_random_inputs;
}

const GArray *
graft_runner_get_quantizer_faults (GraftRunner *self)
{
  return self->extras->quantizer_faults;
}

GraftTensor *
graft_runner_get_photo (GraftRunner *self, GraftId *input)
{
  *input = self->extras->photo_input;
  return self->extras->photo;
}

GPtrArray *
graft_runner_dup_labels (GraftRunner *self)
{
  return self->labels != NULL ? g_ptr_array_ref (self->labels) : graft_model_dup_labels (self->model);
}

void
graft_runner_set_labels (GraftRunner *self, GPtrArray *labels)
{
  g_clear_pointer (&self->labels, g_ptr_array_unref);
  self->labels = g_ptr_array_ref (labels);
  g_signal_emit (self, changed_signal, 0);
}

const GraftRunFault *
graft_runner_find_fault (GraftRunner *self, const GraftNode *node)
{
  const GArray *faults = self->results != NULL ? graft_results_get_faults (self->results) : NULL;

  for (guint i = 0; faults != NULL && i < faults->len; i++)
    {
      const GraftRunFault *fault = &g_array_index (faults, GraftRunFault, i);

      if ((fault->node == node->id || fault->culprit == node->id) && !graft_runner_is_node_stale (self, node))
        return fault;
    }
  return NULL;
}

static void
graft_runner_finalize (GObject *object)
{
  GraftRunner *self = GRAFT_RUNNER (object);

  forget_results (self);
  graft_inputs_free (self->settings.inputs);
  g_hash_table_unref (self->sizes);
  graft_run_extras_free (self->extras);
  g_clear_pointer (&self->labels, g_ptr_array_unref);
  g_free (self->target.path);
  G_OBJECT_CLASS (graft_runner_parent_class)->finalize (object);
}

static void
graft_runner_class_init (GraftRunnerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_runner_finalize;
  changed_signal =
      g_signal_new ("changed", GRAFT_TYPE_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  finished_signal = g_signal_new ("finished", GRAFT_TYPE_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_INT);
}

static void
graft_runner_init (GraftRunner *self)
{
  self->settings =
      (GraftRunSettings){ graft_inputs_new (), GRAFT_DEFAULT_RESULTS_BUDGET, GRAFT_DEFAULT_TOLERANCE };
  self->extras = graft_run_extras_new ();
  self->sizes = g_hash_table_new (NULL, NULL);
}

GraftRunner *
graft_runner_of (GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftRunner *self = g_object_get_data (G_OBJECT (workspace), "graft-runner");

  if (self != NULL)
    return self;
  self = g_object_new (GRAFT_TYPE_RUNNER, NULL);
  self->workspace = workspace;
  self->model = graft_model_ref (graft_document_get_model (document));
  g_object_set_data_full (G_OBJECT (workspace), "graft-runner", self, g_object_unref);
  g_signal_connect_object (document, "reloaded", G_CALLBACK (forget_results), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "shapes-changed", G_CALLBACK (follow_document), self, G_CONNECT_SWAPPED);
  return self;
}
