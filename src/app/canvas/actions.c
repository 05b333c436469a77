/* Ties a canvas to its window: the document's signals, and the actions, menus and shortcuts. */
#include "app/canvas/canvas-private.h"
#include "app/canvas/minimap.h"

#include <math.h>

/* Each press of a zoom button goes to the next power of this, so 100% is always met. */
#define ZOOM_STEP 1.25

static GraftCanvas *
canvas_of (gpointer workspace)
{
  return graft_workspace_get_canvas (workspace);
}

static gboolean
is_named (GSimpleAction *action, const char *name)
{
  return strcmp (g_action_get_name (G_ACTION (action)), name) == 0;
}

static void
zoom_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftCanvas *self = canvas_of (workspace);
  double steps = round (log (self->zoom) / log (ZOOM_STEP)) + (is_named (action, "zoom-in") ? 1 : -1);

  graft_canvas_set_zoom (self, is_named (action, "zoom-reset") ? 1 : pow (ZOOM_STEP, steps));
}

static void
fit_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  (is_named (action, "zoom-to-fit") ? graft_canvas_fit
                                    : graft_canvas_zoom_to_selection) (canvas_of (workspace));
}

static void
expand_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_canvas_set_all_expanded (canvas_of (workspace), is_named (action, "expand-all"));
}

static void
trace_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  if (is_named (action, "end-trace"))
    graft_canvas_end_trace (canvas_of (workspace));
  else
    graft_canvas_start_trace (canvas_of (workspace), is_named (action, "trace-downstream"));
}

static void
lay_out_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_canvas_relayout (canvas_of (workspace));
}

static void
export_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_canvas_ask_to_export (canvas_of (workspace), g_variant_get_string (parameter, NULL));
}

static void
regroup_and_lay_out (GraftCanvas *self)
{
  self->groups_outdated = TRUE;
  graft_canvas_relayout (self);
}

static void
change_show_groups (GSimpleAction *action, GVariant *state, gpointer workspace)
{
  g_simple_action_set_state (action, state);
  canvas_of (workspace)->flat = !g_variant_get_boolean (state);
  regroup_and_lay_out (canvas_of (workspace));
}

static void
change_hide_arithmetic (GSimpleAction *action, GVariant *state, gpointer workspace)
{
  g_simple_action_set_state (action, state);
  canvas_of (workspace)->hide_arithmetic = g_variant_get_boolean (state);
  graft_canvas_relayout (canvas_of (workspace));
}

static void
change_show_minimap (GSimpleAction *action, GVariant *state, gpointer workspace)
{
  g_simple_action_set_state (action, state);
  canvas_of (workspace)->show_minimap = g_variant_get_boolean (state);
  graft_minimap_follow_view (GRAFT_MINIMAP (canvas_of (workspace)->minimap));
}

static const GActionEntry actions[] = {
  { "zoom-in", zoom_action },
  { "zoom-out", zoom_action },
  { "zoom-reset", zoom_action },
  { "zoom-to-fit", fit_action },
  { "zoom-to-selection", fit_action },
  { "expand-all", expand_action },
  { "collapse-all", expand_action },
  { "trace-upstream", trace_action },
  { "trace-downstream", trace_action },
  { "end-trace", trace_action },
  { "lay-out", lay_out_action },
  { "export-picture", export_action, "s" },
  { "show-groups", NULL, NULL, "true", change_show_groups },
  { "hide-shape-arithmetic", NULL, NULL, "false", change_hide_arithmetic },
  { "show-minimap", NULL, NULL, "true", change_show_minimap },
};

/* Each may have a menu item, keys, or both. */
static const struct
{
  const char *action, *menu_label, *shortcut_title, *keys;
} view_commands[] = {
  { "win.zoom-in", NULL, N_ ("Zoom in"), "<Control>plus|<Control>equal|<Control>KP_Add" },
  { "win.zoom-out", NULL, N_ ("Zoom out"), "<Control>minus|<Control>KP_Subtract" },
  { "win.zoom-reset", NULL, N_ ("Natural size"), "<Control>0" },
  { "win.zoom-to-fit", N_ ("Fit to Window"), N_ ("Fit to window"), "<Control>1" },
  { "win.zoom-to-selection", N_ ("Zoom to Selection"), N_ ("Zoom to selection"), "<Control>2" },
  { "win.expand-all", N_ ("Expand All Groups"), N_ ("Expand all groups"), "<Control>bracketright" },
  { "win.collapse-all", N_ ("Collapse All Groups"), N_ ("Collapse all groups"), "<Control>bracketleft" },
  { "win.trace-upstream", N_ ("Trace Upstream"), N_ ("Trace upstream"), "<Control>Up" },
  { "win.trace-downstream", N_ ("Trace Downstream"), N_ ("Trace downstream"), "<Control>Down" },
  { "win.hide-shape-arithmetic", N_ ("Hide Shape Arithmetic"), N_ ("Hide shape arithmetic"), "<Control>h" },
  { "win.show-groups", N_ ("Groups") },
  { "win.show-minimap", N_ ("Minimap"), N_ ("Show the minimap"), "<Control>m" },
};

static void
add_commands (GraftWorkspace *workspace)
{
  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  for (gsize i = 0; i < G_N_ELEMENTS (view_commands); i++)
    {
      if (view_commands[i].menu_label != NULL)
        graft_workspace_add_menu_item (workspace, GRAFT_MENU_VIEW, _ (view_commands[i].menu_label),
                                       view_commands[i].action);
      if (view_commands[i].keys != NULL)
        graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_VIEW, _ (view_commands[i].shortcut_title),
                                      view_commands[i].keys, view_commands[i].action);
    }
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Follow an edge"), "Up|Down", NULL);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Go to a parallel branch"),
                                "Left|Right", NULL);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Go to the input or the output"),
                                "Home|End", NULL);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Open a group, body or function"),
                                "Return", NULL);
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_EXPORT, _ ("Export as SVG…"),
                                 "win.export-picture::svg");
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_EXPORT, _ ("Export as PNG…"),
                                 "win.export-picture::png");
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_EXPORT, _ ("Export as PDF…"),
                                 "win.export-picture::pdf");
}

static void
on_model_changed (GraftCanvas *self)
{
  self->groups_outdated = TRUE;
  if (self->goal.kind == GRAFT_GOAL_OPENING && self->scene != NULL && self->scene->n_boxes > 0)
    self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_end_trace (self);
}

static void
on_graph_changed (GraftCanvas *self)
{
  self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_end_trace (self);
  regroup_and_lay_out (self);
}

static gboolean
is_of_another_graph (gpointer graph, gpointer state, gpointer self)
{
  const GraftScene *scene = GRAFT_CANVAS (self)->scene;

  return scene == NULL || GPOINTER_TO_UINT (graph) != scene->graph;
}

/* Groups are known by name, so those of the graph on show stay open. */
static void
on_reloaded (GraftCanvas *self)
{
  g_hash_table_foreach_remove (self->states, is_of_another_graph, self);
}

void
graft_canvas_attach (GraftWorkspace *workspace)
{
  GraftCanvas *self = g_object_new (GRAFT_TYPE_CANVAS, NULL);
  GraftDocument *document = graft_workspace_get_document (workspace);

  self->workspace = workspace;
  self->document = g_object_ref (document);
  graft_canvas_relayout (self);
  graft_workspace_set_canvas (workspace, self);
  add_commands (workspace);
  graft_canvas_follow_selection (self);
  g_signal_connect_swapped (document, "reloaded", G_CALLBACK (on_reloaded), self);
  g_signal_connect_swapped (document, "model-changed", G_CALLBACK (on_model_changed), self);
  g_signal_connect_swapped (document, "shapes-changed", G_CALLBACK (graft_canvas_relayout), self);
  g_signal_connect_swapped (document, "graph-changed", G_CALLBACK (on_graph_changed), self);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (graft_canvas_follow_selection), self);
  g_signal_connect_swapped (document, "reveal", G_CALLBACK (graft_canvas_reveal_selection), self);
}
