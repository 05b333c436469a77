/* Puts text on pixels. Each run is rasterised once per size, and stamped from then on. Not thread-safe. */
#pragma once

#include "render/fonts.h"

typedef struct _GraftLettering GraftLettering;

GraftLettering *graft_lettering_new (void);
void graft_lettering_free (GraftLettering *lettering);

/** Draws in the current source, from the pixel nearest to (@x, @baseline). @width: the run's, unscaled */
void graft_lettering_stamp (GraftLettering *lettering, cairo_t *cr, GraftFont font, const char *text,
                            double width, double scale, double x, double baseline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftLettering, graft_lettering_free)
