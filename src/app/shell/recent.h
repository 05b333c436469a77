/* Recently opened models, kept in the desktop's list of recent files. */
#pragma once

#include <gtk/gtk.h>

void graft_recent_add (const char *path);
/** Returns: (transfer floating) (nullable): rows that activate `win.open-path`; %NULL if there are none */
GtkWidget *graft_recent_list_new (guint max_rows);
