/* Asks for the opset to convert the model to. */
#pragma once

#include "app/shell/workspace.h"

void graft_opset_form_present (GraftWorkspace *workspace);
