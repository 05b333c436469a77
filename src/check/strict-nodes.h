/* What loaders demand of a node beyond what Graft needs to compute it. */
#pragma once

#include "model/model.h"

/** Returns: the rank, 0 or 1, that runtimes insist on for input @index of @node; or -1 */
int graft_node_get_strict_rank (const GraftNode *node, guint index);
/** Returns: how many outputs @node must name */
guint graft_node_count_required_outputs (const GraftNode *node);
/** Returns: (nullable): the name of an attribute that @node must not have beside its other settings */
const char *graft_node_find_rival_attr (const GraftNode *node);
