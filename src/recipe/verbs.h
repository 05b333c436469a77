/* The table of what lines there are. */
#pragma once

#include "transform/transform.h"

extern const GraftVerb graft_interface_verbs[], graft_node_verbs[], graft_tensor_verbs[], graft_model_verbs[];
/* Ends with %NULL. */
extern const GraftTransform *const graft_transforms[];

/** Returns: (nullable) */
const GraftTransform *graft_transform_find (const char *name);
const GraftVerb *graft_verb_find (const char *name, GError **error);
