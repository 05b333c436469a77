#include "inputs/value-files.h"

#include "base/file/input-file.h"
#include "base/file/place.h"
#include "infer/infer.h"
#include "inputs/raw-file.h"
#include "inputs/safetensors.h"
#include "model/io.h"
#include "run/session.h"
#include "tensor/numpy/npy.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

char *
graft_path_expand_home (const char *path)
{
  return g_str_has_prefix (path, "~/") ? g_build_filename (g_get_home_dir (), path + 2, NULL)
                                       : g_strdup (path);
}

gboolean
graft_path_has_extension (const char *path, const char *extension)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && g_ascii_strcasecmp (dot + 1, extension) == 0;
}

GraftValueFileKind
graft_path_get_value_kind (const char *path)
{
  static const struct
  {
    const char *extension;
    GraftValueFileKind kind;
  } kinds[] = {
    { "npz", GRAFT_FILE_SET },   { "safetensors", GRAFT_FILE_SET }, { "npy", GRAFT_FILE_VALUE },
    { "pb", GRAFT_FILE_VALUE },  { "bin", GRAFT_FILE_RAW },         { "raw", GRAFT_FILE_RAW },
    { "pt", GRAFT_FILE_PICKLE }, { "pth", GRAFT_FILE_PICKLE },      { "pkl", GRAFT_FILE_PICKLE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (graft_path_has_extension (path, kinds[i].extension))
      return kinds[i].kind;
  return GRAFT_FILE_OTHER;
}

static gboolean
refuse_pickle (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return graft_path_get_value_kind (path) == GRAFT_FILE_PICKLE
         && !graft_fail (
             error, GRAFT_ERROR_FORMAT,
             _ ("“%s” is a pickle, which only Python can read. Convert a PyTorch tensor with "
                "numpy.save(\"x.npy\", torch.load(PATH).numpy(force=True)), or a dict of them with "
                "safetensors.torch.save_file(torch.load(PATH), \"x.safetensors\")."),
             name);
}

GraftInfo *
graft_value_file_read (const char *path, const GraftInfo *type, GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;

  if (refuse_pickle (path, error))
    return NULL;
  if (graft_path_has_extension (path, "pb"))
    return graft_pb_read (path, type->kind != GRAFT_KIND_UNKNOWN ? type->kind : GRAFT_KIND_TENSOR, NULL,
                          error);
  tensor = graft_path_get_value_kind (path) == GRAFT_FILE_RAW ? graft_raw_file_read (path, type, error)
                                                              : graft_npy_read (path, error);
  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}

static GHashTable *
read_archive (const char *path, GError **error)
{
  g_autoptr (GHashTable) tensors = graft_path_has_extension (path, "safetensors")
                                       ? graft_safetensors_read (path, error)
                                       : graft_npz_read (path, error);
  GHashTable *values;
  GHashTableIter iter;
  gpointer name, tensor;

  if (tensors == NULL)
    return NULL;
  values = graft_feeds_new ();
  for (g_hash_table_iter_init (&iter, tensors); g_hash_table_iter_next (&iter, &name, &tensor);)
    g_hash_table_insert (values, g_strdup (name), graft_info_new_for_tensor (tensor));
  return values;
}

static char *
build_numbered_path (const char *folder, GraftRole role, guint index)
{
  g_autofree char *name = g_strdup_printf ("%s_%u.pb", role == GRAFT_ROLE_INPUT ? "input" : "output", index);

  return g_build_filename (folder, name, NULL);
}

static GPtrArray *
list_numbered_values (const GraftModel *model, GraftRole role)
{
  GPtrArray *values;

  if (role == GRAFT_ROLE_INPUT)
    return graft_model_list_inputs (model);
  values = g_ptr_array_new ();
  for (guint i = 0; i < graft_graph_count (model->graph, role); i++)
    g_ptr_array_add (values, graft_graph_get_entry (model->graph, role, i)->value);
  return values;
}

/* The name stored in a file counts if the model has it; otherwise the file's number does. */
static gboolean
read_numbered_file (const char *path, const GraftModel *model, const GraftValue *by_number, GraftRole role,
                    GHashTable *values, GError **error)
{
  GraftKind kind =
      by_number != NULL ? graft_value_find_entry (by_number, role)->type->kind : GRAFT_KIND_TENSOR;
  g_autofree char *stored = NULL;
  GraftInfo *data =
      graft_pb_read (path, kind != GRAFT_KIND_UNKNOWN ? kind : GRAFT_KIND_TENSOR, &stored, error);
  const GraftValue *by_name = stored != NULL ? graft_graph_find_local (model->graph, stored) : NULL;
  char *name;

  if (data == NULL)
    return FALSE;
  if (by_number != NULL && (by_name == NULL || graft_value_find_entry (by_name, role) == NULL))
    name = g_strdup (by_number->name);
  else
    name = stored != NULL && stored[0] != '\0' ? g_steal_pointer (&stored) : g_path_get_basename (path);
  g_hash_table_insert (values, name, data);
  return TRUE;
}

static GHashTable *
read_folder (const char *folder, const GraftModel *model, GraftRole role, GError **error)
{
  g_autoptr (GPtrArray) numbered = list_numbered_values (model, role);
  g_autoptr (GHashTable) values = graft_feeds_new ();

  for (guint i = 0;; i++)
    {
      g_autofree char *path = build_numbered_path (folder, role, i);
      const GraftValue *value = i < numbered->len ? numbered->pdata[i] : NULL;

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        {
          if (value == NULL)
            break;
        }
      else if (!read_numbered_file (path, model, value, role, values, error))
        return NULL;
    }
  if (g_hash_table_size (values) == 0 && numbered->len > 0)
    {
      g_autofree char *path = build_numbered_path (folder, role, 0);

      graft_fail (error, GRAFT_ERROR_FORMAT, _ ("The folder holds no test data: there is no “%s”"), path);
      return NULL;
    }
  return g_steal_pointer (&values);
}

/* trtexec puts the shape and the type after the name, apart by dots. */
static const GraftValue *
find_namesake (const char *path, const GraftModel *model, GraftRole role)
{
  g_autofree char *stem = g_path_get_basename (path);

  for (char *dot; (dot = strrchr (stem, '.')) != NULL;)
    {
      const GraftValue *value;

      *dot = '\0';
      value = graft_graph_find_local (model->graph, stem);
      if (value != NULL
          && (graft_value_find_entry (value, role) != NULL
              || (role == GRAFT_ROLE_OUTPUT && value->producer != NULL)))
        return value;
    }
  return NULL;
}

static GHashTable *
read_single (const char *path, const GraftModel *model, GraftRole role, GError **error)
{
  g_autoptr (GPtrArray) candidates = list_numbered_values (model, role);
  const GraftValue *value = find_namesake (path, model, role);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autofree char *name = g_filename_display_name (path);
  GHashTable *values;
  GraftInfo *data;

  if (value == NULL && candidates->len != 1)
    {
      graft_fail (
          error, GRAFT_ERROR_FORMAT,
          _ ("“%s” holds one value, and the model has %u that it could be. Name the file after the value, "
             "or put it under that name in an .npz file."),
          name, candidates->len);
      return NULL;
    }
  value = value != NULL ? value : candidates->pdata[0];
  if ((data = graft_value_file_read (path, graft_shapes_get (shapes, value), error)) == NULL)
    return NULL;
  values = graft_feeds_new ();
  g_hash_table_insert (values, g_strdup (value->name), data);
  return values;
}

GHashTable *
graft_values_read (const char *path, const GraftModel *model, GraftRole role, GError **error)
{
  GraftValueFileKind kind = graft_path_get_value_kind (path);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return read_folder (path, model, role, error);
  if (kind == GRAFT_FILE_VALUE || kind == GRAFT_FILE_RAW)
    return read_single (path, model, role, error);
  return refuse_pickle (path, error) ? NULL : read_archive (path, error);
}

static gboolean
write_archive (const char *path, guint count, const char *const *names, GraftInfo *const *data,
               GError **error)
{
  g_autofree GraftTensor **tensors = g_new (GraftTensor *, count + 1);

  for (guint i = 0; i < count; i++)
    if ((tensors[i] = data[i]->tensor) == NULL)
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("“%s” is no plain tensor, so an .npz file cannot hold it; save to a folder"),
                         names[i]);
  return graft_npz_write (path, count, names, tensors, error);
}

/* Returns: (transfer full): the paths of all output_N.pb in @folder with N from @first up */
static GPtrArray *
list_output_files (const char *folder, guint first)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    if (g_regex_match_simple ("^output_(0|[1-9][0-9]{0,8})\\.pb$", name, G_REGEX_RAW, 0)
        && g_ascii_strtoull (name + strlen ("output_"), NULL, 10) >= first)
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  return paths;
}

static gboolean
remove_output_files (const char *folder, guint first, GError **error)
{
  g_autoptr (GPtrArray) stale = list_output_files (folder, first);

  for (guint i = 0; i < stale->len; i++)
    if (g_unlink (stale->pdata[i]) != 0)
      return graft_fail_errno (error, _ ("Cannot remove “%s”, which an earlier run left: %s"),
                               stale->pdata[i]);
  return TRUE;
}

gboolean
graft_values_check_target (const char *target, const char *source, GraftRole role, GError **error)
{
  g_autoptr (GPtrArray) replaced = list_output_files (target, 0);

  /* A folder of test data holds inputs and results side by side. */
  if (role == GRAFT_ROLE_OUTPUT || !g_file_test (target, G_FILE_TEST_IS_DIR))
    g_ptr_array_add (replaced, g_strdup (target));
  for (guint i = 0; i < replaced->len; i++)
    if (graft_paths_are_one_file (replaced->pdata[i], source))
      return graft_fail (error, GRAFT_ERROR_SYNTAX,
                         _ ("Saving would replace “%s”, which this run reads. Choose another name."), source);
  return TRUE;
}

gboolean
graft_values_write (const char *path, guint count, const char *const *names, GraftInfo *const *data,
                    GError **error)
{
  if (graft_path_has_extension (path, "npz"))
    return write_archive (path, count, names, data, error);
  if (graft_path_get_value_kind (path) != GRAFT_FILE_OTHER && !g_file_test (path, G_FILE_TEST_IS_DIR))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("Results are saved to an .npz file or a folder, not “%s”"), path);
  if (g_mkdir_with_parents (path, 0777) != 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The folder “%s” cannot be made: %s"), path,
                       g_strerror (errno));
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *file = build_numbered_path (path, GRAFT_ROLE_OUTPUT, i);

      if (!graft_pb_write (file, names[i], data[i], error))
        return FALSE;
    }
  return remove_output_files (path, count, error);
}
