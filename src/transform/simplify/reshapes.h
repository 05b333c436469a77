/* Nodes that only change a shape, and Reshape targets that hold for every size of the symbols. */
#pragma once

#include "transform/simplify/rewriter.h"

typedef struct
{
  int rank;
  gint64 sizes[GRAFT_MAX_RANK];
} GraftReshapeTarget;

/** Whether @node (nullable) is sound and gives the elements of its first input in the same order. */
gboolean graft_node_only_reshapes (const GraftRewriter *self, const GraftNode *node);
/** Returns: (nullable): such a node that gives @value to nothing but its one reader */
GraftNode *graft_sole_reshaper (const GraftRewriter *self, const GraftValue *value);

/** Finds a constant target, using 0 and -1 for symbolic sizes. */
gboolean graft_find_reshape_target (const GraftInfo *from, const GraftInfo *to, GraftReshapeTarget *target);

/** Whether @node, which only reshapes, could give its output from a value of shape @from instead. */
gboolean graft_can_reshape_from (const GraftRewriter *self, const GraftNode *node, const GraftInfo *from);
/** Makes it so. Returns: %TRUE */
gboolean graft_reshape_from (GraftRewriter *self, GraftNode *node, GraftValue *from);
