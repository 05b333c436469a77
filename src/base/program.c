#include "config.h"

#include "base/program.h"

#include <libintl.h>
#include <locale.h>

/* Returns: (transfer full): @path under the folder that holds `bin` */
static char *
dup_installed_path (const char *path)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *prefix =
      program != NULL ? g_canonicalize_filename ("../..", program) : g_strdup (GRAFT_PREFIX);

  return g_canonicalize_filename (path, prefix);
}

char *
graft_program_dup_data_path (const char *name)
{
  /* A build folder has the same layout, and GRAFT_DATA_DIR points there. */
  const char *given = g_getenv ("GRAFT_DATA_DIR");
  g_autofree char *folder = given != NULL ? g_strdup (given) : dup_installed_path (GRAFT_DATADIR "/graft");

  return g_build_filename (folder, name, NULL);
}

/* A launcher starts the program without activating the environment that it is in. */
static void
add_data_folder (void)
{
  g_autofree char *own = dup_installed_path (GRAFT_DATADIR);
  const char *others = g_getenv ("XDG_DATA_DIRS");
  g_autofree char *all =
      g_strjoin (":", own, others != NULL && *others != '\0' ? others : "/usr/local/share:/usr/share", NULL);

  g_setenv ("XDG_DATA_DIRS", all, TRUE);
}

void
graft_program_start (void)
{
  g_autofree char *translations = dup_installed_path (GRAFT_LOCALEDIR);
  g_autofree char *fonts = graft_program_dup_data_path ("fonts/fonts.conf");

  setlocale (LC_ALL, "");
  /* Numbers are read and written as in recipes, whatever the language. */
  setlocale (LC_NUMERIC, "C");
  bindtextdomain (GETTEXT_PACKAGE, translations);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  add_data_folder ();
  /* The wheel brings fonts, since a server may have none. */
  if (g_file_test (fonts, G_FILE_TEST_EXISTS))
    g_setenv ("FONTCONFIG_FILE", fonts, FALSE);
}
