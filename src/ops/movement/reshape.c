/* Reshape: the place where exporters most often freeze a size. */
#include "ops/movement/movement.h"

#define MAX_FIT_STEPS 256

typedef struct
{
  GraftOpContext *ctx;
  const GraftInfo *data;
  const GraftOpList *target;
  int rank;
  GraftDim dims[GRAFT_MAX_RANK];
  guint32 copied; /* axes that the target leaves as they are */
  int open_axis;  /* of the -1, or -1 */
  int n_unknown;
} Reshape;

static char *
describe_target (const Reshape *self)
{
  g_autoptr (GraftInfo) shape = graft_info_new (self->data->dtype, self->rank, self->target->dims);

  return graft_info_shape_to_string (shape);
}

static gboolean
fail_target (const Reshape *self, const char *format)
{
  g_autofree char *target = describe_target (self);

  return graft_op_fail_input (self->ctx, 1, GRAFT_ERROR_SHAPE, format, target);
}

static gboolean
read_target (Reshape *self)
{
  gboolean zero_copies = !graft_op_int (self->ctx, "allowzero", 0);

  for (int i = 0; i < self->rank; i++)
    {
      GraftDim dim = self->dims[i] = self->target->dims[i];

      self->n_unknown += graft_dim_is_unknown (dim);
      if (graft_dim_is (dim, -1) && self->open_axis >= 0)
        return fail_target (self, _ ("The target shape %s has more than one -1"));
      if (graft_dim_is (dim, -1))
        self->open_axis = i;
      else if (graft_dim_is_int (dim) && dim.value < 0)
        return fail_target (self, _ ("The target shape %s has a negative size other than -1"));
      else if (graft_dim_is (dim, 0) && zero_copies)
        {
          if (self->data->rank >= 0 && i >= self->data->rank)
            return fail_target (self, _ ("The target shape %s has a 0 for an axis that the input lacks"));
          self->dims[i] = graft_op_input_dim (self->ctx, 0, i);
          self->copied |= 1U << i;
        }
    }
  return TRUE;
}

static GraftDim
product_without (const GraftDim *dims, int rank, guint32 skipped)
{
  GraftDim product = rank < 0 ? graft_dim_unknown () : graft_dim_int (1);

  for (int i = 0; i < rank; i++)
    if (!(skipped >> i & 1))
      product = graft_dim_mul (product, dims[i]);
  return product;
}

static gboolean
fail_count (const Reshape *self, GraftDim wanted)
{
  g_autofree char *shape = graft_info_shape_to_string (self->data);
  g_autofree char *target = describe_target (self);
  g_autofree char *have = graft_dim_to_string (graft_info_count (self->data));
  g_autofree char *want = graft_dim_to_string (wanted);

  return graft_op_fail_input (self->ctx, 1, GRAFT_ERROR_SHAPE,
                              self->open_axis >= 0
                                  ? _ ("%s has %s elements, but the target shape %s needs a multiple of %s")
                                  : _ ("%s has %s elements, but the target shape %s needs %s"),
                              shape, have, target, want);
}

/* Copied axes cancel out, even those of unknown size. */
static gboolean
solve_axis (Reshape *self, int axis)
{
  GraftDim count = product_without (self->data->dims, self->data->rank, self->copied);
  GraftDim others = product_without (self->dims, self->rank, self->copied | 1U << axis);

  self->dims[axis] = graft_dim_floor_div (count, others);
  if (graft_dim_is (others, 0))
    return fail_target (self, _ ("The -1 in the target shape %s could be any size, since another size is 0"));
  if (graft_dim_is_int (count) && graft_dim_is_int (others) && count.value % others.value != 0)
    {
      if (!graft_dim_is (graft_info_count (self->data), 0))
        return fail_count (self, product_without (self->dims, self->rank, 1U << axis));
      self->dims[axis] = graft_dim_int (0);
    }
  /* n*n elements in rows of 4*n*n round down to a number that no run can give. */
  else if (graft_dim_is_int (self->dims[axis]) && !graft_dim_is_int (count)
           && !graft_dim_same (graft_dim_mul (self->dims[axis], others), count))
    self->dims[axis] = graft_dim_unknown ();
  return TRUE;
}

/* Finding the target that was meant: each symbolic axis of the input takes the place of the number that its
 * elements fall on. Only their order tells, since 8 channels look like 8 rows. */
typedef struct
{
  const Reshape *reshape;
  GraftDim dims[GRAFT_MAX_RANK];
  int budget;
} Fit;

static gboolean fit_axes (Fit *self, int from, int to);

/* Whether the entries @from to @end - 1 of the target hold just @count elements. */
static gboolean
fit_numbers (Fit *self, int from, int end, gint64 count)
{
  int open = self->reshape->open_axis;

  for (int i = from; i < end; i++)
    if (i != open)
      {
        self->dims[i] = self->reshape->dims[i];
        if (self->dims[i].value <= 0 || count % self->dims[i].value != 0)
          return FALSE;
        count /= self->dims[i].value;
      }
  if (open < from || open >= end)
    return count == 1;
  self->dims[open] = graft_dim_int (count);
  return TRUE;
}

/* Gives entry @to the input's axis @from, and as few of the following ones as it takes. */
static gboolean
fit_entry (Fit *self, int from, int to)
{
  const GraftInfo *data = self->reshape->data;
  GraftDim entry = self->reshape->dims[to], size = graft_dim_int (1);
  gint64 fixed = 1;

  for (int axis = from; axis < data->rank && self->budget-- > 0; axis++)
    {
      self->dims[to] = size = graft_dim_mul (size, data->dims[axis]);
      if (__builtin_mul_overflow (fixed, MAX (data->dims[axis].value, 1), &fixed))
        return FALSE;
      if ((to == self->reshape->open_axis || graft_dim_same (entry, size)
           || (entry.value > 0 && entry.value % fixed == 0))
          && fit_axes (self, axis + 1, to + 1))
        return TRUE;
    }
  return FALSE;
}

static gboolean
fit_axes (Fit *self, int from, int to)
{
  const Reshape *reshape = self->reshape;
  int axis = from;
  GraftDim count;

  while (axis < reshape->data->rank && graft_dim_is_int (reshape->data->dims[axis]))
    axis++;
  count = graft_dim_product (reshape->data->dims + from, axis - from);
  if (count.value <= 0)
    return FALSE;
  if (axis == reshape->data->rank)
    return fit_numbers (self, to, reshape->rank, count.value);
  /* A batch is often frozen at 1, and any other size seldom. */
  for (int late = 0; late < 2; late++)
    for (int entry = to; entry < reshape->rank; entry++)
      if (late == (axis > 0 && (graft_dim_is (reshape->dims[entry], 1) || entry == reshape->open_axis))
          && fit_numbers (self, to, entry, count.value) && fit_entry (self, axis, entry))
        return TRUE;
  return FALSE;
}

static gboolean
mend_in_order (Reshape *self)
{
  Fit fit = { self, .budget = MAX_FIT_STEPS };

  if (!fit_axes (&fit, 0, 0))
    return FALSE;
  memcpy (self->dims, fit.dims, sizeof fit.dims);
  return TRUE;
}

/* The fixed axis of the target at which the elements of the input's first pinned axis begin. */
static int
find_pinned_axis (const Reshape *self, GraftDim free)
{
  GraftDim before = graft_dim_int (1), reached = graft_dim_int (1);
  int found = -1;

  for (int i = 0; i < self->data->rank; i++)
    {
      GraftDim dim = self->data->dims[i];

      if (!graft_dim_is_int (dim) && graft_dim_is (graft_dim_mod (free, dim), 0))
        break;
      before = graft_dim_mul (before, dim);
    }
  for (int i = 0; i < self->rank; i++)
    {
      if (graft_dim_is_int (self->dims[i]))
        found = i;
      if (found >= 0 && graft_dim_less (reached, before) == GRAFT_NO)
        break;
      reached = graft_dim_mul (reached, self->dims[i]);
      if (found >= 0 && graft_dim_less (before, reached) == GRAFT_YES)
        break;
    }
  return found;
}

static void
note_frozen (const Reshape *self, GraftDim free, gint64 fixed)
{
  g_autofree char *shape = graft_info_shape_to_string (self->data);
  g_autofree char *target = describe_target (self);
  g_autofree char *size = NULL;

  /* "batch is 1" rather than "96*batch is 96". */
  for (const GraftDim *dim = self->data->dims; dim < self->data->dims + self->data->rank; dim++)
    if (dim->value > 1 && fixed % dim->value == 0 && graft_dim_is (graft_dim_mod (free, *dim), 0))
      {
        free = graft_dim_floor_div (free, *dim);
        fixed /= dim->value;
      }
  size = graft_dim_to_string (free);
  graft_op_note_frozen (self->ctx, 1, _ ("The target shape %s fits the input %s only while %s is %lld"),
                        target, shape, size, (long long) fixed);
}

/* The counts agree only at some sizes. If the target's numbers stand for symbols, that pins them. */
static void
mend_if_frozen (Reshape *self, GraftDim count)
{
  GraftDim symbolic = graft_dim_int (1), fixed = graft_dim_int (1), free;
  int axis;

  for (int i = 0; i < self->rank; i++)
    if (graft_dim_is_int (self->dims[i]))
      fixed = graft_dim_mul (fixed, self->dims[i]);
    else
      symbolic = graft_dim_mul (symbolic, self->dims[i]);
  free = graft_dim_floor_div (count, symbolic);
  if (!graft_move_is_free (free) || !graft_dim_same (graft_dim_mul (free, symbolic), count)
      || !graft_dim_is_int (fixed))
    return;

  note_frozen (self, free, fixed.value);
  if (mend_in_order (self))
    return;
  axis = find_pinned_axis (self, free);
  if (axis >= 0)
    self->dims[axis] = graft_dim_floor_div (count, product_without (self->dims, self->rank, 1U << axis));
}

/* `[1, 12, -1, 8]` for `[batch, 12, 32]` runs at any batch, but shuffles the samples into each other. */
static void
mend_if_shuffling (Reshape *self)
{
  const GraftInfo *data = self->data;
  g_autofree char *shape = NULL;
  g_autofree char *target = NULL;

  if (self->open_axis < 2 || data->rank < 2 || !graft_dim_is (self->dims[0], 1) || self->dims[1].value < 2
      || !graft_dim_same (self->dims[1], data->dims[1]) || graft_dim_get_symbol (data->dims[0]) == NULL
      || !graft_move_is_free (data->dims[0]))
    return;
  shape = graft_info_shape_to_string (data);
  target = describe_target (self);
  graft_op_note_frozen (self->ctx, 1,
                        _ ("The target shape %s mixes the samples of the input %s unless %s is 1"), target,
                        shape, graft_dim_get_symbol (data->dims[0]));
  self->dims[0] = data->dims[0];
}

static gboolean
has_size (const GraftDim *dims, int count, GraftDim size)
{
  for (int i = 0; i < count; i++)
    if (graft_dim_same (dims[i], size))
      return TRUE;
  return FALSE;
}

static gboolean
is_made_of (const GraftDim *dims, int count, const GraftDim *parts, int n_parts)
{
  return graft_dim_is (graft_dim_mod (graft_dim_product (dims, count), graft_dim_product (parts, n_parts)),
                       0);
}

/* `[-1, 1, 2, 2, 6, 4]` for `[1, 4, height, width]` runs at many sizes, and is right at one: its numbers are
 * cut out of the symbolic axes, and the -1 swallows what is left. */
static void
mend_if_swallowing (Reshape *self)
{
  const GraftInfo *data = self->data;
  int open = self->open_axis, first = 0, last = 0;
  g_autofree char *shape = NULL;
  g_autofree char *target = NULL;

  for (int i = 0; i < self->rank; i++)
    if (!graft_dim_is_int (self->dims[i]) && !has_size (data->dims, data->rank, self->dims[i]))
      return;
  for (int i = data->rank - 1; i > 0; i--)
    if (graft_move_is_free (data->dims[i]) && !has_size (self->dims, self->rank, data->dims[i]))
      last = MAX (last, first = i);
  /* Cutting one axis into frames of a fixed length is sound. */
  if (first == 0 || (first == last && (first == open || data->rank < 3)))
    return;
  if (is_made_of (data->dims, last + 1, self->dims, open)
      && is_made_of (data->dims + first, data->rank - first, self->dims + open + 1, self->rank - open - 1))
    return;
  if (!mend_in_order (self) && (first == last || open > 0))
    return;
  shape = graft_info_shape_to_string (data);
  target = describe_target (self);
  graft_op_note_frozen (self->ctx, 1,
                        _ ("The target shape %s was made for one size of the input %s; at any other, the -1 "
                           "hides that the elements are scrambled"),
                        target, shape);
}

static gboolean
check_count (Reshape *self)
{
  GraftDim count = graft_info_count (self->data), wanted = graft_dim_product (self->dims, self->rank);
  GraftTruth equal = graft_dim_equal (count, wanted);

  if (equal == GRAFT_MAYBE)
    mend_if_frozen (self, count);
  return equal != GRAFT_NO || fail_count (self, wanted);
}

static gboolean
reshape_rule (GraftOpContext *ctx)
{
  GraftOpList target;
  Reshape self = { ctx, ctx->inputs[0], &target, .open_axis = -1 };

  if (!graft_op_read_list (ctx, "shape", 1, &target))
    return FALSE;
  self.rank = target.count;
  if (self.rank < 0 || self.rank > GRAFT_MAX_RANK)
    return graft_move_set_shape (ctx, self.rank, NULL);
  if (!read_target (&self))
    return FALSE;
  if (target.constant && self.copied == 0 && graft_dim_is_unknown (graft_dim_product (self.dims, self.rank)))
    return fail_target (&self, _ ("The target shape %s has more elements than any tensor"));

  mend_if_shuffling (&self);
  if (self.open_axis >= 0)
    mend_if_swallowing (&self);
  for (int i = 0; self.n_unknown == 1 && self.open_axis < 0 && i < self.rank; i++)
    if (graft_dim_is_unknown (target.dims[i]))
      self.dims[i] = graft_dim_floor_div (product_without (self.data->dims, self.data->rank, self.copied),
                                          product_without (self.dims, self.rank, self.copied | 1U << i));
  if (self.open_axis >= 0 ? !solve_axis (&self, self.open_axis) : self.n_unknown == 0 && !check_count (&self))
    return FALSE;
  if (self.data->rank >= 0)
    graft_move_name_open_dims (ctx, self.rank, self.dims);
  return graft_move_set_shape (ctx, self.rank, self.dims);
}

static const GraftOp ops[] = {
  { "Reshape", reshape_rule, graft_move_view, .axes = GRAFT_AXES_RESHAPE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_TARGET_SHAPE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_reshape_ops, "", ops);
