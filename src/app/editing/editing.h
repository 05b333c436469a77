/* Editing by pointing: context menus, keys, the palette, the constant editor, history and recovery.
 *
 * Actions that work on the selection: win.insert-node, replace-node, add-node, delete,
 * delete-downstream, connect-input, mark-output, remove-output, edit-selected-constant, extract-selection,
 * set-attribute, rename-nodes, copy, cut and paste. Others: win.add-input, type-line, apply-recipe,
 * export-recipe, and edit-constant with (value, reader or 0, the reader's input), and connect-input-of with
 * (node, input). */
#pragma once

#include "app/editing/recovery.h"

void graft_editing_attach (GraftWorkspace *workspace);
