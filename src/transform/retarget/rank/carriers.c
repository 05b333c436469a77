#include "transform/retarget/rank/carriers.h"

#include "model/stored.h"

GraftShape
graft_limiter_get_shape (GraftLimiter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_patch_info (&self->p, value);
  GraftShape shape = { MAX (graft_patch_rank (&self->p, value), 0) };

  memcpy (shape.dims, info->dims, shape.rank * sizeof (GraftDim));
  return shape;
}

GraftDim
graft_shape_multiply (const GraftShape *shape, int start, int end)
{
  return graft_dim_product (shape->dims + start, end - start);
}

GraftValue *
graft_limiter_view (GraftLimiter *self, GraftValue *x, GraftShape shape)
{
  GraftBuilder *b = self->p.b;
  const GraftInfo *info;
  int n_open = 0, n_same = 0, open = 0;

  while (graft_node_is (x->producer, "Reshape")
         && graft_builder_info (b, x->producer->inputs[0])->rank <= self->limit
         && graft_builder_info (b, x->producer->inputs[0])->rank >= 0)
    x = x->producer->inputs[0];
  info = graft_builder_info (b, x);
  for (int axis = 0; axis < shape.rank; axis++)
    {
      n_same += info->rank == shape.rank && graft_dim_same (info->dims[axis], shape.dims[axis]);
      n_open += !graft_dim_is_int (shape.dims[axis]);
      open = graft_dim_is_int (shape.dims[axis]) ? open : axis;
    }
  if (info->rank == shape.rank && n_same == shape.rank)
    return x;
  if (n_open == 1)
    shape.dims[open] = graft_dim_int (-1);
  g_ptr_array_add (b->sources, x);
  x = GRAFT_OP (b, "Reshape", x, graft_add_sizes (b, shape.rank, shape.dims));
  return n_open > 1 && b->opset >= 14 ? graft_with_int (x, "allowzero", 1) : x;
}

GraftCarried
graft_limiter_take (GraftLimiter *self, guint input)
{
  GraftValue *value = self->p.node->inputs[input], *carrier = g_hash_table_lookup (self->carriers, value);
  GraftCarried x = { carrier != NULL ? carrier : value, graft_limiter_get_shape (self, value) };

  if (carrier == NULL && x.shape.rank > self->limit)
    {
      g_autoptr (GraftTensor) tensor = graft_value_load_stored (value);
      g_autoptr (GraftTensor) flat =
          tensor != NULL ? graft_tensor_new_view (tensor, 0, 1, &tensor->count) : NULL;

      if (flat == NULL)
        graft_patch_refuse (&self->p, _ ("Its input “%s” has too many axes, and cannot be given fewer."),
                            value->name);
      else
        g_hash_table_insert (self->carriers, value, x.value = graft_add_tensor (self->p.b, flat));
    }
  return x;
}

GraftValue *
graft_limiter_view_around (GraftLimiter *self, const GraftCarried *x, int axis)
{
  return graft_limiter_view (self, x->value,
                             (GraftShape){ 3,
                                           { graft_shape_multiply (&x->shape, 0, axis), x->shape.dims[axis],
                                             graft_shape_multiply (&x->shape, axis + 1, x->shape.rank) } });
}

void
graft_limiter_expand_axis (GraftLimiter *self, GraftCarried *x, int axis, GraftDim size)
{
  GraftDim sizes[] = { graft_dim_int (1), size, graft_dim_int (1) };

  x->value = GRAFT_OP (self->p.b, "Expand", graft_limiter_view_around (self, x, axis),
                       graft_add_sizes (self->p.b, 3, sizes));
  x->shape.dims[axis] = size;
}

void
graft_carried_add_leading_ones (GraftCarried *x, int rank)
{
  int missing = MAX (rank - x->shape.rank, 0);

  memmove (x->shape.dims + missing, x->shape.dims, x->shape.rank * sizeof (GraftDim));
  for (int axis = 0; axis < missing; axis++)
    x->shape.dims[axis] = graft_dim_int (1);
  x->shape.rank += missing;
}

/* An open size that is not the result's own may turn out to be 1. */
static GraftTruth
is_spread (GraftLimiter *self, const GraftCarried *x, const GraftShape *result, int axis)
{
  GraftDim size = x->shape.dims[axis];

  if (graft_dim_is_int (size))
    return size.value == 1 && !graft_dim_is (result->dims[axis], 1) ? GRAFT_YES : GRAFT_NO;
  if (graft_dim_same (size, result->dims[axis]))
    return GRAFT_NO;
  if (!self->takes_sizes_as_equal)
    return GRAFT_MAYBE;
  graft_patch_add_condition (
      &self->p, _ ("Where a node had too many axes, no open one may be broadcast from a size of 1."));
  return GRAFT_NO;
}

/* Neighbouring axes below @end merge if each operand broadcasts along both or neither. Returns: the number of
 * groups */
static int
group_axes (GraftLimiter *self, const GraftCarried *operands, guint count, const GraftShape *result, int end,
            int *starts)
{
  int n_groups = 0, last = -1;

  for (int axis = 0; axis < end; axis++)
    {
      gboolean joins = last >= 0;

      if (graft_dim_is (result->dims[axis], 1))
        continue;
      for (guint i = 0; joins && i < count; i++)
        {
          GraftTruth spreads = is_spread (self, &operands[i], result, axis);

          joins = spreads != GRAFT_MAYBE && spreads == is_spread (self, &operands[i], result, last);
        }
      if (!joins)
        starts[n_groups++] = axis;
      last = axis;
    }
  starts[n_groups] = end;
  return n_groups;
}

void
graft_limiter_view_broadcasting (GraftLimiter *self, GraftCarried *operands, guint count, int n_own,
                                 GraftValue **views)
{
  GraftShape result = graft_limiter_get_shape (self, self->p.node->outputs[0]);
  int starts[GRAFT_MAX_RANK + 1], end = MAX (result.rank - n_own, 0), n_groups;

  for (guint i = 0; i < count; i++)
    graft_carried_add_leading_ones (&operands[i], result.rank);
  for (int axis = 0;
       (n_groups = group_axes (self, operands, count, &result, end, starts)) + n_own > self->limit
       && axis < end;
       axis++)
    for (guint i = 0; i < count; i++)
      if (is_spread (self, &operands[i], &result, axis) != GRAFT_NO
          && !graft_dim_is (graft_shape_multiply (&operands[i].shape, 0, end), 1))
        graft_limiter_expand_axis (self, &operands[i], axis, result.dims[axis]);
  if (n_groups + n_own > self->limit)
    graft_patch_refuse (&self->p, _ ("Graft knows no way to give it fewer axes."));
  for (guint i = 0; i < count; i++)
    {
      GraftShape shape = { n_groups + n_own };

      for (int k = 0; k < shape.rank; k++)
        shape.dims[k] = k < n_groups ? graft_shape_multiply (&operands[i].shape, starts[k], starts[k + 1])
                                     : operands[i].shape.dims[end + k - n_groups];
      views[i] = graft_limiter_view (self, operands[i].value, shape);
    }
}
