/* The installed program, from a double click on a file to the saved edit. */
#include "config.h"
#include "model/io.h"
#include "support/model-text.h"
#include "window/desktop.h"
#include "window/harness.h"
#include "window/installed/accessible.h"

/* The weights of the last layer are zero, so every score is its bias, whatever the input. */
#define SMALL_CNN                                                                                            \
  "input image float32[1,3,8,8]; init w float32[4,3,3,3]=random; init fc float32[4,2]=zeros;"                \
  "init bias float32[2]=0.25,0.75; c = Conv(image, w); r = Relu(c); p = GlobalAveragePool(r);"               \
  "f = Flatten(p); scores = Gemm(f, fc, bias); output scores float32[1,2]"

static char *program;

static void
prepend_folder (const char *variable, const char *folder, const char *fallback)
{
  const char *others = g_getenv (variable);
  g_autofree char *folders = g_strconcat (folder, ":", others != NULL ? others : fallback, NULL);

  g_setenv (variable, folders, TRUE);
}

/* The launcher names the configured prefix, which here lies within @root. */
static void
move_launcher (const char *path, const char *root)
{
  g_autofree char *contents = NULL;
  g_autofree char *moved = g_strconcat ("Exec=\"", root, PREFIX, NULL);

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));

  g_autoptr (GString) text = g_string_new (contents);

  g_string_replace (text, "Exec=\"" PREFIX, moved, 1);
  g_assert_true (g_file_set_contents (path, text->str, -1, NULL));
}

static void
install (void)
{
  g_autofree char *root = ui_path ("root");
  g_autofree char *bin = g_build_filename (root, PREFIX, "bin", NULL);
  g_autofree char *share = g_build_filename (root, PREFIX, "share", NULL);
  g_autofree char *mime = g_build_filename (share, "mime", NULL);
  g_autofree char *schemas = g_build_filename (share, "glib-2.0", "schemas", NULL);
  g_autofree char *applications = g_build_filename (share, "applications", NULL);
  g_autofree char *launcher = g_build_filename (applications, GRAFT_APP_ID ".desktop", NULL);

  g_free (desktop_run ("meson", "install", "-C", BUILD_FOLDER, "--no-rebuild", "--destdir", root, NULL));
  move_launcher (launcher, root);
  prepend_folder ("PATH", bin, "/usr/bin");
  prepend_folder ("XDG_DATA_DIRS", share, "/usr/share");
  /* Installing into a staging folder leaves these to the package manager. */
  g_free (desktop_run ("update-mime-database", mime, NULL));
  g_free (desktop_run ("update-desktop-database", applications, NULL));
  g_free (desktop_run ("glib-compile-schemas", schemas, NULL));
  program = g_build_filename (bin, "graft", NULL);
}

static void
double_click (const char *path)
{
  const char *argv[] = { "gio", "open", path, NULL };
  g_autoptr (GError) error = NULL;
  int status;

  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                NULL, NULL, &status, &error);
  g_assert_no_error (error);
  g_assert_cmpint (status, ==, 0);
}

static void
assert_declared (const GraftModel *model, GraftRole role, const char *want)
{
  g_autofree char *got = graft_info_to_string (graft_graph_get_entry (model->graph, role, 0)->type);

  g_assert_cmpstr (got, ==, want);
}

static void
test_open_edit_run_save (void)
{
  g_autofree char *path = ui_path ("small cnn.onnx");
  g_autoptr (GraftModel) model = test_model (SMALL_CNN);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
  double_click (path);
  UI_WAIT_UNTIL (accessible_shows ("scores, Output, 1×2"));
  desktop_xdotool ("search --sync --onlyvisible --name cnn.onnx windowfocus");

  accessible_click ("Shape of image");
  desktop_xdotool ("key Home Delete 4 Return");
  UI_WAIT_UNTIL (accessible_shows ("scores, Output, 4×2"));

  accessible_click ("Run");
  UI_WAIT_UNTIL (accessible_shows ("[0, 0] = 0.25"));
  g_assert_true (accessible_shows ("0.75"));
  ui_screenshot ("installed");

  desktop_xdotool ("key ctrl+s");
  UI_WAIT_UNTIL (accessible_shows ("Saved small cnn.onnx"));
  desktop_xdotool ("key ctrl+q");
  UI_WAIT_UNTIL (!accessible_shows ("small cnn.onnx"));

  g_autoptr (GraftModel) saved = graft_model_load (path, NULL, NULL);

  assert_declared (saved, GRAFT_ROLE_INPUT, "float32[4, 3, 8, 8]");
  assert_declared (saved, GRAFT_ROLE_OUTPUT, "float32[4, 2]");
}

static void
test_options (void)
{
  g_autofree char *version = desktop_run ("env", "-u", "DISPLAY", program, "--version", NULL);
  g_autofree char *help = desktop_run ("env", "-u", "DISPLAY", program, "--help", NULL);

  g_assert_cmpstr (version, ==, "graft " GRAFT_VERSION "\n");
  g_assert_nonnull (strstr (help, "graft model.onnx"));
}

int
main (int argc, char **argv)
{
  desktop_start ();
  g_test_init (&argc, &argv, NULL);
  /* libatspi warns of every widget that goes away while it is being asked. */
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL);
  accessible_start ();
  install ();
  g_test_add_func ("/installed/open-edit-run-save", test_open_edit_run_save);
  g_test_add_func ("/installed/options", test_options);

  int status = g_test_run ();

  desktop_stop ();
  return status;
}
