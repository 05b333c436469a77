/* Operators that add to, or take from, both ends of each axis. */
#include "ops/movement/movement.h"

typedef enum
{
  MODE_CONSTANT,
  MODE_EDGE,
  MODE_REFLECT,
  MODE_WRAP,
} Mode;

/* A negative margin crops. */
typedef struct
{
  GraftDim before, after;
} Margin;

typedef gboolean (*MarginReader) (GraftOpContext *ctx, int rank, Margin *margins);

/* Returns: how many axes there are, -1 if that is unknown or -2 after a fault */
static int
read_axes (GraftOpContext *ctx, guint index, int rank, int *axes)
{
  GraftOpList list;

  if (!graft_op_read_list (ctx, "axes", index, &list))
    return -2;
  if (list.given && !list.constant)
    return -1;
  if (list.given)
    return graft_op_resolve_axes (ctx, list.ints, list.count, rank, axes) ? list.count : -2;
  for (int i = 0; i < rank; i++)
    axes[i] = i;
  return rank;
}

static void
reset_margins (Margin *margins, int rank, gboolean known)
{
  for (int i = 0; i < rank; i++)
    margins[i].before = margins[i].after = known ? graft_dim_int (0) : graft_dim_unknown ();
}

static gboolean
read_pads (GraftOpContext *ctx, int rank, Margin *margins)
{
  int axes[2 * GRAFT_MAX_RANK], count = read_axes (ctx, 3, rank, axes);
  GraftOpList pads;

  if (count < -1 || !graft_op_read_list (ctx, "pads", 1, &pads))
    return FALSE;
  reset_margins (margins, rank, count >= 0 && pads.count >= 0);
  if (count >= 0 && pads.count >= 0 && pads.count != 2 * count)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("Padding %d axes takes %d numbers, but %d are given"), count, 2 * count,
                                pads.count);
  for (int i = 0; pads.count >= 0 && i < count; i++)
    margins[axes[i]] = (Margin){ pads.dims[i], pads.dims[count + i] };
  return TRUE;
}

static gboolean
read_centred (GraftOpContext *ctx, int rank, Margin *margins)
{
  int axes[2 * GRAFT_MAX_RANK], count = read_axes (ctx, G_MAXUINT, rank, axes);
  GraftOpList sizes;

  if (count < -1 || !graft_op_read_list (ctx, NULL, 1, &sizes))
    return FALSE;
  reset_margins (margins, rank, sizes.count >= 0);
  if (sizes.count >= 0 && sizes.count != count)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE, _ ("There are %d axes, but %d sizes for them"),
                                count, sizes.count);
  for (int i = 0; i < sizes.count; i++)
    {
      GraftDim change = graft_dim_sub (sizes.dims[i], ctx->inputs[0]->dims[axes[i]]);
      GraftDim before = graft_dim_int (change.value / 2);

      margins[axes[i]] = (Margin){ before, graft_dim_sub (change, before) };
    }
  return TRUE;
}

static gboolean
pad_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK];
  Margin margins[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);

  if (!graft_dim_is (graft_op_input_dim (ctx, 2, 0), 0) && !graft_op_require_single (ctx, 2))
    return FALSE;
  if (rank >= 0 && !(*(const MarginReader *) ctx->op->data) (ctx, rank, margins))
    return FALSE;
  for (int i = 0; i < rank; i++)
    dims[i] = graft_dim_add (dims[i], graft_dim_add (margins[i].before, margins[i].after));
  graft_move_name_open_dims (ctx, rank, dims);
  return graft_move_set_shape (ctx, rank, dims);
}

/* On each axis, @kept elements of the input from @first on land at @start of the output. */
typedef struct
{
  gint64 first, kept, start;
} Span;

typedef struct
{
  const GraftTensor *data;
  GraftTensor *output;
  Mode mode;
  gconstpointer filler;
  Span spans[GRAFT_MAX_RANK];
} Padding;

/* Returns: the input's index for @position of the output, or -1 for the filler */
static gint64
find_source (const Span *span, Mode mode, gint64 position)
{
  gint64 index = position - span->start, period = mode == MODE_WRAP ? span->kept : 2 * span->kept - 2;

  if (index >= 0 && index < span->kept)
    return span->first + index;
  if (mode == MODE_CONSTANT)
    return -1;
  if (mode == MODE_EDGE || period == 0)
    return span->first + CLAMP (index, 0, span->kept - 1);
  index = (index % period + period) % period;
  return span->first + (index < span->kept ? index : period - index);
}

static void
fill_margin (const Padding *self, guint8 *row, const guint8 *source, gint64 start, gint64 end)
{
  gsize size = graft_dtype_size (self->data->dtype);
  const Span *span = &self->spans[self->data->rank - 1];

  if (self->mode == MODE_CONSTANT)
    graft_fill_elements (row + (gsize) start * size, self->filler, end - start, size);
  for (gint64 i = start; self->mode != MODE_CONSTANT && i < end; i++)
    graft_copy_bytes (row + (gsize) i * size, source + (gsize) find_source (span, self->mode, i) * size,
                      size);
}

static void
pad_rows (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Padding *self = user_data;
  int last = self->data->rank - 1;
  const Span *span = &self->spans[last];
  gsize size = graft_dtype_size (self->data->dtype);
  gint64 width = self->output->shape[last];

  for (gint64 row = start; row < end; row++)
    {
      guint8 *to = graft_tensor_at (self->output, row * width);
      gint64 offset = 0, stride = self->data->shape[last], rest = row, index = span->kept > 0 ? 0 : -1;
      const guint8 *from;

      for (int axis = last - 1; axis >= 0 && index >= 0; axis--)
        {
          index = find_source (&self->spans[axis], self->mode, rest % self->output->shape[axis]);
          rest /= self->output->shape[axis];
          offset += index * stride;
          stride *= self->data->shape[axis];
        }
      if (index < 0)
        {
          graft_fill_elements (to, self->filler, width, size);
          continue;
        }
      from = graft_tensor_at (self->data, offset);
      fill_margin (self, to, from, 0, span->start);
      memcpy (to + (gsize) span->start * size, from + (gsize) span->first * size, (gsize) span->kept * size);
      fill_margin (self, to, from, span->start + span->kept, width);
    }
}

static Mode
read_mode (const GraftOpContext *ctx)
{
  static const char *const names[] = { "constant", "edge", "reflect", "wrap", NULL };

  return graft_op_choice (ctx, "mode", names, MODE_CONSTANT);
}

/* Returns: (transfer full) (nullable): %NULL for zero */
static GraftTensor *
dup_filler (GraftOpContext *ctx)
{
  const GraftTensor *given = graft_op_tensor (ctx, 2);
  float value = graft_op_float (ctx, "value", 0);
  g_autoptr (GraftTensor) old_form = NULL;

  if (given != NULL && given->count > 0)
    return graft_tensor_ref (given);
  if (value == 0)
    return NULL;
  old_form = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &value);
  return graft_tensor_convert (old_form, ctx->inputs[0]->dtype, NULL);
}

static gboolean
pad_kernel (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) filler = dup_filler (ctx);
  Padding self = { graft_op_tensor (ctx, 0), .mode = read_mode (ctx) };
  Margin margins[GRAFT_MAX_RANK];
  gint64 width;

  if (self.data->rank == 0)
    return graft_move_view (ctx);
  self.output = graft_op_output (ctx, 0);
  if (self.output == NULL || self.output->count == 0)
    return self.output != NULL;
  (*(const MarginReader *) ctx->op->data) (ctx, self.data->rank, margins);
  for (int i = 0; i < self.data->rank; i++)
    {
      gint64 size = self.data->shape[i], first = -CLAMP (margins[i].before.value, -size, 0);
      gint64 kept = size - first + CLAMP (margins[i].after.value, -size, 0);

      self.spans[i] = (Span){ first, MAX (kept, 0), MAX (margins[i].before.value, 0) };
      if (kept <= 0 && self.mode != MODE_CONSTANT)
        return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("Axis %d has no elements to pad with"), i);
    }
  self.filler = filler != NULL ? filler->data : graft_zero_element (self.data->dtype);
  width = self.output->shape[self.data->rank - 1];
  graft_pool_for (ctx->pool, self.output->count / width, 1 + GRAFT_COPY_GRAIN / 4 / width, pad_rows, &self);
  graft_own_strings (self.output);
  return TRUE;
}

static const MarginReader given_margins = read_pads, centred_margins = read_centred;

static const GraftOp ops[] = {
  { "Pad", pad_rule, pad_kernel, &given_margins, .axes = GRAFT_AXES_PAD,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_OFFSETS }, { GRAFT_INPUT_MOVED },
                  { GRAFT_INPUT_AXES }) },
  { "CenterCropPad", pad_rule, pad_kernel, &centred_margins, .axes = GRAFT_AXES_RESIZE,
    GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, { GRAFT_INPUT_SIZES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_pad_ops, "", ops);
