/* How each class of operator works on carriers. */
#include "ops/op.h"
#include "tensor/convert.h"
#include "transform/retarget/rank/carriers.h"

/* Takes in @result, of an operator on view_around(). */
static void
update_around (GraftLimiter *self, GraftCarried *x, int axis, GraftValue *result)
{
  const GraftInfo *info = graft_patch_info (&self->p, result);

  x->value = result;
  x->shape.dims[axis] = info->rank == 3 ? info->dims[1] : graft_dim_unknown ();
}

/* Returns: the output of the node's own operator, with its attributes, on @inputs */
static GraftValue *
repeat (GraftLimiter *self, guint count, GraftValue *const *inputs)
{
  const GraftNode *node = self->p.node;
  GraftValue *result = graft_add_verbatim (self->p.b, node->op_type, count, inputs);

  for (guint i = 0; i < node->n_attrs; i++)
    graft_node_set_attr (result->producer, &node->attrs[i]);
  return result;
}

static GraftValue *
pointwise (GraftLimiter *self)
{
  self->p.in[0] = graft_limiter_take (self, 0).value;
  return repeat (self, self->p.node->n_inputs, self->p.in);
}

static GraftValue *
broadcasting (GraftLimiter *self, int n_own)
{
  GraftCarried operands[GRAFT_PATCH_MAX_INPUTS];
  GraftValue *views[GRAFT_PATCH_MAX_INPUTS];
  guint count = self->p.node->n_inputs;

  for (guint i = 0; i < count; i++)
    if ((operands[i] = graft_limiter_take (self, i)).shape.rank < n_own)
      return NULL;
  graft_limiter_view_broadcasting (self, operands, count, n_own, views);
  return repeat (self, count, views);
}

/* @order: the blocks of @blocks as they are wanted. Returns: how many runs of blocks stay together */
static int
merge_runs (GraftShape *blocks, gint64 *order)
{
  for (int i = blocks->rank - 1; i >= 0; i--)
    {
      gint64 block = order[i];

      if (!graft_dim_is (blocks->dims[block], 1) && (i == 0 || order[i - 1] != block - 1))
        continue;
      if (block > 0)
        blocks->dims[block - 1] = graft_dim_mul (blocks->dims[block - 1], blocks->dims[block]);
      blocks->rank--;
      memmove (blocks->dims + block, blocks->dims + block + 1, (blocks->rank - block) * sizeof (GraftDim));
      memmove (order + i, order + i + 1, (blocks->rank - i) * sizeof (gint64));
      for (int k = 0; k < blocks->rank; k++)
        order[k] -= order[k] > block;
      i = blocks->rank;
    }
  return blocks->rank;
}

/* While too many runs are left, one that is out of place is moved to the end, behind the run that it is to
 * follow. */
static GraftValue *
transpose (GraftLimiter *self)
{
  const GraftAttr *given = graft_patch_attr (&self->p, "perm");
  GraftCarried x = graft_limiter_take (self, 0);
  gint64 order[GRAFT_MAX_RANK];

  for (int i = 0; i < x.shape.rank; i++)
    order[i] = given != NULL && (int) given->count == x.shape.rank ? given->ints[i] : x.shape.rank - 1 - i;
  while (merge_runs (&x.shape, order) > self->limit)
    {
      int last = x.shape.rank - 1, place = 0;
      gint64 moved;
      GraftDim size;

      while (order[place] != last)
        place++;
      moved = order[(place + 1) % x.shape.rank];
      size = x.shape.dims[moved];
      x.value = graft_add_transpose (self->p.b, graft_limiter_view_around (self, &x, (int) moved),
                                     GRAFT_LIST (gint64, 0, 2, 1));
      memmove (x.shape.dims + moved, x.shape.dims + moved + 1, (last - moved) * sizeof (GraftDim));
      x.shape.dims[last] = size;
      for (int i = 0; i <= last; i++)
        order[i] = order[i] == moved ? last : order[i] - (order[i] > moved);
    }
  return x.shape.rank < 2 ? x.value
                          : graft_add_transpose (self->p.b, graft_limiter_view (self, x.value, x.shape),
                                                 x.shape.rank, order);
}

static int
get_axis (GraftLimiter *self, gint64 fallback)
{
  return MAX (graft_patch_axis (&self->p, self->p.in[0], graft_patch_int (&self->p, "axis", fallback)), 0);
}

/* For an operator that has an `axis`, and takes that many operands along it. */
static GraftValue *
along_axis (GraftLimiter *self, guint n_operands, gint64 fallback)
{
  const GraftNode *node = self->p.node;
  g_autofree GraftValue **inputs = g_memdup2 (node->inputs, node->n_inputs * sizeof (GraftValue *));
  int axis = get_axis (self, fallback);

  for (guint i = 0; i < n_operands; i++)
    {
      GraftCarried x = graft_limiter_take (self, i);

      inputs[i] = graft_limiter_view_around (self, &x, axis);
    }
  return graft_with_int (repeat (self, node->n_inputs, inputs), "axis", 1);
}

static GraftValue *
softmax (GraftLimiter *self)
{
  GraftCarried x = graft_limiter_take (self, 0);
  int axis = get_axis (self, self->p.b->opset < 13 ? 1 : -1);

  if (self->p.b->opset >= 13 && axis < x.shape.rank - 1)
    return along_axis (self, 1, -1);
  x.value = graft_limiter_view (self, x.value,
                                (GraftShape){ 2,
                                              { graft_shape_multiply (&x.shape, 0, axis),
                                                graft_shape_multiply (&x.shape, axis, x.shape.rank) } });
  return graft_with_int (repeat (self, 1, &x.value), "axis", 1);
}

static GraftValue *
gather (GraftLimiter *self)
{
  GraftCarried x = graft_limiter_take (self, 0), indices = graft_limiter_take (self, 1);
  int axis = get_axis (self, 0);

  return graft_add_gather (
      self->p.b, graft_limiter_view_around (self, &x, axis),
      graft_limiter_view (
          self, indices.value,
          (GraftShape){ 1, { graft_shape_multiply (&indices.shape, 0, indices.shape.rank) } }),
      1);
}

/* Returns: (nullable): the list that the opset has as attribute @name or as input @index */
static GraftValue *
get_list (GraftLimiter *self, const char *name, guint index)
{
  const GraftAttr *attr = graft_patch_attr (&self->p, name);

  return attr != NULL ? graft_add_ints (self->p.b, attr->count, attr->ints) : self->p.in[index];
}

/* Returns: (nullable): those items of @list */
static GraftValue *
pick (GraftLimiter *self, GraftValue *list, guint count, const gint64 *places)
{
  return list != NULL ? graft_add_gather (self->p.b, list, graft_add_ints (self->p.b, count, places), 0)
                      : NULL;
}

/* Returns: how many; @fallback counts from 0 if there is no @list */
static int
read_axes (GraftLimiter *self, GraftValue *list, gint64 fallback, int *axes)
{
  const GraftTensor *tensor = list != NULL ? graft_patch_constant (&self->p, list) : NULL;
  int count = (int) CLAMP (tensor != NULL && tensor->count > 0 ? tensor->count : fallback, 0, GRAFT_MAX_RANK);

  for (int i = 0; i < count; i++)
    axes[i] =
        MAX (graft_patch_axis (&self->p, self->p.in[0],
                               tensor != NULL && tensor->count > 0 ? graft_tensor_get_int (tensor, i) : i),
             0);
  return count;
}

static GraftValue *
slice (GraftLimiter *self)
{
  GraftBuilder *b = self->p.b;
  GraftValue *starts = get_list (self, "starts", 1), *ends = get_list (self, "ends", 2);
  GraftCarried x = graft_limiter_take (self, 0);
  int axes[GRAFT_MAX_RANK],
      count = read_axes (self, get_list (self, "axes", 3), graft_patch_size (&self->p, starts, 0), axes);

  for (gint64 i = 0; i < count; i++)
    update_around (self, &x, axes[i],
                   GRAFT_OP (b, "Slice", graft_limiter_view_around (self, &x, axes[i]),
                             pick (self, starts, 1, &i), pick (self, ends, 1, &i),
                             GRAFT_OP (b, "CastLike", GRAFT_INTS (b, 1), starts),
                             pick (self, self->p.in[4], 1, &i)));
  return x.value;
}

/* A mean of means is the mean, and so for the other reductions that come here. */
static GraftValue *
reduce (GraftLimiter *self)
{
  GraftCarried x = graft_limiter_take (self, 0);
  gboolean keeps_all = graft_patch_int (&self->p, "noop_with_empty_axes", 0) != 0;
  int axes[GRAFT_MAX_RANK],
      count = read_axes (self, get_list (self, "axes", 1), keeps_all ? 0 : x.shape.rank, axes);
  gboolean is_first_step_apart =
      graft_node_is (self->p.node, "ReduceSumSquare") || graft_node_is (self->p.node, "ReduceLogSum");

  if (count == 0 || (count > 1 && is_first_step_apart)
      || (count > 1 && graft_node_is (self->p.node, "ReduceMean")
          && !graft_dtype_is_float (graft_patch_info (&self->p, x.value)->dtype)))
    return NULL;
  for (int i = 0; i < count; i++)
    update_around (self, &x, axes[i],
                   graft_add_reduce (self->p.b, self->p.node->op_type,
                                     graft_limiter_view_around (self, &x, axes[i]), 1, TRUE));
  return x.value;
}

static GraftValue *
pad (GraftLimiter *self)
{
  GraftBuilder *b = self->p.b;
  const GraftTensor *pads = graft_patch_constant (&self->p, get_list (self, "pads", 1));
  GraftCarried x = graft_limiter_take (self, 0);
  int axes[GRAFT_MAX_RANK], count = read_axes (self, self->p.in[3], x.shape.rank, axes);
  GraftValue *filler = graft_patch_attr (&self->p, "value") != NULL
                           ? graft_add_like (b, x.value, graft_patch_float (&self->p, "value", 0))
                           : self->p.in[2];

  for (int i = 0; pads != NULL && pads->count == 2 * count && i < count; i++)
    {
      gint64 before = graft_tensor_get_int (pads, i), after = graft_tensor_get_int (pads, count + i);

      if (before != 0 || after != 0)
        update_around (self, &x, axes[i],
                       graft_with_string (GRAFT_OP (b, "Pad", graft_limiter_view_around (self, &x, axes[i]),
                                                    GRAFT_INTS (b, 0, before, 0, 0, after, 0), filler),
                                          "mode", graft_patch_string (&self->p, "mode", "constant")));
    }
  return x.value;
}

/* Both repeat each axis a number of times, which is an Expand of a new axis in front of it. */
static GraftValue *
expand_or_tile (GraftLimiter *self)
{
  GraftBuilder *b = self->p.b;
  GraftShape result = graft_limiter_get_shape (self, self->p.node->outputs[0]);
  GraftCarried x = graft_limiter_take (self, 0);

  graft_carried_add_leading_ones (&x, result.rank);
  for (int axis = 0; axis < result.rank; axis++)
    if (!graft_dim_same (x.shape.dims[axis], result.dims[axis]))
      {
        GraftCarried spread = { x.value,
                                { 3,
                                  { graft_shape_multiply (&x.shape, 0, axis), graft_dim_int (1),
                                    graft_shape_multiply (&x.shape, axis, result.rank) } } };

        g_ptr_array_add (b->sources, x.value);
        graft_limiter_expand_axis (self, &spread, 1,
                                   graft_dim_floor_div (result.dims[axis], x.shape.dims[axis]));
        x.value = spread.value;
        x.shape.dims[axis] = result.dims[axis];
      }
  return x.value;
}

static GraftValue *
measure (GraftLimiter *self)
{
  GraftCarried x = graft_limiter_take (self, 0);
  gint64 start = graft_patch_int (&self->p, "start", 0),
         end = graft_patch_int (&self->p, "end", x.shape.rank);

  if (graft_node_is (self->p.node, "Size"))
    return GRAFT_OP (self->p.b, "Size", x.value);
  start = CLAMP (start < 0 ? start + x.shape.rank : start, 0, x.shape.rank);
  end = CLAMP (end < 0 ? end + x.shape.rank : end, start, x.shape.rank);
  return graft_add_sizes (self->p.b, (int) (end - start), x.shape.dims + start);
}

static GraftValue *
fill (GraftLimiter *self)
{
  GraftValue *count = graft_add_reduce (self->p.b, "ReduceProd", self->p.in[0], 0, TRUE);

  return repeat (self, 1, &count);
}

static gboolean
has_one_scale (GraftLimiter *self)
{
  return graft_dim_is (graft_info_count (graft_patch_info (&self->p, self->p.in[1])), 1);
}

GraftValue *
graft_limiter_rewrite_node (GraftLimiter *self)
{
  const GraftNode *node = self->p.node;
  const GraftOp *op = graft_op_for_node (node);

  if (op == NULL || *graft_node_get_domain (node) != '\0'
      || (node->n_inputs > GRAFT_PATCH_MAX_INPUTS && op->axes != GRAFT_AXES_CONCAT))
    return NULL;
  if (graft_node_is (node, "ArgMax") || graft_node_is (node, "ArgMin") || graft_node_is (node, "TopK"))
    return along_axis (self, 1, graft_node_is (node, "TopK") ? -1 : 0);
  if (graft_node_is (node, "ConstantOfShape"))
    return fill (self);
  if (graft_node_is (node, "CastLike"))
    return GRAFT_OP (self->p.b, "CastLike", graft_limiter_take (self, 0).value,
                     graft_limiter_take (self, 1).value);
  switch (op->axes)
    {
    case GRAFT_AXES_RESHAPE:
      return graft_limiter_take (self, 0).value;
    case GRAFT_AXES_POINTWISE:
      return pointwise (self);
    case GRAFT_AXES_QUANTIZE:
      return has_one_scale (self)                               ? pointwise (self)
             : graft_patch_int (&self->p, "block_size", 0) == 0 ? along_axis (self, 1, 1)
                                                                : NULL;
    case GRAFT_AXES_BROADCAST:
      return broadcasting (self, 0);
    case GRAFT_AXES_MATMUL:
      return node->n_inputs == 2 ? broadcasting (self, 2) : NULL;
    case GRAFT_AXES_TRANSPOSE:
      return transpose (self);
    case GRAFT_AXES_CONCAT:
      return along_axis (self, node->n_inputs, 0);
    case GRAFT_AXES_SPLIT:
      return along_axis (self, 1, 0);
    case GRAFT_AXES_SOFTMAX:
      return softmax (self);
    case GRAFT_AXES_GATHER:
      return gather (self);
    case GRAFT_AXES_SLICE:
      return slice (self);
    case GRAFT_AXES_REDUCE:
      return reduce (self);
    case GRAFT_AXES_PAD:
      return pad (self);
    case GRAFT_AXES_EXPAND:
    case GRAFT_AXES_TILE:
      return expand_or_tile (self);
    case GRAFT_AXES_MEASURE:
      return measure (self);
    default:
      return NULL;
    }
}
