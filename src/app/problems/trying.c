/* Tries the model in an installed runtime. What goes wrong there joins the problems until the next edit. */
#include "app/document/job-thread.h"
#include "app/document/text.h"
#include "app/problems/problems-private.h"
#include "app/shell/settings.h"
#include "app/shell/window-job.h"
#include "compare/agreement.h"
#include "inputs/inputs.h"

typedef struct
{
  GraftWindowJob *window_job;
  GraftModel *model;
  GraftInputs *inputs;
  char *runtime, *python;
  GraftTryout *tryout;
  char *path; /* nullable: makes it the saving of the failing part */
} Work;

static void
work_free (Work *work)
{
  g_clear_pointer (&work->tryout, graft_tryout_unref);
  g_clear_pointer (&work->inputs, graft_inputs_free);
  g_clear_pointer (&work->model, graft_model_unref);
  g_free (work->runtime);
  g_free (work->python);
  g_free (work->path);
  graft_window_job_free (work->window_job);
  g_free (work);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Work, work_free)

static void
do_work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Work *work = data;
  g_autoptr (GHashTable) feeds = NULL;
  GError *error = NULL;
  char *said = NULL;

  if (work->path != NULL)
    said = graft_tryout_save_failing_part (work->tryout, work->path, work->window_job->job, &error);
  else if ((feeds = graft_inputs_load (work->inputs, work->model, NULL, &error)) != NULL)
    work->tryout =
        graft_tryout_new (&(GraftRuntime){ work->runtime, work->python }, work->model, NULL, feeds,
                          graft_model_suggest_tolerance (work->model), work->window_job->job, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, said, g_free);
}

static void
tell (GraftWorkspace *workspace, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (workspace), heading, body);

  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (Work) work = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *said = g_task_propagate_pointer (G_TASK (result), &error);
  GraftWorkspace *workspace = work->window_job->workspace;

  if (graft_workspace_is_closed (workspace))
    return;
  if (error != NULL)
    graft_workspace_show_error (
        workspace, work->path != NULL ? _ ("Cannot Save the Failing Part") : _ ("Cannot Try the Model"),
        error);
  else if (said != NULL)
    tell (workspace, _ ("Failing Part Saved"), said);
  else if (work->model != graft_document_get_model (graft_workspace_get_document (workspace)))
    tell (workspace, _ ("Tried Before the Last Edit"), work->tryout->summary);
  else if (graft_problems_show_tryout (workspace, work->model, work->tryout) < 0)
    tell (workspace,
          work->tryout->outcome == GRAFT_TRYOUT_AGREES ? _ ("The Outputs Agree") : _ ("Not Confirmed"),
          work->tryout->summary);
}

static void
start (GraftWorkspace *workspace, const char *title, Work work)
{
  Work *kept = g_memdup2 (&work, sizeof work);
  g_autoptr (GTask) task = g_task_new (workspace, NULL, on_done, kept);

  kept->window_job = graft_window_job_new (workspace, title);
  g_task_set_task_data (task, kept, NULL);
  graft_job_run_in_thread (task, do_work);
}

static char *
dup_text (GtkBuilder *form, const char *id)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (gtk_builder_get_object (form, id)))));
}

/* Returns: (transfer full): with a leading `~` as a shell would read it */
static char *
dup_path (GtkBuilder *form, const char *id)
{
  g_autofree char *text = dup_text (form, id);

  return g_str_has_prefix (text, "~/") ? g_build_filename (g_get_home_dir (), text + 2, NULL)
                                       : g_steal_pointer (&text);
}

static void
on_try (AdwMessageDialog *dialog, const char *response, GraftWorkspace *workspace)
{
  GtkBuilder *form = g_object_get_data (G_OBJECT (dialog), "form");
  GraftDocument *document = graft_workspace_get_document (workspace);
  const char *kind = graft_runtime_get_kind (
      adw_combo_row_get_selected (ADW_COMBO_ROW (gtk_builder_get_object (form, "runtime"))), NULL);
  g_autofree char *device = dup_text (form, "device");
  g_autofree char *inputs = dup_path (form, "inputs");
  Work work = { .model = graft_model_ref (graft_document_get_model (document)),
                .inputs = graft_inputs_new (),
                .runtime = g_strconcat (kind, *device != '\0' ? ":" : "", device, NULL),
                .python = dup_path (form, "python") };
  GHashTable *sizes = graft_document_get_preview_sizes (document);
  GHashTableIter iter;
  gpointer symbol, size;

  if (*inputs != '\0')
    work.inputs->path = g_steal_pointer (&inputs);
  else if (sizes != NULL)
    for (g_hash_table_iter_init (&iter, sizes); g_hash_table_iter_next (&iter, &symbol, &size);)
      graft_inputs_set_symbol (work.inputs, symbol, *(gint64 *) size);
  graft_settings_write ("runtime", g_variant_new_string (work.runtime));
  graft_settings_write ("runtime-python", g_variant_new_string (work.python));
  start (workspace, _ ("Trying the Model"), work);
}

static void
fill_form (GtkBuilder *form)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  AdwComboRow *row = ADW_COMBO_ROW (gtk_builder_get_object (form, "runtime"));
  g_autofree char *runtime = NULL;
  g_autofree char *python = NULL;
  const char *kind, *title, *colon;

  graft_settings_read ("runtime", "s", &runtime);
  graft_settings_read ("runtime-python", "s", &python);
  adw_combo_row_set_model (row, G_LIST_MODEL (titles));
  for (guint i = 0; (kind = graft_runtime_get_kind (i, &title)) != NULL; i++)
    {
      gtk_string_list_append (titles, title);
      if (runtime != NULL && g_str_has_prefix (runtime, kind))
        adw_combo_row_set_selected (row, i);
    }
  if (runtime != NULL && (colon = strchr (runtime, ':')) != NULL)
    gtk_editable_set_text (GTK_EDITABLE (gtk_builder_get_object (form, "device")), colon + 1);
  gtk_editable_set_text (GTK_EDITABLE (gtk_builder_get_object (form, "python")),
                         python != NULL && *python != '\0' ? python : "python3");
}

static void
try_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GtkBuilder *form = gtk_builder_new_from_resource ("/graft/ui/problems/tryout-form.ui");
  AdwMessageDialog *dialog = graft_question_new (
      workspace, _ ("Try in a Runtime"),
      _ ("Runs the model in a runtime that your Python has, and compares its outputs with Graft’s."));

  fill_form (form);
  g_object_set_data_full (G_OBJECT (dialog), "form", form, g_object_unref);
  adw_message_dialog_set_extra_child (dialog, GTK_WIDGET (gtk_builder_get_object (form, "form")));
  adw_message_dialog_add_response (dialog, "try", _ ("_Try"));
  adw_message_dialog_set_response_appearance (dialog, "try", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "try");
  g_signal_connect_object (dialog, "response::try", G_CALLBACK (on_try), workspace, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_part_path (GraftWorkspace *workspace, const char *path, gpointer tryout)
{
  start (workspace, _ ("Extracting the Failing Part"),
         (Work){ .tryout = graft_tryout_ref (tryout), .path = g_strdup (path) });
}

static void
extract_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftTryout *tryout = graft_problem_set_get_tryout (graft_problems_of (workspace));

  if (tryout != NULL && tryout->node != 0)
    graft_workspace_choose_file (workspace, _ ("Extract the Failing Part"), "failing-part.onnx", "*.onnx",
                                 on_part_path, graft_tryout_ref (tryout),
                                 (GDestroyNotify) graft_tryout_unref);
}

void
graft_problems_add_tryout_actions (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "try-runtime", try_action },
    { "extract-failing-part", extract_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
}
