#include "ops/ml/forest.h"

#include "ops/elementwise/table.h"

#include <math.h>

/* Reads lists of one length. After a fault, ctx->error is set and every list is %NULL. */
typedef struct
{
  GraftOpContext *ctx;
  GPtrArray *held;
  gint64 count;
} Reader;

static gconstpointer
read_list (Reader *reader, const char *prefix, const char *suffix, GraftDType dtype)
{
  g_autofree char *name = g_strconcat (prefix, suffix, NULL);
  g_autofree char *tensor_name = g_strconcat (name, "_as_tensor", NULL);
  const GraftAttr *attr = graft_table_find (reader->ctx, tensor_name, name, NULL);
  GraftTensor *list;

  if (reader->ctx->error != NULL || !graft_table_require_count (reader->ctx, name, attr, reader->count)
      || (list = graft_table_load (reader->ctx, attr, dtype)) == NULL)
    return NULL;
  g_ptr_array_add (reader->held, list);
  return list->data;
}

static const gint64 *
read_ints (Reader *reader, const char *prefix, const char *suffix)
{
  return read_list (reader, prefix, suffix, GRAFT_DTYPE_INT64);
}

static GraftTreeNode *
node_at (const GraftForest *forest, gint64 index)
{
  return &g_array_index (forest->nodes, GraftTreeNode, index);
}

/* Reads what both layouts say alike of each node. */
static gboolean
read_tests (Reader *reader, GraftForest *forest, const char *thresholds_name)
{
  gboolean tracks_missing = graft_table_find (reader->ctx, "nodes_missing_value_tracks_true", NULL) != NULL;
  const gint64 *missing = tracks_missing ? read_ints (reader, "nodes_", "missing_value_tracks_true") : NULL;
  const gint64 *features = read_ints (reader, "nodes_", "featureids");
  const double *thresholds = read_list (reader, "nodes_", thresholds_name, GRAFT_DTYPE_FLOAT64);

  for (gint64 i = 0; thresholds != NULL && i < reader->count; i++)
    {
      GraftTreeNode node = { .missing_passes = missing != NULL && missing[i] != 0,
                             .feature = features[i],
                             .threshold = thresholds[i],
                             .first_vote = -1 };

      g_array_append_val (forest->nodes, node);
    }
  return thresholds != NULL;
}

static void
add_vote (GraftForest *forest, gint64 leaf, gint64 target, double weight)
{
  GraftTreeVote vote = { target, weight, node_at (forest, leaf)->first_vote };

  node_at (forest, leaf)->first_vote = forest->votes->len;
  g_array_append_val (forest->votes, vote);
}

static gboolean
fail_broken (GraftOpContext *ctx, const char *name)
{
  return graft_op_fail (
      ctx, GRAFT_ERROR_ATTRIBUTE,
      _ ("The attribute “%s” refers to something that does not exist. Export the model again."), name);
}

/* The layout of TreeEnsemble: branches and leaves are two lists, addressed by position. */

static gboolean
read_leaves (Reader *reader, GraftForest *forest)
{
  const gint64 *targets = read_ints (reader, "leaf_", "targetids");
  const double *weights = read_list (reader, "leaf_", "weights", GRAFT_DTYPE_FLOAT64);

  for (gint64 i = 0; weights != NULL && i < reader->count; i++)
    {
      GraftTreeNode leaf = { .test = GRAFT_TREE_LEAF, .first_vote = -1 };

      g_array_append_val (forest->nodes, leaf);
      add_vote (forest, forest->nodes->len - 1, targets[i], weights[i]);
    }
  return weights != NULL;
}

static gboolean
read_members (GraftOpContext *ctx, GraftForest *forest)
{
  g_autoptr (GraftTensor) values =
      graft_table_load (ctx, graft_op_attr (ctx, "membership_values"), GRAFT_DTYPE_FLOAT64);
  const double *at;

  if (values == NULL)
    return FALSE;
  g_array_append_vals (forest->members, values->data, values->count);
  g_array_append_vals (forest->members, &(double){ NAN }, 1);
  at = (const double *) forest->members->data;

  for (guint i = 0; i < forest->nodes->len; i++)
    if (node_at (forest, i)->test == GRAFT_TREE_MEMBER)
      {
        if (at > &g_array_index (forest->members, double, values->count))
          return fail_broken (ctx, "nodes_modes");
        node_at (forest, i)->members = at;
        while (!isnan (*at++))
          continue;
      }
  return TRUE;
}

static gboolean
read_by_position (Reader *reader, GraftForest *forest)
{
  static const char *const sides[] = { "nodes_false", "nodes_true" };
  const GraftAttr *roots = graft_op_attr (reader->ctx, "tree_roots");
  gint64 n_branches = reader->count;
  const gint64 *modes = read_ints (reader, "nodes_", "modes");

  if (!read_tests (reader, forest, "splits"))
    return FALSE;
  for (int side = 0; side < 2; side++)
    {
      const gint64 *next = read_ints (reader, sides[side], "nodeids");
      const gint64 *is_leaf = read_ints (reader, sides[side], "leafs");

      for (gint64 i = 0; is_leaf != NULL && i < n_branches; i++)
        {
          if (modes[i] < 0 || modes[i] >= GRAFT_TREE_LEAF)
            return fail_broken (reader->ctx, "nodes_modes");
          node_at (forest, i)->test = (GraftTreeTest) modes[i];
          node_at (forest, i)->next[side] =
              next[i] < 0 || next[i] > G_MAXINT ? -1 : next[i] + (is_leaf[i] != 0 ? n_branches : 0);
        }
    }
  g_array_append_vals (forest->roots, roots->ints, roots->count);
  reader->count = graft_table_count (graft_op_attr (reader->ctx, "leaf_targetids"));
  return read_leaves (reader, forest) && read_members (reader->ctx, forest);
}

/* The older layout: a node is addressed by its tree's number and its own. */

static gint64
pack_address (gint64 tree, gint64 node)
{
  return (gint64) ((guint64) tree * 0x9e3779b97f4a7c15U + (guint64) node);
}

static gint64
find_node (GHashTable *places, gint64 tree, gint64 node)
{
  return (gint64) GPOINTER_TO_SIZE (g_hash_table_lookup (places, &(gint64){ pack_address (tree, node) })) - 1;
}

static gboolean
read_mode (const char *name, GraftTreeTest *test)
{
  static const char *const names[] = { "BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE", "BRANCH_GT",
                                       "BRANCH_EQ",  "BRANCH_NEQ", NULL,         "LEAF" };

  for (*test = 0; *test < G_N_ELEMENTS (names); (*test)++)
    if (g_strcmp0 (name, names[*test]) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
read_votes (Reader *reader, GraftForest *forest, GHashTable *places)
{
  const char *prefix = graft_op_attr (reader->ctx, "class_ids") != NULL ? "class_" : "target_";
  const gint64 *targets = read_ints (reader, prefix, "ids");
  const gint64 *trees = read_ints (reader, prefix, "treeids");
  const gint64 *ids = read_ints (reader, prefix, "nodeids");
  const double *weights = read_list (reader, prefix, "weights", GRAFT_DTYPE_FLOAT64);

  for (gint64 i = 0; weights != NULL && i < reader->count; i++)
    {
      gint64 leaf = find_node (places, trees[i], ids[i]);

      if (leaf < 0)
        return fail_broken (reader->ctx, prefix[0] == 'c' ? "class_nodeids" : "target_nodeids");
      add_vote (forest, leaf, targets[i], weights[i]);
    }
  return weights != NULL;
}

static gboolean
read_by_address (Reader *reader, GraftForest *forest)
{
  const gint64 *trees = read_ints (reader, "nodes_", "treeids");
  const gint64 *ids = read_ints (reader, "nodes_", "nodeids");
  const gint64 *next[] = { read_ints (reader, "nodes_", "falsenodeids"),
                           read_ints (reader, "nodes_", "truenodeids") };
  char *const *modes = read_list (reader, "nodes_", "modes", GRAFT_DTYPE_STRING);
  g_autofree gint64 *addresses = g_new (gint64, reader->count);
  g_autoptr (GHashTable) places = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) started = g_hash_table_new (g_int64_hash, g_int64_equal);

  if (!read_tests (reader, forest, "values"))
    return FALSE;
  for (gint64 i = 0; i < reader->count; i++)
    {
      addresses[i] = pack_address (trees[i], ids[i]);
      if (!g_hash_table_insert (places, &addresses[i], GSIZE_TO_POINTER (i + 1)))
        return graft_op_fail (reader->ctx, GRAFT_ERROR_ATTRIBUTE,
                              _ ("Two nodes of one tree have the same number. Export the model again."));
      if (g_hash_table_add (started, (gpointer) &trees[i]))
        g_array_append_val (forest->roots, i);
      if (!read_mode (modes[i], &node_at (forest, i)->test))
        return fail_broken (reader->ctx, "nodes_modes");
    }
  for (gint64 i = 0; i < 2 * reader->count; i++)
    node_at (forest, i / 2)->next[i % 2] = find_node (places, trees[i / 2], next[i % 2][i / 2]);

  reader->count = graft_table_count (graft_table_find (reader->ctx, "class_ids", "target_ids", NULL));
  return read_votes (reader, forest, places);
}

static gboolean
check_ranges (GraftOpContext *ctx, const GraftForest *forest, gint64 n_features, gint64 n_targets)
{
  for (guint i = 0; i < forest->nodes->len; i++)
    {
      const GraftTreeNode *node = node_at (forest, i);

      if (node->test == GRAFT_TREE_LEAF)
        continue;
      if (node->feature < 0 || node->feature >= n_features)
        return graft_op_fail_input (
            ctx, 0, GRAFT_ERROR_SHAPE,
            _ ("A tree reads feature %lld, but the input has only %lld, counted from 0."),
            (long long) node->feature, (long long) n_features);
      for (int side = 0; side < 2; side++)
        if ((guint64) node->next[side] >= forest->nodes->len)
          return fail_broken (ctx, side == 0 ? "nodes_falsenodeids" : "nodes_truenodeids");
    }
  for (guint i = 0; i < forest->roots->len; i++)
    if (g_array_index (forest->roots, guint64, i) >= forest->nodes->len)
      return fail_broken (ctx, "tree_roots");
  for (guint i = 0; i < forest->votes->len; i++)
    if ((guint64) g_array_index (forest->votes, GraftTreeVote, i).target >= (guint64) n_targets)
      return graft_op_fail (
          ctx, GRAFT_ERROR_ATTRIBUTE,
          _ ("A leaf votes for a target that does not exist. Check the number of targets."));
  return TRUE;
}

GraftForest *
graft_forest_read (GraftOpContext *ctx, gint64 n_features, gint64 n_targets)
{
  g_autoptr (GraftForest) forest = g_new (GraftForest, 1);
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_tensor_unref);
  Reader reader = { ctx, held, graft_table_count (graft_op_attr (ctx, "nodes_featureids")) };

  forest->nodes = g_array_new (FALSE, FALSE, sizeof (GraftTreeNode));
  forest->votes = g_array_new (FALSE, FALSE, sizeof (GraftTreeVote));
  forest->roots = g_array_new (FALSE, FALSE, sizeof (gint64));
  forest->members = g_array_new (FALSE, FALSE, sizeof (double));
  if (!(graft_op_attr (ctx, "tree_roots") != NULL ? read_by_position : read_by_address) (&reader, forest)
      || !check_ranges (ctx, forest, n_features, n_targets))
    return NULL;
  return g_steal_pointer (&forest);
}

void
graft_forest_free (GraftForest *forest)
{
  g_array_unref (forest->nodes);
  g_array_unref (forest->votes);
  g_array_unref (forest->roots);
  g_array_unref (forest->members);
  g_free (forest);
}

static gboolean
passes (const GraftTreeNode *node, double value)
{
  if (node->missing_passes && isnan (value))
    return TRUE;
  switch (node->test)
    {
    case GRAFT_TREE_AT_MOST:
      return value <= node->threshold;
    case GRAFT_TREE_BELOW:
      return value < node->threshold;
    case GRAFT_TREE_AT_LEAST:
      return value >= node->threshold;
    case GRAFT_TREE_ABOVE:
      return value > node->threshold;
    case GRAFT_TREE_EQUAL:
      return value == node->threshold;
    case GRAFT_TREE_NOT_EQUAL:
      return value != node->threshold;
    default:
      for (const double *member = node->members; !isnan (*member); member++)
        if (value == *member)
          return TRUE;
      return FALSE;
    }
}

const GraftTreeNode *
graft_forest_descend (const GraftForest *forest, guint tree, const double *features)
{
  const GraftTreeNode *node = node_at (forest, g_array_index (forest->roots, gint64, tree));

  for (guint steps = 0; node->test != GRAFT_TREE_LEAF; steps++)
    {
      if (steps == forest->nodes->len)
        return NULL;
      node = node_at (forest, node->next[passes (node, features[node->feature])]);
    }
  return node;
}
