#include "app/preview/runner.h"

#include "app/shell/window-job.h"
#include "model/io.h"
#include "run/changes.h"
#include "view/labels.h"
#include "view/photo.h"

typedef struct
{
  GraftCompareKind kind;
  char *path;
} Target;

/* What a run gives beside its results. */
typedef struct
{
  GPtrArray *notices;
  gboolean has_random_inputs;
  GArray *quantizer_faults;
  GraftTensor *photo; /* nullable */
  GraftId photo_input;
} Extras;

struct _GraftRunner
{
  GObject parent_instance;

  GraftWorkspace *workspace; /* owns this */
  GraftModel *model;         /* the document's, as last seen */
  GraftRunSettings settings;
  Target target;
  GCancellable *running; /* nullable */

  GraftResults *results;
  GraftReference *reference;
  Extras *extras;
  GPtrArray *labels; /* nullable */
  GHashTable *sizes; /* the preview sizes of the last run */
  gboolean inputs_changed, follows_next_edit;
  guint8 *unchanged; /* by value id of @model; %NULL unless the results are outdated */
};

G_DEFINE_FINAL_TYPE (GraftRunner, graft_runner, G_TYPE_OBJECT)

static guint changed_signal, finished_signal;

/* Everything that a worker reads and writes. */
typedef struct
{
  GraftWindowJob *window_job;
  GraftRunAim aim;
  GraftModel *model, *other;
  GraftRunSettings settings;
  GHashTable *sizes;
  Target target;
  GraftResults *previous, *results;
  GraftReference *reference;
  Extras *extras;
} Work;

static Extras *
extras_new (void)
{
  Extras *extras = g_new0 (Extras, 1);

  extras->notices = g_ptr_array_new_with_free_func (g_free);
  extras->quantizer_faults = g_array_new (FALSE, FALSE, sizeof (GraftQuantizerFault));
  return extras;
}

static void
extras_free (Extras *extras)
{
  g_ptr_array_unref (extras->notices);
  g_array_unref (extras->quantizer_faults);
  g_clear_pointer (&extras->photo, graft_tensor_unref);
  g_free (extras);
}

static void
work_free (Work *work)
{
  graft_window_job_free (work->window_job);
  graft_model_unref (work->model);
  graft_inputs_free (work->settings.inputs);
  g_hash_table_unref (work->sizes);
  extras_free (work->extras);
  g_clear_pointer (&work->other, graft_model_unref);
  g_clear_pointer (&work->previous, graft_results_unref);
  g_clear_pointer (&work->results, graft_results_unref);
  g_clear_pointer (&work->reference, graft_reference_unref);
  g_free (work->target.path);
  g_free (work);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Work, work_free)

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

static gboolean
compare (Work *work, GError **error)
{
  GraftReferenceRequest request = { NULL, work->other, work->settings.tolerance, work->settings.budget };

  if (work->target.kind == GRAFT_COMPARE_NOTHING)
    return TRUE;
  if (work->target.kind == GRAFT_COMPARE_ARRAYS)
    request.path = work->target.path;
  else if (work->target.kind == GRAFT_COMPARE_MODEL_FILE
           && (request.model = work->other =
                   graft_model_load (work->target.path, work->window_job->job, error))
                  == NULL)
    return FALSE;
  if (request.model != NULL && request.tolerance == GRAFT_DEFAULT_TOLERANCE)
    request.tolerance =
        MAX (graft_model_suggest_tolerance (request.model), graft_model_suggest_tolerance (work->model));
  work->reference = graft_reference_new (work->results, &request, work->window_job->job, error);
  return work->reference != NULL;
}

static GHashTable *
load_inputs (Work *work, GError **error)
{
  GraftInputs *inputs = work->settings.inputs;
  g_autoptr (GPtrArray) values = graft_model_list_inputs (work->model);
  GHashTableIter iter;
  gpointer symbol, size;

  for (g_hash_table_iter_init (&iter, work->sizes); g_hash_table_iter_next (&iter, &symbol, &size);)
    graft_inputs_set_symbol (inputs, symbol, *(gint64 *) size);
  if (inputs->path == NULL && work->target.kind == GRAFT_COMPARE_ARRAYS
      && graft_references_hold_inputs (work->target.path, work->model))
    {
      inputs->path = g_strdup (work->target.path);
      inputs->holds_references = TRUE;
      g_ptr_array_add (work->extras->notices, g_strdup (_ ("Inputs from the references.")));
    }
  work->extras->has_random_inputs =
      values->len > 0 && inputs->path == NULL && g_hash_table_size (inputs->sources) == 0;
  if (work->extras->has_random_inputs)
    g_ptr_array_add (work->extras->notices, g_strdup (_ ("Random inputs.")));
  return graft_inputs_load (inputs, work->model, work->extras->notices, error);
}

static void
restore_photo (Work *work)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (work->model);

  for (guint i = 0; i < inputs->len && work->extras->photo == NULL; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *data = graft_results_peek (work->results, input->id);
      const GraftSource *source = g_hash_table_lookup (work->settings.inputs->sources, input->name);
      gboolean is_image =
          source != NULL && source->kind == GRAFT_SOURCE_FILE && graft_path_is_image (source->text);

      if (data != NULL && data->tensor != NULL)
        work->extras->photo = graft_tensor_restore_photo (data->tensor, is_image ? &source->image : NULL);
      work->extras->photo_input = input->id;
    }
}

static gboolean
look_into_results (Work *work, GError **error)
{
  restore_photo (work);
  return graft_quantizers_examine_results (work->results, work->settings.budget / 2,
                                           work->extras->quantizer_faults, work->window_job->job, error)
         && compare (work, error);
}

static void
run_worker (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Work *work = task_data;
  GError *error = NULL;
  g_autoptr (GHashTable) feeds = load_inputs (work, &error);

  if (feeds != NULL)
    work->results = graft_results_compute (
        work->model, &(GraftResultsRequest){ feeds, work->previous, work->settings.budget },
        work->window_job->job, &error);
  if (work->results != NULL && look_into_results (work, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

#define SWAP(a, b)                                                                                           \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    gpointer swapped = (a);                                                                                  \
    (a) = (b);                                                                                               \
    (b) = swapped;                                                                                           \
  }                                                                                                          \
  G_STMT_END

static void
run_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Work) work = user_data;
  GraftRunner *self = graft_runner_of (work->window_job->workspace);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      graft_workspace_show_error (
          work->window_job->workspace,
          work->results != NULL ? _ ("Could Not Compare") : _ ("Could Not Run the Model"), error);
      if (work->results == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
      work->target.kind = GRAFT_COMPARE_NOTHING;
    }
  SWAP (self->results, work->results);
  SWAP (self->reference, work->reference);
  SWAP (self->extras, work->extras);
  SWAP (self->sizes, work->sizes);
  SWAP (self->target.path, work->target.path);
  self->target.kind = work->target.kind;
  self->inputs_changed = FALSE;
  mark_stale (self);
  g_signal_emit (self, finished_signal, 0, work->aim);
}

static void
start (GraftRunner *self, GraftRunAim aim, Target target, gboolean afresh)
{
  GraftDocument *document = graft_workspace_get_document (self->workspace);
  g_autoptr (GError) error = NULL;
  g_autoptr (GTask) task = NULL;
  Work *work;

  cancel_run (self);
  self->follows_next_edit = FALSE;
  if (!graft_model_check_source (self->model, &error))
    {
      graft_workspace_show_error (self->workspace, _ ("Could Not Run the Model"), error);
      return;
    }
  work = g_new (Work, 1);
  *work = (Work){
    .window_job = graft_window_job_new (self->workspace, _ ("Running")),
    .aim = aim,
    .model = graft_model_ref (self->model),
    .settings = { graft_inputs_copy (self->settings.inputs), self->settings.budget,
                  self->settings.tolerance },
    .sizes = g_hash_table_ref (graft_document_get_preview_sizes (document)),
    .target = { target.kind, g_strdup (target.path) },
    .previous = self->results != NULL && !afresh ? graft_results_ref (self->results) : NULL,
    .extras = extras_new (),
  };
  if (target.kind == GRAFT_COMPARE_AS_OPENED)
    work->other = graft_model_ref (graft_history_get_first_model (graft_document_get_history (document)));

  self->running = g_object_ref (work->window_job->job->cancellable);
  task = g_task_new (NULL, self->running, run_done, work);
  g_task_set_task_data (task, work, NULL);
  g_task_run_in_thread (task, run_worker);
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
      start (self, GRAFT_AIM_RESULTS, (Target){ kind, (char *) path }, FALSE);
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
  extras_free (self->extras);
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
  self->extras = extras_new ();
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
