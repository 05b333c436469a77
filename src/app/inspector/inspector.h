/* The right pane: everything about the selection, or about the model, with its fields editable. */
#pragma once

#include "app/inspector/form.h"
#include "app/shell/workspace.h"

void graft_inspector_attach (GraftWorkspace *workspace);

/** Adds sections to the page of @node or of @value; the other is %NULL. */
typedef void (*GraftInspectorFunc) (GraftWorkspace *workspace, GraftForm *form, const GraftNode *node,
                                    const GraftValue *value);

/** Each works once the inspector is attached. */
void graft_inspector_add_section (GraftWorkspace *workspace, GraftInspectorFunc describe_more);
void graft_inspector_refresh (GraftWorkspace *workspace);
