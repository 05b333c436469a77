#include "model/format/source.h"

#include "model/format/data-path.h"
#include "model/io.h"

/* A model may have a file for each tensor, and a process only so many descriptors. */
#define MOST_OPEN_DATA_FILES 32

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

GraftSource *
graft_source_new (GraftInputFile *file, const ProtobufCMessageDescriptor *type, const GraftJob *job,
                  GError **error)
{
  g_autoptr (GraftSource) source = g_atomic_rc_box_new0 (GraftSource);
  g_autoptr (GBytes) lifted = NULL;
  ProtobufCAllocator allocator = { allocate, keep };

  g_mutex_init (&source->mutex);
  source->file = graft_input_file_ref (file);
  source->arena = allocator.allocator_data = graft_arena_new ();
  source->payloads = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  source->data_files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) graft_input_file_unref);
  lifted = graft_wire_lift (file, type, source->payloads, job, error);
  if (lifted == NULL)
    return NULL;
  source->message = protobuf_c_message_unpack (type, &allocator, g_bytes_get_size (lifted),
                                               g_bytes_get_data (lifted, NULL));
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

  g_clear_pointer (&source->last_saved, graft_input_file_unref);
  g_mutex_clear (&source->mutex);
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

  if (file != NULL)
    return file;
  file = graft_data_path_open (source->file->path, location);
  if (g_hash_table_size (source->data_files) >= MOST_OPEN_DATA_FILES)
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
graft_model_check_source (const GraftModel *model, GError **error)
{
  const GraftSource *source = graft_model_get_source (model);
  GHashTableIter iter;
  gpointer file;

  if (source == NULL)
    return TRUE;
  g_hash_table_iter_init (&iter, source->data_files);
  while (g_hash_table_iter_next (&iter, NULL, &file))
    if (!graft_input_file_check (file, error))
      return FALSE;
  return graft_input_file_check (source->file, error);
}

gboolean
graft_model_is_superseded (const GraftModel *model)
{
  GraftSource *source = graft_model_get_source (model);
  const char *path = graft_model_get_path (model);
  gboolean is_ours;

  if (path == NULL || !g_file_test (path, G_FILE_TEST_EXISTS))
    return FALSE;
  g_mutex_lock (&source->mutex);
  is_ours = graft_input_file_is_at (source->last_saved != NULL ? source->last_saved : source->file, path);
  g_mutex_unlock (&source->mutex);
  return !is_ours || !graft_model_check_source (model, NULL);
}
