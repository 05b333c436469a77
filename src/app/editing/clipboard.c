#include "app/editing/clipboard.h"

#include "app/editing/actions.h"
#include "app/editing/announce.h"
#include "app/shell/window-job.h"
#include "edit/selection.h"
#include "line/line.h"
#include "transform/compose/model-word.h"
#include "transform/compose/paste.h"

#define MIME_TYPE "application/x-graft-nodes"

static gboolean
copy_nodes (GraftWorkspace *workspace, const GPtrArray *nodes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = graft_copy_nodes (
      nodes, graft_document_get_model_shapes (graft_workspace_get_document (workspace)), &error);
  g_autoptr (GdkContentProvider) content =
      bytes != NULL ? gdk_content_provider_new_for_bytes (MIME_TYPE, bytes) : NULL;

  if (content == NULL)
    graft_workspace_show_error (workspace, _ ("Cannot Copy These Nodes"), error);
  return content != NULL
         && gdk_clipboard_set_content (gtk_widget_get_clipboard (GTK_WIDGET (workspace)), content);
}

static void
copy_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (graft_workspace_get_document (workspace));
  g_autofree char *text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Copied %u node", "Copied %u nodes", nodes->len), nodes->len);

  if (copy_nodes (workspace, nodes))
    graft_workspace_toast (workspace, text);
}

static void
cut_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (graft_workspace_get_document (workspace));

  if (copy_nodes (workspace, nodes))
    graft_editing_apply (workspace, graft_editing_write_deletion (nodes, FALSE));
}

/* Returns: (transfer full): the line that pastes after the selected value, or the selected nodes' last result
 */
static char *
write_paste (GraftDocument *document, GBytes *bytes)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (document);
  g_autoptr (GPtrArray) results = nodes->len > 1 ? graft_selection_list_outputs (nodes) : g_ptr_array_new ();
  const GraftValue *value =
      results->len > 0 ? results->pdata[results->len - 1] : graft_editing_get_subject (document);
  g_autofree char *after = graft_line_value_word (value);
  g_autofree char *word = graft_model_word_for_bytes (bytes);

  return graft_line_for_graph ("paste", graft_document_get_graph (document), word,
                               value != NULL ? "--after" : NULL, after, NULL);
}

static void
select_new_nodes (GraftDocument *document)
{
  GraftId first = graft_document_get_last_step (document)->node;
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (GraftId));

  GRAFT_FOR_EACH_NODE (node, graft_document_get_graph (document))
    if (first != 0 && node->id >= first && !graft_node_is (node, "Constant"))
      g_array_append_val (ids, node->id);
  graft_document_select_nodes (document, (const GraftId *) ids->data, ids->len);
  graft_document_reveal_selection (document);
}

static void
on_pasted (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  g_autoptr (GError) error = NULL;

  if (!graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    {
      graft_workspace_show_error (window_job->workspace, _ ("Cannot Paste"), error);
      return;
    }
  select_new_nodes (GRAFT_DOCUMENT (document));
  graft_editing_announce (window_job->workspace);
}

static void
on_read (GObject *memory, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  GraftDocument *document = graft_workspace_get_document (window_job->workspace);
  const GraftJob *job = window_job->job;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *line = NULL;

  if (g_output_stream_splice_finish (G_OUTPUT_STREAM (memory), result, &error) < 0
      || !graft_job_check (job, &error))
    {
      graft_workspace_show_error (window_job->workspace, _ ("Cannot Paste"), error);
      return;
    }
  bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
  line = write_paste (document, bytes);
  graft_document_apply_async (document, line, job, on_pasted, g_steal_pointer (&window_job));
}

static void
on_opened (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftWindowJob) window_job = data;
  GCancellable *cancellable = window_job->job->cancellable;
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) stream =
      gdk_clipboard_read_finish (GDK_CLIPBOARD (clipboard), result, NULL, &error);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();

  if (stream == NULL)
    graft_workspace_show_error (window_job->workspace, _ ("Cannot Paste"), error);
  else
    g_output_stream_splice_async (memory, stream,
                                  G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                                  G_PRIORITY_DEFAULT, cancellable, on_read, g_steal_pointer (&window_job));
}

static void
paste_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftWindowJob *window_job = graft_window_job_new (workspace, _ ("Pasting"));

  gdk_clipboard_read_async (gtk_widget_get_clipboard (workspace), (const char *[]){ MIME_TYPE, NULL },
                            G_PRIORITY_DEFAULT, window_job->job->cancellable, on_opened, window_job);
}

static void
update_paste (GraftWorkspace *workspace)
{
  GdkContentFormats *formats = gdk_clipboard_get_formats (gtk_widget_get_clipboard (GTK_WIDGET (workspace)));

  if (!graft_workspace_is_closed (workspace))
    graft_workspace_enable_action (workspace, "paste",
                                   gdk_content_formats_contain_mime_type (formats, MIME_TYPE)
                                       && !graft_document_is_busy (graft_workspace_get_document (workspace)));
}

void
graft_editing_attach_clipboard (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "copy", copy_action },
                                          { "cut", cut_action },
                                          { "paste", paste_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Copy nodes with their weights"),
                                "<Control>c", "win.copy");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Cut nodes"), "<Control>x", "win.cut");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Paste after the selection"),
                                "<Control>v", "win.paste");
  g_signal_connect_object (gtk_widget_get_clipboard (GTK_WIDGET (workspace)), "changed",
                           G_CALLBACK (update_paste), workspace, G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_document (workspace), "state-changed",
                           G_CALLBACK (update_paste), workspace, G_CONNECT_SWAPPED);
  update_paste (workspace);
}
