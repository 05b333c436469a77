/* Decides where each tensor's data goes, writes the data files, and puts the model in place last. */
#include "model/format/save.h"

#include "base/file/output-file.h"
#include "model/format/data-folder.h"
#include "model/format/data-path.h"
#include "model/format/draft.h"

/* The most that protobuf libraries read. */
#define LARGEST_FILE ((guint64) G_MAXINT32)

/* Runtimes map external tensors into memory, which wants large ones on page boundaries. */
#define PAGE_BYTES 4096
#define SMALL_ALIGNMENT 64

typedef struct
{
  Onnx__Tensor *message;
  GraftPayload data;
} Move;

typedef struct
{
  const char *path;
  GraftDraft *draft;
  GraftDataFolder *folder;
  GArray *moves; /* the tensors that go into one new file */
} Save;

/* Returns: (transfer full): for each data file, an array of the GraftDraftTensor that read it */
static GPtrArray *
group_by_data_file (const GraftDraft *draft)
{
  g_autoptr (GHashTable) by_file = g_hash_table_new (NULL, NULL);
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint i = 0; i < draft->tensors->len; i++)
    {
      const GraftDraftTensor *tensor = &g_array_index (draft->tensors, GraftDraftTensor, i);
      GArray *group = g_hash_table_lookup (by_file, tensor->weight->data_file);

      if (tensor->weight->data_file == NULL)
        continue;
      if (group == NULL)
        {
          group = g_array_new (FALSE, FALSE, sizeof (GraftDraftTensor));
          g_hash_table_insert (by_file, tensor->weight->data_file, group);
          g_ptr_array_add (groups, group);
        }
      g_array_append_vals (group, tensor, 1);
    }
  return groups;
}

static const GraftWeight *
get_first_weight (const GArray *group)
{
  return g_array_index (group, GraftDraftTensor, 0).weight;
}

static gboolean
is_folder_of (const char *folder, const char *path)
{
  g_autofree char *other = path != NULL ? g_path_get_dirname (path) : NULL;
  g_autofree char *relative = other != NULL ? graft_data_path_dup_relative (folder, other) : NULL;

  return g_strcmp0 (relative, ".") == 0;
}

/* Data that could not be read keeps its location, which must not come to mean some other file. */
static gboolean
vet_data_file (Save *save, const GraftWeight *weight, GError **error)
{
  g_autofree char *there = g_build_filename (save->folder->path, weight->location, NULL);
  g_autofree char *shown = g_utf8_make_valid (weight->location, -1);

  if (graft_input_file_is_at (weight->data_file, save->path))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” holds this model’s weights. Choose another name."), shown);
  if (weight->data_file->problem == NULL)
    return graft_input_file_check (weight->data_file, error);
  graft_data_folder_reserve (save->folder, weight->location);
  if (graft_data_path_check (weight->location, NULL) && g_file_test (there, G_FILE_TEST_EXISTS)
      && !is_folder_of (save->folder->path, weight->source->file->path))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("The model’s data file “%s” is missing, and that folder has a file of the same name. "
           "Locate the data first, or save elsewhere."),
        shown);
  return TRUE;
}

/* Returns: (transfer full) (nullable): the location by which the saved model reaches the file as it lies */
static char *
find_in_place (const Save *save, const GraftWeight *weight)
{
  g_autofree char *there = g_build_filename (save->folder->path, weight->location, NULL);
  g_autofree char *relative = graft_data_path_dup_relative (save->folder->path, weight->data_file->path);

  if (relative == NULL || !graft_input_file_is_at (weight->data_file, weight->data_file->path))
    return NULL;
  if (graft_data_path_check (weight->location, NULL) && graft_input_file_is_at (weight->data_file, there))
    return g_strdup (weight->location);
  return weight->located ? g_steal_pointer (&relative) : NULL;
}

/* Returns: whether the tensors use so little of their file that they are moved out of it instead */
static gboolean
move_if_few (Save *save, const GArray *group)
{
  guint n_before = save->moves->len;
  guint64 used = 0;

  for (guint i = 0; i < group->len; i++)
    {
      const GraftDraftTensor *tensor = &g_array_index (group, GraftDraftTensor, i);
      Move move = { tensor->message };

      if (!graft_weight_find_external (tensor->weight, &move.data, NULL)
          || (used += move.data.length + PAGE_BYTES) > move.data.file->size / 2)
        {
          g_array_set_size (save->moves, n_before);
          return FALSE;
        }
      g_array_append_val (save->moves, move);
    }
  return TRUE;
}

static char *
copy_data_file (Save *save, const GraftWeight *weight, GError **error)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  const GraftPayload whole = { .file = weight->data_file, .length = weight->data_file->size };

  g_array_append_val (pieces, whole);
  return graft_data_folder_add (save->folder, weight->location, pieces, error);
}

static gboolean
bring_along (Save *save, const GArray *group, GError **error)
{
  const GraftWeight *weight = get_first_weight (group);
  g_autofree char *location = NULL;

  if (weight->data_file->problem != NULL)
    return TRUE;
  location = find_in_place (save, weight);
  if (location == NULL && move_if_few (save, group))
    return TRUE;
  if (location == NULL && (location = copy_data_file (save, weight, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < group->len && !g_str_equal (location, weight->location); i++)
    graft_draft_set_location (save->draft, g_array_index (group, GraftDraftTensor, i).message, location);
  return TRUE;
}

static void
move_large_tensors (Save *save)
{
  for (guint i = 0; i < save->draft->tensors->len; i++)
    {
      const GraftDraftTensor *tensor = &g_array_index (save->draft->tensors, GraftDraftTensor, i);
      Move move = { tensor->message };

      if (!tensor->message->has_payload || tensor->weight->location != NULL)
        continue;
      move.data = g_array_index (save->draft->payloads, GraftPayload, tensor->message->payload);
      if (move.data.length == graft_weight_get_byte_size (tensor->weight))
        g_array_append_val (save->moves, move);
    }
}

static gboolean
write_moved_tensors (Save *save, GError **error)
{
  static const guint8 zeros[PAGE_BYTES];
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  g_autofree guint64 *offsets = g_new (guint64, save->moves->len);
  g_autofree char *location = NULL;
  guint64 size = 0;

  if (save->moves->len == 0)
    return TRUE;
  for (guint i = 0; i < save->moves->len; i++)
    {
      const GraftPayload *data = &g_array_index (save->moves, Move, i).data;
      guint64 alignment = data->length >= 16 * PAGE_BYTES ? PAGE_BYTES : SMALL_ALIGNMENT;
      const GraftPayload padding = { .data = zeros, .length = (alignment - size % alignment) % alignment };

      g_array_append_val (pieces, padding);
      g_array_append_vals (pieces, data, 1);
      offsets[i] = size + padding.length;
      size = offsets[i] + data->length;
    }
  location = graft_data_folder_add (save->folder, NULL, pieces, error);
  for (guint i = 0; location != NULL && i < save->moves->len; i++)
    {
      const Move *move = &g_array_index (save->moves, Move, i);

      graft_draft_set_range (save->draft, move->message, location, offsets[i], move->data.length);
    }
  return location != NULL;
}

static gboolean
place_data (Save *save, const Onnx__Model *message, guint64 largest_file, GError **error)
{
  g_autoptr (GPtrArray) groups = group_by_data_file (save->draft);

  for (guint i = 0; i < groups->len; i++)
    if (!vet_data_file (save, get_first_weight (groups->pdata[i]), error))
      return FALSE;
  for (guint i = 0; i < groups->len; i++)
    if (!bring_along (save, groups->pdata[i], error))
      return FALSE;
  if (graft_draft_measure (save->draft, message) > largest_file)
    move_large_tensors (save);
  if (!write_moved_tensors (save, error))
    return FALSE;
  return graft_draft_measure (save->draft, message) <= largest_file
         || graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The graph is too large, even without its weights"));
}

/* Remembers a save over the open file, so that it is not taken for someone else's. */
static gboolean
commit (const Save *save, GraftSource *source, GraftOutputFile *file, GError **error)
{
  const char *open_path = source != NULL ? source->file->path : NULL;
  g_autofree char *open_name = open_path != NULL ? g_path_get_basename (open_path) : NULL;
  gboolean done;

  if (g_strcmp0 (open_name, save->folder->model_name) != 0 || !is_folder_of (save->folder->path, open_path))
    return graft_output_file_commit (file, TRUE, error);
  g_mutex_lock (&source->mutex);
  done = graft_output_file_commit (file, TRUE, error);
  if (done)
    {
      g_clear_pointer (&source->last_saved, graft_input_file_unref);
      source->last_saved = graft_input_file_open (save->path, NULL);
    }
  g_mutex_unlock (&source->mutex);
  return done;
}

gboolean
graft_model_save_within (const GraftModel *model, const char *path, guint64 largest_file, const GraftJob *job,
                         GError **error)
{
  g_autoptr (GraftDraft) draft = graft_draft_new ();
  g_autoptr (GraftDataFolder) folder = graft_data_folder_new (path, job);
  g_autoptr (GArray) moves = g_array_new (FALSE, FALSE, sizeof (Move));
  g_autoptr (GraftOutputFile) file = NULL;
  const Onnx__Model *message = graft_draft_add_model (draft, model, error);
  Save save = { path, draft, folder, moves };

  if (message == NULL)
    return FALSE;
  file = graft_output_file_new (path, graft_draft_measure (draft, message), job, error);
  if (file == NULL || !place_data (&save, message, largest_file, error)
      || !graft_wire_lower (&message->base, draft->payloads, graft_output_file_write, file, error)
      || !graft_output_file_finish (file, error)
      || !commit (&save, graft_model_get_source (model), file, error))
    return FALSE;
  graft_data_folder_keep (folder);
  return TRUE;
}

gboolean
graft_model_save (const GraftModel *model, const char *path, const GraftJob *job, GError **error)
{
  return graft_model_save_within (model, path, LARGEST_FILE, job, error);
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
