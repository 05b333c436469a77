#include "app/shell/transforming.h"

/* Names go as bytes, since they need not be UTF-8. */

void
graft_workspace_preview_lines (GraftWorkspace *workspace, const char *title, const char *lines)
{
  g_action_group_activate_action (G_ACTION_GROUP (workspace), "preview-lines",
                                  g_variant_new ("(s^ay)", title, lines));
}

void
graft_workspace_open_transform (GraftWorkspace *workspace, const char *form, const char *const *fields)
{
  g_action_group_activate_action (G_ACTION_GROUP (workspace), "open-transform",
                                  g_variant_new ("(s^aay)", form, fields));
}
