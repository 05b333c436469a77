/* A seeded random walk through the window, which must end with no crash, critical or leak.
 *
 * It finds the actions, buttons and fields that are there, so a new feature is walked too. It does not
 * wait for workers, so edits, cancels and closing land in the middle of their work.
 * GRAFT_WALK_SEEDS=FIRST,LAST chooses other walks. Each step is printed. */
#include "app/shell/application.h"
#include "app/shell/workspace-private.h"
#include "model/io.h"
#include "recipe/line.h"
#include "support/model-text.h"
#include "window/harness.h"

#define N_STEPS 250

static const char *const models[] = {
  "input image float32[1,3,16,16]; init w float32[8,3,3,3]=random; init target int64[2]=1,8;"
  "init fc float32[8,4]=random; c = Conv(image, w) name=/stem/Conv; r = Relu(c) name=/stem/Relu;"
  "s = Add(r, c) name=/stem/Add; p = GlobalAveragePool(s) name=/head/Pool; f = Reshape(p, target) "
  "name=/head/Reshape;"
  "y = MatMul(f, fc) name=/head/MatMul; output y float32[1,4]",

  "opset local 1; input x float32[batch,4]; input flag bool[];"
  "function local:Twice { input p; q = Add(p, p); output q };"
  "r = If(flag) then_branch={ t = Neg(x); output t } else_branch={ e = local:Twice(x); output e };"
  "k = Constant() value=float32[4]=1,2,3,4; y = Mul(r, k); output y float32[batch,4]",

  "input x float32[2,?]; a = Add(x, nowhere);"
  "b = com.example:Mystery(a, c) level=3; c = Relu(b) name=<b>&;"
  "unused = Softmax(x) axis=7; output c float32[5]",
};

static const char *const texts[] = { "", "1", "4", "-1", "2,2", "batch,3,8,8", "relu", "<i>&", "k=v", "x" };

typedef struct
{
  GRand *random;
  guint seed, n_files;
  GHashTable *alive; /* our objects that have been seen and not yet finalized */
} Walk;

static guint
pick (Walk *walk, guint count)
{
  return g_rand_int_range (walk->random, 0, (int) count);
}

static void
forget (gpointer alive, GObject *object)
{
  g_hash_table_remove (alive, object);
}

static void
watch (Walk *walk, gpointer object)
{
  if (object != NULL && g_str_has_prefix (G_OBJECT_TYPE_NAME (object), "Graft")
      && g_hash_table_add (walk->alive, object))
    g_object_weak_ref (object, forget, walk->alive);
}

static gboolean
leaves_the_program (GtkWidget *widget)
{
  return GTK_IS_LINK_BUTTON (widget)
         || (GTK_IS_ACTIONABLE (widget)
             && g_strcmp0 (gtk_actionable_get_action_name (GTK_ACTIONABLE (widget)), "inspector.open-url")
                    == 0);
}

static void
collect_controls (Walk *walk, GtkWidget *widget, GPtrArray *controls)
{
  watch (walk, widget);
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget) || GTK_IS_WINDOW_CONTROLS (widget)
      || leaves_the_program (widget))
    return;
  if (GTK_IS_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_TEXT (widget)
      || GTK_IS_DROP_DOWN (widget) || GTK_IS_LIST_BOX_ROW (widget) || GTK_IS_LIST_VIEW (widget))
    g_ptr_array_add (controls, widget);
  if (!GTK_IS_DROP_DOWN (widget) && !GTK_IS_MENU_BUTTON (widget))
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      collect_controls (walk, child, controls);
}

static void
use_list (Walk *walk, GtkWidget *list)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (gtk_list_view_get_model (GTK_LIST_VIEW (list))));

  if (count > 0 && pick (walk, 2) == 0)
    gtk_widget_activate_action (list, "list.select-item", "(ubb)", pick (walk, count), FALSE, FALSE);
  else if (count > 0)
    gtk_widget_activate_action (list, "list.activate-item", "u", pick (walk, count));
}

static void
use_control (Walk *walk, GtkWidget *window)
{
  g_autoptr (GPtrArray) controls = g_ptr_array_new ();

  collect_controls (walk, window, controls);
  if (controls->len == 0)
    return;

  g_autoptr (GtkWidget) control = g_object_ref (controls->pdata[pick (walk, controls->len)]);

  g_debug ("use a %s in a %s", G_OBJECT_TYPE_NAME (control), G_OBJECT_TYPE_NAME (window));
  if (GTK_IS_TEXT (control))
    {
      gtk_widget_grab_focus (control);
      gtk_editable_set_text (GTK_EDITABLE (control), texts[pick (walk, G_N_ELEMENTS (texts))]);
      if (pick (walk, 3) > 0)
        g_signal_emit_by_name (control, "activate");
    }
  else if (GTK_IS_DROP_DOWN (control))
    {
      GListModel *choices = gtk_drop_down_get_model (GTK_DROP_DOWN (control));

      if (choices != NULL && g_list_model_get_n_items (choices) > 0)
        gtk_drop_down_set_selected (GTK_DROP_DOWN (control), pick (walk, g_list_model_get_n_items (choices)));
    }
  else if (GTK_IS_LIST_VIEW (control))
    use_list (walk, control);
  else if (GTK_IS_BUTTON (control))
    g_signal_emit_by_name (control, "clicked");
  else
    gtk_widget_activate (control);
}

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

  const char *name = names[pick (walk, g_strv_length (names))];

  /* The sample lies outside the scratch folder, and could be saved over. */
  if (g_action_group_get_action_parameter_type (actions, name) != NULL || g_str_equal (name, "open-sample"))
    return;
  g_debug ("win.%s", name);
  g_action_group_activate_action (actions, name, NULL);
}

static void
select_something (Walk *walk, GraftDocument *document)
{
  const GraftModel *model = graft_document_get_model (document);

  g_debug ("select");
  if (pick (walk, 2) == 0)
    graft_document_select_value (document, pick (walk, graft_model_value_id_limit (model)));
  else if (pick (walk, 3) == 0)
    graft_document_toggle_node (document, pick (walk, graft_model_node_id_limit (model)));
  else
    graft_document_select_node (document, pick (walk, graft_model_node_id_limit (model)));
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
  if (pick (walk, 2) == 0)
    graft_workspace_apply (workspace, line);
  else
    graft_workspace_apply_slowly (workspace, "Editing", line);
}

static void
write_some_model (Walk *walk, const char *path)
{
  g_autoptr (GraftModel) model = test_model (models[pick (walk, G_N_ELEMENTS (models))]);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
}

static void
open_another (Walk *walk)
{
  g_autofree char *name = g_strdup_printf ("walk-%u-%u.onnx", walk->seed, walk->n_files++);
  g_autofree char *path = ui_path (name);

  g_debug ("open %s", name);
  write_some_model (walk, path);
  graft_application_open_path (GRAFT_APPLICATION (g_application_get_default ()), path);
}

static void
step_in_workspace (Walk *walk, GraftWorkspace *workspace)
{
  static const char *const everyday[] = { "undo", "undo", "redo", "run", "run", "save" };
  GraftDocument *document = graft_workspace_get_document (workspace);
  guint roll = pick (walk, 100);

  watch (walk, document);
  if (document == NULL || roll < 25)
    use_control (walk, GTK_WIDGET (workspace));
  else if (roll < 50)
    use_action (walk, G_ACTION_GROUP (workspace));
  else if (roll < 70)
    select_something (walk, document);
  else if (roll < 80)
    edit (walk, workspace, document);
  else if (roll < 92)
    g_action_group_activate_action (G_ACTION_GROUP (workspace),
                                    everyday[pick (walk, G_N_ELEMENTS (everyday))], NULL);
  else if (roll < 95)
    gtk_widget_activate_action (GTK_WIDGET (workspace->activities), "activity.cancel", NULL);
  else if (roll < 96 && graft_document_get_path (document) != NULL)
    write_some_model (walk, graft_document_get_path (document));
  else if (roll < 97)
    open_another (walk);
  else if (roll < 99)
    gtk_window_close (GTK_WINDOW (workspace));
  else
    graft_workspace_finish_closing (workspace);
}

static void
step (Walk *walk)
{
  g_autoptr (GtkWindow) window = ui_get_top_window () != NULL ? g_object_ref (ui_get_top_window ()) : NULL;

  if (window == NULL)
    open_another (walk);
  else if (GRAFT_IS_WORKSPACE (window))
    step_in_workspace (walk, GRAFT_WORKSPACE (window));
  else if (ui_is_chooser (window) || pick (walk, 5) == 0)
    gtk_window_close (window);
  else if (pick (walk, 20) == 0 && graft_workspace_of (GTK_WIDGET (window)) != NULL)
    graft_workspace_finish_closing (graft_workspace_of (GTK_WIDGET (window)));
  else
    use_control (walk, GTK_WIDGET (window));
}

static void
test_walk (gconstpointer seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  g_autoptr (GHashTable) alive = g_hash_table_new (NULL, NULL);
  GtkApplication *application = GTK_APPLICATION (g_application_get_default ());
  Walk walk = { random, GPOINTER_TO_UINT (seed), 0, alive };

  for (int i = 0; i < N_STEPS; i++)
    {
      step (&walk);
      if (pick (&walk, 3) == 0)
        ui_settle ();
      else
        g_main_context_iteration (NULL, FALSE);
    }
  g_assert_cmpuint (walk.n_files, >, 0);
  while (gtk_application_get_windows (application) != NULL)
    graft_workspace_finish_closing (graft_workspace_of (gtk_application_get_windows (application)->data));

  for (gint64 deadline = ui_deadline (); g_hash_table_size (alive) > 0 && ui_spin (deadline);)
    ;

  g_autoptr (GList) leaked = g_hash_table_get_keys (alive);

  for (GList *item = leaked; item != NULL; item = item->next)
    g_printerr ("leaked a %s\n", G_OBJECT_TYPE_NAME (item->data));
  g_assert_null (leaked);
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) range =
      g_strsplit (g_getenv ("GRAFT_WALK_SEEDS") != NULL ? g_getenv ("GRAFT_WALK_SEEDS") : "1,3", ",", 2);

  ui_init (&argc, &argv);
  g_assert_cmpuint (g_strv_length (range), ==, 2);
  for (guint seed = g_ascii_strtoull (range[0], NULL, 10); seed <= g_ascii_strtoull (range[1], NULL, 10);
       seed++)
    {
      g_autofree char *path = g_strdup_printf ("/walk/%u", seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_walk);
    }
  return ui_run ();
}
