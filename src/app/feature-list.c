#include "app/feature-list.h"

#include "app/canvas/canvas.h"
#include "app/editing/editing.h"
#include "app/inspector/inspector.h"

void
graft_features_attach (GraftWorkspace *workspace)
{
  /* The canvas comes first; sidebar pages and menu items stand in this order. */
  graft_canvas_attach (workspace);
  graft_inspector_attach (workspace);
  graft_editing_attach (workspace);
}
