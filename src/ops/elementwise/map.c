#include "ops/elementwise/map.h"

#include "tensor/instruction-set.h"

#include <string.h>

/* Elements handed to a kernel at once; few enough that every buffer stays in the first cache. */
#define BLOCK 1024
#define LARGEST_ELEMENT 16
/* Rows shorter than this are gathered several to a block, and longer ones read in place. */
#define LONG_ROW 48
#define GRAIN (16 * BLOCK)

/* How an input is walked, with neighbouring axes merged where they behave alike. */
typedef struct
{
  const GraftTensor *tensor;
  GraftDType seen_as;
  gsize size;
  int rank;
  gint64 shape[GRAFT_MAX_RANK];
  gint64 strides[GRAFT_MAX_RANK];
} Operand;

typedef struct
{
  const GraftMap *map;
  GCancellable *cancellable;
  int n_inputs;
  Operand inputs[GRAFT_MAP_MAX_INPUTS];
  GraftTensor *output;
  gint64 row; /* no block crosses a multiple of this */
  int divided_by_zero;
} Plan;

typedef struct
{
  _Alignas(64) guint8 bytes[BLOCK * LARGEST_ELEMENT];
} Buffer;

/* One thread's copy of a block of an input. */
typedef struct
{
  Buffer gathered, converted;
  gint64 repeated; /* the element that fills the buffers, or -1 */
  gint64 n_repeated;
} Stage;

static void
describe_operand (Operand *operand, const GraftTensor *tensor, GraftDType seen_as, const GraftTensor *output)
{
  gint64 strides[GRAFT_MAX_RANK];
  int rank = 0;

  graft_broadcast_strides (tensor->rank, tensor->shape, output->rank, strides);
  operand->shape[0] = 1;
  operand->strides[0] = 1;
  for (int axis = 0; axis < output->rank; axis++)
    {
      gint64 size = output->shape[axis];

      if (size == 1)
        continue;
      if (rank > 0 && operand->strides[rank - 1] == strides[axis] * size)
        size *= operand->shape[--rank];
      operand->shape[rank] = size;
      operand->strides[rank++] = strides[axis];
    }
  operand->rank = MAX (rank, 1);
  operand->tensor = tensor;
  operand->seen_as = seen_as != GRAFT_DTYPE_UNKNOWN ? seen_as : tensor->dtype;
  operand->size = graft_dtype_size (tensor->dtype);
}

/* Returns: the place in the input of element @index of the output */
static gint64
locate (const Operand *operand, gint64 index, gint64 *position)
{
  gint64 offset = 0;

  for (int axis = operand->rank - 1; axis > 0; axis--)
    {
      position[axis] = index % operand->shape[axis];
      index /= operand->shape[axis];
      offset += position[axis] * operand->strides[axis];
    }
  position[0] = index;
  return offset + index * operand->strides[0];
}

#define COPY_RUN(Type)                                                                                       \
  if (stride == 0)                                                                                           \
    for (gint64 i = 0; i < count; i++)                                                                       \
      ((Type *) to)[i] = *(const Type *) from;                                                               \
  else                                                                                                       \
    memcpy (to, from, count * sizeof (Type))

GRAFT_LOOP_INLINE void
copy_run (gpointer restrict to, gconstpointer restrict from, gsize size, gint64 stride, gint64 count)
{
  if (size == 4)
    COPY_RUN (guint32);
  else if (size == 8)
    COPY_RUN (guint64);
  else if (size == 1)
    COPY_RUN (guint8);
  else
    for (gint64 i = 0; i < count; i++)
      memcpy ((char *) to + i * size, (const char *) from + i * stride * size, size);
}

GRAFT_VECTORIZED (void, gather,
                  (const Operand *operand, gint64 offset, gint64 *position, gint64 count, guint8 *to),
                  (operand, offset, position, count, to))
{
  int last = operand->rank - 1;

  while (count > 0)
    {
      gint64 run = MIN (count, operand->shape[last] - position[last]);

      copy_run (to, (const guint8 *) operand->tensor->data + offset * operand->size, operand->size,
                operand->strides[last], run);
      to += run * operand->size;
      count -= run;

      offset -= position[last] * operand->strides[last];
      position[last] = 0;
      for (int axis = last - 1; axis >= 0; axis--)
        {
          offset += operand->strides[axis];
          if (++position[axis] < operand->shape[axis])
            break;
          offset -= position[axis] * operand->strides[axis];
          position[axis] = 0;
        }
    }
}

static void
convert_block (GraftDType from_dtype, gconstpointer from, GraftDType to_dtype, gpointer to, gint64 count,
               GraftRounding rounding)
{
  GraftTensor source = { .dtype = from_dtype, .count = count, .data = (gpointer) from };
  GraftTensor target = { .dtype = to_dtype, .count = count, .data = to };

  graft_tensor_convert_range (&source, &target, 0, count, rounding);
}

/* Returns: the input's elements for those of the output from @start on, in the kernel's type */
static gconstpointer
fetch (const Operand *operand, gint64 start, gint64 count, Stage *stage)
{
  int last = operand->rank - 1;
  gint64 position[GRAFT_MAX_RANK];
  gint64 offset = locate (operand, start, position);
  gboolean within_row = position[last] + count <= operand->shape[last];
  gboolean converts = operand->seen_as != operand->tensor->dtype;
  gconstpointer data = (const guint8 *) operand->tensor->data + offset * operand->size;

  if (!within_row || operand->strides[last] == 0)
    {
      if (within_row && stage->repeated == offset && stage->n_repeated >= count)
        return converts ? stage->converted.bytes : stage->gathered.bytes;
      gather (operand, offset, position, count, stage->gathered.bytes);
      stage->repeated = within_row ? offset : -1;
      stage->n_repeated = count;
      data = stage->gathered.bytes;
    }
  if (!converts)
    return data;
  convert_block (operand->tensor->dtype, data, operand->seen_as, stage->converted.bytes, count,
                 (GraftRounding){ 0 });
  return stage->converted.bytes;
}

static void
run_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  Plan *plan = user_data;
  const GraftMap *map = plan->map;
  GraftDType dtype = plan->output->dtype;
  gboolean converts = map->output_dtype != GRAFT_DTYPE_UNKNOWN && map->output_dtype != dtype;
  gsize size = graft_dtype_size (dtype);
  GraftMapBlock block = { .params = map->params };
  gint64 row_end = start - start % plan->row;
  Stage stages[GRAFT_MAP_MAX_INPUTS];
  Buffer result;

  for (int i = 0; i < plan->n_inputs; i++)
    stages[i].repeated = -1;

  for (gint64 at = start, n_blocks = 1; at < end; at += block.count, n_blocks++)
    {
      gpointer target = (guint8 *) plan->output->data + at * size;

      if (n_blocks % 256 == 0 && g_cancellable_is_cancelled (plan->cancellable))
        return;
      if (at >= row_end)
        row_end += plan->row;
      block.count = MIN (BLOCK, MIN (end, row_end) - at);
      for (int i = 0; i < GRAFT_MAP_MAX_INPUTS; i++)
        block.inputs[i] =
            i < plan->n_inputs ? fetch (&plan->inputs[i], at, block.count, &stages[i]) : block.inputs[0];
      block.output = converts ? result.bytes : target;

      if (!map->kernel (&block))
        {
          g_atomic_int_set (&plan->divided_by_zero, TRUE);
          return;
        }
      if (converts)
        convert_block (map->output_dtype, result.bytes, dtype, target, block.count, map->rounding);
    }
}

gboolean
graft_map_run (GraftOpContext *ctx, const GraftMap *map, GraftTensor *output)
{
  Plan plan = { .map = map, .cancellable = ctx->cancellable, .output = output };

  if (output == NULL || output->count == 0)
    return output != NULL;

  plan.row = output->count;
  for (; plan.n_inputs < GRAFT_MAP_MAX_INPUTS && map->inputs[plan.n_inputs] != NULL; plan.n_inputs++)
    {
      Operand *operand = &plan.inputs[plan.n_inputs];

      describe_operand (operand, map->inputs[plan.n_inputs], map->input_dtypes[plan.n_inputs], output);
      if (operand->shape[operand->rank - 1] >= LONG_ROW)
        plan.row = MIN (plan.row, operand->shape[operand->rank - 1]);
    }

  graft_pool_for (ctx->pool, output->count, GRAIN, run_range, &plan);
  if (plan.divided_by_zero)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                _ ("An integer is divided by zero. Check the values that reach this node."));
  return graft_op_keep_going (ctx);
}

GraftDType
graft_map_compute_dtype (GraftDType dtype)
{
  if (graft_dtype_is_narrow_float (dtype))
    return GRAFT_DTYPE_FLOAT32;
  return graft_dtype_is_integer (dtype) && dtype != GRAFT_DTYPE_UINT64 ? GRAFT_DTYPE_INT64 : dtype;
}

static GraftMapKernel
choose_kernel (const GraftMapOp *op, GraftDType *dtype)
{
  if (*dtype == GRAFT_DTYPE_FLOAT32)
    return op->f32;
  if (*dtype == GRAFT_DTYPE_FLOAT64)
    return op->f64;
  if (*dtype == GRAFT_DTYPE_STRING)
    return op->strings;
  if (*dtype == GRAFT_DTYPE_BOOL && op->bools != NULL)
    return op->bools;
  if (*dtype == GRAFT_DTYPE_UINT64 && op->u64 != NULL)
    return op->u64;
  if (*dtype != GRAFT_DTYPE_BOOL && !graft_dtype_is_integer (*dtype))
    return NULL;

  *dtype = op->i64 != NULL ? GRAFT_DTYPE_INT64 : GRAFT_DTYPE_FLOAT64;
  return op->i64 != NULL ? op->i64 : op->f64;
}

gboolean
graft_map_apply (GraftOpContext *ctx, const GraftMapOp *op, const GraftTensor *const *inputs,
                 GraftTensor *output)
{
  GraftDType dtype = graft_map_compute_dtype (inputs[0]->dtype);
  GraftMap map = { .kernel = choose_kernel (op, &dtype) };

  if (map.kernel == NULL)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED,
                                _ ("Graft cannot compute %s on %s values. Cast them to another type first."),
                                ctx->node->op_type, graft_dtype_name (inputs[0]->dtype));

  for (int i = 0; i < GRAFT_MAP_MAX_INPUTS && inputs[i] != NULL; i++)
    {
      map.inputs[i] = inputs[i];
      map.input_dtypes[i] = dtype;
    }
  map.output_dtype = op->gives_bool ? GRAFT_DTYPE_BOOL : dtype;
  for (int i = 0; i < GRAFT_MAP_MAX_PARAMS; i++)
    {
      const GraftAttr *attr = op->attrs[i].name != NULL ? graft_op_attr (ctx, op->attrs[i].name) : NULL;

      map.params[i] = attr == NULL                   ? op->attrs[i].fallback
                      : attr->type == GRAFT_ATTR_INT ? (double) attr->ints[0]
                                                     : attr->floats[0];
    }
  return graft_map_run (ctx, &map, output);
}

gboolean
graft_map_apply_to_node (GraftOpContext *ctx, const GraftMapOp *op)
{
  const GraftTensor *inputs[] = { graft_op_tensor (ctx, 0), graft_op_tensor (ctx, 1), NULL };

  return graft_map_apply (ctx, op, inputs, graft_op_output (ctx, 0));
}

gboolean
graft_map_kernel (GraftOpContext *ctx)
{
  return graft_map_apply_to_node (ctx, ctx->op->data);
}

GraftDType
graft_map_shared_dtype (const GraftOpContext *ctx, guint first)
{
  for (guint i = first; i < ctx->n_inputs; i++)
    if (graft_op_input (ctx, i) != NULL && graft_op_input (ctx, i)->dtype != GRAFT_DTYPE_UNKNOWN)
      return graft_op_input (ctx, i)->dtype;
  return GRAFT_DTYPE_UNKNOWN;
}

gboolean
graft_map_set_broadcast_shape (GraftOpContext *ctx, GraftDType dtype)
{
  GraftDim dims[GRAFT_MAX_RANK];
  int rank;

  if (ctx->opset < 7 && ctx->n_inputs > 1 && graft_op_attr (ctx, "axis") != NULL)
    return graft_op_fail (ctx, GRAFT_ERROR_UNSUPPORTED,
                          _ ("Graft cannot broadcast along “axis”, as opsets before 7 did. "
                             "Export the model again with a newer opset."));
  return graft_op_broadcast_inputs (ctx, &rank, dims) && graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

gboolean
graft_map_rule (GraftOpContext *ctx)
{
  const GraftMapOp *op = ctx->op->data;

  if (op->gives_bool)
    return graft_map_set_broadcast_shape (ctx, GRAFT_DTYPE_BOOL);
  if (ctx->n_inputs == 1)
    return graft_op_shape_like_input (ctx);
  return graft_map_set_broadcast_shape (ctx, graft_map_shared_dtype (ctx, 0));
}
