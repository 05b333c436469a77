/* The walk's hands: it finds the controls that are there, so a new feature is walked too. */
#include "app/canvas/canvas.h"
#include "app/shell/popovers.h"
#include "window/desktop.h"
#include "window/walk/walk.h"

static const char *const texts[] = { "", "1", "4", "-1", "2,2", "batch,3,8,8", "relu", "<i>&", "k=v", "x" };

static void
collect_controls (GtkWidget *widget, GPtrArray *controls)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget) || GTK_IS_WINDOW_CONTROLS (widget))
    return;
  if (GTK_IS_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_TEXT (widget)
      || GTK_IS_DROP_DOWN (widget) || GTK_IS_LIST_BOX_ROW (widget) || GTK_IS_LIST_VIEW (widget)
      || GTK_IS_RANGE (widget) || g_str_equal (gtk_widget_get_css_name (widget), "modelbutton"))
    g_ptr_array_add (controls, widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    collect_controls (child, controls);
}

static void
use_list (Walk *walk, GtkWidget *list)
{
  GListModel *items = G_LIST_MODEL (gtk_list_view_get_model (GTK_LIST_VIEW (list)));
  guint count = items != NULL ? g_list_model_get_n_items (items) : 0;

  if (count > 0 && walk_pick (walk, 2) == 0)
    gtk_widget_activate_action (list, "list.select-item", "(ubb)", walk_pick (walk, count), FALSE, FALSE);
  else if (count > 0)
    gtk_widget_activate_action (list, "list.activate-item", "u", walk_pick (walk, count));
}

static gboolean
is_within_its_window (GtkWidget *widget)
{
  GtkWidget *native = GTK_WIDGET (gtk_widget_get_native (widget));
  graphene_rect_t bounds;

  return gtk_widget_get_width (widget) > 0 && gtk_widget_compute_bounds (widget, native, &bounds)
         && gtk_widget_contains (native, bounds.origin.x, bounds.origin.y);
}

/* As a user could: GTK takes it badly if a menu opens off the screen, or in a window without a focus. */
static void
press_button (GtkWidget *button)
{
  if (!is_within_its_window (button))
    return;
  if (gtk_widget_get_focus_on_click (button))
    gtk_widget_grab_focus (button);
  g_signal_emit_by_name (button, "clicked");
}

static void
use_without_events (Walk *walk, GtkWidget *control)
{
  if (GTK_IS_TEXT (control))
    {
      gtk_widget_grab_focus (control);
      gtk_editable_set_text (GTK_EDITABLE (control), WALK_PICK_FROM (walk, texts));
      if (walk_pick (walk, 3) > 0)
        g_signal_emit_by_name (control, "activate");
    }
  else if (GTK_IS_DROP_DOWN (control))
    {
      GListModel *choices = gtk_drop_down_get_model (GTK_DROP_DOWN (control));

      if (choices != NULL && g_list_model_get_n_items (choices) > 0)
        gtk_drop_down_set_selected (GTK_DROP_DOWN (control),
                                    walk_pick (walk, g_list_model_get_n_items (choices)));
    }
  else if (GTK_IS_LIST_VIEW (control))
    use_list (walk, control);
  else if (GTK_IS_BUTTON (control))
    press_button (control);
  else
    gtk_widget_activate (control);
}

static graphene_point_t
pick_spot (Walk *walk, GtkWidget *widget)
{
  double x = g_rand_double (walk->random), y = g_rand_double (walk->random);

  return ui_locate_on_screen (widget, x * gtk_widget_get_width (widget), y * gtk_widget_get_height (widget));
}

void
walk_use_control (Walk *walk, GtkWindow *window)
{
  g_autoptr (GPtrArray) controls = g_ptr_array_new ();
  /* An open popover keeps the user from everything else. */
  GtkPopover *popover = graft_find_open_popover (GTK_WIDGET (window));

  collect_controls (popover != NULL ? GTK_WIDGET (popover) : GTK_WIDGET (window), controls);
  if (controls->len == 0)
    return;

  g_autoptr (GtkWidget) control = g_object_ref (controls->pdata[walk_pick (walk, controls->len)]);
  gboolean by_pointer = walk_pick (walk, 2) == 0;

  g_debug ("%s a %s in a %s", by_pointer ? "click" : "use", G_OBJECT_TYPE_NAME (control),
           G_OBJECT_TYPE_NAME (window));
  if (by_pointer)
    {
      graphene_point_t at = pick_spot (walk, control);

      desktop_xdotool ("mousemove -- %.0f %.0f click --delay 0 1", at.x, at.y);
    }
  else
    use_without_events (walk, control);
}

void
walk_press_key (Walk *walk)
{
  static const char *const keys[] = {
    "Up",     "Down",   "Down",   "Left",   "Right",  "Home",     "End",     "Return",       "Return",
    "Escape", "Escape", "Tab",    "Tab",    "space",  "Delete",   "Menu",    "shift+Tab",    "BackSpace",
    "2",      "r",      "i",      "F2",     "F4",     "F5",       "F9",      "ctrl+a",       "ctrl+z",
    "ctrl+f", "ctrl+d", "ctrl+s", "ctrl+w", "ctrl+n", "alt+Left", "ctrl+Up", "ctrl+shift+z", "ctrl+q",
  };
  const char *key = WALK_PICK_FROM (walk, keys);

  g_debug ("press %s", key);
  desktop_xdotool ("key --delay 0 %s", key);
}

/* A node, a port or an edge, if the one that is picked is in sight. */
static graphene_point_t
pick_target (Walk *walk, GraftWorkspace *workspace)
{
  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);
  const GraftModel *model = graft_document_get_model (graft_workspace_get_document (workspace));
  GraftId node = walk_pick (walk, graft_model_node_id_limit (model));
  GraftId value = walk_pick (walk, graft_model_value_id_limit (model));
  guint kind = walk_pick (walk, 4);
  graphene_point_t at = { -1, -1 };
  graphene_rect_t bounds;

  if (kind == 0)
    graft_canvas_locate_input (canvas, node, walk_pick (walk, 2), &at);
  else if (kind == 1)
    graft_canvas_locate_output (canvas, value, &at);
  else if (kind == 2 ? graft_canvas_locate_value (canvas, value, &bounds)
                     : graft_canvas_locate_node (canvas, node, &bounds))
    graphene_rect_get_center (&bounds, &at);
  return gtk_widget_contains (GTK_WIDGET (canvas), at.x, at.y)
             ? ui_locate_on_screen (GTK_WIDGET (canvas), at.x, at.y)
             : pick_spot (walk, GTK_WIDGET (canvas));
}

void
walk_point_at_canvas (Walk *walk, GraftWorkspace *workspace)
{
  static const int buttons[] = { 1, 1, 1, 1, 3, 3, 4, 5, 8, 9 };
  static const char *const modifiers[] = { "shift", "ctrl" };
  graphene_point_t from = pick_target (walk, workspace), to = pick_target (walk, workspace);
  const char *modifier = walk_pick (walk, 4) == 0 ? WALK_PICK_FROM (walk, modifiers) : NULL;
  guint roll = walk_pick (walk, 6);

  g_debug ("point at the canvas");
  if (modifier != NULL)
    desktop_xdotool ("keydown %s", modifier);
  if (roll == 0)
    desktop_xdotool ("mousemove -- %.0f %.0f click --repeat 2 --delay 1 1", from.x, from.y);
  else if (roll < 3)
    {
      desktop_xdotool ("mousemove -- %.0f %.0f mousedown 1 mousemove -- %.0f %.0f", from.x, from.y, to.x,
                       to.y);
      /* Ctrl and Shift together would open GTK's inspector. */
      if (roll == 1 && modifier == NULL)
        walk_press_key (walk);
      desktop_xdotool ("mouseup 1");
    }
  else
    desktop_xdotool ("mousemove -- %.0f %.0f click --delay 0 %d", from.x, from.y,
                     WALK_PICK_FROM (walk, buttons));
  if (modifier != NULL)
    desktop_xdotool ("keyup %s", modifier);
}
