/* Tries the model in an installed runtime. What goes wrong there joins the problems until the next edit. */
#include "app/document/text.h"
#include "app/problems/problems-private.h"
#include "app/shell/settings.h"
#include "app/shell/worker.h"
#include "compare/agreement.h"
#include "inputs/inputs.h"
#include "inputs/value-files.h"

typedef struct
{
  GraftModel *model;
  GraftInputs *inputs;
  char *runtime, *python;
  GraftTryout *tryout;
  char *path, *said; /* for saving the failing part */
} TryJob;

static void
try_job_free (gpointer data)
{
  TryJob *trying = data;

  g_clear_pointer (&trying->tryout, graft_tryout_unref);
  g_clear_pointer (&trying->inputs, graft_inputs_free);
  g_clear_pointer (&trying->model, graft_model_unref);
  g_free (trying->runtime);
  g_free (trying->python);
  g_free (trying->path);
  g_free (trying->said);
  g_free (trying);
}

static gboolean
try_worker (gpointer data, const GraftJob *job, GError **error)
{
  TryJob *trying = data;
  g_autoptr (GHashTable) feeds = graft_inputs_load (trying->inputs, trying->model, NULL, error);

  if (feeds != NULL)
    trying->tryout =
        graft_tryout_new (&(GraftRuntime){ trying->runtime, trying->python }, trying->model, NULL, feeds,
                          graft_model_suggest_tolerance (trying->model), job, error);
  return trying->tryout != NULL;
}

static void
tell (GraftWorkspace *workspace, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (workspace), heading, body);

  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_tried (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  const TryJob *trying = data;
  GraftWorkspace *workspace = window_job->workspace;

  if (error != NULL)
    graft_workspace_show_error (workspace, _ ("Cannot Try the Model"), error);
  else if (trying->model != graft_document_get_model (graft_workspace_get_document (workspace)))
    tell (workspace, _ ("Tried Before the Last Edit"), trying->tryout->summary);
  else if (graft_problems_show_tryout (workspace, trying->model, trying->tryout) < 0)
    tell (workspace,
          trying->tryout->outcome == GRAFT_TRYOUT_AGREES ? _ ("The Outputs Agree") : _ ("Not Confirmed"),
          trying->tryout->summary);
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

  return graft_path_expand_home (text);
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
  TryJob trying = { .model = graft_model_ref (graft_document_get_model (document)),
                    .inputs = graft_inputs_new (),
                    .runtime = g_strconcat (kind, *device != '\0' ? ":" : "", device, NULL),
                    .python = dup_path (form, "python") };
  GHashTable *sizes = graft_document_get_preview_sizes (document);
  GHashTableIter iter;
  gpointer symbol, size;

  if (*inputs != '\0')
    trying.inputs->path = g_steal_pointer (&inputs);
  else if (sizes != NULL)
    for (g_hash_table_iter_init (&iter, sizes); g_hash_table_iter_next (&iter, &symbol, &size);)
      graft_inputs_set_symbol (trying.inputs, symbol, *(gint64 *) size);
  graft_settings_write ("runtime", g_variant_new_string (trying.runtime));
  graft_settings_write ("runtime-python", g_variant_new_string (trying.python));
  graft_workspace_start_job (workspace, _ ("Trying the Model"), try_worker, on_tried,
                             g_memdup2 (&trying, sizeof trying), try_job_free);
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

static gboolean
extract_worker (gpointer data, const GraftJob *job, GError **error)
{
  TryJob *trying = data;

  trying->said = graft_tryout_save_failing_part (trying->tryout, trying->path, job, error);
  return trying->said != NULL;
}

static void
on_extracted (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  if (error != NULL)
    graft_workspace_show_error (window_job->workspace, _ ("Cannot Save the Failing Part"), error);
  else
    tell (window_job->workspace, _ ("Failing Part Saved"), ((TryJob *) data)->said);
}

static void
on_part_path (GraftWorkspace *workspace, const char *path, gpointer tryout)
{
  TryJob trying = { .tryout = graft_tryout_ref (tryout), .path = g_strdup (path) };

  graft_workspace_start_job (workspace, _ ("Extracting the Failing Part"), extract_worker, on_extracted,
                             g_memdup2 (&trying, sizeof trying), try_job_free);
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
