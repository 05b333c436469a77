#include "app/inspector/row.h"

#include "app/document/text.h"
#include "app/inspector/field-editor.h"

#define LABEL_WIDTH 112
/* A longer label gets a line to itself. */
#define LABEL_CHARACTERS 13
/* From this many bytes on, a name may not fit. */
#define LONG_NAME 18

struct _GraftRow
{
  GtkBox parent_instance;

  /* Which of these there are depends on the kind. */
  GtkWidget *line;
  GtkWidget *label;
  GtkWidget *text;
  GtkWidget *detail;
  GtkWidget *help;
  GtkWidget *link;
  GtkWidget *bar;
  GtkWidget *editor;
  GtkWidget *button;
  gboolean button_wanted;
};

G_DEFINE_FINAL_TYPE (GraftRow, graft_row, GTK_TYPE_BOX)

static GtkWidget *
append (GtkWidget *box, GtkWidget *child)
{
  gtk_box_append (GTK_BOX (box), child);
  return child;
}

/* A label that takes the width it is given, and wraps where it would need more. */
static GtkWidget *
new_label (const char *text, const char *css_class)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  GtkWidget *label = graft_name_label_new (text, css_class);

  /* A hyphen would look like part of a name or a sign. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  g_object_set (label, "attributes", attributes, "ellipsize", PANGO_ELLIPSIZE_NONE, "max-width-chars", 1,
                "width-chars", 4, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  return label;
}

static void
add_text (GraftRow *self)
{
  self->text = append (self->line, new_label ("", "value"));
  gtk_label_set_selectable (GTK_LABEL (self->text), TRUE);
  gtk_widget_set_hexpand (self->text, TRUE);
}

static void
add_link (GraftRow *self, GtkOrientation orientation)
{
  GtkWidget *box = gtk_box_new (orientation, 0);

  self->text = append (box, new_label ("", NULL));
  self->detail =
      append (box, orientation == GTK_ORIENTATION_VERTICAL ? new_label ("", "detail") : gtk_label_new (NULL));
  gtk_widget_add_css_class (self->detail, "detail");
  gtk_widget_set_hexpand (self->text, TRUE);
  self->link = append (self->line, g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, NULL));
}

static void
add_editor (GraftRow *self, GtkWidget *box, gboolean has_choices)
{
  GtkWidget *problem = new_label ("", "problem");

  gtk_widget_set_visible (problem, FALSE);
  self->editor = append (box, graft_field_editor_new (has_choices, GTK_LABEL (problem)));
  append (GTK_WIDGET (self), problem);
}

static void
add_count (GraftRow *self)
{
  add_link (self, GTK_ORIENTATION_HORIZONTAL);
  self->bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_box_insert_child_after (GTK_BOX (gtk_widget_get_parent (self->text)), self->bar, self->text);
  gtk_label_set_width_chars (GTK_LABEL (self->detail), 6);
  gtk_label_set_xalign (GTK_LABEL (self->detail), 1);
}

static void
add_label (GraftRow *self, const char *text, gboolean fills)
{
  self->label = new_label (text, "key");
  gtk_widget_set_size_request (self->label, LABEL_WIDTH, -1);
  gtk_widget_set_valign (self->label, GTK_ALIGN_START);
  gtk_widget_set_hexpand (self->label, fills);
  if (!fills && g_utf8_strlen (gtk_label_get_text (GTK_LABEL (self->label)), -1) > LABEL_CHARACTERS)
    gtk_box_prepend (GTK_BOX (self), self->label);
  else
    append (self->line, self->label);
}

GraftRow *
graft_row_new (GraftRowKind kind, const char *label)
{
  static const char *const css_classes[] = {
    [GRAFT_ROW_PORT] = "port", [GRAFT_ROW_COMMAND] = "command", [GRAFT_ROW_NOTE] = "note"
  };
  GraftRow *self = g_object_new (GRAFT_TYPE_ROW, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->line = append (GTK_WIDGET (self), gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2));
  if (css_classes[kind] != NULL)
    gtk_widget_add_css_class (GTK_WIDGET (self), css_classes[kind]);
  if (label != NULL)
    add_label (self, label, kind == GRAFT_ROW_FIGURE);
  switch (kind)
    {
    case GRAFT_ROW_TEXT:
    case GRAFT_ROW_NOTE:
      add_text (self);
      break;
    case GRAFT_ROW_FIGURE:
      self->text = append (self->line, gtk_label_new (NULL));
      gtk_widget_add_css_class (self->text, "value");
      break;
    case GRAFT_ROW_ENTRY:
    case GRAFT_ROW_CHOICE:
      add_editor (self, self->line, kind == GRAFT_ROW_CHOICE);
      break;
    case GRAFT_ROW_LINK:
    case GRAFT_ROW_COMMAND:
      add_link (self, GTK_ORIENTATION_VERTICAL);
      break;
    case GRAFT_ROW_PORT:
      add_link (self, GTK_ORIENTATION_HORIZONTAL);
      add_editor (self, GTK_WIDGET (self), FALSE);
      break;
    case GRAFT_ROW_COUNT:
      add_count (self);
      break;
    }
  return self;
}

void
graft_row_set_text (GraftRow *self, const char *text)
{
  g_autofree char *valid = graft_display_text (text);

  if (!g_str_equal (gtk_label_get_text (GTK_LABEL (self->text)), valid))
    gtk_label_set_text (GTK_LABEL (self->text), valid);
}

void
graft_row_set_full_text (GraftRow *self, const char *text)
{
  g_autofree char *valid = text != NULL ? graft_display_text (text) : NULL;

  gtk_widget_set_tooltip_text (self->link != NULL ? self->link : self->text, valid);
}

void
graft_row_set_help (GraftRow *self, const char *text)
{
  if (self->help == NULL)
    self->help = append (GTK_WIDGET (self), new_label ("", "help"));
  gtk_label_set_text (GTK_LABEL (self->help), text != NULL ? text : "");
  gtk_widget_set_visible (self->help, text != NULL);
}

static void
set_action (GtkWidget *button, const char *action, GVariant *target)
{
  g_autoptr (GVariant) owned = target != NULL ? g_variant_ref_sink (target) : NULL;

  /* GTK checks the target against the action after each of these calls. */
  if (g_strcmp0 (action, gtk_actionable_get_action_name (GTK_ACTIONABLE (button))) != 0)
    gtk_actionable_set_action_name (GTK_ACTIONABLE (button), NULL);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button), owned);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
}

void
graft_row_set_link (GraftRow *self, const char *title, const char *detail, const char *action,
                    GVariant *target)
{
  g_autofree char *valid_title = graft_display_name (title);
  g_autofree char *valid_detail = graft_display_text (detail != NULL ? detail : "");
  g_autofree char *spoken = g_strjoin (detail != NULL ? ", " : "", valid_title, valid_detail, NULL);

  gtk_label_set_text (GTK_LABEL (self->text), valid_title);
  gtk_label_set_text (GTK_LABEL (self->detail), valid_detail);
  gtk_widget_set_visible (self->detail, detail != NULL);
  graft_set_accessible_name (self->link, spoken);
  set_action (self->link, action, target);
}

void
graft_row_set_count (GraftRow *self, guint count, guint largest)
{
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (self->bar), (double) count / largest);
}

void
graft_row_set_field (GraftRow *self, const GraftField *field)
{
  if (field->required)
    {
      g_autofree char *marked = g_strconcat (field->label, " *", NULL);
      g_autofree char *tooltip = g_strdup_printf (_ ("%s is required"), field->label);

      gtk_label_set_text (GTK_LABEL (self->label), marked);
      gtk_widget_set_tooltip_text (self->label, tooltip);
    }
  if (field->is_name)
    {
      /* A name needs all the room it can get. */
      gtk_orientable_set_orientation (GTK_ORIENTABLE (self->line), strlen (field->text) > LONG_NAME
                                                                       ? GTK_ORIENTATION_VERTICAL
                                                                       : GTK_ORIENTATION_HORIZONTAL);
    }
  graft_field_editor_update (GRAFT_FIELD_EDITOR (self->editor), field);
}

void
graft_row_set_button (GraftRow *self, const char *icon, const char *tooltip, const char *action,
                      GVariant *target)
{
  if (self->button == NULL)
    self->button = append (
        self->line, g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, "valign", GTK_ALIGN_START, NULL));
  self->button_wanted = TRUE;

  g_autofree char *valid = graft_display_name (tooltip);

  gtk_button_set_icon_name (GTK_BUTTON (self->button), icon);
  gtk_widget_set_tooltip_text (self->button, valid);
  graft_set_accessible_name (self->button, valid);
  set_action (self->button, action, target);
}

void
graft_row_tidy (GraftRow *self)
{
  if (self->button != NULL)
    gtk_widget_set_visible (self->button, self->button_wanted);
  self->button_wanted = FALSE;
}

void
graft_row_flush (GraftRow *self)
{
  if (self->editor != NULL)
    graft_field_editor_flush (GRAFT_FIELD_EDITOR (self->editor));
}

void
graft_row_retire (GraftRow *self)
{
  if (self->editor != NULL)
    graft_field_editor_retire (GRAFT_FIELD_EDITOR (self->editor));
}

static void
graft_row_class_init (GraftRowClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "fact");
}

static void
graft_row_init (GraftRow *self)
{
}
