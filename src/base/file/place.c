#include "base/file/place.h"

#include "base/file/stamp.h"

#include <gio/gunixmounts.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>

#define MOST_LINKS 40

gboolean
graft_paths_are_one_file (const char *a, const char *b)
{
  GraftFileStamp first = graft_file_stamp (a), second = graft_file_stamp (b);

  return first.exists && second.exists && first.device == second.device && first.inode == second.inode;
}

gboolean
graft_paths_are_one_place (const char *a, const char *b)
{
  g_autofree char *a_name = g_path_get_basename (a), *b_name = g_path_get_basename (b);
  g_autofree char *a_folder = g_path_get_dirname (a), *b_folder = g_path_get_dirname (b);

  return g_str_equal (a_name, b_name) && graft_paths_are_one_file (a_folder, b_folder);
}

gboolean
graft_path_is_stream (const char *path)
{
  g_autofree char *hop = g_strdup (path);

  for (guint i = 0; i < MOST_LINKS; i++)
    {
      g_autofree char *folder = g_path_get_dirname (hop);
      g_autofree char *target = g_file_read_link (hop, NULL);
      struct statfs system;

      if (statfs (folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
        return TRUE;
      if (target == NULL)
        break;
      g_free (hop);
      hop = g_path_is_absolute (target) ? g_strdup (target) : g_build_filename (folder, target, NULL);
    }
  return FALSE;
}

/* A single file is at ID/NAME below the mount or below by-app/APP, and a granted folder one level deeper. */
gboolean
graft_path_is_lone_document (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real = realpath (folder, NULL);
  g_autoptr (GUnixMountEntry) mount = real != NULL ? g_unix_mount_for (real, NULL) : NULL;

  return mount != NULL && g_str_equal (g_unix_mount_get_fs_type (mount), "fuse.portal")
         && g_regex_match_simple ("^(/by-app/[^/]+)?/[^/]+$",
                                  real + strlen (g_unix_mount_get_mount_path (mount)), G_REGEX_RAW, 0);
}
