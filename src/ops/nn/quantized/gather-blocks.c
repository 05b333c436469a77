/* GatherBlockQuantized: rows of a table that is quantised in blocks, as floats. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/codes.h"
#include "ops/nn/workspace.h"
#include "tensor/convert.h"

enum
{
  CODES,
  INDICES,
  SCALES,
  ZERO_POINTS,
};

typedef struct
{
  int rank, gather_axis, block_axis;
  gint64 block_size;             /* 0 for the whole axis */
  gint64 bits, per_byte;         /* a uint8 table packs its last axis */
  GraftDim dims[GRAFT_MAX_RANK]; /* unpacked */

  const GraftTensor *codes, *scales, *zeros;
  const gint64 *indices;
  gint64 n_indices, inner;
  float *out;
} Table;

static gboolean
read_table (GraftOpContext *ctx, Table *t)
{
  *t = (Table){ .per_byte = 1 };
  t->rank = graft_op_input_dims (ctx, CODES, t->dims);
  if (!graft_read_setting (ctx, "block_size", 128, 0, &t->block_size)
      || !graft_read_setting (ctx, "bits", 4, 1, &t->bits))
    return FALSE;
  if (t->rank < 0)
    return TRUE;
  if (!graft_op_resolve_axis (ctx, graft_op_int (ctx, "gather_axis", 0), t->rank, &t->gather_axis)
      || !graft_op_resolve_axis (ctx, graft_op_int (ctx, "quantize_axis", 1), t->rank, &t->block_axis))
    return FALSE;
  if (graft_op_input_dtype (ctx, CODES) != GRAFT_DTYPE_UINT8)
    return TRUE;
  if (t->bits != 2 && t->bits != 4 && t->bits != 8)
    return graft_refuse_feature (ctx, "bits");
  t->per_byte = 8 / t->bits;
  t->dims[t->rank - 1] = graft_dim_mul (t->dims[t->rank - 1], graft_dim_int (t->per_byte));
  return TRUE;
}

static gboolean
check_scales (GraftOpContext *ctx, const Table *t)
{
  GraftDim dims[GRAFT_MAX_RANK];

  for (int axis = 0; axis < t->rank; axis++)
    if (axis == t->block_axis)
      dims[axis] = t->block_size > 0 ? graft_dim_ceil_div (t->dims[axis], graft_dim_int (t->block_size))
                                     : graft_dim_int (1);
    else
      dims[axis] =
          graft_dim_is (graft_op_input_dim (ctx, SCALES, axis), 1) ? graft_dim_int (1) : t->dims[axis];
  if (!graft_expect_shape (ctx, SCALES, t->rank, dims))
    return FALSE;
  dims[t->rank - 1] = graft_dim_ceil_div (dims[t->rank - 1], graft_dim_int (t->per_byte));
  return graft_expect_shape (ctx, ZERO_POINTS, t->rank, dims);
}

static gboolean
gather_blocks_rule (GraftOpContext *ctx)
{
  const GraftInfo *indices = graft_op_input (ctx, INDICES);
  GraftDType dtype = graft_op_input_dtype (ctx, SCALES);
  GraftDim dims[2 * GRAFT_MAX_RANK];
  int rank = 0;
  Table t;

  if (!read_table (ctx, &t))
    return FALSE;
  if (t.rank < 0 || indices->rank < 0)
    return graft_op_set_shape (ctx, 0, dtype, -1, NULL);
  for (int axis = 0; axis < t.rank; axis++)
    for (int k = 0; k < (axis == t.gather_axis ? indices->rank : 1); k++)
      dims[rank++] = axis == t.gather_axis ? indices->dims[k] : t.dims[axis];
  return check_scales (ctx, &t) && graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

/* Returns: the number of the scale of element @index */
static gint64
find_block (const Table *t, gint64 index)
{
  gint64 block = 0, step = 1;

  for (int axis = t->rank - 1; axis >= 0; index /= t->dims[axis--].value)
    {
      gint64 place = index % t->dims[axis].value;

      if (t->scales->shape[axis] > 1)
        block += (axis == t->block_axis ? place / t->block_size : place) * step;
      step *= t->scales->shape[axis];
    }
  return block;
}

static float
read_element (const Table *t, gint64 index)
{
  gint64 block = find_block (t, index), row_length = t->scales->shape[t->rank - 1];
  double code, zero;

  if (t->codes->dtype == GRAFT_DTYPE_UINT8)
    {
      code = graft_code_at (t->codes->data, index, t->bits);
      zero =
          t->zeros == NULL
              ? 1 << (t->bits - 1)
              : graft_code_at (graft_tensor_at (t->zeros, block / row_length * t->zeros->shape[t->rank - 1]),
                               block % row_length, t->bits);
    }
  else
    {
      code = graft_tensor_get_double (t->codes, index);
      zero = t->zeros != NULL ? graft_tensor_get_double (t->zeros, block) : 0;
    }
  return (float) ((code - zero) * graft_tensor_get_double (t->scales, block));
}

/* An index outside the table gives zeros. */
static void
gather_rows (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Table *t = data;
  gint64 length = t->dims[t->gather_axis].value;

  for (gint64 row = start; row < end; row++)
    {
      gint64 index = t->indices[row % t->n_indices];
      gboolean inside = index >= -length && index < length;
      gint64 first = inside ? (row / t->n_indices * length + (index + length) % length) * t->inner : 0;

      for (gint64 i = 0; i < t->inner; i++)
        t->out[row * t->inner + i] = inside ? read_element (t, first + i) : 0;
    }
}

static gboolean
gather_blocks_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Table t;

  if (!read_table (ctx, &t))
    return FALSE;
  t.codes = graft_op_tensor (ctx, CODES);
  t.scales = graft_op_tensor (ctx, SCALES);
  t.zeros = graft_op_tensor (ctx, ZERO_POINTS);
  t.indices = graft_workspace_input (&work, INDICES, GRAFT_DTYPE_INT64);
  t.n_indices = graft_op_tensor (ctx, INDICES)->count;
  t.inner = graft_dim_product (t.dims + t.gather_axis + 1, t.rank - t.gather_axis - 1).value;
  t.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  if (t.out != NULL && t.inner > 0)
    graft_workspace_for (&work, work.outputs[0]->count / t.inner, 30.0 * t.inner, gather_rows, &t);
  return graft_workspace_finish (&work);
}

static GraftDim
count_codes (GraftOpContext *ctx, guint index)
{
  Table t;

  return index == CODES && read_table (ctx, &t) && t.rank >= 0 ? graft_dim_product (t.dims, t.rank)
                                                               : graft_dim_unknown ();
}

static const GraftOp ops[] = {
  { "GatherBlockQuantized", gather_blocks_rule, gather_blocks_kernel, .axes = GRAFT_AXES_GATHER_BLOCKS,
    .count_packed = count_codes,
    GRAFT_INPUTS ([INDICES] = { GRAFT_INPUT_INDEX, .table = CODES, .axis = GRAFT_AXIS_OF_ATTRIBUTE },
                  { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_gather_blocks_family, GRAFT_MICROSOFT_DOMAIN, ops);
