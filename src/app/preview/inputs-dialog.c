#include "app/preview/inputs-dialog.h"

#include "app/document/text.h"
#include "app/preview/input-row.h"
#include "app/preview/path-entry.h"
#include "app/preview/runner.h"

#define MEBIBYTE ((gsize) 1 << 20)

struct _GraftInputsDialog
{
  AdwWindow parent_instance;

  GtkLabel *complaint;
  AdwPreferencesGroup *inputs_group, *sizes_group;
  GtkEditable *set_row, *seed_row, *tolerance_row, *budget_row;

  GraftWorkspace *workspace;
  GPtrArray *input_rows, *size_rows;
  GPtrArray *symbols; /* one for each of @size_rows */
};

G_DEFINE_FINAL_TYPE (GraftInputsDialog, graft_inputs_dialog, ADW_TYPE_WINDOW)

static void
show_number (GtkEditable *entry, gint64 number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, number);

  gtk_editable_set_text (entry, text);
}

/* An empty entry leaves @number alone. */
static gboolean
read_number (GtkEditable *entry, gint64 *number, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  return *text == '\0' || g_ascii_string_to_signed (text, 10, 0, G_MAXUINT32, number, NULL)
         || graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a whole number from 0 up"), text);
}

static gboolean
read_settings (GraftInputsDialog *self, GraftRunSettings *settings, GError **error)
{
  g_autofree char *set = graft_path_entry_dup (self->set_row);
  gint64 seed = 0, mebibytes = GRAFT_DEFAULT_RESULTS_BUDGET / MEBIBYTE;

  for (guint i = 0; i < self->input_rows->len; i++)
    if (!graft_input_row_read (self->input_rows->pdata[i], settings->inputs, error))
      return FALSE;
  for (guint i = 0; i < self->size_rows->len; i++)
    {
      gint64 size = -1;

      if (!read_number (self->size_rows->pdata[i], &size, error))
        return FALSE;
      if (size >= 0)
        graft_inputs_set_symbol (settings->inputs, self->symbols->pdata[i], size);
    }
  if (!read_number (self->seed_row, &seed, error) || !read_number (self->budget_row, &mebibytes, error)
      || !graft_parse_factors (gtk_editable_get_text (self->tolerance_row), 1, &settings->tolerance, error))
    return FALSE;
  if (*set != '\0')
    settings->inputs->path = graft_dup_value_set_path (set);
  settings->inputs->seed = (guint32) seed;
  settings->budget = (gsize) mebibytes * MEBIBYTE;
  return settings->tolerance >= 0
         || graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The tolerance cannot be negative"));
}

/* A size of 0, such as an empty cache's, stays in @sizes, since to the preview it means none. */
static void
move_sizes_to_preview (GraftInputsDialog *self, GHashTable *sizes)
{
  for (guint i = 0; i < self->symbols->len; i++)
    {
      const gint64 *typed = g_hash_table_lookup (sizes, self->symbols->pdata[i]);
      gint64 size = typed != NULL ? *typed : 0;

      graft_document_set_preview_size (graft_workspace_get_document (self->workspace),
                                       self->symbols->pdata[i], size);
      if (size > 0)
        g_hash_table_remove (sizes, self->symbols->pdata[i]);
    }
}

static void
run_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftInputsDialog *self = GRAFT_INPUTS_DIALOG (widget);
  GraftRunner *runner = graft_runner_of (self->workspace);
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  GraftRunSettings settings = { inputs };
  g_autoptr (GError) error = NULL;

  if (!read_settings (self, &settings, &error))
    {
      g_autofree char *text = graft_display_text (error->message);

      gtk_label_set_text (self->complaint, text);
      gtk_widget_show (GTK_WIDGET (self->complaint));
      return;
    }
  move_sizes_to_preview (self, inputs->symbols);
  graft_runner_set_settings (runner, &settings);
  gtk_window_destroy (GTK_WINDOW (self));
  graft_runner_run (runner, GRAFT_AIM_RESULTS);
}

static void
browse (GraftInputsDialog *self)
{
  graft_path_entry_browse (self->set_row, _ ("Choose the Inputs"),
                           "*.npz;*.safetensors;*.npy;*.pb;*.bin;*.raw");
}

static void
add_input_rows (GraftInputsDialog *self, GraftDocument *document, const GraftInputs *chosen)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (graft_document_get_model (document));

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      GtkWidget *row = graft_input_row_new (
          input->name, graft_shapes_get (graft_document_get_model_shapes (document), input),
          g_hash_table_lookup (chosen->sources, input->name));

      adw_preferences_group_add (self->inputs_group, row);
      g_ptr_array_add (self->input_rows, row);
    }
  gtk_widget_set_visible (GTK_WIDGET (self->inputs_group), inputs->len > 0);
}

static void
add_size_rows (GraftInputsDialog *self, GraftDocument *document, const GraftInputs *chosen)
{
  self->symbols = graft_model_list_input_symbols (graft_document_get_model (document),
                                                  graft_document_get_model_shapes (document));
  for (guint i = 0; i < self->symbols->len; i++)
    {
      const gint64 *size =
          g_hash_table_lookup (graft_document_get_preview_sizes (document), self->symbols->pdata[i]);
      g_autofree char *title = graft_display_markup (self->symbols->pdata[i]);
      GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "activates-default", TRUE, NULL);

      if (size == NULL)
        size = g_hash_table_lookup (chosen->symbols, self->symbols->pdata[i]);
      if (size != NULL)
        show_number (GTK_EDITABLE (row), *size);
      adw_preferences_group_add (self->sizes_group, row);
      g_ptr_array_add (self->size_rows, row);
    }
  gtk_widget_set_visible (GTK_WIDGET (self->sizes_group), self->symbols->len > 0);
}

GtkWindow *
graft_inputs_dialog_new (GraftWorkspace *workspace)
{
  GraftInputsDialog *self = g_object_new (GRAFT_TYPE_INPUTS_DIALOG, "transient-for", workspace, NULL);
  const GraftRunSettings *settings = graft_runner_get_settings (graft_runner_of (workspace));
  char tolerance[G_ASCII_DTOSTR_BUF_SIZE];

  self->workspace = workspace;
  add_input_rows (self, graft_workspace_get_document (workspace), settings->inputs);
  add_size_rows (self, graft_workspace_get_document (workspace), settings->inputs);
  graft_path_entry_set (self->set_row, settings->inputs->path != NULL ? settings->inputs->path : "");
  gtk_editable_set_text (self->tolerance_row,
                         g_ascii_formatd (tolerance, sizeof tolerance, "%g", settings->tolerance));
  show_number (self->seed_row, settings->inputs->seed);
  show_number (self->budget_row, (gint64) (settings->budget / MEBIBYTE));
  gtk_window_set_focus (GTK_WINDOW (self), gtk_window_get_default_widget (GTK_WINDOW (self)));
  return GTK_WINDOW (self);
}

static void
graft_inputs_dialog_finalize (GObject *object)
{
  GraftInputsDialog *self = GRAFT_INPUTS_DIALOG (object);

  g_ptr_array_unref (self->input_rows);
  g_ptr_array_unref (self->size_rows);
  g_ptr_array_unref (self->symbols);
  G_OBJECT_CLASS (graft_inputs_dialog_parent_class)->finalize (object);
}

static void
graft_inputs_dialog_class_init (GraftInputsDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_inputs_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/inputs-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, complaint);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, inputs_group);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, sizes_group);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, set_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, seed_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, tolerance_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputsDialog, budget_row);
  gtk_widget_class_bind_template_callback (widget_class, browse);
  gtk_widget_class_install_action (widget_class, "inputs.run", NULL, run_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_inputs_dialog_init (GraftInputsDialog *self)
{
  self->input_rows = g_ptr_array_new ();
  self->size_rows = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
