/* Real pointer and key events, sent through the X server. */
#include <gdk/x11/gdkx.h>

#include "window/clicks.h"
#include "window/desktop.h"
#include "window/harness.h"

#define DRAG_STEPS 4

static unsigned long
get_xid (GtkNative *native)
{
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  return gdk_x11_surface_get_xid (gtk_native_get_surface (native));
  G_GNUC_END_IGNORE_DEPRECATIONS
}

static Display *
get_server (void)
{
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  return gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  G_GNUC_END_IGNORE_DEPRECATIONS
}

GtkWindow *
ui_get_top_window (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = g_list_model_get_n_items (windows); i-- > 0;)
    {
      g_autoptr (GtkWindow) window = g_list_model_get_item (windows, i);

      if (gtk_widget_get_mapped (GTK_WIDGET (window)))
        return window;
    }
  return NULL;
}

static gboolean
is_viewable (unsigned long xid)
{
  XWindowAttributes attributes;

  return XGetWindowAttributes (get_server (), xid, &attributes) && attributes.map_state == IsViewable;
}

/* This is a window manager's job, and there is none. */
gboolean
ui_focus_window (GtkWindow *window)
{
  static unsigned long focused;

  if (focused == get_xid (GTK_NATIVE (window)) || !is_viewable (get_xid (GTK_NATIVE (window))))
    return FALSE;
  focused = get_xid (GTK_NATIVE (window));
  XRaiseWindow (get_server (), focused);
  XSetInputFocus (get_server (), focused, RevertToParent, CurrentTime);
  XSync (get_server (), False);
  return TRUE;
}

void
ui_focus_top_window (void)
{
  ui_settle ();
  if (ui_get_top_window () != NULL && ui_focus_window (ui_get_top_window ()))
    ui_settle ();
}

graphene_point_t
ui_locate_on_screen (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_point_t point;
  double margin_x, margin_y;
  int screen_x, screen_y;
  Window child;

  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (native), &GRAPHENE_POINT_INIT (x, y), &point));
  gtk_native_get_surface_transform (native, &margin_x, &margin_y);
  XTranslateCoordinates (get_server (), get_xid (native), DefaultRootWindow (get_server ()),
                         (int) (point.x + margin_x), (int) (point.y + margin_y), &screen_x, &screen_y,
                         &child);
  return GRAPHENE_POINT_INIT (screen_x, screen_y);
}

void
ui_move_to (GtkWidget *widget, double x, double y)
{
  graphene_point_t at = ui_locate_on_screen (widget, x, y);

  desktop_xdotool ("mousemove -- %.0f %.0f", at.x, at.y);
  ui_settle ();
}

void
ui_click_at (GtkWidget *widget, double x, double y, int button)
{
  ui_focus_top_window ();
  ui_move_to (widget, x, y);
  clicks_forget ();
  desktop_xdotool ("click --delay 0 %d", button);
  ui_settle ();
}

void
ui_double_click_at (GtkWidget *widget, double x, double y)
{
  ui_focus_top_window ();
  ui_move_to (widget, x, y);
  clicks_forget ();
  desktop_xdotool ("click --repeat 2 --delay 1 1");
  ui_settle ();
}

void
ui_drag (GtkWidget *widget, double x, double y, double to_x, double to_y)
{
  ui_focus_top_window ();
  ui_move_to (widget, x, y);
  clicks_forget ();
  desktop_xdotool ("mousedown 1");
  ui_settle ();
  for (int step = 1; step <= DRAG_STEPS; step++)
    ui_move_to (widget, x + (to_x - x) * step / DRAG_STEPS, y + (to_y - y) * step / DRAG_STEPS);
  desktop_xdotool ("mouseup 1");
  ui_settle ();
}

static void
scroll_into_sight (GtkWidget *widget)
{
  GtkWidget *scroller = gtk_widget_get_ancestor (widget, GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t bounds;

  if (scroller == NULL || scroller == widget
      || gtk_widget_get_native (scroller) != gtk_widget_get_native (widget)
      || !gtk_widget_compute_bounds (widget, scroller, &bounds))
    return;

  GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller));
  double top = gtk_adjustment_get_value (adjustment) + bounds.origin.y;

  gtk_adjustment_clamp_page (adjustment, top, top + bounds.size.height);
  ui_settle ();
}

void
ui_click_widget (GtkWidget *widget)
{
  ui_focus_top_window ();
  UI_WAIT_UNTIL (gtk_widget_get_width (widget) > 0 && gtk_widget_is_sensitive (widget));
  scroll_into_sight (widget);
  ui_click_at (widget, gtk_widget_get_width (widget) / 2.0, gtk_widget_get_height (widget) / 2.0, 1);
}

void
ui_click (const char *name)
{
  ui_find (name);
  ui_focus_top_window ();
  ui_click_widget (ui_find (name));
}

void
ui_key (const char *keys)
{
  g_auto (GStrv) list = g_strsplit (keys, " ", -1);

  for (guint i = 0; list[i] != NULL; i++)
    {
      ui_focus_top_window ();
      desktop_xdotool ("key --delay 0 %s", list[i]);
    }
  ui_settle ();
}

void
ui_hold (const char *key, gboolean down)
{
  ui_focus_top_window ();
  desktop_xdotool ("%s %s", down ? "keydown" : "keyup", key);
  ui_settle ();
}

void
ui_type (const char *text)
{
  ui_focus_top_window ();
  g_free (desktop_run ("xdotool", "type", "--delay", "2", "--", text, NULL));
  ui_settle ();
}

void
ui_fill (const char *name, const char *text)
{
  ui_click (name);
  ui_key ("ctrl+a BackSpace");
  ui_type (text);
  ui_key ("Return");
}

gboolean
ui_is_chooser (GtkWindow *window)
{
  return GTK_IS_FILE_CHOOSER (window)
         || (window != NULL && g_str_equal (gtk_widget_get_name (GTK_WIDGET (window)), UI_CHOOSER_STAND_IN));
}

void
ui_choose_file (const char *path)
{
  UI_WAIT_UNTIL (ui_is_chooser (ui_get_top_window ()));

  GtkWindow *chooser = ui_get_top_window ();
  GtkWidget *accept = gtk_window_get_default_widget (chooser);

  if (GTK_IS_FILE_CHOOSER (chooser)
      && gtk_file_chooser_get_action (GTK_FILE_CHOOSER (chooser)) == GTK_FILE_CHOOSER_ACTION_OPEN)
    ui_key ("ctrl+l");
  UI_WAIT_UNTIL (GTK_IS_TEXT (gtk_window_get_focus (chooser)));
  /* Typing would race with the chooser's completion. */
  gtk_editable_set_text (GTK_EDITABLE (gtk_window_get_focus (chooser)), path);
  UI_WAIT_UNTIL (accept == NULL || gtk_widget_is_sensitive (accept));
  ui_key ("Return");
  UI_WAIT_UNTIL (ui_get_top_window () != chooser);
  ui_settle ();
}
