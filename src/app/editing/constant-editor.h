/* The dialog that changes a constant. It works on a draft, which Apply makes one edit of the model. */
#pragma once

#include "app/shell/workspace.h"

/** @reader: (nullable): the node, and which of its inputs, through which the user came to @value */
void graft_constant_editor_present (GraftWorkspace *workspace, const GraftValue *value,
                                    const GraftNode *reader, guint input);
