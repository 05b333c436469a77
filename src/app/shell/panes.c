/* The panes around the canvas, and the actions that show and hide them. */
#include "app/shell/popovers.h"
#include "app/shell/settings.h"
#include "app/shell/workspace-private.h"

/* In a smaller window, sidebar, inspector and panel together would leave too little of the graph. */
#define ROOMY_WIDTH 1500
#define ROOMY_HEIGHT 760

void
graft_workspace_set_canvas (GraftWorkspace *self, GraftCanvas *canvas)
{
  adw_bin_set_child (self->canvas_bin, GTK_WIDGET (canvas));
}

GraftCanvas *
graft_workspace_get_canvas (GraftWorkspace *self)
{
  return (GraftCanvas *) adw_bin_get_child (self->canvas_bin);
}

static void
change_state (GraftWorkspace *self, const char *action, GVariant *state)
{
  g_action_group_change_action_state (G_ACTION_GROUP (self), action, state);
}

/* Hides the sidebar while room is short, which is not the user's choice and so is not remembered. */
static void
share_out_room (GraftWorkspace *self)
{
  GSimpleAction *action = G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), "show-sidebar"));
  gboolean narrow = gtk_widget_get_width (GTK_WIDGET (self)) < ROOMY_WIDTH;
  gboolean low = gtk_widget_get_height (GTK_WIDGET (self)) < ROOMY_HEIGHT;
  gboolean crowded = narrow && low && gtk_widget_get_visible (GTK_WIDGET (self->panel_bin));

  if (crowded ? !gtk_widget_get_visible (GTK_WIDGET (self->sidebar)) : !self->sidebar_gave_way)
    return;
  self->sidebar_gave_way = crowded;
  gtk_widget_set_visible (GTK_WIDGET (self->sidebar), !crowded);
  g_simple_action_set_state (action, g_variant_new_boolean (!crowded));
}

void
graft_workspace_set_companion (GraftWorkspace *self, GtkWidget *companion)
{
  adw_bin_set_child (self->companion_bin, companion);
  gtk_widget_set_visible (GTK_WIDGET (self->companion_bin), companion != NULL);
}

void
graft_workspace_add_sidebar_page (GraftWorkspace *self, const char *name, const char *title,
                                  GraftPageFunc build)
{
  GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self), "show-page");
  g_autoptr (GVariant) shown = g_action_get_state (action);

  graft_sidebar_add_page (self->sidebar, name, title, build);
  if (*g_variant_get_string (shown, NULL) == '\0' && graft_sidebar_show_page (self->sidebar, name))
    g_simple_action_set_state (G_SIMPLE_ACTION (action), g_variant_new_string (name));
}

GtkWidget *
graft_workspace_show_sidebar_page (GraftWorkspace *self, const char *name)
{
  change_state (self, "show-page", g_variant_new_string (name));
  return graft_sidebar_show_page (self->sidebar, name);
}

void
graft_workspace_set_sidebar_badge (GraftWorkspace *self, const char *name, guint count, gboolean urgent)
{
  graft_sidebar_set_badge (self->sidebar, name, count, urgent);
}

void
graft_workspace_set_panel (GraftWorkspace *self, GraftPageFunc build)
{
  self->build_panel = build;
  graft_workspace_enable_action (self, "show-panel", TRUE);
}

GtkWidget *
graft_workspace_show_panel (GraftWorkspace *self)
{
  change_state (self, "show-panel", g_variant_new_boolean (TRUE));
  return adw_bin_get_child (self->panel_bin);
}

static void
change_page (GSimpleAction *action, GVariant *state, gpointer data)
{
  GraftWorkspace *self = data;

  if (!graft_sidebar_show_page (self->sidebar, g_variant_get_string (state, NULL)))
    return;
  g_simple_action_set_state (action, state);
  change_state (self, "show-sidebar", g_variant_new_boolean (TRUE));
}

static void
change_panel (GSimpleAction *action, GVariant *state, gpointer data)
{
  GraftWorkspace *self = data;

  if (g_variant_get_boolean (state) == gtk_widget_get_visible (GTK_WIDGET (self->panel_bin)))
    return;
  if (adw_bin_get_child (self->panel_bin) == NULL)
    adw_bin_set_child (self->panel_bin, self->build_panel (self));
  gtk_widget_set_visible (GTK_WIDGET (self->panel_bin), g_variant_get_boolean (state));
  g_simple_action_set_state (action, state);
  share_out_room (self);
}

static void
change_pane (GSimpleAction *action, GVariant *state, GtkWidget *pane)
{
  if (gtk_widget_get_visible (pane) == g_variant_get_boolean (state))
    return;
  if (GRAFT_IS_SIDEBAR (pane))
    graft_workspace_of (pane)->sidebar_gave_way = FALSE;
  gtk_widget_set_visible (pane, g_variant_get_boolean (state));
  g_simple_action_set_state (action, state);
  graft_settings_write (g_action_get_name (G_ACTION (action)), state);
}

/* @name is both the action's and the setting's. */
static void
add_pane_action (GraftWorkspace *self, const char *name, GtkWidget *pane)
{
  gboolean visible = TRUE;

  graft_settings_read (name, "b", &visible);
  gtk_widget_set_visible (pane, visible);

  g_autoptr (GSimpleAction) action =
      g_simple_action_new_stateful (name, NULL, g_variant_new_boolean (visible));

  g_signal_connect_object (action, "change-state", G_CALLBACK (change_pane), pane, 0);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

void
graft_workspace_attach_panes (GraftWorkspace *self)
{
  static const GActionEntry actions[] = {
    { "show-page", NULL, "s", "''", change_page },
    { "show-panel", NULL, NULL, "false", change_panel },
  };

  g_type_ensure (GRAFT_TYPE_SIDEBAR);

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/editor.ui");

  self->sidebar = GRAFT_SIDEBAR (gtk_builder_get_object (builder, "sidebar"));
  self->canvas_bin = ADW_BIN (gtk_builder_get_object (builder, "canvas_bin"));
  self->companion_bin = ADW_BIN (gtk_builder_get_object (builder, "companion_bin"));
  self->panel_bin = ADW_BIN (gtk_builder_get_object (builder, "panel_bin"));
  self->slots[GRAFT_SLOT_PATH_START] = GTK_BOX (gtk_builder_get_object (builder, "path_start_slot"));
  self->slots[GRAFT_SLOT_PATH_END] = GTK_BOX (gtk_builder_get_object (builder, "path_end_slot"));
  self->slots[GRAFT_SLOT_INSPECTOR] = GTK_BOX (gtk_builder_get_object (builder, "inspector_slot"));
  self->menus[GRAFT_MENU_VIEW] = G_MENU (gtk_builder_get_object (builder, "view_menu"));
  self->menus[GRAFT_MENU_VIEW_DETAIL] = G_MENU (gtk_builder_get_object (builder, "view_detail_menu"));
  self->menus[GRAFT_MENU_VIEW_FOLDING] = G_MENU (gtk_builder_get_object (builder, "view_folding_menu"));
  graft_menu_button_offer (GTK_MENU_BUTTON (gtk_builder_get_object (builder, "view_button")),
                           G_MENU_MODEL (gtk_builder_get_object (builder, "view_and_panes_menu")));
  adw_bin_set_child (self->content, GTK_WIDGET (gtk_builder_get_object (builder, "editor")));

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_pane_action (self, "show-sidebar", GTK_WIDGET (self->sidebar));
  add_pane_action (self, "show-inspector", GTK_WIDGET (self->slots[GRAFT_SLOT_INSPECTOR]));
  graft_workspace_enable_action (self, "show-panel", FALSE);

  graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_VIEW, _ ("Show the sidebar"), "F9", "win.show-sidebar");
  graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_VIEW, _ ("Show the inspector"), "<Control>F9",
                                "win.show-inspector");
  graft_workspace_add_shortcut (self, GRAFT_SHORTCUTS_VIEW, _ ("Show the tensor panel"), "<Shift>F9",
                                "win.show-panel");
}
