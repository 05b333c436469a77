#include "model/format/source.h"

#include "model/format/data-path.h"
#include "model/io.h"

/* The spare byte ends every string. */
static void *
allocate (void *arena, size_t size)
{
  return graft_arena_alloc (arena, size + 1);
}

static void
keep (void *arena, void *pointer)
{
}

gpointer
graft_source_decode (GraftSource *source, const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes)
{
  return protobuf_c_message_unpack (type, &(ProtobufCAllocator){ allocate, keep, source->arena }, bytes.len,
                                    bytes.data);
}

GraftSource *
graft_source_new (GraftInputFile *file, const ProtobufCMessageDescriptor *type, const GraftJob *job,
                  GError **error)
{
  g_autoptr (GraftSource) source = g_atomic_rc_box_new0 (GraftSource);
  g_autoptr (GBytes) lifted = NULL;

  source->file = graft_input_file_ref (file);
  source->arena = graft_arena_new ();
  source->payloads = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  source->data_files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) graft_input_file_unref);
  source->data_counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  source->annotations = g_hash_table_new (NULL, NULL);
  source->annotation_subjects = g_hash_table_new (NULL, NULL);
  lifted = graft_wire_lift (file, type, source->payloads, job, error);
  if (lifted == NULL)
    return NULL;
  source->message = graft_source_decode (
      source, type,
      (ProtobufCBinaryData){ g_bytes_get_size (lifted), (guint8 *) g_bytes_get_data (lifted, NULL) });
  if (source->message == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("A number in it is badly encoded."));
      return NULL;
    }
  return g_steal_pointer (&source);
}

GraftSource *
graft_source_ref (GraftSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
clear_source (gpointer data)
{
  GraftSource *source = data;

  g_hash_table_unref (source->annotations);
  g_hash_table_unref (source->annotation_subjects);
  g_hash_table_unref (source->data_counts);
  g_hash_table_unref (source->data_files);
  g_array_unref (source->payloads);
  graft_arena_free (source->arena);
  graft_input_file_unref (source->file);
}

void
graft_source_unref (GraftSource *source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

GraftInputFile *
graft_source_open_data (GraftSource *source, const char *location)
{
  GraftInputFile *file = g_hash_table_lookup (source->data_files, location);
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (source->data_counts, location));

  g_hash_table_insert (source->data_counts, g_strdup (location), GUINT_TO_POINTER (count + 1));
  if (file != NULL)
    return file;
  file = graft_data_path_open (source->file->path, location);
  if (g_hash_table_size (source->data_files) >= GRAFT_MOST_OPEN_DATA_FILES)
    graft_input_file_release (file);
  g_hash_table_insert (source->data_files, g_strdup (location), file);
  return file;
}

const char *
graft_model_get_path (const GraftModel *model)
{
  const GraftSource *source = graft_model_get_source (model);

  return source != NULL ? source->file->path : NULL;
}

gboolean
graft_model_is_superseded (const GraftModel *model)
{
  const GraftSource *source = graft_model_get_source (model);
  const char *path = graft_model_get_path (model);
  GHashTableIter iter;
  GraftInputFile *file;

  if (path == NULL || !g_file_test (path, G_FILE_TEST_EXISTS))
    return FALSE;
  for (g_hash_table_iter_init (&iter, source->data_files);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &file);)
    if (file->problem == NULL && g_file_test (file->path, G_FILE_TEST_EXISTS)
        && !graft_input_file_matches (file, file->path))
      return TRUE;
  return !graft_input_file_matches (source->file, path);
}

void
graft_model_remember_files (const GraftModel *model, guint64 budget, const GraftJob *job)
{
  const GraftSource *source = graft_model_get_source (model);
  g_autoptr (GList) files = NULL;

  if (source == NULL)
    return;
  files = g_list_prepend (g_hash_table_get_values (source->data_files), source->file);
  for (const GList *item = files; item != NULL; item = item->next)
    {
      GraftInputFile *file = item->data;

      if (file->size > budget)
        continue;
      budget -= file->size;
      graft_input_file_remember (file, job);
    }
}
