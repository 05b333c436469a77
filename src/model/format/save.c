/* Writes the data files, puts the model in place, and only then clears away what it no longer needs. */
#include "base/file/output-file.h"
#include "base/file/place.h"
#include "base/file/write-lock.h"
#include "model/format/data-plan.h"

/* The most that protobuf libraries read. */
#define LARGEST_FILE ((guint64) G_MAXINT32)

typedef struct
{
  const char *path;
  const GraftJob *job;
  GraftSaveOptions options;
  GraftDraft *draft;
  const Onnx__Model *message;
  GraftDataFolder *folder;
  GPtrArray *files;          /* of GraftPlannedFile */
  const GraftSource *former; /* nullable */
  gboolean is_in_place;
} Save;

static void
save_clear (Save *save)
{
  g_clear_pointer (&save->files, g_ptr_array_unref);
  graft_data_folder_free (save->folder);
  graft_draft_free (save->draft);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Save, save_clear)

static gboolean
check_not_superseded (const Save *save, GError **error)
{
  g_autofree char *name = g_filename_display_name (save->path);

  return !save->is_in_place || !graft_model_is_superseded (save->options.former)
         || graft_fail (error, GRAFT_ERROR_FILE_CHANGED,
                        _ ("Another program changed “%s” after it was read, and saving would undo that. "
                           "Apply the edits to the new version."),
                        name);
}

static gboolean
write_data_files (Save *save, GError **error)
{
  if (save->files->len > 0 && graft_path_is_lone_document (save->path))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("This model needs a data file beside it, but the desktop lets Graft write only the "
           "one file here. Save it in your home folder, or give Graft access to this folder."));
  for (guint i = 0; i < save->files->len; i++)
    {
      GraftPlannedFile *file = save->files->pdata[i];

      file->location = graft_data_folder_add (save->folder, file->wish, file->pieces, error);
      if (file->location == NULL)
        return FALSE;
      graft_planned_file_set_location (file, save->draft, file->location);
    }
  return graft_draft_measure (save->draft, save->message) <= save->options.largest_file
         || graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The graph is too large, even without its weights"));
}

static GraftOutputFile *
start_model_file (const Save *save, GError **error)
{
  return graft_output_file_new (save->path, graft_draft_measure (save->draft, save->message), save->job,
                                error);
}

static gboolean
fill_model_file (const Save *save, GraftOutputFile *file, GError **error)
{
  return graft_wire_lower (&save->message->base, save->draft->payloads, graft_output_file_write, file, error)
         && graft_output_file_finish (file, error);
}

/* A file without a descriptor held on it could not be read after its removal, as an undo may want to. */
static GPtrArray *
list_former_locations (const Save *save)
{
  GPtrArray *locations = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer location;

  if (save->former == NULL
      || (save->is_in_place && g_hash_table_size (save->former->data_files) > GRAFT_MOST_OPEN_DATA_FILES))
    return locations;
  for (g_hash_table_iter_init (&iter, save->former->data_files);
       g_hash_table_iter_next (&iter, &location, NULL);)
    g_ptr_array_add (locations, location);
  return locations;
}

/* New data could not take the name of the old while the old model needed it. Now it can, and at each moment
 * the model on disk is whole. If that fails, the save stands under the other names. */
static void
take_better_names (Save *save)
{
  g_autoptr (GPtrArray) better = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GraftOutputFile) output = NULL;
  gboolean any = FALSE, done;

  for (guint i = 0; i < save->files->len; i++)
    {
      const GraftPlannedFile *file = save->files->pdata[i];

      g_ptr_array_add (better, graft_data_folder_link_better (save->folder, file->wish, file->location));
      if (better->pdata[i] != NULL)
        graft_planned_file_set_location (file, save->draft, better->pdata[i]);
      any |= better->pdata[i] != NULL;
    }
  done = any && (output = start_model_file (save, NULL)) != NULL && fill_model_file (save, output, NULL)
         && graft_output_file_commit (output, TRUE, NULL);
  for (guint i = 0; i < better->len; i++)
    {
      GraftPlannedFile *file = save->files->pdata[i];

      if (better->pdata[i] != NULL)
        graft_data_folder_drop (save->folder, done ? file->location : better->pdata[i]);
      if (better->pdata[i] != NULL && done)
        {
          g_free (file->location);
          file->location = g_strdup (better->pdata[i]);
        }
    }
}

/* Says so where the data is not under the name that the user would expect. */
static void
report_data_files (const Save *save)
{
  g_autofree char *own_name = g_strconcat (save->folder->model_name, ".data", NULL);

  for (guint i = 0; save->options.report != NULL && i < save->files->len; i++)
    {
      const GraftPlannedFile *file = save->files->pdata[i];
      const char *wish = file->wish != NULL ? file->wish : own_name;
      g_autofree char *location = g_utf8_make_valid (file->location, -1);
      g_autofree char *expected = g_utf8_make_valid (wish, -1);

      if (!g_str_equal (wish, file->location))
        g_string_append_printf (save->options.report, _ ("The weights are in “%s”, not in “%s”.\n"), location,
                                expected);
      else if (file->wish == NULL)
        g_string_append_printf (save->options.report, _ ("The weights are in “%s”.\n"), location);
    }
}

gboolean
graft_model_save_with (const GraftModel *model, const char *path, const GraftSaveOptions *options,
                       const GraftJob *job, GError **error)
{
  g_autoptr (GraftWriteLock) lock = NULL;
  g_auto (Save)
      save = { path, job, *options, graft_draft_new (), .folder = graft_data_folder_new (path, job) };
  g_autoptr (GraftOutputFile) file = NULL;
  g_autoptr (GPtrArray) former_locations = NULL;

  save.options.former = options->former != NULL ? options->former : model;
  save.options.largest_file = options->largest_file > 0 ? options->largest_file : LARGEST_FILE;
  save.former = graft_model_get_source (save.options.former);
  save.is_in_place = graft_model_get_path (save.options.former) != NULL
                     && graft_paths_are_one_place (graft_model_get_path (save.options.former), path);
  if ((save.message = graft_draft_add_model (save.draft, model, error)) == NULL
      || (file = start_model_file (&save, error)) == NULL
      || (lock = graft_write_lock_take (path, job, error)) == NULL || !check_not_superseded (&save, error))
    return FALSE;
  save.files = graft_data_plan (save.draft, save.message, save.folder, save.former, &save.options, error);
  if (save.files == NULL || !write_data_files (&save, error) || !fill_model_file (&save, file, error)
      || !check_not_superseded (&save, error) || !graft_output_file_commit (file, TRUE, error))
    return FALSE;

  graft_data_folder_keep (save.folder);
  former_locations = list_former_locations (&save);
  graft_data_folder_sweep (save.folder, former_locations);
  take_better_names (&save);
  report_data_files (&save);
  return options->saved == NULL || (*options->saved = graft_model_load (path, NULL, error)) != NULL;
}

gboolean
graft_model_save (const GraftModel *model, const char *path, const GraftJob *job, GError **error)
{
  return graft_model_save_with (model, path, &(GraftSaveOptions){ FALSE }, job, error);
}

static gboolean
append_to_array (const GraftPayload *bytes, gpointer user_data, GError **error)
{
  GByteArray *array = user_data;
  guint start = array->len;

  if (bytes->length > LARGEST_FILE - start)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The model is too large for one file"));
  if (bytes->length == 0)
    return TRUE;
  g_byte_array_set_size (array, start + (guint) bytes->length);
  return graft_payload_read (bytes, 0, bytes->length, array->data + start, error);
}

GBytes *
graft_model_serialize (const GraftModel *model, GError **error)
{
  g_autoptr (GraftDraft) draft = graft_draft_new ();
  g_autoptr (GByteArray) array = g_byte_array_new ();
  const Onnx__Model *message = graft_draft_add_model (draft, model, error);

  if (message == NULL || !graft_wire_lower (&message->base, draft->payloads, append_to_array, array, error))
    return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&array));
}
