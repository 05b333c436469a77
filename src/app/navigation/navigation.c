#include "app/navigation/navigation.h"

#include "app/navigation/parts.h"

void
graft_navigation_attach (GraftWorkspace *workspace)
{
  graft_search_attach (workspace);
  graft_trail_attach (workspace);
  graft_breadcrumb_attach (workspace);
  graft_preview_sizes_attach (workspace);
}
