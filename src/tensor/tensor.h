/* Dense row-major tensors in memory. Their maker fills them; once shared they never change. */
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "tensor/dtype.h"

typedef struct _GraftTensor GraftTensor;

struct _GraftTensor
{
  GraftDType dtype;
  int rank;
  gint64 shape[GRAFT_MAX_RANK];
  gint64 count;

  /* Never %NULL. Integers under 8 bits are widened to int8 or uint8, a 4-bit float is its code in a
   * byte, a bool is 0 or 1, and a string is an owned, non-%NULL `char *`. */
  gpointer data;

  /*< private >*/
  gatomicrefcount ref_count;
  GraftTensor *base;
  gsize text_bytes; /* counted as in use */
};

/** Multiplies out @shape; a negative size or too many elements is an error. */
gboolean graft_shape_count (int rank, const gint64 *shape, gint64 *count, GError **error);

/** Returns: (transfer full): text such as `[1, 3, 224]` */
char *graft_shape_to_string (int rank, const gint64 *shape);

/**
 * The contents are undefined, except that strings start out %NULL and must all be set.
 *
 * Returns: (transfer full): %NULL with @error set if it would not fit in memory
 */
GraftTensor *graft_tensor_new (GraftDType dtype, int rank, const gint64 *shape, GError **error);
/** Like graft_tensor_new(), with all bits zero, or empty strings. */
GraftTensor *graft_tensor_new_zeros (GraftDType dtype, int rank, const gint64 *shape, GError **error);
/** Copies @data, for small tensors whose shape is known to be sound. Returns: (transfer full) */
GraftTensor *graft_tensor_new_from_data (GraftDType dtype, int rank, const gint64 *shape, gconstpointer data);
/** Returns: (transfer full): a one-dimensional int64 tensor */
GraftTensor *graft_tensor_new_ints (gint64 count, const gint64 *values);

/** Shares @tensor's data from element @offset on; @shape must fit in what is left. Returns: (transfer full)
 */
GraftTensor *graft_tensor_new_view (const GraftTensor *tensor, gint64 offset, int rank, const gint64 *shape);

GraftTensor *graft_tensor_ref (const GraftTensor *tensor);
void graft_tensor_unref (GraftTensor *tensor);

gsize graft_tensor_byte_size (const GraftTensor *tensor);

/** Returns: its length in bytes; 0 for a tensor of numbers */
gsize graft_tensor_longest_string (const GraftTensor *tensor);
/** Counts the strings of a filled tensor towards the memory in use, once, until it is freed. */
void graft_tensor_count_text (GraftTensor *tensor);

/** Same type, shape and bits. */
gboolean graft_tensor_equal (const GraftTensor *a, const GraftTensor *b);

/** Copies @count elements between tensors of one type, duplicating strings. */
void graft_tensor_copy_elements (GraftTensor *to, gint64 to_index, const GraftTensor *from, gint64 from_index,
                                 gint64 count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTensor, graft_tensor_unref)
