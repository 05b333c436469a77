#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>

#define MAX_OPEN_FOLDERS 16

static char *folder;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *position)
{
  return remove (path);
}

static void
remove_folder (gpointer unused)
{
  nftw (folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer (&folder, g_free);
}

const char *
test_folder (void)
{
  if (folder == NULL)
    {
      folder = g_dir_make_tmp ("graft-test-XXXXXX", NULL);
      g_assert_nonnull (folder);
      g_test_queue_destroy (remove_folder, folder);
    }
  return folder;
}

char *
test_path (const char *name)
{
  return g_build_filename (test_folder (), name, NULL);
}
