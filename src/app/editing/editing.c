#include "app/editing/editing.h"

#include "app/editing/actions.h"
#include "app/editing/clipboard.h"
#include "app/editing/history-page.h"
#include "app/editing/journal-keeper.h"
#include "app/editing/pointing.h"
#include "app/editing/prompts.h"
#include "app/editing/recipe-files.h"

void
graft_editing_attach (GraftWorkspace *workspace)
{
  graft_workspace_add_sidebar_page (workspace, "history", _ ("History"), graft_history_page_new);
  graft_editing_attach_prompts (workspace);
  graft_editing_attach_recipe_files (workspace);
  graft_editing_attach_clipboard (workspace);
  graft_editing_attach_actions (workspace);
  graft_editing_attach_canvas (workspace);
  graft_editing_attach_journal (workspace);
  graft_editing_attach_recovery (workspace);
}
