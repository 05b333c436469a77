/* The pieces that this folder's dialogs share. */
#pragma once

#include <adwaita.h>

/** Returns: (transfer none): a question with a Cancel button, not yet presented */
AdwMessageDialog *graft_editing_new_question (GtkWindow *parent, const char *heading, const char *body);
/** Shows @text, which may be invalid UTF-8, in @label with one of the styles "error", "warning" or "". */
void graft_editing_set_status (GtkLabel *label, const char *text, const char *style);
/** Puts @field, with @name beside it, in a row of @grid. */
void graft_editing_add_field (GtkGrid *grid, int row, const char *name, GtkWidget *field);
