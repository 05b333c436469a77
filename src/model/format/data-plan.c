#include "model/format/data-plan.h"

#include "base/file/place.h"
#include "model/format/data-path.h"

/* Runtimes map external tensors into memory, which wants large ones on page boundaries. */
#define PAGE_BYTES 4096
#define SMALL_ALIGNMENT 64

/* The tensors that read one data file. */
typedef struct
{
  const GraftWeight *first;
  GArray *tensors;      /* of GraftPlacedTensor: those whose bytes are there */
  GHashTable *messages; /* the set of what all of them were read from */
  gboolean has_missing;
} Group;

typedef struct
{
  GraftDraft *draft;
  GraftDataFolder *folder;
  char *path;
  const GraftSource *former;
  GPtrArray *groups;
  GArray *moved; /* of GraftPlacedTensor: those that were not in a data file */
} Planner;

static void
planner_clear (Planner *planner)
{
  g_free (planner->path);
  g_ptr_array_unref (planner->groups);
  g_array_unref (planner->moved);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Planner, planner_clear)

static GArray *
new_tensor_list (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GraftPlacedTensor));
}

static void
free_group (gpointer data)
{
  Group *group = data;

  g_array_unref (group->tensors);
  g_hash_table_unref (group->messages);
  g_free (group);
}

static void
free_planned_file (gpointer data)
{
  GraftPlannedFile *file = data;

  g_free (file->wish);
  g_free (file->location);
  g_array_unref (file->tensors);
  g_array_unref (file->pieces);
  g_free (file);
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const GraftPlacedTensor *) a)->data.offset;
  guint64 second = ((const GraftPlacedTensor *) b)->data.offset;

  return (first > second) - (first < second);
}

static void
group_by_data_file (Planner *planner)
{
  g_autoptr (GHashTable) by_file = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < planner->draft->tensors->len; i++)
    {
      const GraftDraftTensor *tensor = &g_array_index (planner->draft->tensors, GraftDraftTensor, i);
      Group *group = g_hash_table_lookup (by_file, tensor->weight->data_file);
      GraftPlacedTensor placed = { tensor->message, .was_external = TRUE };

      if (tensor->weight->data_file == NULL)
        continue;
      if (group == NULL)
        {
          group = g_new0 (Group, 1);
          *group = (Group){ tensor->weight, new_tensor_list (), g_hash_table_new (NULL, NULL) };
          g_hash_table_insert (by_file, tensor->weight->data_file, group);
          g_ptr_array_add (planner->groups, group);
        }
      g_hash_table_add (group->messages, (gpointer) tensor->weight->message);
      if (graft_weight_find_external (tensor->weight, &placed.data, NULL))
        g_array_append_val (group->tensors, placed);
      else
        group->has_missing = TRUE;
    }
  for (guint i = 0; i < planner->groups->len; i++)
    g_array_sort (((Group *) planner->groups->pdata[i])->tensors, compare_offsets);
}

static gboolean
is_from_this_folder (const Planner *planner, const GraftSource *source)
{
  g_autofree char *folder = source->file->path != NULL ? g_path_get_dirname (source->file->path) : NULL;

  return folder != NULL && graft_paths_are_one_file (folder, planner->folder->path);
}

/* Data that could not be read keeps its location, which must not come to mean some other file. */
static gboolean
vet (Planner *planner, const Group *group, GError **error)
{
  const GraftWeight *weight = group->first;
  g_autofree char *there = g_build_filename (planner->folder->path, weight->location, NULL);
  g_autofree char *shown = g_utf8_make_valid (weight->location, -1);

  if (graft_input_file_is_at (weight->data_file, planner->path))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” holds this model’s weights. Choose another name."), shown);
  if (!graft_input_file_check (weight->data_file, error))
    return FALSE;
  if (!group->has_missing)
    return TRUE;
  graft_data_folder_reserve (planner->folder, weight->location);
  if (graft_data_path_check (weight->location, NULL) && g_file_test (there, G_FILE_TEST_EXISTS)
      && !is_from_this_folder (planner, weight->source))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("The model’s data file “%s” is missing, and that folder has a file of the same name. "
           "Locate the data first, or save elsewhere."),
        shown);
  return TRUE;
}

static gboolean
comes_from_data_file (const GraftWeight *weight)
{
  return graft_weight_get_location (weight) != NULL
         || (weight->original != NULL && comes_from_data_file (weight->original));
}

/* In a model with external data, conversions of that data and large new weights belong there too. */
static gboolean
belongs_outside (const Planner *planner, const GraftWeight *weight)
{
  return comes_from_data_file (weight)
         || (weight->source == NULL && graft_weight_get_byte_size (weight) >= GRAFT_LARGE_WEIGHT_BYTES
             && planner->former != NULL && g_hash_table_size (planner->former->data_files) > 0);
}

/* @all: the model is too large for one file */
static void
move_inline_tensors (Planner *planner, gboolean all)
{
  for (guint i = 0; i < planner->draft->tensors->len; i++)
    {
      const GraftDraftTensor *tensor = &g_array_index (planner->draft->tensors, GraftDraftTensor, i);
      GraftPlacedTensor placed = { tensor->message };

      if (!tensor->message->has_payload || tensor->weight->location != NULL
          || !(all || belongs_outside (planner, tensor->weight)))
        continue;
      placed.data = g_array_index (planner->draft->payloads, GraftPayload, tensor->message->payload);
      if (placed.data.length != graft_weight_get_byte_size (tensor->weight))
        continue;
      g_array_append_val (planner->moved, placed);
      graft_draft_set_range (planner->draft, placed.message, planner->folder->model_name, 0,
                             placed.data.length);
    }
}

/* Staying */

/* Returns: (transfer full) (nullable): where the file is in the folder, if other programs would read it */
static char *
find_in_folder (const Planner *planner, const Group *group)
{
  const GraftInputFile *file = group->first->data_file;
  g_autofree char *location = graft_data_path_dup_relative (planner->folder->path, file->path);

  if (location == NULL || strchr (location, '\\') != NULL || !graft_input_file_matches (file, file->path)
      || graft_data_path_is_link (planner->folder->path, location))
    return NULL;
  return g_steal_pointer (&location);
}

/* A model that is saved in place keeps its file, as long as it uses all that it had there. */
static gboolean
may_stay (const Planner *planner, const Group *group)
{
  const GraftSource *source = group->first->source;
  g_autofree char *location = NULL;

  if (group->tensors->len == 0)
    return TRUE;
  location = find_in_folder (planner, group);
  return location != NULL && !graft_data_path_is_link (planner->folder->path, group->first->location)
         && source == planner->former && source->file->path != NULL
         && graft_paths_are_one_place (source->file->path, planner->path)
         && g_hash_table_size (group->messages)
                == GPOINTER_TO_UINT (g_hash_table_lookup (source->data_counts, group->first->location));
}

static gboolean
stay (Planner *planner, const Group *group, GError **error)
{
  g_autofree char *location = group->tensors->len > 0 ? find_in_folder (planner, group) : NULL;
  g_autofree char *shown = g_utf8_make_valid (group->first->location, -1);

  if (group->tensors->len == 0)
    return TRUE;
  if (location == NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The data file “%s” can be shared only if it is in the folder that the model is "
                          "saved to, and is no link."),
                       shown);
  graft_data_folder_reserve (planner->folder, location);
  for (guint i = 0; i < group->tensors->len && !g_str_equal (location, group->first->location); i++)
    graft_draft_set_location (planner->draft, g_array_index (group->tensors, GraftPlacedTensor, i).message,
                              location);
  return TRUE;
}

/* Packing */

/* Returns: where the run of touching or overlapping ranges from number @first ends, among @tensors */
static guint
find_run (const GArray *tensors, guint first, GraftPayload *run)
{
  const GraftPlacedTensor *list = (const GraftPlacedTensor *) tensors->data;
  guint end = first + 1;

  for (*run = list[first].data; end < tensors->len && list[end].was_external; end++)
    {
      const GraftPayload *next = &list[end].data;

      if (next->file != run->file || next->offset > run->offset + run->length)
        break;
      run->length = MAX (run->length, next->offset + next->length - run->offset);
    }
  return end;
}

/* A long run keeps its place within a page, which keeps its tensors aligned and lets it be cloned. */
static void
lay_out (GraftPlannedFile *file)
{
  static const guint8 zeros[PAGE_BYTES];
  GraftPlacedTensor *list = (GraftPlacedTensor *) file->tensors->data;
  guint64 size = 0;

  for (guint first = 0, end; first < file->tensors->len; first = end)
    {
      GraftPayload run, padding = { .data = zeros };

      end = find_run (file->tensors, first, &run);
      if (run.length < 16 * PAGE_BYTES)
        padding.length = -size % SMALL_ALIGNMENT;
      else
        padding.length = ((list[first].was_external ? run.offset : 0) - size) % PAGE_BYTES;
      g_array_append_val (file->pieces, padding);
      g_array_append_val (file->pieces, run);
      for (guint i = first; i < end; i++)
        list[i].offset = size + padding.length + list[i].data.offset - run.offset;
      size += padding.length + run.length;
    }
}

/* @wish: (transfer full) (nullable) */
static GraftPlannedFile *
add_file (GPtrArray *files, char *wish)
{
  GraftPlannedFile *file = g_new0 (GraftPlannedFile, 1);

  file->wish = wish;
  file->tensors = new_tensor_list ();
  file->pieces = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  g_ptr_array_add (files, file);
  return file;
}

/* A model that takes its name to another folder takes its layout along, but no other model's name. */
static gboolean
keeps_location (const Planner *planner, const Group *group)
{
  const GraftSource *source = group->first->source;
  const char *location = group->first->location;
  g_autofree char *name = source->file->path != NULL ? g_path_get_basename (source->file->path) : NULL;

  return g_strcmp0 (name, planner->folder->model_name) == 0 && !is_from_this_folder (planner, source)
         && (strstr (location, ".onnx") == NULL || strstr (location, name) != NULL);
}

static void
pack (const Planner *planner, gboolean with_groups, GPtrArray *files)
{
  GraftPlannedFile *own = NULL;

  for (guint i = 0; with_groups && i < planner->groups->len; i++)
    {
      const Group *group = planner->groups->pdata[i];
      GraftPlannedFile *file;

      if (group->tensors->len == 0)
        continue;
      if (keeps_location (planner, group))
        file = add_file (files, g_strdelimit (g_strdup (group->first->location), "\\", '/'));
      else
        file = own = own != NULL ? own : add_file (files, NULL);
      g_array_append_vals (file->tensors, group->tensors->data, group->tensors->len);
    }
  if (planner->moved->len > 0)
    g_array_append_vals ((own != NULL ? own : add_file (files, NULL))->tensors, planner->moved->data,
                         planner->moved->len);
  for (guint i = 0; i < files->len; i++)
    lay_out (files->pdata[i]);
}

GPtrArray *
graft_data_plan (GraftDraft *draft, const Onnx__Model *message, GraftDataFolder *folder,
                 const GraftSource *former, const GraftSaveOptions *options, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (free_planned_file);
  g_auto (Planner) planner = {
    .draft = draft,
    .folder = folder,
    .path = g_build_filename (folder->path, folder->model_name, NULL),
    .former = former,
    .groups = g_ptr_array_new_with_free_func (free_group),
    .moved = new_tensor_list (),
  };
  gboolean all_stay;

  group_by_data_file (&planner);
  if (!options->share_data)
    move_inline_tensors (&planner, FALSE);
  if (graft_draft_measure (draft, message) > options->largest_file)
    move_inline_tensors (&planner, TRUE);

  all_stay = planner.moved->len == 0;
  for (guint i = 0; i < planner.groups->len; i++)
    {
      if (!vet (&planner, planner.groups->pdata[i], error))
        return NULL;
      all_stay = all_stay && may_stay (&planner, planner.groups->pdata[i]);
    }
  all_stay |= options->share_data;
  for (guint i = 0; all_stay && i < planner.groups->len; i++)
    if (!stay (&planner, planner.groups->pdata[i], error))
      return NULL;
  pack (&planner, !all_stay, files);
  return g_steal_pointer (&files);
}

void
graft_planned_file_set_location (const GraftPlannedFile *file, GraftDraft *draft, const char *location)
{
  for (guint i = 0; i < file->tensors->len; i++)
    {
      const GraftPlacedTensor *tensor = &g_array_index (file->tensors, GraftPlacedTensor, i);

      graft_draft_set_range (draft, tensor->message, location, tensor->offset, tensor->data.length);
    }
}
