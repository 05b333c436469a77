/* Keys, and the window that lists them. Both come from one call, so they cannot disagree. */
#include "app/shell/workspace-private.h"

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
  g_autofree char *first_keys = g_strndup (keys, strcspn (keys, "|"));
  g_autofree char *row =
      g_markup_printf_escaped ("<child><object class='GtkShortcutsShortcut'>"
                               "<property name='title'>%s</property>"
                               "<property name='accelerator'>%s</property></object></child>",
                               title, first_keys);

  g_string_append (self->shortcut_lists[group], row);
  if (detailed_action != NULL)
    bind_keys (self, keys, detailed_action);
}

/* GTK 4.8 can fill a shortcuts window only from XML. */
static void
show_shortcuts_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GraftWorkspace *self = data;
  const char *titles[] = {
    [GRAFT_SHORTCUTS_GENERAL] = _ ("General"),
    [GRAFT_SHORTCUTS_VIEW] = _ ("View"),
    [GRAFT_SHORTCUTS_NAVIGATE] = _ ("Navigation"),
    [GRAFT_SHORTCUTS_EDIT] = _ ("Editing"),
  };
  g_autoptr (GString) xml = g_string_new ("<interface><object class='GtkShortcutsWindow' id='window'>"
                                          "<child><object class='GtkShortcutsSection'>"
                                          "<property name='max-height'>14</property>");

  for (int i = 0; i < GRAFT_N_SHORTCUT_GROUPS; i++)
    if (self->shortcut_lists[i]->len > 0)
      {
        g_autofree char *title = g_markup_escape_text (titles[i], -1);

        g_string_append_printf (xml,
                                "<child><object class='GtkShortcutsGroup'>"
                                "<property name='title'>%s</property>%s</object></child>",
                                title, self->shortcut_lists[i]->str);
      }
  g_string_append (xml, "</object></child></object></interface>");

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_string (xml->str, -1);
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  gtk_window_set_transient_for (window, GTK_WINDOW (self));
  gtk_window_set_modal (window, TRUE);
  gtk_window_set_destroy_with_parent (window, TRUE);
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
    { N_ ("Keyboard shortcuts"), "<Control>question", "win.show-shortcuts" },
    { N_ ("Close the window"), "<Control>w", "window.close" },
    { N_ ("Quit"), "<Control>q", "app.quit" },
  };

  self->shortcuts = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (self->shortcuts));
  for (int i = 0; i < GRAFT_N_SHORTCUT_GROUPS; i++)
    self->shortcut_lists[i] = g_string_new (NULL);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  for (gsize i = 0; i < G_N_ELEMENTS (general); i++)
    graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_GENERAL, _ (general[i].title), general[i].keys,
                                  general[i].action);
}
