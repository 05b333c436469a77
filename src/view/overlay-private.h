/* The two families of readings. */
#pragma once

#include "view/overlay.h"

/* Higher is likelier, and 0 does not suit. */
int graft_rate_rows (const GraftOverlayRequest *request, GraftReading reading);
int graft_rate_planes (const GraftOverlayRequest *request, GraftReading reading);

void graft_read_rows (const GraftOverlayRequest *request, GraftReading reading, GraftOverlay *overlay);
void graft_read_planes (const GraftOverlayRequest *request, GraftReading reading, GraftOverlay *overlay);

/** Returns: (nullable): another tensor with one float, or one integer, for each of @count things */
const GraftTensor *graft_find_column (const GraftOverlayRequest *request, gint64 count, gboolean of_floats);
