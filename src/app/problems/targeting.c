/* The runtime that the model is checked against: choosing it, remembering it, and making the model fit. */
#include "app/problems/problems-private.h"
#include "app/shell/settings.h"
#include "app/shell/transforming.h"
#include "transform/retarget/retarget.h"

static gboolean
choose (GraftWorkspace *workspace, const char *name, GError **error)
{
  g_autoptr (GraftTarget) target = *name != '\0' ? graft_target_load (name, error) : NULL;

  if (target == NULL && *name != '\0')
    return FALSE;
  graft_problem_set_set_target (graft_problems_of (workspace), graft_workspace_get_document (workspace),
                                target);
  return TRUE;
}

static void
choose_and_remember (GraftWorkspace *workspace, const char *name, gpointer unused)
{
  g_autoptr (GError) error = NULL;

  if (!choose (workspace, name, &error))
    graft_workspace_show_error (workspace, _ ("Cannot Read the Target"), error);
  else if (g_utf8_validate (name, -1, NULL))
    graft_settings_write ("target", g_variant_new_string (name));
}

static void
set_target_action (GSimpleAction *action, GVariant *name, gpointer workspace)
{
  choose_and_remember (workspace, g_variant_get_string (name, NULL), NULL);
}

static void
open_target_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Open a Target File"), NULL, NULL, choose_and_remember, NULL,
                               NULL);
}

static void
retarget_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftTarget *target = graft_problem_set_get_target (graft_problems_of (workspace));
  g_autofree char *line = graft_retarget_dup_line (target);
  g_autofree char *title =
      target != NULL ? g_strdup_printf (_ ("Fit to %s"), target->title) : g_strdup (_ ("Lower the Opset"));

  graft_workspace_preview_lines (workspace, title, line);
}

static void
append_target (GMenu *menu, const char *title, const char *name)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (title, NULL);

  g_menu_item_set_action_and_target (item, "win.set-target", "s", name);
  g_menu_append_item (menu, item);
}

/* ONNX Runtime has so many releases that they get a menu of their own, the newest first. */
GMenuModel *
graft_target_menu_new (void)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) known = g_menu_new (), releases = g_menu_new (), others = g_menu_new ();
  g_auto (GStrv) names = graft_target_list_names ();

  append_target (menu, _ ("No Target"), "");
  g_menu_append_submenu (known, "ONNX Runtime", G_MENU_MODEL (releases));
  for (guint i = 0, count = g_strv_length (names); i < count; i++)
    {
      g_autofree char *title = graft_target_dup_title (names[i]);
      g_autofree char *mirrored = graft_target_dup_title (names[count - 1 - i]);

      if (!g_str_has_prefix (names[i], "onnxruntime-"))
        append_target (known, title, names[i]);
      if (g_str_has_prefix (names[count - 1 - i], "onnxruntime-"))
        append_target (releases, mirrored, names[count - 1 - i]);
    }
  g_menu_append (others, _ ("Open a Target File…"), "win.open-target");
  g_menu_append (others, _ ("Try in a Runtime…"), "win.try-runtime");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (known));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (others));
  return G_MENU_MODEL (menu);
}

void
graft_problems_add_target_actions (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "set-target", set_target_action, "s" },
    { "open-target", open_target_action },
    { "retarget", retarget_action },
  };
  g_autofree char *remembered = NULL;
  g_autoptr (GError) error = NULL;

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_settings_read ("target", "s", &remembered);
  if (remembered != NULL && *remembered != '\0' && !choose (workspace, remembered, &error))
    graft_workspace_toast (workspace, error->message);
}
