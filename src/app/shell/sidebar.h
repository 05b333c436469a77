/* The left pane: a row of tabs over pages that are built when first shown. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_SIDEBAR (graft_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (GraftSidebar, graft_sidebar, GRAFT, SIDEBAR, GtkBox)

void graft_sidebar_add_page (GraftSidebar *self, const char *name, const char *title, GraftPageFunc build);
/** Returns: (transfer none) (nullable): the page, if there is one of that name */
GtkWidget *graft_sidebar_show_page (GraftSidebar *self, const char *name);
void graft_sidebar_set_badge (GraftSidebar *self, const char *name, guint count, gboolean urgent);
