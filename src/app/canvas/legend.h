/* Says what the colours of tinted nodes mean. */
#pragma once

#include "app/canvas/canvas.h"

#define GRAFT_TYPE_LEGEND (graft_legend_get_type ())
G_DECLARE_FINAL_TYPE (GraftLegend, graft_legend, GRAFT, LEGEND, GtkBox)

/** @legend: (nullable): %NULL hides it */
void graft_legend_show (GraftLegend *self, const GraftCanvasLegend *legend);
