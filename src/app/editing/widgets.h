/* The pieces that this folder's dialogs share. */
#pragma once

#include <gtk/gtk.h>

/** Shows @text, which may be invalid UTF-8, in @label with one of the styles "error", "warning" or "". */
void graft_editing_set_status (GtkLabel *label, const char *text, const char *style);
/** Puts @name at the start of a row of @grid. */
void graft_editing_add_label (GtkGrid *grid, int row, const char *name);
/** Puts @field, with @name beside it, in a row of @grid. */
void graft_editing_add_field (GtkGrid *grid, int row, const char *name, GtkWidget *field);
