/* A scene's boxes, edges and groups as JSON. */
#pragma once

#include "layout/scene.h"

/** Returns: (transfer full): @scene must be of @model */
char *graft_geometry_to_json (const GraftModel *model, const GraftScene *scene);
