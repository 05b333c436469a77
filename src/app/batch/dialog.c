/* Shows what freeing or fixing the batch would change, and whether a run proves it. The dialog is not
 * modal, so that a blocker can be looked at on the canvas. */
#include "app/batch/batch.h"

#include "app/batch/blocker-row.h"
#include "app/batch/trial.h"
#include "app/document/text.h"

#define GRAFT_TYPE_BATCH_DIALOG (graft_batch_dialog_get_type ())
G_DECLARE_FINAL_TYPE (GraftBatchDialog, graft_batch_dialog, GRAFT, BATCH_DIALOG, AdwWindow)

struct _GraftBatchDialog
{
  AdwWindow parent_instance;
  GtkButton *apply;
  GtkListBox *settings;
  GtkEditable *batch;
  GtkStack *sign;
  GtkLabel *verdict, *heading;
  GtkListView *list;
  GtkStringList *rows; /* an empty string for each blocker of @report */

  GraftWorkspace *workspace; /* %NULL once the dialog is closed */
  GraftBatchChoices choices;
  GPtrArray *axis_rows;
  GCancellable *trial;   /* of the one under way */
  gboolean follows_edit; /* then the user is at work in the window, whose selection is theirs */
  GraftBatchReport *report;
};

G_DEFINE_FINAL_TYPE (GraftBatchDialog, graft_batch_dialog, ADW_TYPE_WINDOW)

static void try_choices (GraftBatchDialog *self);

static GraftDocument *
get_document (GraftBatchDialog *self)
{
  return graft_workspace_get_document (self->workspace);
}

static void
show_verdict (GraftBatchDialog *self, const char *sign, const char *text, gboolean can_apply)
{
  g_autofree char *shown = graft_display_text (text);

  gtk_stack_set_visible_child_name (self->sign, sign);
  gtk_label_set_text (self->verdict, shown);
  gtk_widget_set_sensitive (GTK_WIDGET (self->apply), can_apply);
}

static void
reveal_node (GraftBatchDialog *self, GraftId node)
{
  if (graft_model_get_node (graft_document_get_model (get_document (self)), node) == NULL)
    return;
  graft_document_select_node (get_document (self), node);
  graft_document_reveal_selection (get_document (self));
}

static void
on_axis_chosen (AdwComboRow *row, GParamSpec *spec, GraftBatchDialog *self)
{
  /* The first item is "None". */
  g_hash_table_insert (self->choices.axes, g_strdup (g_object_get_data (G_OBJECT (row), "input")),
                       GINT_TO_POINTER ((int) adw_combo_row_get_selected (row) - 1));
  try_choices (self);
}

static void
add_axis_row (GraftBatchDialog *self, const GraftValue *input)
{
  const GraftInfo *type = graft_shapes_get (graft_document_get_model_shapes (get_document (self)), input);
  g_autoptr (GtkStringList) items = gtk_string_list_new ((const char *[]){ _ ("No batch"), NULL });
  g_autofree char *shape = graft_info_shape_to_string (type);
  g_autofree char *name = graft_display_markup (input->name);
  g_autofree char *title = g_strdup_printf (_ ("Input “%s”"), name);
  g_autofree char *subtitle = graft_display_markup (shape);
  GtkWidget *row;

  for (int axis = 0; axis < type->rank; axis++)
    gtk_string_list_take (items, g_strdup_printf (_ ("Axis %d"), axis));
  row = g_object_new (ADW_TYPE_COMBO_ROW, "title", title, "subtitle", subtitle, "title-lines", 1, "model",
                      items, NULL);
  g_object_set_data_full (G_OBJECT (row), "input", g_strdup (input->name), g_free);
  g_signal_connect_object (row, "notify::selected", G_CALLBACK (on_axis_chosen), self, 0);
  gtk_list_box_append (self->settings, row);
  g_ptr_array_add (self->axis_rows, row);
}

static void
show_report (GraftBatchDialog *self, GraftBatchReport *report)
{
  guint count = report->blockers->len, shown = g_list_model_get_n_items (G_LIST_MODEL (self->rows));
  g_autofree const char **blanks = g_new0 (const char *, count + 1);
  g_autofree char *heading = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u node holds the batch at %lld",
                                                           "%u nodes hold the batch at %lld", count),
                                              count, (long long) report->frozen_size);

  g_clear_pointer (&self->report, graft_batch_report_free);
  self->report = report;
  for (guint i = 0; i < MIN (report->inputs->len, self->axis_rows->len); i++)
    {
      g_signal_handlers_block_by_func (self->axis_rows->pdata[i], on_axis_chosen, self);
      adw_combo_row_set_selected (self->axis_rows->pdata[i],
                                  (guint) (g_array_index (report->inputs, GraftBatchInput, i).axis + 1));
      g_signal_handlers_unblock_by_func (self->axis_rows->pdata[i], on_axis_chosen, self);
    }
  for (guint i = 0; i < count; i++)
    blanks[i] = "";
  gtk_string_list_splice (self->rows, 0, shown, blanks);
  gtk_label_set_text (self->heading, count > 0 ? heading : _ ("No node has to change"));
}

static void
on_tried (GObject *source, GAsyncResult *result, gpointer data)
{
  GraftBatchDialog *self = GRAFT_BATCH_DIALOG (source);
  g_autoptr (GraftBatchReport) report = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *verdict = NULL;
  gboolean works = graft_batch_trial_finish (result, &report, &error);

  if (g_task_get_cancellable (G_TASK (result)) != self->trial)
    return;
  g_clear_object (&self->trial);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }
  verdict = works ? graft_batch_report_dup_verdict (report) : g_strdup (error->message);
  show_verdict (self, !works ? "refused" : report->verified ? "verified" : "unverified", verdict, works);
  gtk_button_set_label (self->apply, works && !report->verified ? _ ("_Apply Unverified") : _ ("_Apply"));
  if (!works && !self->follows_edit)
    reveal_node (self, report->culprit);
  show_report (self, g_steal_pointer (&report));
  gtk_widget_set_visible (GTK_WIDGET (self->heading), works || self->report->blockers->len > 0);
}

static void
stop_trial (GraftBatchDialog *self)
{
  g_cancellable_cancel (self->trial);
  g_clear_object (&self->trial);
}

static void
try_choices (GraftBatchDialog *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->batch)));
  gboolean is_number = *text == '\0' || strchr (G_CSET_DIGITS "-?", *text) != NULL;

  stop_trial (self);
  self->follows_edit = FALSE;
  g_clear_pointer (&self->choices.symbol, g_free);
  self->choices.size = 0;
  if (is_number && !g_ascii_string_to_signed (text, 10, 1, G_MAXINT, &self->choices.size, NULL))
    {
      show_verdict (self, "refused", _ ("Give the batch a name, or a size from 1 up."), FALSE);
      return;
    }
  self->choices.symbol = is_number ? NULL : g_steal_pointer (&text);
  show_verdict (self, "working", _ ("Following the batch and running the model…"), FALSE);
  self->trial = g_object_ref (graft_batch_trial_start (self->workspace, &self->choices, self, on_tried));
}

static void
start_afresh (GraftBatchDialog *self)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (graft_document_get_model (get_document (self)));

  gtk_string_list_splice (self->rows, 0, g_list_model_get_n_items (G_LIST_MODEL (self->rows)), NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->heading), FALSE);
  for (guint i = 0; i < self->axis_rows->len; i++)
    gtk_list_box_remove (self->settings, self->axis_rows->pdata[i]);
  g_ptr_array_set_size (self->axis_rows, 0);
  for (guint i = 0; i < inputs->len; i++)
    add_axis_row (self, inputs->pdata[i]);
  g_hash_table_remove_all (self->choices.axes);
  g_hash_table_remove_all (self->choices.kept);
  try_choices (self);
}

static void
on_model_changed (GraftBatchDialog *self)
{
  if (self->workspace == NULL)
    return;
  start_afresh (self);
  self->follows_edit = TRUE;
}

static void
setup_row (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (GRAFT_TYPE_BLOCKER_ROW, NULL));
}

static void
bind_row (GtkSignalListItemFactory *factory, GtkListItem *item, GraftBatchDialog *self)
{
  const GraftBatchBlocker *blocker;
  const GraftNode *node;

  if (self->workspace == NULL || gtk_list_item_get_position (item) >= self->report->blockers->len)
    return;
  blocker = &g_array_index (self->report->blockers, GraftBatchBlocker, gtk_list_item_get_position (item));
  node = graft_model_get_node (graft_document_get_model (get_document (self)), blocker->node);
  /* A recipe line can keep only nodes of the main graph. */
  graft_blocker_row_show (GRAFT_BLOCKER_ROW (gtk_list_item_get_child (item)), blocker,
                          node != NULL && node->graph == node->graph->model->graph);
}

static void
on_row_activated (GraftBatchDialog *self, guint position)
{
  reveal_node (self, g_array_index (self->report->blockers, GraftBatchBlocker, position).node);
}

static void
toggle_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftBatchDialog *self = GRAFT_BATCH_DIALOG (widget);
  gpointer node = GUINT_TO_POINTER (g_variant_get_uint32 (parameter));

  if (!g_hash_table_remove (self->choices.kept, node))
    g_hash_table_add (self->choices.kept, node);
  try_choices (self);
}

static void
on_apply (GraftBatchDialog *self)
{
  GraftWorkspace *workspace = self->workspace;
  g_autofree char *line = graft_batch_choices_dup_line (
      &self->choices, graft_document_get_model (get_document (self)), !self->report->verified);

  gtk_window_destroy (GTK_WINDOW (self));
  graft_workspace_apply_slowly (workspace, _ ("Changing the batch"), line);
}

/* Consent to an unverified result takes the button that says so. */
static void
on_enter (GraftBatchDialog *self)
{
  if (gtk_widget_get_sensitive (GTK_WIDGET (self->apply)) && self->report->verified)
    on_apply (self);
}

/* A trial keeps the object alive past its closing. */
static void
graft_batch_dialog_unrealize (GtkWidget *widget)
{
  GraftBatchDialog *self = GRAFT_BATCH_DIALOG (widget);

  stop_trial (self);
  if (self->workspace != NULL)
    g_object_set_data (G_OBJECT (self->workspace), "batch-dialog", NULL);
  self->workspace = NULL;
  GTK_WIDGET_CLASS (graft_batch_dialog_parent_class)->unrealize (widget);
}

static void
graft_batch_dialog_finalize (GObject *object)
{
  GraftBatchDialog *self = GRAFT_BATCH_DIALOG (object);

  graft_batch_choices_clear (&self->choices);
  g_ptr_array_unref (self->axis_rows);
  g_clear_pointer (&self->report, graft_batch_report_free);
  G_OBJECT_CLASS (graft_batch_dialog_parent_class)->finalize (object);
}

static void
graft_batch_dialog_class_init (GraftBatchDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_batch_dialog_finalize;
  widget_class->unrealize = graft_batch_dialog_unrealize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/batch-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, apply);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, settings);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, batch);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, sign);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, verdict);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, list);
  gtk_widget_class_bind_template_child (widget_class, GraftBatchDialog, rows);
  gtk_widget_class_bind_template_callback (widget_class, try_choices);
  gtk_widget_class_bind_template_callback (widget_class, setup_row);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
  gtk_widget_class_bind_template_callback (widget_class, on_enter);
  gtk_widget_class_install_action (widget_class, "batch.toggle", "u", toggle_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_batch_dialog_init (GraftBatchDialog *self)
{
  graft_batch_choices_init (&self->choices);
  self->axis_rows = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
open_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftBatchDialog *self = g_object_get_data (workspace, "batch-dialog");

  if (self == NULL)
    {
      self = g_object_new (GRAFT_TYPE_BATCH_DIALOG, "transient-for", workspace, NULL);
      self->workspace = workspace;
      g_object_set_data (workspace, "batch-dialog", self);
      g_signal_connect_object (get_document (self), "model-changed", G_CALLBACK (on_model_changed), self,
                               G_CONNECT_SWAPPED);
      start_afresh (self);
      gtk_widget_grab_focus (GTK_WIDGET (self->batch));
    }
  gtk_window_present (GTK_WINDOW (self));
}

void
graft_batch_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "dynamic-batch", open_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_TRANSFORM, _ ("Make _Batch Dynamic…"),
                                 "win.dynamic-batch");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Make the batch dynamic"), "<Control>b",
                                "win.dynamic-batch");
}
