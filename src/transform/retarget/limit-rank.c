/* A value with too many axes is carried by a tensor with the same elements in the same order, in any shape.
 * Each node that meets one views its operands in as few axes as its own work needs. */
#include "ops/op.h"
#include "tensor/convert.h"
#include "transform/inline/inline.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/opset/lower.h"
#include "transform/retarget/retarget.h"

#define LOWEST_LIMIT 3

typedef struct
{
  int rank;
  GraftDim dims[GRAFT_MAX_RANK];
} Shape;

/* A carrier, and the shape that it stands for. */
typedef struct
{
  GraftValue *value;
  Shape shape;
} Carried;

typedef struct
{
  GraftPatch p;
  int limit;
  GHashTable *carriers; /* by the value that has too many axes */
} Limiter;

static Shape
get_shape (Limiter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_patch_info (&self->p, value);
  Shape shape = { MAX (graft_patch_rank (&self->p, value), 0) };

  memcpy (shape.dims, info->dims, shape.rank * sizeof (GraftDim));
  return shape;
}

static GraftDim
multiply (const Shape *shape, int start, int end)
{
  return graft_dim_product (shape->dims + start, end - start);
}

static GraftValue *
view (Limiter *self, GraftValue *x, Shape shape)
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

static Carried
take (Limiter *self, guint input)
{
  GraftValue *value = self->p.node->inputs[input], *carrier = g_hash_table_lookup (self->carriers, value);
  Carried x = { carrier != NULL ? carrier : value, get_shape (self, value) };

  if (carrier == NULL && x.shape.rank > self->limit)
    {
      g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);
      g_autoptr (GraftTensor) tensor = weight != NULL ? graft_weight_load (weight, NULL) : NULL;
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

/* Returns: @x as [all before, @axis, all after] */
static GraftValue *
view_around (Limiter *self, const Carried *x, int axis)
{
  return view (self, x->value,
               (Shape){ 3,
                        { multiply (&x->shape, 0, axis), x->shape.dims[axis],
                          multiply (&x->shape, axis + 1, x->shape.rank) } });
}

/* Takes in @result, of an operator on view_around(). */
static void
update_around (Limiter *self, Carried *x, int axis, GraftValue *result)
{
  const GraftInfo *info = graft_patch_info (&self->p, result);

  x->value = result;
  x->shape.dims[axis] = info->rank == 3 ? info->dims[1] : graft_dim_unknown ();
}

static void
expand_axis (Limiter *self, Carried *x, int axis, GraftDim size)
{
  GraftDim sizes[] = { graft_dim_int (1), size, graft_dim_int (1) };

  x->value =
      GRAFT_OP (self->p.b, "Expand", view_around (self, x, axis), graft_add_sizes (self->p.b, 3, sizes));
  x->shape.dims[axis] = size;
}

static void
add_leading_ones (Carried *x, int rank)
{
  int missing = MAX (rank - x->shape.rank, 0);

  memmove (x->shape.dims + missing, x->shape.dims, x->shape.rank * sizeof (GraftDim));
  for (int axis = 0; axis < missing; axis++)
    x->shape.dims[axis] = graft_dim_int (1);
  x->shape.rank += missing;
}

static gboolean
is_spread (const Carried *x, const Shape *result, int axis)
{
  return graft_dim_is (x->shape.dims[axis], 1) && !graft_dim_is (result->dims[axis], 1);
}

/* Neighbouring axes below @end merge if each operand broadcasts along both or neither. Returns: the number of
 * groups */
static int
group_axes (const Carried *operands, guint count, const Shape *result, int end, int *starts)
{
  int n_groups = 0, last = -1;

  for (int axis = 0; axis < end; axis++)
    {
      gboolean joins = last >= 0;

      if (graft_dim_is (result->dims[axis], 1))
        continue;
      for (guint i = 0; joins && i < count; i++)
        joins = is_spread (&operands[i], result, axis) == is_spread (&operands[i], result, last);
      if (!joins)
        starts[n_groups++] = axis;
      last = axis;
    }
  starts[n_groups] = end;
  return n_groups;
}

/* Views the operands with their last @n_own axes as they are, and the others merged. Where that leaves too
 * many, operands are expanded, from the front, until it does not. */
static void
view_broadcasting (Limiter *self, Carried *operands, guint count, int n_own, GraftValue **views)
{
  Shape result = get_shape (self, self->p.node->outputs[0]);
  int starts[GRAFT_MAX_RANK + 1], end = MAX (result.rank - n_own, 0), n_groups;

  for (guint i = 0; i < count; i++)
    add_leading_ones (&operands[i], result.rank);
  for (int axis = 0; (n_groups = group_axes (operands, count, &result, end, starts)) + n_own > self->limit;
       axis++)
    for (guint i = 0; i < count; i++)
      if (is_spread (&operands[i], &result, axis) && !graft_dim_is (multiply (&operands[i].shape, 0, end), 1))
        expand_axis (self, &operands[i], axis, result.dims[axis]);
  for (guint i = 0; i < count; i++)
    {
      Shape shape = { n_groups + n_own };

      for (int k = 0; k < shape.rank; k++)
        shape.dims[k] = k < n_groups ? multiply (&operands[i].shape, starts[k], starts[k + 1])
                                     : operands[i].shape.dims[end + k - n_groups];
      views[i] = view (self, operands[i].value, shape);
    }
}

/* Returns: the output of the node's own operator, with its attributes, on @inputs */
static GraftValue *
repeat (Limiter *self, guint count, GraftValue *const *inputs)
{
  const GraftNode *node = self->p.node;
  GraftValue *result = graft_add_verbatim (self->p.b, node->op_type, count, inputs);

  for (guint i = 0; i < node->n_attrs; i++)
    graft_node_set_attr (result->producer, &node->attrs[i]);
  return result;
}

static GraftValue *
pointwise (Limiter *self)
{
  self->p.in[0] = take (self, 0).value;
  return repeat (self, self->p.node->n_inputs, self->p.in);
}

static GraftValue *
broadcasting (Limiter *self, int n_own)
{
  Carried operands[GRAFT_PATCH_MAX_INPUTS];
  GraftValue *views[GRAFT_PATCH_MAX_INPUTS];
  guint count = self->p.node->n_inputs;

  for (guint i = 0; i < count; i++)
    if ((operands[i] = take (self, i)).shape.rank < n_own)
      return NULL;
  view_broadcasting (self, operands, count, n_own, views);
  return repeat (self, count, views);
}

/* @order: the blocks of @blocks as they are wanted. Returns: how many runs of blocks stay together */
static int
merge_runs (Shape *blocks, gint64 *order)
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
transpose (Limiter *self)
{
  const GraftAttr *given = graft_patch_attr (&self->p, "perm");
  Carried x = take (self, 0);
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
      x.value =
          graft_add_transpose (self->p.b, view_around (self, &x, (int) moved), GRAFT_LIST (gint64, 0, 2, 1));
      memmove (x.shape.dims + moved, x.shape.dims + moved + 1, (last - moved) * sizeof (GraftDim));
      x.shape.dims[last] = size;
      for (int i = 0; i <= last; i++)
        order[i] = order[i] == moved ? last : order[i] - (order[i] > moved);
    }
  return x.shape.rank < 2
             ? x.value
             : graft_add_transpose (self->p.b, view (self, x.value, x.shape), x.shape.rank, order);
}

static int
get_axis (Limiter *self, gint64 fallback)
{
  return MAX (graft_patch_axis (&self->p, self->p.in[0], graft_patch_int (&self->p, "axis", fallback)), 0);
}

/* For an operator that has an `axis`, and takes that many operands along it. */
static GraftValue *
along_axis (Limiter *self, guint n_operands, gint64 fallback)
{
  const GraftNode *node = self->p.node;
  g_autofree GraftValue **inputs = g_memdup2 (node->inputs, node->n_inputs * sizeof (GraftValue *));
  int axis = get_axis (self, fallback);

  for (guint i = 0; i < n_operands; i++)
    {
      Carried x = take (self, i);

      inputs[i] = view_around (self, &x, axis);
    }
  return graft_with_int (repeat (self, node->n_inputs, inputs), "axis", 1);
}

static GraftValue *
softmax (Limiter *self)
{
  Carried x = take (self, 0);
  int axis = get_axis (self, self->p.b->opset < 13 ? 1 : -1);

  if (self->p.b->opset >= 13 && axis < x.shape.rank - 1)
    return along_axis (self, 1, -1);
  x.value = view (self, x.value,
                  (Shape){ 2, { multiply (&x.shape, 0, axis), multiply (&x.shape, axis, x.shape.rank) } });
  return graft_with_int (repeat (self, 1, &x.value), "axis", 1);
}

static GraftValue *
gather (Limiter *self)
{
  Carried x = take (self, 0), indices = take (self, 1);
  int axis = get_axis (self, 0);

  return graft_add_gather (
      self->p.b, view_around (self, &x, axis),
      view (self, indices.value, (Shape){ 1, { multiply (&indices.shape, 0, indices.shape.rank) } }), 1);
}

/* Returns: (nullable): the list that the opset has as attribute @name or as input @index */
static GraftValue *
get_list (Limiter *self, const char *name, guint index)
{
  const GraftAttr *attr = graft_patch_attr (&self->p, name);

  return attr != NULL ? graft_add_ints (self->p.b, attr->count, attr->ints) : self->p.in[index];
}

/* Returns: (nullable): those items of @list */
static GraftValue *
pick (Limiter *self, GraftValue *list, guint count, const gint64 *places)
{
  return list != NULL ? graft_add_gather (self->p.b, list, graft_add_ints (self->p.b, count, places), 0)
                      : NULL;
}

/* Returns: how many; @fallback counts from 0 if there is no @list */
static int
read_axes (Limiter *self, GraftValue *list, gint64 fallback, int *axes)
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
slice (Limiter *self)
{
  GraftBuilder *b = self->p.b;
  GraftValue *starts = get_list (self, "starts", 1), *ends = get_list (self, "ends", 2);
  Carried x = take (self, 0);
  int axes[GRAFT_MAX_RANK],
      count = read_axes (self, get_list (self, "axes", 3), graft_patch_size (&self->p, starts, 0), axes);

  for (gint64 i = 0; i < count; i++)
    update_around (self, &x, axes[i],
                   GRAFT_OP (b, "Slice", view_around (self, &x, axes[i]), pick (self, starts, 1, &i),
                             pick (self, ends, 1, &i), GRAFT_OP (b, "CastLike", GRAFT_INTS (b, 1), starts),
                             pick (self, self->p.in[4], 1, &i)));
  return x.value;
}

/* A mean of means is the mean, and so for the other reductions that come here. */
static GraftValue *
reduce (Limiter *self)
{
  Carried x = take (self, 0);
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
    update_around (
        self, &x, axes[i],
        graft_add_reduce (self->p.b, self->p.node->op_type, view_around (self, &x, axes[i]), 1, TRUE));
  return x.value;
}

static GraftValue *
pad (Limiter *self)
{
  GraftBuilder *b = self->p.b;
  const GraftTensor *pads = graft_patch_constant (&self->p, get_list (self, "pads", 1));
  Carried x = take (self, 0);
  int axes[GRAFT_MAX_RANK], count = read_axes (self, self->p.in[3], x.shape.rank, axes);
  GraftValue *filler = graft_patch_attr (&self->p, "value") != NULL
                           ? graft_add_like (b, x.value, graft_patch_float (&self->p, "value", 0))
                           : self->p.in[2];

  for (int i = 0; pads != NULL && pads->count == 2 * count && i < count; i++)
    {
      gint64 before = graft_tensor_get_int (pads, i), after = graft_tensor_get_int (pads, count + i);

      if (before != 0 || after != 0)
        update_around (self, &x, axes[i],
                       graft_with_string (GRAFT_OP (b, "Pad", view_around (self, &x, axes[i]),
                                                    GRAFT_INTS (b, 0, before, 0, 0, after, 0), filler),
                                          "mode", graft_patch_string (&self->p, "mode", "constant")));
    }
  return x.value;
}

/* Both repeat each axis a number of times, which is an Expand of a new axis in front of it. */
static GraftValue *
expand_or_tile (Limiter *self)
{
  GraftBuilder *b = self->p.b;
  Shape result = get_shape (self, self->p.node->outputs[0]);
  Carried x = take (self, 0);

  add_leading_ones (&x, result.rank);
  for (int axis = 0; axis < result.rank; axis++)
    if (!graft_dim_same (x.shape.dims[axis], result.dims[axis]))
      {
        Carried spread = {
          x.value,
          { 3, { multiply (&x.shape, 0, axis), graft_dim_int (1), multiply (&x.shape, axis, result.rank) } }
        };

        g_ptr_array_add (b->sources, x.value);
        expand_axis (self, &spread, 1, graft_dim_floor_div (result.dims[axis], x.shape.dims[axis]));
        x.value = spread.value;
        x.shape.dims[axis] = result.dims[axis];
      }
  return x.value;
}

static GraftValue *
measure (Limiter *self)
{
  Carried x = take (self, 0);
  gint64 start = graft_patch_int (&self->p, "start", 0),
         end = graft_patch_int (&self->p, "end", x.shape.rank);

  if (graft_node_is (self->p.node, "Size"))
    return GRAFT_OP (self->p.b, "Size", x.value);
  start = CLAMP (start < 0 ? start + x.shape.rank : start, 0, x.shape.rank);
  end = CLAMP (end < 0 ? end + x.shape.rank : end, start, x.shape.rank);
  return graft_add_sizes (self->p.b, (int) (end - start), x.shape.dims + start);
}

static GraftValue *
fill (Limiter *self)
{
  GraftValue *count = graft_add_reduce (self->p.b, "ReduceProd", self->p.in[0], 0, TRUE);

  return repeat (self, 1, &count);
}

static gboolean
has_one_scale (Limiter *self)
{
  return graft_dim_is (graft_info_count (graft_patch_info (&self->p, self->p.in[1])), 1);
}

/* Returns: (nullable): the carrier of the first output; later ones are further outputs of its node */
static GraftValue *
rewrite_node (Limiter *self)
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
    return GRAFT_OP (self->p.b, "CastLike", take (self, 0).value, take (self, 1).value);
  switch (op->axes)
    {
    case GRAFT_AXES_RESHAPE:
      return take (self, 0).value;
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

static gboolean
has_too_many (Limiter *self, GraftValue *const *values, guint count)
{
  for (guint i = 0; i < count; i++)
    if (graft_builder_info (self->p.b, values[i])->rank > self->limit)
      return TRUE;
  return FALSE;
}

static gboolean
needs_rewriting (Limiter *self, const GraftNode *node)
{
  return node->graph != NULL && !graft_node_is (node, "Constant")
         && (has_too_many (self, node->inputs, node->n_inputs)
             || has_too_many (self, node->outputs, node->n_outputs));
}

static void
hand_over (Limiter *self, GraftNode *node, GraftValue *first)
{
  GraftBuilder *b = self->p.b;
  g_autoptr (GPtrArray) results = g_ptr_array_new ();

  for (guint i = 0; i < node->n_outputs; i++)
    g_ptr_array_add (results, i == 0 ? first : graft_add_output (b, first));
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *output = node->outputs[i];

      if (output == NULL || !has_too_many (self, &output, 1))
        results->pdata[i] = output != NULL ? view (self, results->pdata[i], get_shape (self, output)) : NULL;
      else if (graft_value_is_output (output))
        graft_patch_refuse (&self->p, _ ("Its result “%s” is an output, whose shape must stay."),
                            output->name);
      else
        g_hash_table_insert (self->carriers, output, g_steal_pointer (&results->pdata[i]));
    }
  if (!graft_builder_has_failed (b))
    graft_builder_replace_node (b, node, (GraftValue **) results->pdata);
}

/* An operator that has no rule here may have a formula whose nodes do. */
static void
limit_node (Limiter *self, GraftNode *node, GraftReport *report)
{
  GraftBuilder *b = self->p.b;
  g_autoptr (GPtrArray) added = NULL;
  GraftValue *result;

  graft_patch_init (&self->p, b, node, graft_graph_get_opset (node->graph, graft_node_get_domain (node)),
                    report);
  for (guint i = 0; i < b->sources->len; i++)
    if (g_hash_table_contains (self->carriers, b->sources->pdata[i]))
      b->sources->pdata[i] = g_hash_table_lookup (self->carriers, b->sources->pdata[i]);
  if ((result = rewrite_node (self)) != NULL)
    {
      hand_over (self, node, result);
      return;
    }
  if (!graft_has_formula (node))
    graft_patch_refuse (&self->p, _ ("Graft knows no way to give it fewer axes."));
  else if ((result = graft_write_out (&self->p)) != NULL)
    graft_patch_finish (&self->p, result);
  added = g_ptr_array_copy (b->added, NULL, NULL);
  for (guint i = 0; i < added->len && !graft_builder_has_failed (b); i++)
    if (needs_rewriting (self, added->pdata[i]))
      limit_node (self, added->pdata[i], report);
}

static gboolean
check_interface (GraftRewrite *rewrite, const GraftShapes *shapes, int limit, GError **error)
{
  g_autoptr (GPtrArray) ends = graft_model_list_inputs (rewrite->model);

  for (guint i = 0; i < graft_graph_count (rewrite->model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (ends, graft_graph_get_entry (rewrite->model->graph, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = 0; i < ends->len; i++)
    if (graft_shapes_get (shapes, ends->pdata[i])->rank > limit)
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” has %d axes, and the model’s inputs and outputs must stay as they are. Put "
                            "a Reshape there first."),
                         ((GraftValue *) ends->pdata[i])->name,
                         graft_shapes_get (shapes, ends->pdata[i])->rank);
  return TRUE;
}

static gboolean
limit_graph (Limiter *self, GraftRewrite *rewrite, const GraftGraph *graph, const GraftShapes *shapes,
             GError **error)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);

  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];
      g_autoptr (GError) cause = NULL;

      if (!needs_rewriting (self, node))
        continue;
      graft_patch_init (&self->p, self->p.b, node, 0, rewrite->report);
      if (graft_patch_check_sound (&self->p, shapes))
        limit_node (self, node, rewrite->report);
      if (graft_builder_has_failed (self->p.b) && !graft_builder_done (self->p.b, &cause))
        return graft_rewrite_refuse (rewrite, node, error, "%s", cause->message);
      graft_report_add_change (rewrite->report, node, _ ("It works on at most %d axes."), self->limit);
    }
  return graft_job_check (rewrite->job, error);
}

gboolean
graft_rewrite_limit_rank (GraftRewrite *rewrite, int limit, GError **error)
{
  g_autoptr (GHashTable) carriers = g_hash_table_new (NULL, NULL);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GraftBuilder) b = NULL;
  g_autoptr (GPtrArray) graphs = NULL;
  GHashTableIter iter;
  GraftValue *value;

  if (limit < LOWEST_LIMIT)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Graft limits a model to %d axes or more"),
                       LOWEST_LIMIT);
  graft_inline_functions (rewrite->model);
  if ((shapes = graft_infer (rewrite->model, NULL, rewrite->job, error)) == NULL
      || !check_interface (rewrite, shapes, limit, error))
    return FALSE;
  b = graft_builder_new (rewrite->model, shapes);
  graphs = graft_model_list_graphs (rewrite->model);
  for (guint i = 0; i < graphs->len; i++)
    if (!limit_graph (&(Limiter){ { b }, limit, carriers }, rewrite, graphs->pdata[i], shapes, error))
      return FALSE;
  g_hash_table_iter_init (&iter, carriers);
  while (g_hash_table_iter_next (&iter, (gpointer *) &value, NULL))
    graft_build_prune (value);
  return graft_builder_done (b, error);
}

static gboolean
limit_rank (GraftRewrite *rewrite, GError **error)
{
  guint n_unknown = 0;
  gint64 limit;

  if (!graft_request_get_int (rewrite->request, 0, LOWEST_LIMIT, G_MAXINT, &limit, error))
    return FALSE;
  graft_request_describe (rewrite->request, _ ("Limit values to %d axes"), (int) limit);
  for (GraftId id = 1; id < graft_model_value_id_limit (rewrite->before); id++)
    {
      const GraftValue *value = graft_model_get_value (rewrite->before, id);
      const GraftInfo *info = graft_shapes_get (rewrite->shapes, value);

      n_unknown +=
          value != NULL && value->producer != NULL && info->kind <= GRAFT_KIND_TENSOR && info->rank < 0;
    }
  if (n_unknown > 0)
    graft_report_add_note (rewrite->report,
                           _ ("Values whose number of axes is not known, and so was not limited: %u."),
                           n_unknown);
  return graft_rewrite_limit_rank (rewrite, (int) limit, error);
}

const GraftTransform graft_limit_rank = { "limit-rank", "N", limit_rank, GRAFT_CLAIM_SAME_OUTPUTS };
