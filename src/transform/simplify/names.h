/* Lets the rules move values and reads between graphs without regard to their names. */
#pragma once

#include "model/model.h"

/** Renames each value of an inner graph that has a namesake in a graph around it. */
void graft_simplify_rename_shadows (GraftModel *model);
