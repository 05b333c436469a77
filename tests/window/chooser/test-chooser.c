/* GTK's own file chooser, for which the other tests have a stand-in under the sanitizers. */
#include "window/harness.h"

#define MODEL "input x float32[2]; y = Relu(x); output y float32[2]"

typedef struct
{
  char *chosen;
  guint n_freed;
} Answer;

/* See chooser-stand-in.c. */
int skip_leak_check (void) __asm__("__lsan_is_turned_off");

int
skip_leak_check (void)
{
  return TRUE;
}

static void
on_chosen (GraftWorkspace *workspace, const char *path, gpointer answer)
{
  ((Answer *) answer)->chosen = g_strdup (path);
}

static void
count_freeing (gpointer answer)
{
  ((Answer *) answer)->n_freed++;
}

static gboolean
shows_folder_of (const char *path)
{
  GtkWindow *window = ui_get_top_window ();
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) folder =
      GTK_IS_FILE_CHOOSER (window) ? gtk_file_chooser_get_current_folder (GTK_FILE_CHOOSER (window)) : NULL;

  return folder != NULL && g_file_has_parent (file, folder);
}

static void
ask (GraftWorkspace *workspace, Answer *answer)
{
  graft_workspace_choose_file (workspace, "Choose", "name.txt", "*.txt;*.md", on_chosen, answer,
                               count_freeing);
  UI_WAIT_UNTIL (shows_folder_of (graft_document_get_path (ui_document ())));
  ui_settle ();
}

static void
test_choose (void)
{
  GraftWorkspace *workspace = ui_open_text (MODEL);
  g_autofree char *path = ui_path ("chosen.txt");
  Answer answer = { 0 };

  ask (workspace, &answer);
  ui_choose_file (path);
  UI_WAIT_UNTIL (answer.n_freed == 1);
  g_assert_cmpstr (answer.chosen, ==, path);
  g_free (answer.chosen);
  ui_close (workspace);
}

static void
test_cancel (void)
{
  GraftWorkspace *workspace = ui_open_text (MODEL);
  Answer answer = { 0 };

  ask (workspace, &answer);
  ui_click ("Cancel");
  UI_WAIT_UNTIL (answer.n_freed == 1);
  g_assert_null (answer.chosen);
  ui_close (workspace);
}

static void
test_window_closes (void)
{
  GraftWorkspace *workspace = ui_open_text (MODEL);
  Answer answer = { 0 };

  ask (workspace, &answer);
  ui_close (workspace);
  g_assert_null (answer.chosen);
  g_assert_cmpuint (answer.n_freed, ==, 1);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/chooser/choose", test_choose);
  g_test_add_func ("/chooser/cancel", test_cancel);
  g_test_add_func ("/chooser/window-closes", test_window_closes);
  return ui_run ();
}
