#include "model/format/data-path.h"

#include "base/system.h"

gboolean
graft_data_path_check (const char *location, GError **error)
{
  g_auto (GStrv) parts = g_strsplit_set (location, "/\\", -1);
  g_autofree char *shown = g_utf8_make_valid (location, -1);

  if (location[0] == '\0')
    return graft_fail (error, GRAFT_ERROR_MISSING_DATA, _ ("The data is external, but no file is named"));
  if (location[0] == '/')
    return graft_fail (
        error, GRAFT_ERROR_MISSING_DATA,
        _ ("The data file “%s” has an absolute path; only files in the model’s folder are read"), shown);
  if (g_strv_contains ((const char *const *) parts, ".."))
    return graft_fail (
        error, GRAFT_ERROR_MISSING_DATA,
        _ ("The data file “%s” has “..” in its path; only files in the model’s folder are read"), shown);
  return TRUE;
}

char *
graft_data_path_dup_relative (const char *folder, const char *path)
{
  g_autofree char *real_folder = graft_system_resolve_path (folder);
  g_autofree char *real_path = graft_system_resolve_path (path);
  const char *rest;

  if (real_folder == NULL || real_path == NULL || !g_str_has_prefix (real_path, real_folder))
    return NULL;
  rest = real_path + (g_str_equal (real_folder, "/") ? 0 : strlen (real_folder));
  if (*rest == '\0')
    return g_strdup (".");
  return *rest == '/' ? g_strdup (rest + 1) : NULL;
}

gboolean
graft_data_path_is_link (const char *folder, const char *location)
{
  g_autofree char *path = g_build_filename (folder, location, NULL);
  g_autofree char *relative = graft_data_path_dup_relative (folder, path);
  g_autofree char *spelled = g_canonicalize_filename (location, "/");

  return g_file_test (path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)
         && (graft_system_has_hard_links (path) || g_strcmp0 (relative, spelled + 1) != 0);
}

static gboolean
is_beside (const char *model_path, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (model_path);
  g_autofree char *relative = graft_data_path_dup_relative (folder, path);

  return relative != NULL;
}

/* In a download cache the model and its data are both links into one store. */
static gboolean
is_within_reach (const char *model_path, const char *path)
{
  g_autofree char *real_model = graft_system_resolve_path (model_path);

  return is_beside (model_path, path) || (real_model != NULL && is_beside (real_model, path));
}

static char *
resolve (const char *model_path, const char *location)
{
  g_autofree char *folder = g_path_get_dirname (model_path);
  g_autofree char *slashed = g_strdelimit (g_strdup (location), "\\", '/');
  g_autofree char *path = g_build_filename (folder, location, NULL);
  g_autofree char *as_on_windows = g_build_filename (folder, slashed, NULL);

  return graft_system_resolve_path (g_file_test (path, G_FILE_TEST_EXISTS) ? path : as_on_windows);
}

static GraftInputFile *
open_data (const char *model_path, const char *location, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (location, -1);
  g_autofree char *target = NULL;
  g_autofree char *shown_target = NULL;

  if (!graft_data_path_check (location, error))
    return NULL;
  if (model_path == NULL || (target = resolve (model_path, location)) == NULL)
    {
      graft_fail (error, GRAFT_ERROR_MISSING_DATA, _ ("The data file “%s” is not in the model’s folder"),
                  shown);
      return NULL;
    }
  if (is_within_reach (model_path, target))
    return graft_input_file_open (target, error);
  shown_target = g_filename_display_name (target);
  graft_fail (error, GRAFT_ERROR_MISSING_DATA,
              _ ("The data file “%s” is a link to “%s”, outside the model’s folder. To allow it, "
                 "locate that file yourself, as the recipe line “locate-data” does."),
              shown, shown_target);
  return NULL;
}

GraftInputFile *
graft_data_path_open (const char *model_path, const char *location)
{
  g_autoptr (GError) error = NULL;
  GraftInputFile *file = open_data (model_path, location, &error);

  if (file != NULL)
    return file;
  return graft_input_file_new_unreadable (
      g_error_new_literal (GRAFT_ERROR, GRAFT_ERROR_MISSING_DATA, error->message));
}
