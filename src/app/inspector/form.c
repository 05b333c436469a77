#include "app/inspector/form.h"

#include "app/document/text.h"

#define FIRST_ROWS 12
#define MORE_ROWS 200
#define MAX_ENTRY_BYTES 16000

struct _GraftForm
{
  GtkBox parent_instance;

  GHashTable *parts;  /* keys to the headings, cards and rows described so far */
  GHashTable *unused; /* the same for those of the last description that have not come up yet */
  GHashTable *limits; /* section names to their number of rows */

  const char *section;
  const char *title;
  GtkWidget *card; /* of the section, once it has a row */
  GtkWidget *last_part, *last_row;
  guint n_left_out;
};

G_DEFINE_FINAL_TYPE (GraftForm, graft_form, GTK_TYPE_BOX)

static GHashTable *
new_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* Puts @part after @last, without taking it out first, which would cost it the focus. */
static GtkWidget *
place (GraftForm *self, GtkWidget *part, const char *key, GtkWidget *box, GtkWidget **last)
{
  if (gtk_widget_get_parent (part) == NULL || gtk_widget_get_prev_sibling (part) != *last)
    gtk_widget_insert_after (part, box, *last);
  g_hash_table_remove (self->unused, key);
  g_hash_table_insert (self->parts, g_strdup (key), part);
  *last = part;
  return part;
}

static void
open_card (GraftForm *self)
{
  g_autofree char *heading_key = g_strconcat ("heading\n", self->section, NULL);
  GtkWidget *heading = g_hash_table_lookup (self->unused, heading_key);
  GtkWidget *card = g_hash_table_lookup (self->unused, self->section);

  if (self->title != NULL)
    place (self, heading != NULL ? heading : graft_name_label_new (self->title, "heading"), heading_key,
           GTK_WIDGET (self), &self->last_part);
  if (card == NULL)
    {
      card = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
      gtk_widget_add_css_class (card, "facts");
    }
  self->card = place (self, card, self->section, GTK_WIDGET (self), &self->last_part);
  self->last_row = NULL;
}

GraftRow *
graft_form_add_row (GraftForm *self, GraftRowKind kind, const char *label, const char *key)
{
  g_autoptr (GString) full_key = g_string_new (NULL);

  g_string_printf (full_key, "%s\n%d\n%s\n%s", self->section, kind, label != NULL ? label : "", key);
  while (g_hash_table_contains (self->parts, full_key->str))
    g_string_append_c (full_key, '\n');
  if (self->card == NULL)
    open_card (self);

  GtkWidget *row = g_hash_table_lookup (self->unused, full_key->str);

  if (row == NULL)
    row = GTK_WIDGET (graft_row_new (kind, label));
  return GRAFT_ROW (place (self, row, full_key->str, self->card, &self->last_row));
}

GraftRow *
graft_form_add_text (GraftForm *self, const char *label, const char *text)
{
  GraftRow *row = graft_form_add_row (self, GRAFT_ROW_TEXT, label, "");

  graft_row_set_text (row, text);
  return row;
}

GraftRow *
graft_form_add_note (GraftForm *self, const char *text)
{
  GraftRow *row = graft_form_add_row (self, GRAFT_ROW_NOTE, NULL, "");

  graft_row_set_text (row, text);
  return row;
}

GraftRow *
graft_form_add_field (GraftForm *self, const GraftField *field)
{
  if (strlen (field->text) > MAX_ENTRY_BYTES || (!field->is_name && !g_utf8_validate (field->text, -1, NULL)))
    return graft_form_add_text (self, field->label, field->text);

  GraftRow *row = graft_form_add_row (self, field->choices != NULL ? GRAFT_ROW_CHOICE : GRAFT_ROW_ENTRY,
                                      field->label, field->required ? "required" : "");

  graft_row_set_field (row, field);
  return row;
}

GraftRow *
graft_form_add_command (GraftForm *self, const char *title, const char *action, GVariant *target)
{
  GraftRow *row = graft_form_add_row (self, GRAFT_ROW_COMMAND, NULL, action);

  graft_row_set_link (row, title, NULL, action, target);
  return row;
}

static guint
get_limit (GraftForm *self, const char *section)
{
  return MAX (GPOINTER_TO_UINT (g_hash_table_lookup (self->limits, section)), FIRST_ROWS);
}

guint
graft_form_limit (GraftForm *self, guint count)
{
  guint limit = get_limit (self, self->section);

  /* A button in place of one row would save nothing. */
  self->n_left_out = count > limit + 1 ? count - limit : 0;
  return count - self->n_left_out;
}

guint
graft_form_fold (GraftForm *self, guint count)
{
  if (g_hash_table_contains (self->limits, self->section))
    return graft_form_limit (self, count);
  self->n_left_out = count;
  return 0;
}

static void
close_section (GraftForm *self)
{
  if (self->n_left_out > 0)
    {
      guint count = MIN (self->n_left_out, MORE_ROWS);
      g_autofree char *title = g_strdup_printf (
          self->card != NULL ? g_dngettext (GETTEXT_PACKAGE, "Show %u More", "Show %u More", count)
                             : g_dngettext (GETTEXT_PACKAGE, "Show %u Entry", "Show %u Entries", count),
          count);

      graft_form_add_command (self, title, "form.show-more", g_variant_new_string (self->section));
    }
  self->n_left_out = 0;
  self->card = NULL;
}

void
graft_form_add_section (GraftForm *self, const char *name, const char *title)
{
  close_section (self);
  self->section = name;
  self->title = title;
}

void
graft_form_begin (GraftForm *self)
{
  self->unused = self->parts;
  self->parts = new_table ();
  self->last_part = NULL;
}

static void
for_each_row (GHashTable *parts, void (*function) (GraftRow *))
{
  g_autoptr (GList) list = g_hash_table_get_values (parts);

  for (GList *item = list; item != NULL; item = item->next)
    if (GRAFT_IS_ROW (item->data))
      function (item->data);
}

static void
remove_part (GtkWidget *part)
{
  GtkWidget *scroller = gtk_widget_get_ancestor (part, GTK_TYPE_SCROLLED_WINDOW);

  /* A row whose card went first is out of the window already. */
  if (scroller != NULL && gtk_widget_get_focus_child (part) != NULL)
    gtk_widget_grab_focus (scroller);
  gtk_widget_unparent (part);
}

void
graft_form_end (GraftForm *self)
{
  close_section (self);

  g_autoptr (GHashTable) unused = g_steal_pointer (&self->unused);
  g_autolist (GtkWidget) parts = g_hash_table_get_values (unused);

  for_each_row (self->parts, graft_row_tidy);
  for_each_row (unused, graft_row_retire);
  /* A row may go together with its card. */
  for (GList *item = parts; item != NULL; item = item->next)
    g_object_ref (item->data);
  for (GList *item = parts; item != NULL; item = item->next)
    remove_part (item->data);
}

void
graft_form_clear (GraftForm *self)
{
  for_each_row (self->parts, graft_row_flush);
  g_hash_table_remove_all (self->limits);
  graft_form_begin (self);
  graft_form_end (self);
}

static void
show_more_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftForm *self = GRAFT_FORM (widget);
  const char *section = g_variant_get_string (parameter, NULL);

  g_hash_table_insert (self->limits, g_strdup (section),
                       GUINT_TO_POINTER (get_limit (self, section) + MORE_ROWS));
  g_signal_emit_by_name (self, "outdated");
}

static void
graft_form_finalize (GObject *object)
{
  g_hash_table_unref (GRAFT_FORM (object)->parts);
  g_hash_table_unref (GRAFT_FORM (object)->limits);
  G_OBJECT_CLASS (graft_form_parent_class)->finalize (object);
}

static void
graft_form_class_init (GraftFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_form_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "form.show-more", "s", show_more_action);
  g_signal_new ("outdated", GRAFT_TYPE_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_form_init (GraftForm *self)
{
  self->parts = new_table ();
  self->limits = new_table ();
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}
