#pragma once

#include "app/shell/workspace.h"

/** Opens Change Size with @text for @value, if that is a shape which declaring alone would not give it. */
gboolean graft_inspector_offer_size_change (GraftWorkspace *workspace, GraftId value, const char *text);
