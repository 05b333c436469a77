/* Moving elements of any type between tensors.
 *
 * Strings are moved as pointers that the target does not own yet. Functions here that fill a whole tensor
 * end with graft_own_strings(); a kernel that uses the inline ones must too, and cannot fail in between. */
#pragma once

#include "base/pool.h"
#include "tensor/tensor.h"

#include <string.h>

/* Bytes below which sharing a copy between threads costs more than it saves. */
#define GRAFT_COPY_GRAIN (128 << 10)

/* A way through a tensor's elements. Tile needs two steps for each axis. */
typedef struct
{
  gint64 offset;
  int rank;
  gint64 sizes[2 * GRAFT_MAX_RANK];
  gint64 strides[2 * GRAFT_MAX_RANK];
} GraftWalk;

/** The walk that visits a dense tensor of @shape in order. */
GraftWalk graft_walk_dense (int rank, const gint64 *shape);
GraftWalk graft_walk_permute (const GraftWalk *walk, const int *order);

/** Returns: (transfer full): what @walk visits, in @shape; a view if that is one run of @from */
GraftTensor *graft_tensor_walk (const GraftTensor *from, const GraftWalk *walk, int rank, const gint64 *shape,
                                GraftPool *pool, GError **error);

/** Returns: (transfer full): @count indices of @axis from @start on; without that axis if @count is -1 */
GraftTensor *graft_tensor_cut (const GraftTensor *from, int axis, gint64 start, gint64 count, GraftPool *pool,
                               GError **error);

/** Fills @to with @parts side by side along its @axis. */
void graft_tensor_join (GraftTensor *to, int axis, const GraftTensor *const *parts, guint n_parts,
                        GraftPool *pool);

void graft_fill_elements (gpointer to, gconstpointer element, gint64 count, gsize size);
/** Returns: an element of @dtype that is zero or empty */
gconstpointer graft_zero_element (GraftDType dtype);
void graft_own_strings (GraftTensor *tensor);

/** The product of @tensor's sizes from axis @first to @end - 1. */
static inline gint64
graft_span_count (const GraftTensor *tensor, int first, int end)
{
  gint64 count = 1;

  for (int axis = first; axis < end; axis++)
    count *= tensor->shape[axis];
  return count;
}

static inline guint8 *
graft_tensor_at (const GraftTensor *tensor, gint64 index)
{
  return (guint8 *) tensor->data + (gsize) index * graft_dtype_size (tensor->dtype);
}

/** memcpy() without the call for the sizes of single elements. */
static inline void
graft_copy_bytes (gpointer to, gconstpointer from, gsize bytes)
{
  if (bytes == 4)
    memcpy (to, from, 4);
  else if (bytes == 8)
    memcpy (to, from, 8);
  else
    memcpy (to, from, bytes);
}
