#include "app/feature-list.h"

void
graft_features_attach (GraftWorkspace *workspace)
{
  /* The canvas comes first; sidebar pages and menu items stand in this order. */
}
