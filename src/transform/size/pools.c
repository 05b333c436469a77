/* Pools that keep their number of bins at every size. */
#include "transform/size/mend.h"

static void
make_global (GraftNode *node)
{
  graft_node_set_op (node, "", graft_node_is (node, "MaxPool") ? "GlobalMaxPool" : "GlobalAveragePool");
  while (node->n_attrs > 0)
    graft_node_remove_attr (node, node->attrs[0].name);
  graft_node_set_n_outputs (node, 1);
}

/* Bin i takes the mean of the places p with p * bins < (i + 1) * size and (p + 1) * bins > i * size. */
static GraftValue *
add_bin_weights (GraftSizeMender *self, GraftDim size, gint64 bins, GraftDType dtype)
{
  GraftBuilder *b = self->builder;
  GraftValue *length = graft_size_mender_add_size (self, size, GRAFT_DTYPE_INT64);
  GraftValue *places = GRAFT_OP (
      b, "Mul", graft_size_mender_add_indices (self, size, GRAFT_DTYPE_INT64, 0, 2), graft_add_int (b, bins));
  GraftValue *starts = GRAFT_OP (
      b, "Mul", graft_size_mender_add_indices (self, graft_dim_int (bins), GRAFT_DTYPE_INT64, 1, 2), length);
  GraftValue *offsets = GRAFT_OP (b, "Sub", places, starts);
  GraftValue *members = graft_add_cast (b,
                                        GRAFT_OP (b, "And", GRAFT_OP (b, "Less", offsets, length),
                                                  GRAFT_OP (b, "Greater", offsets, graft_add_int (b, -bins))),
                                        dtype);

  return graft_size_mender_fold (
      self, GRAFT_OP (b, "Div", members, graft_add_reduce (b, "ReduceSum", members, 0, TRUE)));
}

static GraftValue *
add_bins (GraftSizeMender *self, const GraftNode *node, GraftValue *x, const GraftSizeEntry *entry)
{
  GraftBuilder *b = self->builder;
  const GraftInfo *info = graft_builder_info (b, node->inputs[0]);
  int rank = info->rank, axis = (int) entry->position;
  GraftDType dtype = info->dtype;
  gint64 order[GRAFT_MAX_RANK];

  if (entry->frozen == 1)
    return graft_add_reduce (b, graft_node_is (node, "MaxPool") ? "ReduceMax" : "ReduceMean", x, axis, TRUE);
  for (int i = 0; i < rank; i++)
    order[i] = i == axis ? rank - 1 : i == rank - 1 ? axis : i;
  x = GRAFT_OP (b, "MatMul", graft_add_transpose (b, x, (guint) rank, order),
                add_bin_weights (self, entry->size, entry->frozen, dtype));
  return graft_add_transpose (b, x, (guint) rank, order);
}

/* At a fixed size that the bins divide, the node only needs another window. */
static gboolean
widen_window (GraftSizeMender *self, GraftNode *node, const GArray *entries, int n_axes)
{
  gint64 window[GRAFT_MAX_RANK];

  for (int i = 0; i < n_axes; i++)
    window[i] = 1;
  for (guint i = 0; i < entries->len; i++)
    {
      const GraftSizeEntry *entry = &g_array_index (entries, GraftSizeEntry, i);
      GraftDim size = graft_size_mender_resolve (self, entry->size);

      if (!graft_dim_is_int (size) || size.value % entry->frozen != 0)
        return FALSE;
      window[entry->position - 2] = size.value / entry->frozen;
    }
  graft_node_set_ints (node, "kernel_shape", (guint) n_axes, window);
  graft_node_set_ints (node, "strides", (guint) n_axes, window);
  return TRUE;
}

const char *
graft_size_mend_pool (GraftSizeMender *self, GraftNode *node, const GArray *entries)
{
  int n_axes = graft_builder_info (self->builder, node->inputs[0])->rank - 2;
  GraftValue *x = node->inputs[0];
  gboolean is_whole = TRUE;
  const char *reason;

  for (guint i = 0; i < entries->len; i++)
    is_whole &= g_array_index (entries, GraftSizeEntry, i).frozen == 1;
  reason = is_whole ? _ ("It pools its whole input.") : _ ("It pools into a fixed number of bins.");
  if (widen_window (self, node, entries, n_axes))
    return reason;
  if (is_whole && (int) entries->len == n_axes)
    {
      make_global (node);
      return reason;
    }
  for (guint i = 0; i < entries->len; i++)
    x = add_bins (self, node, x, &g_array_index (entries, GraftSizeEntry, i));
  graft_builder_replace (self->builder, node->outputs[0], x);
  return reason;
}
