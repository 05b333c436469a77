/* .safetensors files: a length, a JSON table of tensors, and their bytes. */
#pragma once

#include "tensor/tensor.h"

/** Returns: (transfer full): names to tensors */
GHashTable *graft_safetensors_read (const char *path, GError **error);
