/* How operators, values and groups look. */
#pragma once

#include "render/brush.h"

void graft_paint_box (GraftBrush *brush, const GraftBox *box);
void graft_paint_frame (GraftBrush *brush, const GraftFrame *frame);
/** Names a frame in letters that stay readable when the picture is far away. */
void graft_paint_distant_title (GraftBrush *brush, const GraftFrame *frame);
/** Its rectangle, or that of its chip. */
GraftRect graft_box_get_outline (const GraftBrush *brush, const GraftBox *box);
double graft_box_get_radius (const GraftBox *box);
