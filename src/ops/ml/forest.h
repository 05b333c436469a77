/* Decision trees, read from the attributes of any of the tree ensemble operators. */
#pragma once

#include "ops/op.h"

/* The numbers of the tests are those of TreeEnsemble's attribute. */
typedef enum
{
  GRAFT_TREE_AT_MOST,
  GRAFT_TREE_BELOW,
  GRAFT_TREE_AT_LEAST,
  GRAFT_TREE_ABOVE,
  GRAFT_TREE_EQUAL,
  GRAFT_TREE_NOT_EQUAL,
  GRAFT_TREE_MEMBER,
  GRAFT_TREE_LEAF,
} GraftTreeTest;

typedef struct
{
  GraftTreeTest test;
  gboolean missing_passes;
  gint64 feature;
  double threshold;
  const double *members; /* ends in NaN */
  gint64 next[2];        /* the node to go on to, by the outcome of the test */
  gint64 first_vote;     /* or -1 */
} GraftTreeNode;

typedef struct
{
  gint64 target;
  double weight;
  gint64 next; /* of the same leaf, or -1 */
} GraftTreeVote;

typedef struct
{
  GArray *nodes; /* of GraftTreeNode */
  GArray *votes; /* of GraftTreeVote */
  GArray *roots; /* of gint64 */
  GArray *members;
} GraftForest;

/** Returns: (transfer full): a forest whose every index is in range, or %NULL with ctx->error set */
GraftForest *graft_forest_read (GraftOpContext *ctx, gint64 n_features, gint64 n_targets);
void graft_forest_free (GraftForest *forest);

/** Returns: (nullable): the leaf that @features lead to; %NULL if the path is a circle */
const GraftTreeNode *graft_forest_descend (const GraftForest *forest, guint tree, const double *features);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftForest, graft_forest_free)
