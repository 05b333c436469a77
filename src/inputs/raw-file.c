#include "inputs/raw-file.h"

#include "model/format/elements.h"

/* Returns: how many sizes are open; each is set to 1. @open: (out): the last of them */
static int
copy_shape (const GraftInfo *type, gint64 *shape, int *open)
{
  int n_open = 0;

  for (int axis = 0; axis < type->rank; axis++)
    if (graft_dim_is_int (type->dims[axis]) && type->dims[axis].value >= 0)
      shape[axis] = type->dims[axis].value;
    else
      {
        shape[axis] = 1;
        *open = axis;
        n_open++;
      }
  return n_open;
}

static gboolean
find_shape (const GraftInputFile *file, const GraftInfo *type, gint64 *shape, GError **error)
{
  g_autofree char *name = g_filename_display_name (file->path), *text = graft_info_to_string (type);
  guint bits = graft_dtype_bits (type->dtype);
  int open = 0, n_open = copy_shape (type, shape, &open);
  gint64 count;

  if (type->kind != GRAFT_KIND_TENSOR || bits == 0 || type->rank < 0 || n_open > 1)
    return graft_fail (
        error, GRAFT_ERROR_FORMAT,
        _ ("“%s” has bare numbers, and %s does not settle their type and shape. Give the symbols "
           "sizes, or save the data as an .npy file."),
        name, text);
  if (!graft_shape_count (type->rank, shape, &count, error))
    return FALSE;
  if (n_open == 1 && count > 0)
    {
      shape[open] = MAX ((gint64) (file->size * 8 / bits) / count, 1);
      count *= shape[open];
    }
  return graft_elements_raw_size (type->dtype, count) == file->size
         || graft_fail (error, GRAFT_ERROR_FORMAT,
                        _ ("“%s” has %llu bytes, but %s takes %llu. It may hold another type or shape."),
                        name, (unsigned long long) file->size, text,
                        (unsigned long long) graft_elements_raw_size (type->dtype, count));
}

GraftTensor *
graft_raw_file_read (const char *path, const GraftInfo *type, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  g_autoptr (GraftTensor) tensor = NULL;
  gint64 shape[GRAFT_MAX_RANK];

  if (file == NULL || !find_shape (file, type, shape, error)
      || (tensor = graft_tensor_new (type->dtype, type->rank, shape, error)) == NULL
      || !graft_elements_read_raw (tensor, &(GraftPayload){ .file = file, .length = file->size }, error))
    return NULL;
  return g_steal_pointer (&tensor);
}
