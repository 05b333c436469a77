#include "tensor/numpy/npy.h"

#include "base/file/output-file.h"
#include "tensor/numpy/array.h"

typedef struct
{
  GraftInputFile *file;
  guint64 offset;
} Cursor;

static gboolean
read_from_file (gpointer stream, gpointer data, gsize length, GError **error)
{
  Cursor *cursor = stream;

  if (length > cursor->file->size - cursor->offset)
    return graft_npy_fail_cut_off (error);
  cursor->offset += length;
  return graft_input_file_read (cursor->file, cursor->offset - length, length, data, error);
}

GraftTensor *
graft_npy_read (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  GraftTensor *tensor;

  if (file == NULL)
    return NULL;
  tensor = graft_npy_array_read (read_from_file, &(Cursor){ file }, file->size, error);
  if (tensor == NULL)
    graft_npy_blame_file (error, path);
  return tensor;
}

static gboolean
write_bytes (GraftOutputFile *file, GBytes *bytes, GError **error)
{
  const GraftPayload payload = { .data = g_bytes_get_data (bytes, NULL), .length = g_bytes_get_size (bytes) };

  return graft_output_file_write (&payload, file, error);
}

gboolean
graft_npy_write (const char *path, const GraftTensor *tensor, GError **error)
{
  g_autoptr (GraftOutputFile) file = graft_output_file_new (path, 0, NULL, error);
  g_auto (GraftNpyArray) array = { 0 };

  return file != NULL && graft_npy_array_init (&array, tensor, error)
         && write_bytes (file, array.header, error) && write_bytes (file, array.data, error)
         && graft_output_file_finish (file, error) && graft_output_file_commit (file, TRUE, error);
}
