/* A seeded random walk through the window, which must end with no crash, critical or leak.
 *
 * It mixes real pointer and key events with actions. It does not wait for workers, so edits, cancels and
 * closing land in the middle of their work; for that reason a seed does not always take the same steps.
 * GRAFT_WALK_SEEDS=FIRST,LAST chooses other walks. Each step is printed. */
#include <glib/gstdio.h>

#include "app/editing/announce.h"
#include "app/shell/popovers.h"
#include "app/shell/workspace-private.h"
#include "line/line.h"
#include "window/clicks.h"
#include "window/walk/walk.h"

#define N_STEPS 250

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
use_action (Walk *walk, GActionGroup *actions)
{
  g_auto (GStrv) names = g_action_group_list_actions (actions);

  qsort (names, g_strv_length (names), sizeof *names, compare_names);

  const char *name = names[walk_pick (walk, g_strv_length (names))];

  if (g_action_group_get_action_parameter_type (actions, name) != NULL)
    return;
  g_debug ("win.%s", name);
  g_action_group_activate_action (actions, name, NULL);
}

static void
select_something (Walk *walk, GraftDocument *document)
{
  const GraftModel *model = graft_document_get_model (document);

  g_debug ("select");
  if (walk_pick (walk, 2) == 0)
    graft_document_select_value (document, walk_pick (walk, graft_model_value_id_limit (model)));
  else if (walk_pick (walk, 3) == 0)
    graft_document_toggle_node (document, walk_pick (walk, graft_model_node_id_limit (model)));
  else
    graft_document_select_node (document, walk_pick (walk, graft_model_node_id_limit (model)));
  graft_document_reveal_selection (document);
}

static void
edit (Walk *walk, GraftWorkspace *workspace, GraftDocument *document)
{
  const GraftNode *node = graft_document_get_selected_node (document);
  const GraftValue *value = graft_document_get_selected_value (document);
  g_autofree char *line = node != NULL    ? graft_line_for_node ("delete", node, NULL)
                          : value != NULL ? graft_line_for_value ("insert", value, "Tanh", NULL)
                                          : g_strdup ("simplify");

  g_debug ("%s", line);
  if (walk_pick (walk, 2) == 0)
    graft_editing_apply_in_sight (workspace, line);
  else
    graft_workspace_apply_slowly (workspace, "Editing", line);
}

static void
use_everyday_action (Walk *walk, GraftWorkspace *workspace)
{
  static const char *const names[] = { "undo", "undo", "redo", "run", "run", "save" };
  const char *name = WALK_PICK_FROM (walk, names);

  g_debug ("win.%s", name);
  g_action_group_activate_action (G_ACTION_GROUP (workspace), name, NULL);
}

static void
close_unasked (GraftWorkspace *workspace)
{
  g_debug ("close");
  graft_workspace_finish_closing (workspace);
}

/* Whatever came before, the work must come to an end. */
static void
wait_for_work (GraftWorkspace *workspace)
{
  g_debug ("wait");
  UI_WAIT_UNTIL (graft_workspace_is_closed (workspace) || graft_workspace_is_idle (workspace));
}

static void
step_in_workspace (Walk *walk, GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  guint roll = walk_pick (walk, 100);

  /* The samples lie outside the scratch folder, and could be saved over. Help starts another program. */
  graft_workspace_enable_action (workspace, "open-sample", FALSE);
  graft_workspace_enable_action (workspace, "open-named-sample", FALSE);
  graft_workspace_enable_action (workspace, "help", FALSE);
  if (document == NULL || roll < 20)
    walk_use_control (walk, GTK_WINDOW (workspace));
  else if (roll < 34)
    walk_press_key (walk);
  else if (roll < 46)
    walk_point_at_canvas (walk, workspace);
  else if (roll < 64)
    use_action (walk, G_ACTION_GROUP (workspace));
  else if (roll < 75)
    select_something (walk, document);
  else if (roll < 82)
    edit (walk, workspace, document);
  else if (roll < 91)
    use_everyday_action (walk, workspace);
  else if (roll < 94)
    gtk_widget_activate_action (GTK_WIDGET (workspace->jobs), "job.cancel", NULL);
  else if (roll < 95)
    wait_for_work (workspace);
  else if (roll < 96 && graft_document_get_path (document) != NULL)
    walk_write_model (walk, graft_document_get_path (document));
  else if (roll < 97)
    walk_open_another (walk);
  else if (roll < 98)
    gtk_window_close (GTK_WINDOW (workspace));
  else
    close_unasked (workspace);
}

static void
step_in_dialog (Walk *walk, GtkWindow *dialog)
{
  guint roll = walk_pick (walk, 100);

  if (roll < 15)
    gtk_window_close (dialog);
  else if (roll < 20 && graft_workspace_of (GTK_WIDGET (dialog)) != NULL)
    close_unasked (graft_workspace_of (GTK_WIDGET (dialog)));
  else if (ui_is_chooser (dialog))
    walk_answer_chooser (walk, dialog);
  else if (roll < 40)
    walk_press_key (walk);
  else
    walk_use_control (walk, dialog);
}

/* A field's menu leads to GTK's emoji chooser, whose search leaks. */
static void
leave_emoji_chooser (GtkWindow *window)
{
  GtkPopover *popover = graft_find_open_popover (GTK_WIDGET (window));

  if (GTK_IS_EMOJI_CHOOSER (popover))
    gtk_popover_popdown (popover);
}

static void
step (Walk *walk)
{
  g_autoptr (GtkWindow) window = ui_get_top_window () != NULL ? g_object_ref (ui_get_top_window ()) : NULL;

  if (window == NULL)
    {
      walk_open_another (walk);
      return;
    }
  ui_focus_window (window);
  clicks_forget ();
  leave_emoji_chooser (window);
  if (GRAFT_IS_WORKSPACE (window))
    step_in_workspace (walk, GRAFT_WORKSPACE (window));
  else
    step_in_dialog (walk, window);
}

/* GTK moves the focus with the next frame, and leaks if a step hides it again sooner, as no user could. */
static gboolean
is_focus_hidden (void)
{
  GtkWidget *focus = ui_get_top_window () != NULL ? gtk_window_get_focus (ui_get_top_window ()) : NULL;

  return focus != NULL && !gtk_widget_get_mapped (focus);
}

static void
test_walk (gconstpointer seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  GtkApplication *application = GTK_APPLICATION (g_application_get_default ());
  Walk walk = { random, GPOINTER_TO_UINT (seed) };

  for (int i = 0; i < N_STEPS; i++)
    {
      step (&walk);
      g_main_context_iteration (NULL, FALSE);
      if (walk_pick (&walk, 3) == 0 || is_focus_hidden ())
        ui_settle ();
    }
  g_assert_cmpuint (walk.n_files, >, 0);
  /* A key that is still on its way could open another window. */
  ui_settle ();
  while (gtk_application_get_windows (application) != NULL)
    close_unasked (graft_workspace_of (gtk_application_get_windows (application)->data));
  ui_wait_finalized ();
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) range =
      g_strsplit (g_getenv ("GRAFT_WALK_SEEDS") != NULL ? g_getenv ("GRAFT_WALK_SEEDS") : "1,3", ",", 2);

  ui_init (&argc, &argv);
  /* A stray key may put a bare name into the file chooser. */
  g_assert_cmpint (g_chdir (g_get_home_dir ()), ==, 0);
  g_assert_cmpuint (g_strv_length (range), ==, 2);
  for (guint seed = g_ascii_strtoull (range[0], NULL, 10); seed <= g_ascii_strtoull (range[1], NULL, 10);
       seed++)
    {
      g_autofree char *path = g_strdup_printf ("/walk/%u", seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_walk);
    }
  return ui_run ();
}
