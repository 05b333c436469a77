#include "window/desktop.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>

#include "window/harness.h"

static char *home;

static void
end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

char *
desktop_start_server (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) line = g_string_new (NULL);
  int output;
  char c;

  g_spawn_async_with_pipes (NULL, (char **) argv, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                            end_with_parent, NULL, NULL, NULL, &output, NULL, &error);
  g_assert_no_error (error);
  while (read (output, &c, 1) == 1 && c != '\n')
    g_string_append_c (line, c);
  g_assert_cmpuint (line->len, >, 0);
  return g_strdup (line->str);
}

static void
set_folder (const char *variable, const char *name)
{
  g_autofree char *path = ui_path (name);

  g_mkdir_with_parents (path, 0700);
  g_setenv (variable, path, TRUE);
}

static void
write_file (const char *name, const char *text)
{
  g_autofree char *path = ui_path (name);
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

/* A click on a link must not start the machine's browser. */
static void
ignore_links (void)
{
  write_file (".local/share/applications/no-browser.desktop",
              "[Desktop Entry]\nType=Application\nName=No Browser\nExec=true %u\n");
  write_file (".config/mimeapps.list", "[Default Applications]\n"
                                       "x-scheme-handler/http=no-browser.desktop\n"
                                       "x-scheme-handler/https=no-browser.desktop\n");
}

void
desktop_start (void)
{
  static const char *const server[] = { "Xvfb",        "-displayfd", "1",   "-screen",  "0",
                                        "1400x900x24", "-nolisten",  "tcp", "-noreset", NULL };
  g_autofree char *number = desktop_start_server (server);
  g_autofree char *display = g_strconcat (":", number, NULL);

  home = g_dir_make_tmp ("graft-window-XXXXXX", NULL);
  g_assert_nonnull (home);
  g_setenv ("HOME", home, TRUE);
  set_folder ("XDG_RUNTIME_DIR", ".run");
  set_folder ("XDG_CONFIG_HOME", ".config");
  set_folder ("XDG_CACHE_HOME", ".cache");
  set_folder ("XDG_DATA_HOME", ".local/share");
  set_folder ("XDG_STATE_HOME", ".local/state");
  g_setenv ("DISPLAY", display, TRUE);
  g_unsetenv ("WAYLAND_DISPLAY");
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  g_setenv ("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", TRUE);
  g_setenv ("GDK_BACKEND", "x11", TRUE);
  g_setenv ("GDK_DEBUG", "gl-disable", TRUE);
  g_setenv ("GSK_RENDERER", "cairo", TRUE);
  g_setenv ("GTK_IM_MODULE", "gtk-im-context-simple", TRUE);
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  g_setenv ("GIO_USE_VOLUME_MONITOR", "unix", TRUE);
  ignore_links ();
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  (void) g_remove (path);
  return 0;
}

void
desktop_stop (void)
{
  nftw (home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *
ui_path (const char *name)
{
  return g_build_filename (home, name, NULL);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static char *
run (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  /* With descriptors left open GLib need not fork, which is slow under AddressSanitizer. */
  g_autoptr (GSubprocess) process =
      g_subprocess_newv (argv, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_INHERIT_FDS, &error);
  char *output = NULL;

  g_assert_no_error (error);
  g_subprocess_communicate_utf8_async (process, NULL, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_subprocess_communicate_utf8_finish (process, result, &output, NULL, &error);
  g_assert_no_error (error);
  if (!g_subprocess_get_successful (process))
    g_error ("%s failed: %s", argv[0], output);
  return output;
}

char *
desktop_run (const char *program, ...)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new ();
  va_list arguments;

  va_start (arguments, program);
  for (const char *word = program; word != NULL; word = va_arg (arguments, const char *))
    g_ptr_array_add (argv, (gpointer) word);
  va_end (arguments);
  g_ptr_array_add (argv, NULL);
  return run ((const char *const *) argv->pdata);
}

void
desktop_xdotool (const char *format, ...)
{
  g_autoptr (GString) command = g_string_new ("xdotool ");
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (command, format, arguments);
  va_end (arguments);

  g_auto (GStrv) argv = g_strsplit (command->str, " ", -1);

  g_free (run ((const char *const *) argv));
}

void
ui_screenshot (const char *name)
{
  const char *folder = g_getenv ("GRAFT_SCREENSHOTS");

  if (folder == NULL)
    return;

  g_autofree char *path = g_strdup_printf ("%s/%s.png", folder, name);

  g_mkdir_with_parents (folder, 0755);
  if (gtk_is_initialized ())
    ui_settle ();
  g_free (desktop_run ("import", "-window", "root", path, NULL));
}
