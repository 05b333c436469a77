#include "ops/nn/workspace.h"

#include "ops/broadcast.h"
#include "tensor/convert.h"

#include <string.h>

/* In operations: the least that is worth another thread, and the most between two looks at cancellation. */
#define LEAST_SHARED_COST 2e4
#define MOST_UNCHECKED_COST 1e7

void
graft_workspace_clear (GraftWorkspace *work)
{
  g_slist_free_full (g_steal_pointer (&work->held), (GDestroyNotify) graft_tensor_unref);
}

/* Settings such as pads can ask for any amount of work on the smallest of tensors. */
static gboolean
spend (GraftWorkspace *work, double amount)
{
  GraftOpContext *ctx = work->ctx;

  ctx->spent += amount;
  if (ctx->allowance > 0 && ctx->spent > ctx->allowance)
    graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  return !graft_workspace_failed (work);
}

gpointer
graft_workspace_hold (GraftWorkspace *work, GraftTensor *tensor)
{
  if (tensor == NULL)
    return NULL;
  work->held = g_slist_prepend (work->held, tensor);
  return tensor->data;
}

GraftOpCache *
graft_op_get_cache (const GraftOpContext *ctx, guint index)
{
  return (ctx->constant_inputs & 1U << index) != 0 ? ctx->cache : NULL;
}

void
graft_op_cache_keep (GraftOpCache *cache, const GraftTensor *tensor)
{
  if (cache != NULL)
    *cache = (GraftOpCache){ graft_tensor_ref (tensor), (GDestroyNotify) graft_tensor_unref };
}

gconstpointer
graft_workspace_input (GraftWorkspace *work, guint index, GraftDType dtype)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);

  if (tensor == NULL || graft_workspace_failed (work))
    return NULL;
  if (tensor->dtype == dtype)
    return tensor->data;
  return graft_workspace_hold (work, graft_tensor_convert (tensor, dtype, &work->ctx->error));
}

gconstpointer
graft_workspace_broadcast (GraftWorkspace *work, guint index, GraftDType dtype, int rank, const gint64 *shape)
{
  const GraftTensor *tensor = graft_op_tensor (work->ctx, index);
  g_autoptr (GraftTensor) converted = NULL;
  gint64 count;

  if (tensor == NULL || graft_workspace_failed (work)
      || !graft_shape_count (rank, shape, &count, &work->ctx->error))
    return NULL;
  if (count == tensor->count)
    return graft_workspace_input (work, index, dtype);
  converted = graft_tensor_convert (tensor, dtype, &work->ctx->error);
  if (converted == NULL)
    return NULL;
  return graft_workspace_hold (
      work, graft_tensor_broadcast (converted, rank, shape, work->ctx->pool, &work->ctx->error));
}

gpointer
graft_workspace_output (GraftWorkspace *work, guint index, GraftDType dtype)
{
  GraftTensor *output;

  g_return_val_if_fail (index < GRAFT_MAX_KERNEL_OUTPUTS, NULL);

  if (graft_workspace_failed (work) || !graft_op_wants_output (work->ctx, index))
    return NULL;
  output = work->outputs[index] = graft_op_output (work->ctx, index);
  if (output == NULL)
    return NULL;
  if (output->dtype == dtype)
    return output->data;
  work->stand_ins[index] = graft_tensor_new (dtype, output->rank, output->shape, &work->ctx->error);
  return graft_workspace_hold (work, work->stand_ins[index]);
}

gpointer
graft_workspace_output_or_scratch (GraftWorkspace *work, guint index, GraftDType dtype, gint64 count)
{
  if (graft_op_wants_output (work->ctx, index))
    return graft_workspace_output (work, index, dtype);
  return graft_workspace_alloc (work, dtype, 1, count);
}

gpointer
graft_workspace_alloc (GraftWorkspace *work, GraftDType dtype, gint64 rows, gint64 columns)
{
  if (!spend (work, (double) rows * (double) columns))
    return NULL;
  return graft_workspace_hold (work,
                               graft_tensor_new (dtype, 2, (gint64[]){ rows, columns }, &work->ctx->error));
}

gpointer
graft_workspace_zeros (GraftWorkspace *work, GraftDType dtype, gint64 rows, gint64 columns)
{
  gpointer data = graft_workspace_alloc (work, dtype, rows, columns);

  return data != NULL ? memset (data, 0, rows * columns * graft_dtype_size (dtype)) : NULL;
}

gpointer
graft_workspace_per_thread (GraftWorkspace *work, GraftDType dtype, gint64 count)
{
  return graft_workspace_alloc (work, dtype, graft_pool_get_size (work->ctx->pool), count);
}

typedef struct
{
  GraftRangeFunc func;
  gpointer user_data;
  GCancellable *cancellable;
  gint64 step;
} Steps;

static void
run_steps (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Steps *steps = data;

  for (; start < end && !g_cancellable_is_cancelled (steps->cancellable); start += steps->step)
    steps->func (start, MIN (end, start + steps->step), worker, steps->user_data);
}

gboolean
graft_workspace_for (GraftWorkspace *work, gint64 count, double cost, GraftRangeFunc func, gpointer user_data)
{
  double item_cost = MAX (cost, 1);
  Steps steps = { func, user_data, work->ctx->cancellable, (gint64) (MOST_UNCHECKED_COST / item_cost) + 1 };

  if (!spend (work, (double) count * item_cost))
    return FALSE;
  graft_pool_for (work->ctx->pool, count, (gint64) (LEAST_SHARED_COST / item_cost) + 1, run_steps, &steps);
  return graft_op_keep_going (work->ctx);
}

gboolean
graft_workspace_finish (GraftWorkspace *work)
{
  for (guint i = 0; i < GRAFT_MAX_KERNEL_OUTPUTS && !graft_workspace_failed (work); i++)
    if (work->stand_ins[i] != NULL)
      graft_tensor_convert_range (work->stand_ins[i], work->outputs[i], 0, work->outputs[i]->count,
                                  (GraftRounding){ 0 });
  return !graft_workspace_failed (work);
}

GraftDType
graft_real_dtype (const GraftOpContext *ctx)
{
  return graft_op_input (ctx, 0)->dtype == GRAFT_DTYPE_FLOAT64 ? GRAFT_DTYPE_FLOAT64 : GRAFT_DTYPE_FLOAT32;
}
