/* An entry or a drop-down list that turns what the user gives into a recipe line, and shows a refusal. */
#pragma once

#include "app/inspector/field.h"

#include <adwaita.h>

#define GRAFT_TYPE_FIELD_EDITOR (graft_field_editor_get_type ())
G_DECLARE_FINAL_TYPE (GraftFieldEditor, graft_field_editor, GRAFT, FIELD_EDITOR, AdwBin)

/** @problem: where it says why an edit was refused */
GtkWidget *graft_field_editor_new (gboolean has_choices, GtkLabel *problem);
/** Leaves alone what the user is typing, unless the field's value has changed. */
void graft_field_editor_update (GraftFieldEditor *self, const GraftField *field);
/** Applies what is being typed, with a refusal in a toast since the field is going out of sight. */
void graft_field_editor_flush (GraftFieldEditor *self);
/** After this it edits nothing. */
void graft_field_editor_retire (GraftFieldEditor *self);
