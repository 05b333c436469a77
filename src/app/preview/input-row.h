/* The choices for one input of the model. */
#pragma once

#include "app/shell/workspace.h"
#include "inputs/inputs.h"

#define GRAFT_TYPE_INPUT_ROW (graft_input_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftInputRow, graft_input_row, GRAFT, INPUT_ROW, AdwExpanderRow)

/** @source: (nullable). Returns: (transfer floating) */
GtkWidget *graft_input_row_new (const char *name, const GraftInfo *type, const GraftSource *source);

/** Adds the row's source to @inputs, unless it is random. */
gboolean graft_input_row_read (GraftInputRow *self, GraftInputs *inputs, GError **error);
