/* Opens the transform panel from any feature. It previews, proves and asks; nothing is applied here. */
#pragma once

#include "app/shell/workspace.h"

/** @lines: recipe lines that end in a transform */
void graft_workspace_preview_lines (GraftWorkspace *workspace, const char *title, const char *lines);

/** @form: the name of its action. @fields: keys and values in turn, ending with %NULL */
void graft_workspace_open_transform (GraftWorkspace *workspace, const char *form, const char *const *fields);
