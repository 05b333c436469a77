/* Ties a canvas to its window: the document's signals, and the actions, menus and shortcuts. */
#include "app/canvas/canvas-private.h"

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

static const GActionEntry actions[] = {
  { "zoom-in", zoom_action },           { "zoom-out", zoom_action },
  { "zoom-reset", zoom_action },        { "zoom-to-fit", fit_action },
  { "zoom-to-selection", fit_action },  { "expand-all", expand_action },
  { "collapse-all", expand_action },    { "trace-upstream", trace_action },
  { "trace-downstream", trace_action }, { "end-trace", trace_action },
  { "lay-out", lay_out_action },        { "export-picture", export_action, "s" },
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
  if (self->goal.kind == GRAFT_GOAL_OPENING && self->scene != NULL && self->scene->n_boxes > 0)
    self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_end_trace (self);
}

static void
regroup (GraftCanvas *self)
{
  self->groups_outdated = TRUE;
  graft_canvas_relayout (self);
}

static void
on_graph_changed (GraftCanvas *self)
{
  self->goal.kind = GRAFT_GOAL_NONE;
  graft_canvas_end_trace (self);
  regroup (self);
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
  g_array_set_size (self->unfolded, 0);
}

static GraftCanvas *
new_canvas (GraftWorkspace *workspace, GraftDocument *document)
{
  GraftCanvas *self = g_object_new (GRAFT_TYPE_CANVAS, NULL);

  self->workspace = workspace;
  self->document = g_object_ref (document);
  graft_canvas_relayout (self);
  graft_canvas_follow_switches (self);
  g_signal_connect_swapped (document, "reloaded", G_CALLBACK (on_reloaded), self);
  g_signal_connect_swapped (document, "model-changed", G_CALLBACK (on_model_changed), self);
  g_signal_connect_swapped (document, "shapes-changed", G_CALLBACK (regroup), self);
  g_signal_connect_swapped (document, "graph-changed", G_CALLBACK (on_graph_changed), self);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (graft_canvas_follow_selection), self);
  g_signal_connect_swapped (document, "reveal", G_CALLBACK (graft_canvas_reveal_selection), self);
  return self;
}

GraftCanvas *
graft_canvas_new_companion (GraftWorkspace *workspace, GraftDocument *document)
{
  GraftCanvas *self = new_canvas (workspace, document);

  self->is_companion = TRUE;
  gtk_widget_set_visible (self->zoom_box, FALSE);
  gtk_widget_set_visible (self->minimap, FALSE);
  return self;
}

void
graft_canvas_attach (GraftWorkspace *workspace)
{
  GraftCanvas *self;

  add_commands (workspace);
  graft_canvas_add_switches (workspace);
  self = new_canvas (workspace, graft_workspace_get_document (workspace));
  graft_workspace_set_canvas (workspace, self);
  graft_canvas_follow_selection (self);
}
