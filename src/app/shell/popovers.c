#include "app/shell/popovers.h"

static void
build_menu (GtkMenuButton *button, gpointer menu)
{
  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_menu_model (button, menu);
}

void
graft_menu_button_offer (GtkMenuButton *button, GMenuModel *menu)
{
  gtk_menu_button_set_create_popup_func (button, build_menu, g_object_ref (menu), g_object_unref);
}

GtkPopover *
graft_find_open_popover (GtkWidget *widget)
{
  if (!gtk_widget_get_mapped (widget))
    return NULL;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkPopover *found = graft_find_open_popover (child);

      if (found != NULL)
        return found;
    }
  return GTK_IS_POPOVER (widget) ? GTK_POPOVER (widget) : NULL;
}

void
graft_popover_point_at (GtkPopover *popover, double x, double y)
{
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (popover));
  GdkRectangle place = { (int) CLAMP (x, 0, gtk_widget_get_width (parent) - 1),
                         (int) CLAMP (y, 0, gtk_widget_get_height (parent) - 1), 1, 1 };

  gtk_popover_set_pointing_to (popover, &place);
}

static gboolean
on_unmapped (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GtkWidget *widget = g_value_get_object (values);

  if (GTK_IS_POPOVER (widget) && gtk_widget_get_visible (widget))
    gtk_popover_popdown (GTK_POPOVER (widget));
  return TRUE;
}

void
graft_popovers_init (void)
{
  g_type_class_ref (GTK_TYPE_WIDGET);
  g_signal_add_emission_hook (g_signal_lookup ("unmap", GTK_TYPE_WIDGET), 0, on_unmapped, NULL, NULL);
}

/* GTK moves the focus off a hidden widget to the nearest parent that is marked visible. That may lie in
 * something else that is hidden, such as a menu that closed from a submenu, and then no key arrives. */
static void
leave_hidden_widget (GtkWidget *focus)
{
  while (focus != NULL && !(gtk_widget_is_visible (focus) && gtk_widget_grab_focus (focus)))
    focus = gtk_widget_get_parent (focus);
}

static void
on_focus_changed (GtkWidget *window, GParamSpec *property, GWeakRef *last_focus)
{
  g_autoptr (GtkWidget) last = g_weak_ref_get (last_focus);
  GtkWidget *focus = gtk_root_get_focus (GTK_ROOT (window));
  GtkPopover *popover = focus == NULL ? graft_find_open_popover (window) : NULL;

  if (popover != NULL && gtk_popover_get_autohide (popover))
    gtk_root_set_focus (GTK_ROOT (window), GTK_WIDGET (popover));
  else if (focus != NULL && gtk_widget_is_visible (focus))
    g_weak_ref_set (last_focus, focus);
  /* In current GTK an item of a menu that has closed may take the focus from what it opened. */
  else if (focus != NULL)
    leave_hidden_widget (last != NULL && gtk_widget_get_mapped (last) ? last : focus);
}

static void
free_weak_ref (gpointer ref, GClosure *closure)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

void
graft_window_guard_popover_focus (GtkWindow *window)
{
  g_signal_connect_data (window, "notify::focus-widget", G_CALLBACK (on_focus_changed), g_new0 (GWeakRef, 1),
                         free_weak_ref, 0);
}
