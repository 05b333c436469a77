#include "run/piecewise.h"

#include "ops/call.h"
#include "tensor/convert.h"

/* graft_weight_load_part() starts at a multiple of this. */
#define ALIGNMENT 8

int
graft_piecewise_find_input (const GraftNode *node)
{
  if (node->n_inputs != 2 || node->inputs[0] == NULL || node->inputs[1] == NULL || node->n_outputs != 1)
    return -1;
  if (graft_node_is (node, "Gather")
      && (node->n_attrs == 0 || (node->n_attrs == 1 && graft_node_get_int (node, "axis", -1) == 0)))
    return 0;
  return graft_node_is (node, "MatMul") ? 1 : -1;
}

static GraftTensor *
load_rows (const GraftWeight *weight, gint64 first, gint64 count)
{
  gint64 width = graft_weight_get_info (weight)->dims[1].value, skipped = first * width % ALIGNMENT;
  g_autoptr (GraftTensor) part =
      graft_weight_load_part (weight, first * width - skipped, count * width + skipped, NULL);

  return part != NULL ? graft_tensor_new_view (part, skipped, 2, (gint64[]){ count, width }) : NULL;
}

static GraftTensor *
gather_rows (const GraftWeight *weight, const GraftTensor *indices)
{
  const GraftInfo *table = graft_weight_get_info (weight);
  gint64 shape[GRAFT_MAX_RANK], height = table->dims[0].value, width = table->dims[1].value;
  g_autoptr (GraftTensor) result = NULL;

  if ((indices->dtype != GRAFT_DTYPE_INT64 && indices->dtype != GRAFT_DTYPE_INT32)
      || indices->rank == GRAFT_MAX_RANK)
    return NULL;
  memcpy (shape, indices->shape, sizeof shape);
  shape[indices->rank] = width;
  result = graft_tensor_new (table->dtype, indices->rank + 1, shape, NULL);
  for (gint64 i = 0; result != NULL && i < indices->count; i++)
    {
      gint64 index = graft_tensor_get_int (indices, i);
      g_autoptr (GraftTensor) row =
          index >= -height && index < height ? load_rows (weight, (index + height) % height, 1) : NULL;

      if (row == NULL)
        return NULL;
      graft_tensor_copy_elements (result, i * width, row, 0, width);
    }
  return g_steal_pointer (&result);
}

/* Returns: (transfer full) (nullable): in float32, the product of @count rows from @first on and those
 * columns of @x */
static GraftTensor *
multiply_piece (GraftOpContext *ctx, const GraftTensor *x, const GraftWeight *weight, gint64 first,
                gint64 count)
{
  gint64 depth = x->shape[x->rank - 1], n_rows = x->count / depth;
  g_autoptr (GraftTensor) stored = load_rows (weight, first, count);
  g_autoptr (GraftTensor) rows =
      stored != NULL ? graft_tensor_convert (stored, GRAFT_DTYPE_FLOAT32, NULL) : NULL;
  g_autoptr (GraftTensor) columns =
      graft_tensor_new (GRAFT_DTYPE_FLOAT32, 2, (gint64[]){ n_rows, count }, NULL);
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();

  if (rows == NULL || columns == NULL)
    return NULL;
  for (gint64 row = 0; row < n_rows; row++)
    graft_tensor_copy_elements (columns, row * count, x, row * depth + first, count);
  g_ptr_array_add (inputs, graft_info_new_for_tensor (columns));
  g_ptr_array_add (inputs, graft_info_new_for_tensor (rows));
  ctx->inputs = (GraftInfo **) inputs->pdata;
  return graft_op_run (ctx) ? graft_tensor_ref (ctx->outputs[0]->tensor) : NULL;
}

static GraftTensor *
multiply (const GraftNode *node, const GraftWeight *weight, const GraftTensor *given, gint64 piece_elements,
          GraftPool *pool)
{
  const GraftInfo *matrix = graft_weight_get_info (weight);
  gint64 shape[GRAFT_MAX_RANK], depth = matrix->dims[0].value,
                                step = MAX (piece_elements / matrix->dims[1].value, 1);
  g_auto (GraftOpContext) ctx = { 0 };
  g_autoptr (GraftTensor) x = NULL;
  g_autoptr (GraftTensor) sum = NULL;

  if (given->dtype != matrix->dtype || given->rank == 0 || given->shape[given->rank - 1] != depth
      || !graft_op_context_init (&ctx, node, NULL)
      || (x = graft_tensor_convert (given, GRAFT_DTYPE_FLOAT32, NULL)) == NULL)
    return NULL;

  ctx.pool = pool;
  ctx.driver = &(GraftOpDriver){ NULL };
  memcpy (shape, x->shape, sizeof shape);
  shape[x->rank - 1] = matrix->dims[1].value;
  sum = graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT32, x->rank, shape, NULL);
  for (gint64 first = 0; sum != NULL && sum->count > 0 && first < depth; first += step)
    {
      g_autoptr (GraftTensor) product = multiply_piece (&ctx, x, weight, first, MIN (step, depth - first));

      if (product == NULL)
        return NULL;
      for (gint64 i = 0; i < sum->count; i++)
        ((float *) sum->data)[i] += ((const float *) product->data)[i];
    }
  return sum != NULL ? graft_tensor_convert (sum, matrix->dtype, NULL) : NULL;
}

GraftInfo *
graft_piecewise_run (const GraftNode *node, const GraftWeight *weight, const GraftInfo *other,
                     gint64 piece_elements, GraftPool *pool)
{
  const GraftInfo *type = graft_weight_get_info (weight);
  g_autoptr (GraftTensor) result = NULL;

  if (other == NULL || other->tensor == NULL || type->rank != 2
      || graft_info_count (type).value <= piece_elements || graft_weight_is_sparse (weight)
      || (type->dtype != GRAFT_DTYPE_FLOAT32 && type->dtype != GRAFT_DTYPE_FLOAT16
          && type->dtype != GRAFT_DTYPE_BFLOAT16))
    return NULL;
  result = graft_piecewise_find_input (node) == 0
               ? gather_rows (weight, other->tensor)
               : multiply (node, weight, other->tensor, piece_elements, pool);
  return result != NULL ? graft_info_new_for_tensor (result) : NULL;
}
