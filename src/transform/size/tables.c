/* Writes the formula of a table as nodes. */
#include "ops/copy.h"
#include "tensor/convert.h"
#include "transform/size/mend.h"

#include <math.h>

static gboolean
is_all (const GraftTensor *numbers, double number)
{
  for (gint64 i = 0; numbers != NULL && i < numbers->count; i++)
    if (graft_tensor_get_double (numbers, i) != number)
      return FALSE;
  return numbers != NULL || number == 0;
}

/* Without the axes along which @numbers repeat. */
static GraftValue *
add_numbers (GraftBuilder *b, const GraftTensor *numbers, GraftDType dtype)
{
  g_autoptr (GraftTensor) least = graft_tensor_convert (numbers, dtype, NULL);
  g_autoptr (GraftTensor) view = NULL;
  int first = 0;

  for (int axis = 0; axis < least->rank; axis++)
    {
      gint64 length = least->shape[axis];
      g_autoptr (GraftTensor) head = graft_tensor_cut (least, axis, 0, MAX (length - 1, 1), NULL, NULL);
      g_autoptr (GraftTensor) tail =
          graft_tensor_cut (least, axis, length > 1, MAX (length - 1, 1), NULL, NULL);

      if (graft_tensor_equal (head, tail))
        {
          graft_tensor_unref (least);
          least = graft_tensor_cut (head, axis, 0, 1, NULL, NULL);
        }
    }
  while (first < least->rank && least->shape[first] == 1)
    first++;
  view = graft_tensor_new_view (least, 0, least->rank - first, least->shape + first);
  return graft_add_tensor (b, view);
}

static GraftValue *
add_shape (GraftSizeMender *self, const GraftTable *table)
{
  GraftDim dims[GRAFT_MAX_RANK];

  for (int axis = 0; axis < table->rank; axis++)
    dims[axis] = graft_size_mender_resolve (self, table->axes[axis].size);
  return graft_add_sizes (self->builder, table->rank, dims);
}

/* Gives @value the table's type, and the axes that broadcasting has left out. */
static GraftValue *
complete (GraftSizeMender *self, const GraftTable *table, GraftValue *value)
{
  const GraftInfo *info =
      graft_builder_info (self->builder, value = graft_add_cast (self->builder, value, table->dtype));
  GraftDim dims[GRAFT_MAX_RANK];
  gboolean is_whole = info->rank == table->rank;

  for (int axis = 0; axis < table->rank; axis++)
    {
      int own = axis - table->rank + info->rank;

      dims[axis] = graft_size_mender_resolve (self, table->axes[axis].size);
      if (own >= 0 && !graft_dim_is (info->dims[own], 1))
        dims[axis] = graft_dim_int (1);
      is_whole &= graft_dim_is (dims[axis], 1);
    }
  return is_whole
             ? value
             : GRAFT_OP (self->builder, "Expand", value, graft_add_sizes (self->builder, table->rank, dims));
}

static GraftDType
get_working_type (const GraftTable *table)
{
  for (int axis = 0; axis < table->rank; axis++)
    if (fmod (table->axes[axis].origin, 1) != 0 || fmod (table->axes[axis].origin_per_size, 1) != 0)
      return table->dtype == GRAFT_DTYPE_FLOAT64 ? table->dtype : GRAFT_DTYPE_FLOAT32;
  if (!graft_dtype_is_float (table->dtype))
    return GRAFT_DTYPE_INT64;
  return table->dtype == GRAFT_DTYPE_FLOAT64 ? table->dtype : GRAFT_DTYPE_FLOAT32;
}

static GraftValue *
add_positions (GraftSizeMender *self, const GraftTable *table, int index, GraftDType dtype)
{
  GraftBuilder *b = self->builder;
  const GraftTableAxis *axis = &table->axes[index];
  GraftValue *positions = graft_size_mender_add_indices (self, axis->size, dtype, index, table->rank);

  if (axis->origin != 0)
    positions = GRAFT_OP (b, "Add", positions, graft_add_scalar (b, dtype, -axis->origin));
  if (axis->origin_per_size != 0)
    positions = GRAFT_OP (b, "Sub", positions,
                          GRAFT_OP (b, "Mul", graft_size_mender_add_size (self, axis->size, dtype),
                                    graft_add_scalar (b, dtype, axis->origin_per_size)));
  if (!graft_dim_is_int (axis->span))
    positions =
        GRAFT_OP (b, "Div", positions,
                  graft_size_mender_add_size (self, graft_dim_max (axis->span, graft_dim_int (1)), dtype));
  return positions;
}

/* Returns: (nullable): the sum of the positions times their slopes */
static GraftValue *
add_slopes (GraftSizeMender *self, const GraftTable *table, GraftDType dtype)
{
  GraftBuilder *b = self->builder;
  GraftValue *sum = NULL;

  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].slopes != NULL)
      {
        GraftValue *term = add_positions (self, table, axis, dtype);

        if (!is_all (table->axes[axis].slopes, 1))
          term = GRAFT_OP (b, "Mul", term, add_numbers (b, table->axes[axis].slopes, dtype));
        sum = sum != NULL ? GRAFT_OP (b, "Add", sum, term) : term;
      }
  return sum;
}

static GraftValue *
add_ramp (GraftSizeMender *self, const GraftTable *table, gboolean with_base)
{
  GraftBuilder *b = self->builder;
  GraftDType dtype = get_working_type (table);
  GraftValue *ramp = add_slopes (self, table, dtype);

  if (ramp == NULL)
    return add_numbers (b, table->base, table->kind == GRAFT_TABLE_RAMP ? table->dtype : dtype);
  return with_base && !is_all (table->base, 0)
             ? GRAFT_OP (b, "Add", ramp, add_numbers (b, table->base, dtype))
             : ramp;
}

static GraftValue *
add_wave (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  gboolean is_cosine = is_all (table->base, G_PI_2);
  GraftValue *wave = GRAFT_OP (b, is_cosine ? "Cos" : "Sin", add_ramp (self, table, !is_cosine));

  return is_all (table->scale, 1)
             ? wave
             : GRAFT_OP (b, "Mul", wave, add_numbers (b, table->scale, get_working_type (table)));
}

/* Each column less each row, where the last of both are at one position. */
static GraftValue *
add_distances (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  GraftValue *indices[2] = { NULL };
  GraftDim sizes[2] = { { 0 } }, shift;
  int count = 0;

  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].changes)
      {
        sizes[count] = table->axes[axis].size;
        indices[count++] = graft_size_mender_add_indices (self, table->axes[axis].size, GRAFT_DTYPE_INT64,
                                                          axis, table->rank);
      }
  if (!graft_dim_is (shift = graft_dim_sub (sizes[1], sizes[0]), 0))
    indices[0] = GRAFT_OP (b, "Add", indices[0], graft_size_mender_add_size (self, shift, GRAFT_DTYPE_INT64));
  return GRAFT_OP (b, "Sub", indices[1], indices[0]);
}

static GraftValue *
add_band (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  GraftDType dtype = get_working_type (table);
  GraftValue *distances = add_distances (self, table), *inside = NULL, *values;

  if (table->high != G_MAXINT64)
    inside = GRAFT_OP (b, "Less", distances, graft_add_int (b, table->high + 1));
  if (table->low != G_MININT64)
    {
      GraftValue *above = GRAFT_OP (b, "Greater", distances, graft_add_int (b, table->low - 1));

      inside = inside != NULL ? GRAFT_OP (b, "And", inside, above) : above;
    }
  /* Runtimes have no Where for bool. */
  if (table->dtype == GRAFT_DTYPE_BOOL && inside != NULL && is_all (table->base, 1)
      && is_all (table->outside, 0))
    return inside;
  values = add_numbers (b, table->base, dtype);
  if (table->scale != NULL)
    values = GRAFT_OP (b, "Add", values,
                       GRAFT_OP (b, "Mul", GRAFT_OP (b, "Abs", graft_add_cast (b, distances, dtype)),
                                 add_numbers (b, table->scale, dtype)));
  return inside != NULL ? GRAFT_OP (b, "Where", inside, values, add_numbers (b, table->outside, dtype))
                        : values;
}

/* A Gather stops at a row that is not there, where a Slice would give fewer. */
static GraftValue *
add_rows (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  GraftValue *rows = graft_add_tensor (b, table->data);

  for (int index = 0; index < table->rank; index++)
    {
      const GraftTableAxis *axis = &table->axes[index];
      GraftValue *indices =
          axis->changes ? graft_size_mender_add_indices (self, axis->size, GRAFT_DTYPE_INT64, 0, 1) : NULL;
      GraftDim margin =
          graft_dim_floor_div (graft_dim_sub (graft_dim_int (axis->frozen), axis->size), graft_dim_int (2));

      if (axis->origin_per_size != 0)
        indices = GRAFT_OP (b, "Add", indices, graft_size_mender_add_size (self, margin, GRAFT_DTYPE_INT64));
      rows = axis->changes ? graft_add_gather (b, rows, indices, index) : rows;
    }
  return rows;
}

/* Bicubic, as the transformers that are made for it do. Runtimes want an image of four axes for that. */
static GraftValue *
add_grid (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  gint64 order[GRAFT_MAX_RANK], back[GRAFT_MAX_RANK], image[] = { 1, 1, 1, 1 };
  GraftDim moved[GRAFT_MAX_RANK], sizes[4];
  GraftValue *grid;
  int count = 0;

  for (int changing = 0; changing < 2; changing++)
    for (int axis = 0; axis < table->rank; axis++)
      if (table->axes[axis].changes == changing)
        {
          back[axis] = count;
          moved[count] = graft_size_mender_resolve (self, table->axes[axis].size);
          order[count++] = axis;
        }
  for (int i = 0; i < 4; i++)
    sizes[i] = graft_dim_int (1);
  for (int i = 0; i < count; i++)
    {
      int place = table->axes[order[i]].changes ? 4 - count + i : 1;

      image[place] *= table->axes[order[i]].frozen;
      sizes[place] = graft_dim_mul (sizes[place], moved[i]);
    }
  grid = graft_add_transpose (b, graft_add_cast (b, graft_add_tensor (b, table->data), GRAFT_DTYPE_FLOAT32),
                              (guint) count, order);
  grid = graft_size_mender_fold (self, GRAFT_OP (b, "Reshape", grid, graft_add_ints (b, 4, image)));
  grid = graft_add_resize (b, grid, NULL, graft_add_sizes (b, 4, sizes), "cubic", "half_pixel");
  grid = graft_add_transpose (b, GRAFT_OP (b, "Reshape", grid, graft_add_sizes (b, count, moved)),
                              (guint) count, back);
  return graft_add_cast (b, grid, table->dtype);
}

GraftValue *
graft_size_add_table (GraftSizeMender *self, const GraftTable *table)
{
  GraftBuilder *b = self->builder;
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();

  for (guint i = 0; table->parts != NULL && i < table->parts->len; i++)
    g_ptr_array_add (parts, graft_size_add_table (self, table->parts->pdata[i]));
  switch (table->kind)
    {
    case GRAFT_TABLE_RAMP:
      return complete (self, table, add_ramp (self, table, TRUE));
    case GRAFT_TABLE_WAVE:
      return complete (self, table, add_wave (self, table));
    case GRAFT_TABLE_BAND:
      return complete (self, table, add_band (self, table));
    case GRAFT_TABLE_ROWS:
      return add_rows (self, table);
    case GRAFT_TABLE_GRID:
      return add_grid (self, table);
    case GRAFT_TABLE_JOIN:
      return graft_add_concat (b, table->axis, parts->len, (GraftValue **) parts->pdata);
    case GRAFT_TABLE_VIEW:
      return GRAFT_OP (b, "Reshape", parts->pdata[0], add_shape (self, table));
    default:
      return graft_add_tensor (b, table->data);
    }
}
