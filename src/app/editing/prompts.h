/* Edits that take a few typed words. A refusal is shown beside the fields, which keep their text. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_prompts (GraftWorkspace *workspace);
