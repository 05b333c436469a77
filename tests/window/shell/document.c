#include "app/document/job-thread.h"
#include "app/shell/worker.h"
#include "window/shell/suites.h"

static GraftDocument *
new_document (const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);

  graft_model_freeze (model);
  return graft_document_new (model, NULL, NULL);
}

static GraftId
node_id (GraftDocument *document, const char *name)
{
  return test_node (graft_document_get_model (document), name)->id;
}

static void
assert_shape (GraftDocument *document, const GraftShapes *shapes, const char *name, const char *want)
{
  g_autofree char *got = graft_info_to_string (
      graft_shapes_get (shapes, test_value (graft_document_get_model (document), name)));

  g_assert_cmpstr (got, ==, want);
}

static void
test_selection_follows_edits (void)
{
  g_autoptr (GraftDocument) document = new_document (TWO_NODES);
  GraftId kept = node_id (document, "y");
  guint count;

  graft_document_select_node (document, node_id (document, "a"));
  graft_document_toggle_node (document, kept);
  graft_document_get_selected_nodes (document, &count);
  g_assert_cmpuint (count, ==, 2);
  g_assert_true (graft_document_apply (document, "delete a", NULL));
  g_assert_cmpuint (graft_document_get_selected_node (document)->id, ==, kept);
}

static void
test_graph_follows_selection (void)
{
  g_autoptr (GraftDocument) document =
      new_document ("input x float32[2]; input c bool[];"
                    "y = If(c) then_branch={ t = Neg(x); output t } else_branch={ e = Abs(x); output e };"
                    "output y float32[2]");
  const GraftModel *model = graft_document_get_model (document);

  graft_document_select_node (document, node_id (document, "t"));
  g_assert_true (graft_document_get_graph (document) == test_node (model, "t")->graph);
  graft_document_select_value (document, test_value (model, "x")->id);
  g_assert_true (graft_document_get_graph (document) == test_node (model, "t")->graph);

  g_assert_true (graft_document_apply (document, "replace y Relu x", NULL));
  g_assert_true (graft_document_get_graph (document) == graft_document_get_model (document)->graph);
}

static void
test_preview_leaves_model_alone (void)
{
  g_autoptr (GraftDocument) document = new_document ("input x float32[batch,4]; y = Relu(x); output y");

  graft_document_set_preview_size (document, "batch", 7);
  g_assert_true (graft_document_apply (document, "set-dim x 1 5", NULL));
  assert_shape (document, graft_document_get_shapes (document), "y", "float32[7, 5]");
  assert_shape (document, graft_document_get_model_shapes (document), "y", "float32[batch, 5]");
  graft_document_set_preview_size (document, "batch", 0);
  assert_shape (document, graft_document_get_shapes (document), "y", "float32[batch, 5]");
}

static void
count_result (GObject *document, GAsyncResult *result, gpointer data)
{
  guint *refused_and_applied = data;

  refused_and_applied[graft_document_apply_finish (GRAFT_DOCUMENT (document), result, NULL)]++;
}

static void
test_one_edit_at_a_time (void)
{
  g_autoptr (GraftDocument) document = new_document (TWO_NODES);
  guint refused_and_applied[2] = { 0 };

  graft_document_apply_async (document, "rename a first", NULL, count_result, refused_and_applied);
  graft_document_apply_async (document, "rename y second", NULL, count_result, refused_and_applied);
  g_assert_false (graft_document_apply (document, "rename x third", NULL));
  UI_WAIT_UNTIL (refused_and_applied[FALSE] == 1 && refused_and_applied[TRUE] == 1);
  g_assert_false (graft_document_is_busy (document));
  g_assert_cmpuint (graft_history_get_length (graft_document_get_history (document)), ==, 1);
  g_assert_nonnull (graft_graph_find_value (graft_document_get_graph (document), "first"));
}

static void
note_thread (gpointer thread, GObject *object)
{
  g_atomic_pointer_set ((GThread **) thread, g_thread_self ());
}

static void
linger (GTask *task, gpointer source, gpointer released, GCancellable *cancellable)
{
  while (!g_atomic_int_get ((int *) released))
    g_usleep (1000);
}

/* A task that is cancelled may return before its worker does, which then holds it last. */
static void
test_source_ends_on_main_thread (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GObject *source = g_object_new (G_TYPE_OBJECT, NULL);
  GTask *task = g_task_new (source, cancellable, NULL, NULL);
  GThread *thread = NULL;
  int released = FALSE;

  g_object_weak_ref (source, note_thread, &thread);
  g_task_set_task_data (task, &released, NULL);
  g_task_set_return_on_cancel (task, TRUE);
  graft_job_run_in_thread (task, linger);
  g_cancellable_cancel (cancellable);
  UI_WAIT_UNTIL (g_task_get_completed (task));
  g_object_unref (task);
  g_object_unref (source);
  g_atomic_int_set (&released, TRUE);
  UI_WAIT_UNTIL (g_atomic_pointer_get (&thread) != NULL);
  g_assert_true (thread == g_thread_self ());
}

typedef struct
{
  GAsyncQueue *gate;
  guint n_done, n_freed;
} Gated;

static gboolean
pass_gate (gpointer gated, const GraftJob *job, GError **error)
{
  return g_async_queue_pop (((Gated *) gated)->gate) != NULL;
}

static void
count_done (const GraftWindowJob *window_job, gpointer gated, const GError *error)
{
  ((Gated *) gated)->n_done++;
}

static void
count_freed (gpointer gated)
{
  ((Gated *) gated)->n_freed++;
}

static void
test_awaited_job_ends_once (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[2]; y = Neg(x); output y");
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  Gated gated = { gate };
  g_autoptr (GCancellable) job = g_object_ref (
      graft_workspace_start_job (workspace, "Waiting", pass_gate, count_done, &gated, count_freed));

  g_assert_false (graft_job_await (job, 0));
  g_async_queue_push (gate, &gated);
  g_assert_true (graft_job_await (job, G_TIME_SPAN_HOUR));
  g_assert_cmpuint (gated.n_done, ==, 1);
  g_assert_true (graft_job_await (job, 0));
  ui_close (workspace);
  g_assert_cmpuint (gated.n_done, ==, 1);
  g_assert_cmpuint (gated.n_freed, ==, 1);
}

void
add_document_tests (void)
{
  g_test_add_func ("/document/selection-follows-edits", test_selection_follows_edits);
  g_test_add_func ("/document/graph-follows-selection", test_graph_follows_selection);
  g_test_add_func ("/document/preview", test_preview_leaves_model_alone);
  g_test_add_func ("/document/one-edit-at-a-time", test_one_edit_at_a_time);
  g_test_add_func ("/document/awaited-job-ends-once", test_awaited_job_ends_once);
  g_test_add_func ("/document/source-ends-on-main-thread", test_source_ends_on_main_thread);
}
