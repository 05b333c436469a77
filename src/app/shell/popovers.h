/* Menus and other popovers, and what GTK 4.8 gets wrong about them. */
#pragma once

#include <gtk/gtk.h>

/** Builds the widgets of @menu only when it is first opened, which keeps start-up short. */
void graft_menu_button_offer (GtkMenuButton *button, GMenuModel *menu);

/** Returns: (nullable): the innermost popover that is open within @widget */
GtkPopover *graft_find_open_popover (GtkWidget *widget);

/** Points at the nearest place within the parent; a place off every monitor is a critical. */
void graft_popover_point_at (GtkPopover *popover, double x, double y);

/** Makes every popover close when its parent goes; its grab would stay, and swallow all events. */
void graft_popovers_init (void);

/** When an item with the focus is disabled, its popover takes the focus; Enter is a critical with none. */
void graft_window_guard_popover_focus (GtkWindow *window);
