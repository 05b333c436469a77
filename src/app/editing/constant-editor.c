#include "app/editing/constant-editor.h"

#include "app/document/text.h"
#include "app/editing/cells.h"
#include "app/editing/tensor-draft.h"
#include "app/editing/widgets.h"
#include "app/shell/worker.h"
#include "tensor/convert.h"

#define SAMPLE_ELEMENTS 24
/* Above this an edit is applied on a worker. */
#define QUICK_BYTES (4 << 20)

#define GRAFT_TYPE_CONSTANT_EDITOR (graft_constant_editor_get_type ())
G_DECLARE_FINAL_TYPE (GraftConstantEditor, graft_constant_editor, GRAFT, CONSTANT_EDITOR, AdwWindow)

struct _GraftConstantEditor
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkStack *stack;
  GraftCells *cells;
  GtkLabel *sample, *obstacle;
  GtkWidget *tools;
  GtkLabel *status;
  GtkEditable *ranges, *sizes, *filler;
  GtkDropDown *types;

  GraftModel *model; /* keeps @value and @reader */
  const GraftValue *value;
  const GraftNode *reader; /* nullable */
  guint input;
  GraftTensorDraft *draft;
};

G_DEFINE_FINAL_TYPE (GraftConstantEditor, graft_constant_editor, ADW_TYPE_WINDOW)

typedef struct
{
  GraftConstantEditor *editor;
  GraftTensorDraft *draft;
  GraftTensorDraftChange change;
  char *text;
} ChangeJob;

static void
change_job_free (gpointer data)
{
  ChangeJob *changing = data;

  g_object_unref (changing->editor);
  g_clear_pointer (&changing->draft, graft_tensor_draft_free);
  g_free (changing->text);
  g_free (changing);
}

static void
show_state (GraftConstantEditor *self, const GError *error, gboolean can_go_on)
{
  const GraftTensor *tensor = self->draft->tensor;
  g_autoptr (GraftInfo) info = tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
  g_autofree char *type =
      graft_info_to_string (info != NULL ? info : graft_weight_get_info (self->draft->weight));

  adw_window_title_set_subtitle (self->heading, type);
  graft_editing_set_status (self->status, error != NULL ? error->message : "", error != NULL ? "error" : "");
  gtk_widget_set_sensitive (self->tools, can_go_on);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "constant.apply",
                                 can_go_on && self->draft->changes->len > 0);
}

static char *
dup_sample (const GraftTensor *tensor)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (gint64 i = 0; i < MIN (tensor->count, SAMPLE_ELEMENTS); i++)
    graft_tensor_append_excerpt (tensor, i, g_string_append (text, i > 0 ? ",  " : ""));
  return graft_display_name (g_string_append (text, tensor->count > SAMPLE_ELEMENTS ? ",  …" : "")->str);
}

static void
show_data (GraftConstantEditor *self)
{
  const GraftTensor *tensor = self->draft->tensor;
  const char *obstacle = graft_cells_find_obstacle (tensor);

  if (obstacle == NULL)
    {
      graft_cells_set_tensor (self->cells, tensor);
      gtk_stack_set_visible_child_name (self->stack, "cells");
      graft_cells_focus_list (self->cells);
      return;
    }

  g_autofree char *sample = dup_sample (tensor);

  gtk_label_set_text (self->sample, sample);
  gtk_label_set_text (self->obstacle, obstacle);
  gtk_stack_set_visible_child_name (self->stack, "sample");
}

static gboolean
change_worker (gpointer data, const GraftJob *job, GError **error)
{
  ChangeJob *changing = data;

  return graft_tensor_draft_change (changing->draft, changing->change, changing->text, error);
}

static void
on_changed (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  ChangeJob *changing = data;
  GraftConstantEditor *self = changing->editor;
  g_autofree char *warning = NULL;

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    {
      if (error != NULL && changing->change == GRAFT_DRAFT_EXPORT)
        graft_workspace_show_error (window_job->workspace, _ ("Could Not Save the Tensor"), error);
      return;
    }

  gtk_widget_set_sensitive (GTK_WIDGET (self->stack), TRUE);
  if (error == NULL)
    {
      graft_tensor_draft_free (self->draft);
      self->draft = g_steal_pointer (&changing->draft);
      show_data (self);
    }
  show_state (self, error, TRUE);

  if (error == NULL && changing->change == GRAFT_DRAFT_EXPORT)
    graft_editing_set_status (self->status, _ ("Exported"), "");
  if (error == NULL && self->draft->overflows > 0)
    {
      warning =
          g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%lld element does not fit in that type.",
                                        "%lld elements do not fit in that type.", self->draft->overflows),
                           (long long) self->draft->overflows);
      graft_editing_set_status (self->status, warning, "warning");
    }
}

static void
start_change (GraftConstantEditor *self, GraftTensorDraftChange change, const char *text)
{
  ChangeJob changing = { g_object_ref (self), graft_tensor_draft_copy (self->draft), change,
                         g_strdup (text) };

  show_state (self, NULL, FALSE);
  gtk_widget_set_sensitive (GTK_WIDGET (self->stack), FALSE);
  graft_workspace_start_job (
      graft_workspace_of (GTK_WIDGET (self)),
      change == GRAFT_DRAFT_EXPORT ? _ ("Saving the Tensor") : _ ("Reading the Tensor"), change_worker,
      on_changed, g_memdup2 (&changing, sizeof changing), change_job_free);
}

static void
on_cells_changed (GraftConstantEditor *self)
{
  g_autoptr (GError) error = NULL;
  const GraftTensor *tensor = graft_cells_get_tensor (self->cells, &error);

  if (tensor != NULL)
    graft_tensor_draft_replace (self->draft, tensor);
  show_state (self, error, tensor != NULL);
}

static void
start_from_popover (GraftConstantEditor *self, gpointer field, GraftTensorDraftChange change,
                    const char *text)
{
  gtk_popover_popdown (GTK_POPOVER (gtk_widget_get_ancestor (field, GTK_TYPE_POPOVER)));
  start_change (self, change, text);
}

static void
on_slice (GraftConstantEditor *self)
{
  start_from_popover (self, self->ranges, GRAFT_DRAFT_SLICE, gtk_editable_get_text (self->ranges));
}

static void
on_reshape (GraftConstantEditor *self)
{
  start_from_popover (self, self->sizes, GRAFT_DRAFT_RESHAPE, gtk_editable_get_text (self->sizes));
}

static void
on_cast (GraftConstantEditor *self)
{
  start_from_popover (self, self->types, GRAFT_DRAFT_CAST,
                      gtk_string_object_get_string (gtk_drop_down_get_selected_item (self->types)));
}

static void
on_fill (GraftConstantEditor *self)
{
  start_from_popover (self, self->filler, GRAFT_DRAFT_FILL, gtk_editable_get_text (self->filler));
}

static void
fill_action (GtkWidget *widget, const char *name, GVariant *fill)
{
  GraftConstantEditor *self = GRAFT_CONSTANT_EDITOR (widget);

  start_from_popover (self, self->filler, GRAFT_DRAFT_FILL, g_variant_get_string (fill, NULL));
}

static void
on_import_chosen (GraftWorkspace *workspace, const char *path, gpointer self)
{
  if (gtk_widget_get_visible (self))
    start_change (self, GRAFT_DRAFT_IMPORT, path);
}

static void
on_export_chosen (GraftWorkspace *workspace, const char *path, gpointer self)
{
  if (gtk_widget_get_visible (self))
    start_change (self, GRAFT_DRAFT_EXPORT, path);
}

static void
on_import (GraftConstantEditor *self)
{
  graft_workspace_choose_file (graft_workspace_of (GTK_WIDGET (self)), _ ("Import Tensor"), NULL,
                               "*.npy;*.pb", on_import_chosen, g_object_ref (self), g_object_unref);
}

static void
on_export (GraftConstantEditor *self)
{
  g_autofree char *base = g_strdelimit (graft_display_name (self->value->name), "/\\:", '_');
  g_autofree char *name = g_strconcat (base, ".npy", NULL);

  graft_workspace_choose_file (graft_workspace_of (GTK_WIDGET (self)), _ ("Export Tensor"), name,
                               "*.npy;*.pb", on_export_chosen, g_object_ref (self), g_object_unref);
}

static void
on_applied (GraftWorkspace *workspace, gpointer self, const GError *error)
{
  if (!gtk_widget_get_visible (self))
    return;
  if (error != NULL)
    show_state (self, error, TRUE);
  else
    gtk_window_destroy (self);
}

/* @reader: (nullable): %NULL for all */
static void
apply_for (GraftConstantEditor *self, const GraftNode *reader, int input)
{
  GraftWorkspace *workspace = graft_workspace_of (GTK_WIDGET (self));
  g_autofree char *recipe = graft_tensor_draft_to_recipe (self->draft, self->value, reader, input);

  if (MAX (graft_weight_get_byte_size (self->draft->weight), graft_tensor_byte_size (self->draft->tensor))
      <= QUICK_BYTES)
    {
      graft_workspace_apply (workspace, recipe, on_applied, g_object_ref (self), g_object_unref);
      return;
    }
  graft_workspace_apply_slowly (workspace, _ ("Changing the Tensor"), recipe);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_sharing_answered (GraftConstantEditor *self, const char *response, AdwMessageDialog *dialog)
{
  GtkWidget *choices = adw_message_dialog_get_extra_child (dialog);
  const GraftUse *use = &self->value->uses[gtk_drop_down_get_selected (GTK_DROP_DOWN (choices))];

  if (g_str_equal (response, "all"))
    apply_for (self, NULL, -1);
  else if (g_str_equal (response, "one"))
    apply_for (self, use->node, use->index);
}

static void
ask_about_sharing (GraftConstantEditor *self)
{
  const GraftValue *value = self->value;
  g_autofree char *body = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "“%s” is read in %u place. One node can get a copy of its own.",
                   "“%s” is read in %u places. One node can get a copy of its own.", value->n_uses),
      value->name, value->n_uses);
  AdwMessageDialog *dialog = graft_question_new (GTK_WINDOW (self), _ ("Change a Shared Constant?"), body);
  GtkStringList *names = gtk_string_list_new (NULL);
  GtkWidget *choices = gtk_drop_down_new (G_LIST_MODEL (names), NULL);

  for (guint i = 0; i < value->n_uses; i++)
    {
      gtk_string_list_take (names, graft_display_name (graft_node_get_label (value->uses[i].node)));
      if (value->uses[i].node == self->reader && value->uses[i].index == self->input)
        gtk_drop_down_set_selected (GTK_DROP_DOWN (choices), i);
    }

  graft_set_accessible_name (choices, _ ("Node"));
  adw_message_dialog_set_extra_child (dialog, choices);
  adw_message_dialog_add_responses (dialog, "all", _ ("For _All"), "one", _ ("For _This Node"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "one", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "one");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_sharing_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
apply_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftConstantEditor *self = GRAFT_CONSTANT_EDITOR (widget);

  if (self->value->n_uses > 1)
    ask_about_sharing (self);
  else
    apply_for (self, NULL, -1);
}

void
graft_constant_editor_present (GraftWorkspace *workspace, const GraftValue *value, const GraftNode *reader,
                               guint input)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autofree char *name = graft_display_name (value->name);
  GraftConstantEditor *self =
      g_object_new (GRAFT_TYPE_CONSTANT_EDITOR, "transient-for", workspace, "title", name, NULL);

  self->model = graft_model_ref (graft_document_get_model (document));
  self->value = value;
  self->reader = reader;
  self->input = input;
  self->draft = graft_tensor_draft_new (value);
  g_signal_connect_object (document, "reloaded", G_CALLBACK (gtk_window_destroy), self, G_CONNECT_SWAPPED);

  /* A small tensor is read at once, so that the dialog opens at its final size. */
  if (graft_weight_get_byte_size (self->draft->weight) <= QUICK_BYTES
      && graft_tensor_draft_change (self->draft, GRAFT_DRAFT_LOAD, NULL, NULL))
    {
      show_data (self);
      show_state (self, NULL, TRUE);
    }
  else
    start_change (self, GRAFT_DRAFT_LOAD, NULL);
  gtk_window_present (GTK_WINDOW (self));
}

static void
graft_constant_editor_dispose (GObject *object)
{
  GraftConstantEditor *self = GRAFT_CONSTANT_EDITOR (object);

  g_clear_pointer (&self->draft, graft_tensor_draft_free);
  g_clear_pointer (&self->model, graft_model_unref);
  G_OBJECT_CLASS (graft_constant_editor_parent_class)->dispose (object);
}

static void
graft_constant_editor_class_init (GraftConstantEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_constant_editor_dispose;
  g_type_ensure (GRAFT_TYPE_CELLS);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/constant-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, cells);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, sample);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, obstacle);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, tools);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, status);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, ranges);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, sizes);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, filler);
  gtk_widget_class_bind_template_child (widget_class, GraftConstantEditor, types);
  gtk_widget_class_bind_template_callback (widget_class, on_cells_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_slice);
  gtk_widget_class_bind_template_callback (widget_class, on_reshape);
  gtk_widget_class_bind_template_callback (widget_class, on_cast);
  gtk_widget_class_bind_template_callback (widget_class, on_fill);
  gtk_widget_class_bind_template_callback (widget_class, on_import);
  gtk_widget_class_bind_template_callback (widget_class, on_export);
  gtk_widget_class_install_action (widget_class, "constant.apply", NULL, apply_action);
  gtk_widget_class_install_action (widget_class, "constant.fill", "s", fill_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_constant_editor_init (GraftConstantEditor *self)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  for (GraftDType dtype = GRAFT_DTYPE_UNKNOWN + 1; dtype < GRAFT_N_DTYPES; dtype++)
    gtk_string_list_append (names, graft_dtype_name (dtype));
  gtk_drop_down_set_model (self->types, G_LIST_MODEL (names));
}
