/* NumPy's .npy and .npz files.
 *
 * A type that NumPy lacks is written as the plain type that holds it exactly: float32 for bfloat16
 * and the 8- and 4-bit floats, int8 or uint8 for integers under 8 bits. */
#pragma once

#include "tensor/tensor.h"

/** Returns: (transfer full) */
GraftTensor *graft_npy_read (const char *path, GError **error);
gboolean graft_npy_write (const char *path, const GraftTensor *tensor, GError **error);

/** Returns: (transfer full): names to tensors */
GHashTable *graft_npz_read (const char *path, GError **error);
gboolean graft_npz_write (const char *path, guint count, const char *const *names,
                          GraftTensor *const *tensors, GError **error);
