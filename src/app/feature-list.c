#include "app/feature-list.h"

#include "app/canvas/canvas.h"
#include "app/editing/editing.h"
#include "app/inspector/inspector.h"
#include "app/navigation/navigation.h"
#include "app/preview/preview.h"
#include "app/problems/problems.h"
#include "app/transform/actions.h"

static void
attach_all (GraftWorkspace *workspace)
{
  /* The canvas comes first; sidebar pages and menu items stand in this order. */
  graft_canvas_attach (workspace);
  graft_inspector_attach (workspace);
  graft_navigation_attach (workspace);
  graft_problems_attach (workspace);
  graft_transform_attach (workspace);
  graft_editing_attach (workspace);
  graft_preview_attach (workspace);
}

const GraftFeatures graft_features = { attach_all, graft_editing_offer_recovery };
