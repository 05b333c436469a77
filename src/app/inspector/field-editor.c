#include "app/inspector/field-editor.h"

#include "app/document/text.h"
#include "app/editing/announce.h"
#include "app/inspector/page.h"
#include "app/inspector/size-offer.h"
#include "app/shell/widgets.h"

struct _GraftFieldEditor
{
  AdwBin parent_instance;

  GtkEntry *entry; /* one of these two */
  GtkDropDown *choice;
  guint n_choices; /* any after these only stand for what the model had, such as "Not set" */
  GtkLabel *problem;

  char *text;           /* what the model has, as shown */
  const char *applying; /* nullable: the text of an edit that is under way */
  GraftLineFunc make_line;
  GraftFieldTarget target;
  char *target_name;
  gboolean muted;
};

G_DEFINE_FINAL_TYPE (GraftFieldEditor, graft_field_editor, ADW_TYPE_BIN)

static void
show_problem (GraftFieldEditor *self, const GError *error)
{
  graft_label_show_text (self->problem, error != NULL ? error->message : NULL);
  graft_widget_set_css_class (adw_bin_get_child (ADW_BIN (self)), "error", error != NULL);
}

static const char *
get_shown_text (GraftFieldEditor *self)
{
  if (self->entry != NULL)
    return gtk_editable_get_text (GTK_EDITABLE (self->entry));
  return gtk_string_object_get_string (gtk_drop_down_get_selected_item (self->choice));
}

static guint
find_or_add_choice (GtkStringList *choices, const char *text)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (choices));

  for (guint i = 0; i < count; i++)
    if (g_str_equal (gtk_string_list_get_string (choices, i), text))
      return i;
  gtk_string_list_append (choices, text);
  return count;
}

static void
show_model_text (GraftFieldEditor *self)
{
  self->muted = TRUE;
  if (self->choice != NULL)
    gtk_drop_down_set_selected (
        self->choice,
        find_or_add_choice (GTK_STRING_LIST (gtk_drop_down_get_model (self->choice)), self->text));
  else if (!g_str_equal (get_shown_text (self), self->text))
    {
      gtk_editable_set_text (GTK_EDITABLE (self->entry), self->text);
      if (gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
        gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
    }
  self->muted = FALSE;
}

typedef struct
{
  GraftFieldEditor *editor;
  char *text;
  gboolean is_leaving; /* the field goes, and cannot show a refusal */
} Change;

static void
change_free (gpointer data)
{
  Change *change = data;

  if (change->editor->applying == change->text)
    change->editor->applying = NULL;
  g_object_unref (change->editor);
  g_free (change->text);
  g_free (change);
}

static void
on_applied (GraftWorkspace *workspace, gpointer data, const GError *error)
{
  const Change *change = data;
  GraftFieldEditor *self = change->editor;

  if (error == NULL)
    {
      /* Until the inspector catches up, this keeps the edit from being made twice. */
      g_free (self->text);
      self->text = g_strdup (change->text);
      graft_editing_announce_report (workspace);
    }
  if (!change->is_leaving && !self->muted && gtk_widget_get_mapped (GTK_WIDGET (self)))
    {
      if (error != NULL && self->choice != NULL)
        show_model_text (self);
      show_problem (self, error);
    }
  else if (error != NULL)
    graft_workspace_toast (workspace, error->message);
}

static void
apply_shown_text (GraftFieldEditor *self, gboolean is_leaving)
{
  GraftWorkspace *workspace = graft_workspace_of (GTK_WIDGET (self));
  g_autoptr (GError) error = NULL;
  g_autofree char *line = NULL;
  Change *change;

  if (self->muted || workspace == NULL || g_str_equal (get_shown_text (self), self->text)
      || g_strcmp0 (get_shown_text (self), self->applying) == 0)
    return;

  /* The panel takes the focus, which would commit the field again. */
  self->muted = TRUE;
  if (self->make_line == graft_page_line_for_shape
      && graft_inspector_offer_size_change (workspace, self->target.id, get_shown_text (self)))
    {
      show_model_text (self);
      return;
    }
  self->muted = FALSE;

  change = g_new (Change, 1);
  *change = (Change){ g_object_ref (self), g_strdup (get_shown_text (self)), is_leaving };
  self->applying = change->text;
  line = self->make_line (graft_document_get_model (graft_workspace_get_document (workspace)), &self->target,
                          change->text, &error);
  if (line != NULL)
    graft_workspace_apply (workspace, line, on_applied, change, change_free);
  else
    {
      on_applied (workspace, change, error);
      change_free (change);
    }
}

static void
commit (GraftFieldEditor *self)
{
  if (self->muted)
    return;
  show_problem (self, NULL);
  if (self->choice != NULL && gtk_drop_down_get_selected (self->choice) >= self->n_choices)
    show_model_text (self);
  else
    apply_shown_text (self, FALSE);
}

/* Also if it was refused before: the click that removes the row may be the one that showed why. */
void
graft_field_editor_flush (GraftFieldEditor *self)
{
  apply_shown_text (self, TRUE);
}

void
graft_field_editor_retire (GraftFieldEditor *self)
{
  self->muted = TRUE;
}

static void
on_focus_leave (GraftFieldEditor *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  /* Closing the window, or switching to another, is no reason to apply half of a text. */
  if (root == NULL || !gtk_widget_get_visible (GTK_WIDGET (root))
      || (focus != NULL && gtk_widget_is_ancestor (focus, GTK_WIDGET (self))))
    return;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    commit (self);
  else
    graft_field_editor_flush (self);
}

static void
on_typed (GraftFieldEditor *self)
{
  show_problem (self, NULL);
}

static gboolean
revert (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  GraftFieldEditor *self = GRAFT_FIELD_EDITOR (widget);

  if (g_str_equal (get_shown_text (self), self->text))
    return FALSE;
  show_model_text (self);
  return TRUE;
}

/* The entry would swallow these keys. Typing that is not applied yet is the first thing to be undone. */
static gboolean
undo (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  return revert (widget, NULL, NULL) || gtk_widget_activate_action (widget, "win.undo", NULL);
}

static GtkEventController *
new_entry_keys (void)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();
  GtkShortcutController *keys = GTK_SHORTCUT_CONTROLLER (controller);

  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (keys,
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Escape"),
                                                          gtk_callback_action_new (revert, NULL, NULL)));
  gtk_shortcut_controller_add_shortcut (keys,
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("<Control>z"),
                                                          gtk_callback_action_new (undo, NULL, NULL)));
  gtk_shortcut_controller_add_shortcut (
      keys, gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("<Control><Shift>z|<Control>y"),
                              gtk_named_action_new ("win.redo")));
  return controller;
}

void
graft_field_editor_update (GraftFieldEditor *self, const GraftField *field)
{
  const char *placeholder = field->placeholder != NULL ? field->placeholder : "";
  g_autofree char *text =
      g_utf8_make_valid (self->choice != NULL && *field->text == '\0' ? placeholder : field->text, -1);

  g_free (self->target_name);
  self->target_name = g_strdup (field->target.name);
  self->target = field->target;
  self->target.name = self->target_name;
  self->make_line = field->make_line;

  if (self->entry != NULL)
    gtk_entry_set_placeholder_text (self->entry, placeholder);
  if (self->text == NULL)
    {
      GtkWidget *child = adw_bin_get_child (ADW_BIN (self));

      graft_set_accessible_name (child, field->spoken_name != NULL ? field->spoken_name : field->label);
      self->muted = TRUE;
      if (self->choice != NULL)
        {
          gtk_string_list_splice (GTK_STRING_LIST (gtk_drop_down_get_model (self->choice)), 0, 0,
                                  field->choices);
          self->n_choices = g_strv_length ((GStrv) field->choices);
        }
    }
  if (self->choice != NULL)
    gtk_widget_set_opacity (GTK_WIDGET (self), *field->text == '\0' ? 0.6 : 1);
  if (g_strcmp0 (text, self->text) != 0)
    {
      g_free (self->text);
      self->text = g_steal_pointer (&text);
      show_model_text (self);
      show_problem (self, NULL);
    }
}

GtkWidget *
graft_field_editor_new (gboolean has_choices, GtkLabel *problem)
{
  GraftFieldEditor *self = g_object_new (GRAFT_TYPE_FIELD_EDITOR, "hexpand", TRUE, NULL);

  self->problem = g_object_ref (problem);
  if (has_choices)
    {
      self->choice = GTK_DROP_DOWN (gtk_drop_down_new (G_LIST_MODEL (gtk_string_list_new (NULL)), NULL));
      g_signal_connect_object (self->choice, "notify::selected", G_CALLBACK (commit), self,
                               G_CONNECT_SWAPPED);
      adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->choice));
      return GTK_WIDGET (self);
    }

  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->entry =
      g_object_new (GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6, "enable-undo", FALSE, NULL);
  g_signal_connect_object (self->entry, "activate", G_CALLBACK (commit), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->entry, "changed", G_CALLBACK (on_typed), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_focus_leave), self);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
  gtk_widget_add_controller (GTK_WIDGET (self), new_entry_keys ());
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->entry));
  return GTK_WIDGET (self);
}

static void
graft_field_editor_finalize (GObject *object)
{
  GraftFieldEditor *self = GRAFT_FIELD_EDITOR (object);

  g_object_unref (self->problem);
  g_free (self->text);
  g_free (self->target_name);
  G_OBJECT_CLASS (graft_field_editor_parent_class)->finalize (object);
}

static void
graft_field_editor_class_init (GraftFieldEditorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_field_editor_finalize;
}

static void
graft_field_editor_init (GraftFieldEditor *self)
{
}
