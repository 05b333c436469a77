/* Measures and draws the runs of a picture's texts, from any thread.
 *
 * Latin text is a sum of cached advances, since a large graph has thousands of distinct labels and
 * shaping each would take longer than the layout. Other scripts go through Pango. */
#pragma once

#include "layout/text.h"

#include <cairo.h>

/** Loads the fonts now, which the first use would otherwise do. */
void graft_fonts_prepare (void);

/** A GraftMeasureFunc. */
double graft_fonts_measure (GraftFont font, const char *text);
double graft_fonts_get_size (GraftFont font);

/**
 * Draws @text from the current point, which is on its baseline.
 *
 * @outlines: fills the letters as shapes, which places them exactly where pixels would round them
 */
void graft_fonts_draw (cairo_t *cr, GraftFont font, const char *text, gboolean outlines);
