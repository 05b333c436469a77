/* One tensor in a file of its own: ONNX's .pb by that extension, and NumPy's .npy otherwise. */
#pragma once

#include "tensor/tensor.h"

/** Whether @path has one of the two extensions. */
gboolean graft_tensor_file_is_named (const char *path);
/** Returns: (transfer full) */
GraftTensor *graft_tensor_file_read (const char *path, GError **error);
gboolean graft_tensor_file_write (const char *path, const GraftTensor *tensor, GError **error);
