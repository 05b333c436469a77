/* Chains of Transpose, also where reshapes lie between them. */
#include "transform/simplify/reshapes.h"
#include "transform/simplify/rules.h"

/* Accelerators refuse transposes of many axes, so none is made larger than this. */
#define MAX_NEW_RANK 6

static gboolean
become_transpose (GraftNode *node, GraftValue *input, int rank, const gint64 *order)
{
  graft_rewriter_become (node, "Transpose", GRAFT_VALUES (input));
  graft_node_set_ints (node, "perm", rank, order);
  return TRUE;
}

gboolean
graft_merge_transposes (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *earlier = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("Transpose"));
  gint64 order[2 * GRAFT_MAX_RANK], first[2 * GRAFT_MAX_RANK];
  int rank = graft_rewriter_read_permutation (self, node, order);
  gboolean joins = earlier != NULL && graft_rewriter_read_permutation (self, earlier, first) == rank;
  GraftValue *source = (joins ? earlier : node)->inputs[0];
  gboolean moves = FALSE;

  if (rank < 0)
    return FALSE;
  for (int i = 0; i < rank; i++)
    {
      order[i] = joins ? first[order[i]] : order[i];
      moves |= order[i] != i;
    }
  if (!moves)
    return graft_rewriter_replace (self, node->outputs[0], source);
  return joins && become_transpose (node, source, rank, order);
}

/* Finds, for each axis of @fine, the axis of @coarse that it is a factor of. */
static gboolean
group_axes (const GraftInfo *fine, const GraftInfo *coarse, int *groups)
{
  int next = 0;

  if (fine->rank < 1 || coarse->rank < 1 || fine->rank > MAX_NEW_RANK)
    return FALSE;
  for (int group = 0; group < coarse->rank; group++)
    {
      GraftDim product = graft_dim_int (1);

      if (graft_dim_is (coarse->dims[group], 0))
        return FALSE;
      if (graft_dim_is (coarse->dims[group], 1) && next < fine->rank && graft_dim_is (fine->dims[next], 1))
        groups[next++] = group;
      while (!graft_dim_same (product, coarse->dims[group]))
        {
          if (next == fine->rank)
            return FALSE;
          product = graft_dim_mul (product, fine->dims[next]);
          groups[next++] = group;
        }
    }
  for (; next < fine->rank && graft_dim_is (fine->dims[next], 1); next++)
    groups[next] = coarse->rank - 1;
  return next == fine->rank;
}

/* Lists the axes of @fine group by group, in the order of @group_order. Returns: (transfer full): that shape
 */
static GraftInfo *
order_by_group (const GraftInfo *fine, const int *groups, int n_groups, const gint64 *group_order,
                gint64 *order)
{
  GraftInfo *ordered = graft_info_new (fine->dtype, fine->rank, NULL);
  int count = 0;

  for (int i = 0; i < n_groups; i++)
    for (int axis = 0; axis < fine->rank; axis++)
      if (groups[axis] == group_order[i])
        {
          ordered->dims[count] = fine->dims[axis];
          order[count++] = axis;
        }
  return ordered;
}

static void
invert (int rank, const gint64 *order, gint64 *inverse)
{
  for (int i = 0; i < rank; i++)
    inverse[order[i]] = i;
}

/* A reshape that merges axes can follow the transpose instead, where it joins the next reshape or lets
 * two transposes meet. */
gboolean
graft_transpose_before_merging (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *transpose =
      graft_node_is (node, "Transpose")
          ? node
          : graft_rewriter_sole_producer (self, node->inputs[0], GRAFT_OPS ("Transpose"));
  const GraftNode *reshape = transpose != NULL ? graft_sole_reshaper (self, transpose->inputs[0]) : NULL;
  gint64 coarse_order[2 * GRAFT_MAX_RANK], order[GRAFT_MAX_RANK];
  g_autoptr (GraftInfo) moved = NULL;
  const GraftInfo *fine, *coarse;
  int groups[GRAFT_MAX_RANK];

  if (reshape == NULL
      || (transpose == node
          && graft_rewriter_sole_producer (self, reshape->inputs[0], GRAFT_OPS ("Transpose")) == NULL))
    return FALSE;
  fine = graft_rewriter_info (self, reshape->inputs[0]);
  coarse = graft_rewriter_info (self, reshape->outputs[0]);
  if (!group_axes (fine, coarse, groups)
      || graft_rewriter_read_permutation (self, transpose, coarse_order) != coarse->rank)
    return FALSE;
  moved = order_by_group (fine, groups, coarse->rank, coarse_order, order);
  if (!graft_can_reshape_from (self, node, moved))
    return FALSE;

  return graft_reshape_from (
      self, node,
      graft_with_ints (GRAFT_OP (self->b, "Transpose", reshape->inputs[0]), "perm", fine->rank, order));
}

/* The mirror image: a reshape that splits axes can come before the transpose. */
gboolean
graft_transpose_after_splitting (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *transpose = graft_rewriter_sole_producer (self, node->inputs[0], GRAFT_OPS ("Transpose"));
  const GraftNode *earlier = transpose != NULL ? graft_sole_reshaper (self, transpose->inputs[0]) : NULL;
  const GraftInfo *coarse = graft_rewriter_info (self, node->inputs[0]);
  const GraftInfo *fine = graft_rewriter_info (self, node->outputs[0]);
  gint64 coarse_order[2 * GRAFT_MAX_RANK], undone[GRAFT_MAX_RANK], order[GRAFT_MAX_RANK];
  g_autoptr (GraftInfo) split = NULL;
  GraftReshapeTarget target;
  int groups[GRAFT_MAX_RANK];
  GraftValue *source;

  if (transpose == NULL
      || (earlier == NULL
          && !graft_node_is (graft_rewriter_sole_reader (self, node->outputs[0]), "Transpose"))
      || !group_axes (fine, coarse, groups)
      || graft_rewriter_read_permutation (self, transpose, coarse_order) != coarse->rank)
    return FALSE;
  source = (earlier != NULL ? earlier : transpose)->inputs[0];
  invert (coarse->rank, coarse_order, undone);
  split = order_by_group (fine, groups, coarse->rank, undone, order);
  if (!graft_find_reshape_target (graft_rewriter_info (self, source), split, &target))
    return FALSE;

  invert (fine->rank, order, undone);
  source = GRAFT_OP (self->b, "Reshape", source, graft_add_ints (self->b, target.rank, target.sizes));
  return become_transpose (node, source, fine->rank, undone);
}
