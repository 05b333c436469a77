/* Keys, and the window that lists them. Both come from one call, so they cannot disagree. */
#include "app/shell/workspace-private.h"

typedef struct
{
  GraftShortcutGroup group;
  char *title, *keys;
} Listing;

static void
listing_clear (gpointer data)
{
  Listing *listing = data;

  g_free (listing->title);
  g_free (listing->keys);
}

static void
bind_keys (GraftWorkspace *self, const char *keys, const char *detailed_action)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_action_parse_detailed_name (detailed_action, &name, &target, &error))
    g_critical ("%s", error->message);
  else
    {
      GtkShortcut *shortcut =
          gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys), gtk_named_action_new (name));

      gtk_shortcut_set_arguments (shortcut, target);
      gtk_shortcut_controller_add_shortcut (self->shortcuts, shortcut);
    }
}

void
graft_workspace_add_shortcut (GraftWorkspace *self, GraftShortcutGroup group, const char *title,
                              const char *keys, const char *detailed_action)
{
  Listing listing = { group, g_strdup (title), g_strdup (keys) };

  g_array_append_val (self->shortcut_listings, listing);
  if (detailed_action != NULL)
    bind_keys (self, keys, detailed_action);
}

static GtkWidget *
new_row (const Listing *listing)
{
  g_autofree char *accelerators = g_strdelimit (g_strdup (listing->keys), "|", ' ');
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", listing->title, NULL);
  GtkWidget *keys = gtk_shortcut_label_new (accelerators);

  gtk_widget_set_valign (keys, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), keys);
  return row;
}

/* GtkShortcutsWindow can be filled only from XML in GTK 4.8, and opens on its last page. */
static void
show_shortcuts_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GraftWorkspace *self = data;
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/shortcuts.ui");
  static const char *const group_ids[] = {
    [GRAFT_SHORTCUTS_GENERAL] = "general",
    [GRAFT_SHORTCUTS_VIEW] = "view",
    [GRAFT_SHORTCUTS_NAVIGATE] = "navigate",
    [GRAFT_SHORTCUTS_EDIT] = "edit",
  };
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  for (guint i = 0; i < self->shortcut_listings->len; i++)
    {
      const Listing *listing = &g_array_index (self->shortcut_listings, Listing, i);
      GtkWidget *group = GTK_WIDGET (gtk_builder_get_object (builder, group_ids[listing->group]));

      adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), new_row (listing));
      gtk_widget_set_visible (group, TRUE);
    }
  gtk_window_set_transient_for (window, GTK_WINDOW (self));
  gtk_window_present (window);
}

void
graft_workspace_init_shortcuts (GraftWorkspace *self)
{
  static const GActionEntry actions[] = { { "show-shortcuts", show_shortcuts_action } };
  static const struct
  {
    const char *title, *keys, *action;
  } general[] = {
    { N_ ("New model"), "<Control>n", "app.new" },
    { N_ ("Open a model"), "<Control>o", "win.open" },
    { N_ ("Save"), "<Control>s", "win.save" },
    { N_ ("Save as"), "<Control><Shift>s", "win.save-as" },
    { N_ ("Help"), "F1", "win.help" },
    { N_ ("Keyboard shortcuts"), "<Control>question", "win.show-shortcuts" },
    { N_ ("Close the window"), "<Control>w", "window.close" },
    { N_ ("Quit"), "<Control>q", "app.quit" },
  };

  self->shortcuts = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (self->shortcuts));
  self->shortcut_listings = g_array_new (FALSE, FALSE, sizeof (Listing));
  g_array_set_clear_func (self->shortcut_listings, listing_clear);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  for (gsize i = 0; i < G_N_ELEMENTS (general); i++)
    graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_GENERAL, _ (general[i].title), general[i].keys,
                                  general[i].action);
}
