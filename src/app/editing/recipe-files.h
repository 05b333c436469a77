/* Export Recipe and Apply Recipe. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_recipe_files (GraftWorkspace *workspace);
