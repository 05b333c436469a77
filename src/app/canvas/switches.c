/* The switches of the View menu. Each is an action of the window and a setting of the same name. */
#include "app/canvas/canvas-private.h"
#include "app/canvas/minimap.h"
#include "app/shell/settings.h"

static const struct
{
  const char *name;
  GraftMenu menu;
  const char *label, *shortcut_title, *keys;
  gboolean initially;
  GraftLook look;
  GraftGroupsFlags finds;
} switches[] = {
  { "show-all-attributes", GRAFT_MENU_VIEW_DETAIL, N_ ("All Attributes"), N_ ("Show all attributes"),
    "<Control>t", FALSE, GRAFT_LOOK_ALL_ATTRIBUTES },
  { "show-node-names", GRAFT_MENU_VIEW_DETAIL, N_ ("Node Names"), N_ ("Show node names"), "<Control>u", FALSE,
    GRAFT_LOOK_NODE_NAMES },
  { "left-to-right", GRAFT_MENU_VIEW_DETAIL, N_ ("Left to Right"), N_ ("Lay out from left to right"),
    "<Control>l", FALSE, GRAFT_LOOK_SIDEWAYS },
  { "show-groups", GRAFT_MENU_VIEW_DETAIL, N_ ("Groups"), .initially = TRUE, .finds = GRAFT_FIND_MODULES },
  { "show-minimap", GRAFT_MENU_VIEW_DETAIL, N_ ("Minimap"), N_ ("Show the minimap"), "<Control>m", TRUE },
  { "hide-shape-arithmetic", GRAFT_MENU_VIEW_FOLDING, N_ ("Fold Shape Arithmetic"),
    N_ ("Fold shape arithmetic"), "<Control>h", TRUE, GRAFT_LOOK_FOLD_ARITHMETIC },
  { "fold-quantisers", GRAFT_MENU_VIEW_FOLDING, N_ ("Fold Quantisers"), .initially = TRUE,
    GRAFT_LOOK_FOLD_QUANTISERS },
  { "fold-functions", GRAFT_MENU_VIEW_FOLDING, N_ ("Fold Written-Out Functions"), .initially = TRUE,
    .finds = GRAFT_FIND_IDIOMS },
};

static void
change_switch (GSimpleAction *action, GVariant *state)
{
  g_simple_action_set_state (action, state);
  graft_settings_write (g_action_get_name (G_ACTION (action)), state);
}

void
graft_canvas_add_switches (GraftWorkspace *workspace)
{
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      g_autofree char *detailed = g_strconcat ("win.", switches[i].name, NULL);
      g_autoptr (GSimpleAction) action = NULL;
      gboolean on = switches[i].initially;

      graft_settings_read (switches[i].name, "b", &on);
      action = g_simple_action_new_stateful (switches[i].name, NULL, g_variant_new_boolean (on));
      g_signal_connect (action, "change-state", G_CALLBACK (change_switch), NULL);
      g_action_map_add_action (G_ACTION_MAP (workspace), G_ACTION (action));
      graft_workspace_add_menu_item (workspace, switches[i].menu, _ (switches[i].label), detailed);
      if (switches[i].keys != NULL)
        graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_VIEW, _ (switches[i].shortcut_title),
                                      switches[i].keys, detailed);
    }
}

gboolean
graft_canvas_get_switch (GraftCanvas *self, const char *name)
{
  g_autoptr (GVariant) state = self->workspace != NULL
                                   ? g_action_group_get_action_state (G_ACTION_GROUP (self->workspace), name)
                                   : NULL;

  return state != NULL && g_variant_get_boolean (state);
}

GraftLook
graft_canvas_get_look (GraftCanvas *self)
{
  GraftLook look = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    look |= graft_canvas_get_switch (self, switches[i].name) ? switches[i].look : 0;
  return look;
}

GraftGroupsFlags
graft_canvas_get_groups_flags (GraftCanvas *self)
{
  GraftGroupsFlags flags = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    flags |= graft_canvas_get_switch (self, switches[i].name) ? switches[i].finds : 0;
  return flags;
}

static void
on_state_changed (GraftCanvas *self, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      if (strcmp (name, switches[i].name) != 0)
        continue;
      if (switches[i].look & (GRAFT_LOOK_FOLD_ARITHMETIC | GRAFT_LOOK_FOLD_QUANTISERS))
        g_array_set_size (self->unfolded, 0);
      self->groups_outdated |= switches[i].finds != 0;
      if (switches[i].look != 0 || switches[i].finds != 0)
        graft_canvas_relayout (self);
      else if (self->workspace != NULL)
        graft_minimap_follow_view (GRAFT_MINIMAP (self->minimap));
    }
}

void
graft_canvas_follow_switches (GraftCanvas *self)
{
  g_signal_connect_object (self->workspace, "action-state-changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
}
