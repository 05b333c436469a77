/* The one panel for all transforms, in the inspector's place: a form, the verdict, the changes, and Apply. */
#pragma once

#include "app/shell/workspace.h"
#include "app/transform/form.h"
#include "inputs/inputs.h"

#define GRAFT_TYPE_TRANSFORM_PANEL (graft_transform_panel_get_type ())
G_DECLARE_FINAL_TYPE (GraftTransformPanel, graft_transform_panel, GRAFT, TRANSFORM_PANEL, AdwBin)

/** Returns: (transfer none): a hidden panel that belongs to @workspace */
GraftTransformPanel *graft_transform_panel_new (GraftWorkspace *workspace);

/** @fields: (nullable): of type `aay`, with keys and values in turn */
void graft_transform_panel_open (GraftTransformPanel *self, const GraftTransformForm *form, GVariant *fields);
/** @inputs: (nullable): for the proof, unless the user names a file of others */
void graft_transform_panel_open_lines (GraftTransformPanel *self, const char *title, const char *lines,
                                       const GraftInputs *inputs);
