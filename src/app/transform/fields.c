#include "app/transform/fields.h"

#include "app/document/text.h"
#include "app/preview/path-entry.h"
#include "app/shell/widgets.h"
#include "base/error.h"

/* Keys of the data on a row. */
#define KEY "field-key"
#define FORM "field-form"
#define PATTERNS "field-patterns"

/* A longer answer goes under its title, where it has the whole width. */
#define MAX_SIDE_CHARS 14

struct _GraftFields
{
  AdwBin parent_instance;
  GtkListBox *list;
  GHashTable *entered; /* keys to what the user gave */
  GPtrArray *texts;    /* handed out since the beginning */
  int position;        /* of the next field */
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE (GraftFields, graft_fields, ADW_TYPE_BIN)

static void
note_entered (GtkWidget *row, char *value)
{
  GraftFields *self = GRAFT_FIELDS (gtk_widget_get_ancestor (row, GRAFT_TYPE_FIELDS));

  if (self == NULL || self->is_filling)
    {
      g_free (value);
      return;
    }
  g_hash_table_insert (self->entered, g_strdup (g_object_get_data (G_OBJECT (row), KEY)), value);
  g_signal_emit_by_name (self, "changed");
}

static void
on_typed (GtkWidget *row)
{
  gboolean is_file = g_object_get_data (G_OBJECT (row), PATTERNS) != NULL;

  note_entered (row, is_file ? graft_path_entry_dup (GTK_EDITABLE (row))
                             : g_strdup (gtk_editable_get_text (GTK_EDITABLE (row))));
}

static void
on_chosen (GtkWidget *row)
{
  GtkStringObject *item = adw_combo_row_get_selected_item (ADW_COMBO_ROW (row));

  if (item != NULL)
    note_entered (row, g_strdup (gtk_string_object_get_string (item)));
}

static void
on_switched (GtkSwitch *toggle, GParamSpec *spec, GtkWidget *row)
{
  note_entered (row, g_strdup (gtk_switch_get_active (toggle) ? "1" : "0"));
}

static void
on_entry_activated (GraftFields *self)
{
  g_signal_emit_by_name (self, "activated");
}

static void
on_browse (GtkWidget *row)
{
  const char *patterns = g_object_get_data (G_OBJECT (row), PATTERNS);

  graft_path_entry_browse (GTK_EDITABLE (row), _ ("Choose a File"), *patterns != '\0' ? patterns : NULL);
}

/* Returns: (nullable): the row of @key if it has that @form, now at the position. Rows before it are gone. */
static GtkWidget *
take_row (GraftFields *self, const char *key, const char *form)
{
  GtkListBoxRow *row;

  for (int i = self->position; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++)
    if (g_str_equal (g_object_get_data (G_OBJECT (row), KEY), key)
        && g_str_equal (g_object_get_data (G_OBJECT (row), FORM), form))
      {
        graft_list_box_remove_rows (self->list, self->position, i - self->position);
        self->position++;
        return GTK_WIDGET (row);
      }
  return NULL;
}

static GtkWidget *
add_row (GraftFields *self, GType type, const char *key, const char *form)
{
  GtkWidget *row = g_object_new (type, NULL);

  g_object_set_data_full (G_OBJECT (row), KEY, g_strdup (key), g_free);
  g_object_set_data_full (G_OBJECT (row), FORM, g_strdup (form), g_free);
  gtk_list_box_insert (self->list, row, self->position++);
  return row;
}

static void
set_title (GtkWidget *row, const char *title)
{
  g_autofree char *markup = graft_display_markup (title);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), markup);
}

static GtkWidget *
add_entry (GraftFields *self, const char *key, const char *form)
{
  GtkWidget *row = add_row (self, ADW_TYPE_ENTRY_ROW, key, form);

  g_signal_connect (row, "changed", G_CALLBACK (on_typed), NULL);
  g_signal_connect_object (row, "entry-activated", G_CALLBACK (on_entry_activated), self, G_CONNECT_SWAPPED);
  return row;
}

static const char *
hand_out (GraftFields *self, char *text)
{
  g_ptr_array_add (self->texts, text);
  return text;
}

const char *
graft_fields_text (GraftFields *self, const char *key, const char *title, const char *fallback)
{
  const char *entered = g_hash_table_lookup (self->entered, key);
  g_autofree char *shown = g_utf8_make_valid (entered != NULL ? entered : fallback, -1);
  GtkWidget *row = take_row (self, key, "text");

  if (row == NULL)
    row = add_entry (self, key, "text");
  set_title (row, title);
  if (!g_str_equal (gtk_editable_get_text (GTK_EDITABLE (row)), shown))
    gtk_editable_set_text (GTK_EDITABLE (row), shown);
  return hand_out (self, g_strstrip (g_strdup (entered != NULL ? entered : fallback)));
}

const char *
graft_fields_file (GraftFields *self, const char *key, const char *title, const char *patterns)
{
  const char *entered = g_hash_table_lookup (self->entered, key);
  GtkWidget *row = take_row (self, key, "file");
  g_autofree char *shown = NULL;

  if (row == NULL)
    {
      g_autofree char *purpose = g_strdup_printf (_ ("Choose a file: %s"), title);
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic", "has-frame",
                                        FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text", purpose, NULL);

      row = add_entry (self, key, "file");
      g_object_set_data_full (G_OBJECT (row), PATTERNS, g_strdup (patterns != NULL ? patterns : ""), g_free);
      g_signal_connect_object (button, "clicked", G_CALLBACK (on_browse), row, G_CONNECT_SWAPPED);
      adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
    }
  set_title (row, title);
  shown = graft_path_entry_dup (GTK_EDITABLE (row));
  if (!g_str_equal (shown, entered != NULL ? entered : ""))
    graft_path_entry_set (GTK_EDITABLE (row), entered != NULL ? entered : "");
  return hand_out (self, g_strdup (entered != NULL ? entered : ""));
}

guint
graft_fields_choice (GraftFields *self, const char *key, const char *title, const char *const *labels,
                     guint fallback)
{
  const char *entered = g_hash_table_lookup (self->entered, key);
  g_autofree char *form = g_strjoinv ("\n", (char **) labels);
  g_autoptr (GtkStringList) items = gtk_string_list_new (NULL);
  GtkWidget *row = take_row (self, key, form);
  gboolean is_long = FALSE;
  guint chosen = fallback;

  for (guint i = 0; labels[i] != NULL; i++)
    {
      gtk_string_list_take (items, graft_display_name (labels[i]));
      is_long |= g_utf8_strlen (gtk_string_list_get_string (items, i), -1) > MAX_SIDE_CHARS;
      if (g_strcmp0 (entered, gtk_string_list_get_string (items, i)) == 0)
        chosen = i;
    }
  if (row == NULL)
    {
      row = add_row (self, ADW_TYPE_COMBO_ROW, key, form);
      g_object_set (row, "use-markup", !is_long, "use-subtitle", is_long, "model", items, NULL);
      g_signal_connect (row, "notify::selected", G_CALLBACK (on_chosen), NULL);
    }
  if (is_long)
    {
      g_autofree char *plain = graft_display_name (title);

      adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), plain);
    }
  else
    set_title (row, title);
  adw_combo_row_set_selected (ADW_COMBO_ROW (row), chosen);
  return chosen;
}

gboolean
graft_fields_switch (GraftFields *self, const char *key, const char *title, gboolean fallback)
{
  const char *entered = g_hash_table_lookup (self->entered, key);
  gboolean active = entered != NULL ? *entered == '1' : fallback;
  GtkWidget *row = take_row (self, key, "switch");

  if (row == NULL)
    {
      GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL);

      row = add_row (self, ADW_TYPE_ACTION_ROW, key, "switch");
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), toggle);
      adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), toggle);
      g_signal_connect_object (toggle, "notify::active", G_CALLBACK (on_switched), row, 0);
    }
  set_title (row, title);
  gtk_switch_set_active (GTK_SWITCH (adw_action_row_get_activatable_widget (ADW_ACTION_ROW (row))), active);
  return active;
}

gboolean
graft_fields_is_set (GraftFields *self, const char *key)
{
  return g_hash_table_contains (self->entered, key);
}

void
graft_fields_set (GraftFields *self, const char *key, const char *value)
{
  if (value != NULL)
    g_hash_table_insert (self->entered, g_strdup (key), g_strdup (value));
  else
    g_hash_table_remove (self->entered, key);
}

void
graft_fields_reset (GraftFields *self)
{
  g_hash_table_remove_all (self->entered);
  graft_fields_begin (self);
  graft_fields_end (self);
}

void
graft_fields_begin (GraftFields *self)
{
  g_ptr_array_set_size (self->texts, 0);
  self->position = 0;
  self->is_filling = TRUE;
}

void
graft_fields_end (GraftFields *self)
{
  graft_list_box_remove_rows (self->list, self->position, G_MAXINT);
  gtk_widget_set_visible (GTK_WIDGET (self), self->position > 0);
  self->is_filling = FALSE;
}

static void
graft_fields_finalize (GObject *object)
{
  g_hash_table_unref (GRAFT_FIELDS (object)->entered);
  g_ptr_array_unref (GRAFT_FIELDS (object)->texts);
  G_OBJECT_CLASS (graft_fields_parent_class)->finalize (object);
}

static void
graft_fields_class_init (GraftFieldsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_fields_finalize;
  g_signal_new ("changed", GRAFT_TYPE_FIELDS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("activated", GRAFT_TYPE_FIELDS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_fields_init (GraftFields *self)
{
  self->entered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
}
