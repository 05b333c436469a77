#pragma once

#include "model/model.h"

/** Returns: how many nodes of any graph have @name; G_MAXUINT if @model is frozen, where that takes a search
 */
guint graft_model_count_nodes_named (GraftModel *model, const char *name);
