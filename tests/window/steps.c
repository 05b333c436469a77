/* Steps and questions that the tests of several features share. */
#include "app/canvas/canvas.h"
#include "support/model-text.h"
#include "window/harness.h"

void
ui_choose (const char *list, const char *item)
{
  ui_click (list);
  ui_click (item);
}

void
ui_click_tool (const char *path)
{
  g_auto (GStrv) items = g_strsplit (path, "/", -1);

  ui_click ("Tools");
  for (guint i = 0; items[i] != NULL; i++)
    ui_click (items[i]);
}

void
ui_open_transform (const char *path)
{
  ui_click_tool (path);
  ui_find ("apply");
}

void
ui_apply_transform (GraftWorkspace *workspace)
{
  ui_click ("Apply");
  UI_WAIT_UNTIL (graft_document_is_modified (ui_document ()));
  ui_wait_idle (workspace);
}

void
ui_click_node (GraftWorkspace *workspace, const char *name, int button)
{
  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);
  GraftId id = test_node (graft_document_get_model (graft_workspace_get_document (workspace)), name)->id;
  graphene_rect_t box;

  ui_wait_idle (workspace);
  graft_canvas_reveal_node (canvas, id);
  ui_wait_idle (workspace);
  g_assert_true (graft_canvas_locate_node (canvas, id, &box));
  /* On the title, since the rows below it are its constants. */
  ui_click_at (GTK_WIDGET (canvas), box.origin.x + box.size.width / 2, box.origin.y + 10, button);
  ui_wait_idle (workspace);
}

const char *
ui_get_selected_name (GraftDocument *document)
{
  const GraftNode *node = graft_document_get_selected_node (document);

  return node != NULL ? node->name : "";
}

guint
ui_count_edits (void)
{
  return graft_history_get_position (graft_document_get_history (ui_document ()));
}

void
ui_assert_shape (const GraftModel *model, GraftRole role, guint index, const char *want)
{
  g_autofree char *got = graft_info_shape_to_string (graft_graph_get_entry (model->graph, role, index)->type);

  g_assert_cmpstr (got, ==, want);
}
