/* The table of what lines there are. */
#pragma once

#include "line/request.h"

extern const GraftVerb graft_interface_verbs[], graft_node_verbs[], graft_tensor_verbs[], graft_model_verbs[],
    graft_transform_verbs[];

const GraftVerb *graft_verb_find (const char *name, GError **error);
