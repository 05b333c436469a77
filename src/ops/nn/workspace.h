/* A kernel's inputs, outputs and scratch memory in the type it computes in, and its parallel loops.
 *
 * A failure sets ctx->error, after which every call here does nothing and gives %NULL or %FALSE. So a
 * kernel asks for all it needs, and checks once:
 *
 *   g_auto (GraftWorkspace) work = { ctx };
 */
#pragma once

#include "ops/copy.h"
#include "ops/op.h"

#define GRAFT_MAX_KERNEL_OUTPUTS 5

typedef struct
{
  GraftOpContext *ctx;

  /*< private >*/
  GSList *held;
  GraftTensor *outputs[GRAFT_MAX_KERNEL_OUTPUTS];
  GraftTensor *stand_ins[GRAFT_MAX_KERNEL_OUTPUTS];
} GraftWorkspace;

void graft_workspace_clear (GraftWorkspace *work);

static inline gboolean
graft_workspace_failed (const GraftWorkspace *work)
{
  return work->ctx->error != NULL;
}

/** Returns: the elements of an input as @dtype; %NULL if it is omitted */
gconstpointer graft_workspace_input (GraftWorkspace *work, guint index, GraftDType dtype);
/** The same, repeated to fill @shape, which the rule has checked it broadcasts to. */
gconstpointer graft_workspace_broadcast (GraftWorkspace *work, guint index, GraftDType dtype, int rank,
                                         const gint64 *shape);
/** Returns: where to write an output as @dtype; %NULL if it is not wanted */
gpointer graft_workspace_output (GraftWorkspace *work, guint index, GraftDType dtype);
/** The same, but scratch memory of @count elements if it is not wanted. */
gpointer graft_workspace_output_or_scratch (GraftWorkspace *work, guint index, GraftDType dtype,
                                            gint64 count);
/** Returns: room for @rows times @columns elements, with undefined contents */
gpointer graft_workspace_alloc (GraftWorkspace *work, GraftDType dtype, gint64 rows, gint64 columns);
gpointer graft_workspace_zeros (GraftWorkspace *work, GraftDType dtype, gint64 rows, gint64 columns);
/** Returns: room for @count elements for each thread */
gpointer graft_workspace_per_thread (GraftWorkspace *work, GraftDType dtype, gint64 count);
/** Keeps @tensor (transfer full) (nullable) until the workspace is cleared. Returns: its data */
gpointer graft_workspace_hold (GraftWorkspace *work, GraftTensor *tensor);

/** Shares @count items among the threads, in cancellable steps. @cost: about the operations in one item */
gboolean graft_workspace_for (GraftWorkspace *work, gint64 count, double cost, GraftRangeFunc func,
                              gpointer user_data);

/** Converts the outputs to their own types. Returns: the kernel's result */
gboolean graft_workspace_finish (GraftWorkspace *work);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftWorkspace, graft_workspace_clear)

/** Returns: (nullable): where to keep what is prepared of input @index, if that is the same in the next run
 */
GraftOpCache *graft_op_get_cache (const GraftOpContext *ctx, guint index);
/** @cache: (nullable): is empty */
void graft_op_cache_keep (GraftOpCache *cache, const GraftTensor *tensor);

/* For code that serves float32 and float64 alike. */

/** Returns: float64 if input 0 is, otherwise float32 */
GraftDType graft_real_dtype (const GraftOpContext *ctx);

static inline double
graft_real_get (GraftDType dtype, gconstpointer data, gint64 index)
{
  return dtype == GRAFT_DTYPE_FLOAT32 ? ((const float *) data)[index] : ((const double *) data)[index];
}

static inline void
graft_real_set (GraftDType dtype, gpointer data, gint64 index, double value)
{
  if (dtype == GRAFT_DTYPE_FLOAT32)
    ((float *) data)[index] = (float) value;
  else
    ((double *) data)[index] = value;
}

/** Returns: element @index of float32 or 64-bit @data, or %NULL if that is %NULL */
static inline gpointer
graft_element_at (GraftDType dtype, gconstpointer data, gint64 index)
{
  return data != NULL ? (guint8 *) data + index * (dtype == GRAFT_DTYPE_FLOAT32 ? 4 : 8) : NULL;
}

static inline gint64
graft_ceil_div (gint64 count, gint64 step)
{
  return (count + step - 1) / step;
}
