/* Writes a tensor to an .npy file of the user's choice, on a worker. */
#pragma once

#include "app/shell/workspace.h"

/** @name: what the file's name is suggested from */
void graft_save_tensor_as (GraftWorkspace *workspace, const GraftTensor *tensor, const char *name);
