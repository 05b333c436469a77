#include "app/transform/change-list.h"

#include "app/document/text.h"
#include "app/shell/widgets.h"

#define ROWS_AT_A_TIME 40
#define CHANGE_KEY "change"

struct _GraftChangeList
{
  AdwBin parent_instance;
  GtkLabel *heading;
  GtkListBox *list;
  GtkWidget *more;

  GPtrArray *reports; /* nullable; owns the changes */
  GPtrArray *changes;
  guint n_shown;
};

G_DEFINE_FINAL_TYPE (GraftChangeList, graft_change_list, ADW_TYPE_BIN)

static void
emit_for (GtkWidget *widget, const char *signal)
{
  g_signal_emit_by_name (gtk_widget_get_ancestor (widget, GRAFT_TYPE_CHANGE_LIST), signal,
                         g_object_get_data (G_OBJECT (widget), CHANGE_KEY));
}

static void
on_toggled (GtkWidget *check)
{
  emit_for (check, "toggled");
}

static void
on_row_activated (GtkListBox *list, GtkWidget *row)
{
  emit_for (row, "picked");
}

/* @text: (nullable) */
static void
add_text (GtkWidget *box, const char *prefix, const char *text, const char *const *classes)
{
  g_autofree char *whole = g_strconcat (prefix, text, NULL);
  g_autofree char *shown = graft_display_text (whole);

  if (text != NULL && *text != '\0')
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                  PANGO_WRAP_WORD_CHAR, "max-width-chars", 1, "css-classes", classes, NULL));
}

static GtkWidget *
build_check (GraftNodeChange *change)
{
  g_autofree char *name = graft_display_name (*change->label != '\0' ? change->label : change->reason);
  g_autofree char *purpose = g_strdup_printf (_ ("Change %s"), name);
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "active", !change->skipped, "valign", GTK_ALIGN_START, NULL);

  graft_set_accessible_name (check, purpose);
  g_object_set_data (G_OBJECT (check), CHANGE_KEY, change);
  g_signal_connect (check, "toggled", G_CALLBACK (on_toggled), NULL);
  return check;
}

static GtkWidget *
build_row (GraftNodeChange *change)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                                   "hexpand", TRUE, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", change->node != 0, NULL);

  if (change->skip != NULL)
    gtk_box_append (GTK_BOX (box), build_check (change));
  gtk_box_append (GTK_BOX (box), texts);
  if (*change->label != '\0')
    {
      GtkWidget *names = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);

      gtk_box_append (GTK_BOX (names), graft_name_label_new (change->label, "heading"));
      gtk_box_append (GTK_BOX (names), graft_name_label_new (change->op_type, "dim-label"));
      gtk_box_append (GTK_BOX (texts), names);
    }
  add_text (texts, "", change->reason, (const char *[]){ NULL });
  add_text (texts, "− ", change->before, (const char *[]){ "monospace", "caption", "error", NULL });
  add_text (texts, "+ ", change->after, (const char *[]){ "monospace", "caption", "success", NULL });
  g_object_set_data (G_OBJECT (row), CHANGE_KEY, change);
  return row;
}

static void
show_rows (GraftChangeList *self, guint count)
{
  for (; self->n_shown < MIN (count, self->changes->len); self->n_shown++)
    gtk_list_box_append (self->list, build_row (self->changes->pdata[self->n_shown]));
  gtk_widget_set_visible (self->more, self->n_shown < self->changes->len);
}

static void
on_more (GraftChangeList *self)
{
  show_rows (self, 2 * self->n_shown);
}

/* Returns: the index of the row that has the keyboard, or -1 */
static int
find_focus (GraftChangeList *self)
{
  GtkWidget *row = gtk_widget_get_focus_child (GTK_WIDGET (self->list));

  return row != NULL ? gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)) : -1;
}

void
graft_change_list_show (GraftChangeList *self, GPtrArray *reports)
{
  guint earlier = reports != NULL ? self->n_shown : 0;
  int focus = find_focus (self);
  g_autofree char *heading = NULL;

  graft_list_box_remove_rows (self->list, 0, G_MAXINT);
  self->n_shown = 0;
  g_ptr_array_set_size (self->changes, 0);
  g_clear_pointer (&self->reports, g_ptr_array_unref);
  self->reports = reports != NULL ? g_ptr_array_ref (reports) : NULL;
  for (guint i = 0; reports != NULL && i < reports->len; i++)
    g_ptr_array_extend (self->changes, ((GraftReport *) reports->pdata[i])->changes, NULL, NULL);

  heading = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u Change", "%u Changes", self->changes->len),
                             self->changes->len);
  gtk_label_set_text (self->heading, heading);
  gtk_widget_set_visible (GTK_WIDGET (self), self->changes->len > 0);
  show_rows (self, MAX (earlier, ROWS_AT_A_TIME));
  if (focus >= 0 && (guint) focus < self->n_shown)
    gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, focus)));
}

static void
graft_change_list_finalize (GObject *object)
{
  g_clear_pointer (&GRAFT_CHANGE_LIST (object)->reports, g_ptr_array_unref);
  g_ptr_array_unref (GRAFT_CHANGE_LIST (object)->changes);
  G_OBJECT_CLASS (graft_change_list_parent_class)->finalize (object);
}

static void
graft_change_list_class_init (GraftChangeListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_change_list_finalize;
  g_signal_new ("picked", GRAFT_TYPE_CHANGE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  g_signal_new ("toggled", GRAFT_TYPE_CHANGE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/change-list.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftChangeList, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftChangeList, list);
  gtk_widget_class_bind_template_child (widget_class, GraftChangeList, more);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_more);
}

static void
graft_change_list_init (GraftChangeList *self)
{
  self->changes = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
