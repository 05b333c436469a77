#include "line/tensor-file.h"

#include "inputs/value-files.h"
#include "model/io.h"
#include "tensor/numpy/npy.h"

gboolean
graft_tensor_file_is_named (const char *path)
{
  return graft_path_has_extension (path, "npy") || graft_path_has_extension (path, "pb");
}

GraftTensor *
graft_tensor_file_read (const char *path, GError **error)
{
  g_autoptr (GraftInfo) info = NULL;

  if (!graft_path_has_extension (path, "pb"))
    return graft_npy_read (path, error);

  info = graft_pb_read (path, GRAFT_KIND_TENSOR, NULL, error);
  return info != NULL ? graft_tensor_ref (info->tensor) : NULL;
}

gboolean
graft_tensor_file_write (const char *path, const GraftTensor *tensor, GError **error)
{
  g_autoptr (GraftInfo) info = NULL;

  if (!graft_path_has_extension (path, "pb"))
    return graft_npy_write (path, tensor, error);

  info = graft_info_new_for_tensor (tensor);
  return graft_pb_write (path, "", info, error);
}
