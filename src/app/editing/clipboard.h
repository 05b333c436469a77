/* Copy, cut and paste. The clipboard holds the nodes as an ONNX file, so they reach any window. */
#pragma once

#include "app/shell/workspace.h"

void graft_editing_attach_clipboard (GraftWorkspace *workspace);
