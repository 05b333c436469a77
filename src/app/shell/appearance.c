#include "app/shell/appearance.h"

#include "app/shell/settings.h"

#define CSS_FOLDER "/graft/css/"

static void
use_color_scheme (const char *name)
{
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_str_equal (name, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                      : g_str_equal (name, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                    : ADW_COLOR_SCHEME_DEFAULT);
}

static void
change_color_scheme (GSimpleAction *action, GVariant *name, gpointer unused)
{
  use_color_scheme (g_variant_get_string (name, NULL));
  g_simple_action_set_state (action, name);
  graft_settings_write ("color-scheme", name);
}

static void
restore_color_scheme (GActionMap *actions)
{
  g_autofree char *name = NULL;

  graft_settings_read ("color-scheme", "s", &name);
  if (name == NULL)
    return;
  use_color_scheme (name);
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (actions, "color-scheme")),
                             g_variant_new_string (name));
}

/* Each feature brings its own style sheet. */
static void
load_style_sheets (void)
{
  g_auto (GStrv) names = g_resources_enumerate_children (CSS_FOLDER, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *path = g_strconcat (CSS_FOLDER, names[i], NULL);
      g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

      gtk_css_provider_load_from_resource (provider, path);
      gtk_style_context_add_provider_for_display (gdk_display_get_default (), GTK_STYLE_PROVIDER (provider),
                                                  GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    }
}

void
graft_appearance_init (GApplication *application)
{
  static const GActionEntry actions[] = { { "color-scheme", NULL, "s", "'system'", change_color_scheme } };

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), NULL);
  restore_color_scheme (G_ACTION_MAP (application));
  load_style_sheets ();
}
