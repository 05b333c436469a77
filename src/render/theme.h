/* The colours of a picture. */
#pragma once

#include "ops/schema/schema.h"

#include <cairo.h>

/* 0xRRGGBB */
typedef guint32 GraftColor;

typedef struct
{
  gboolean dark;
  GraftColor background, body, border;
  GraftColor frame[2], frame_border; /* nested frames take turns */
  GraftColor text, faint_text, same_text, symbol, quantised;
  GraftColor wire, quiet_wire;
  GraftColor accent, error, warning, success;
} GraftTheme;

typedef struct
{
  GraftColor fill, border, text;
} GraftTitleColors;

const GraftTheme *graft_theme_get (gboolean dark);

/** Operators that compute stand out; those that only move data are pale. */
GraftTitleColors graft_theme_get_category (const GraftTheme *theme, GraftCategory category);
/** Colours for a title of any @fill, with text that can be read on it. */
GraftTitleColors graft_theme_get_solid (const GraftTheme *theme, GraftColor fill);
GraftTitleColors graft_theme_get_pale (const GraftTheme *theme, GraftColor hue);
/** @level: 0 to 1. The scale runs from light to dark, so it reads without telling hues apart. */
GraftColor graft_theme_get_level (double level);

/** @share: of @b, 0 to 1 */
GraftColor graft_color_mix (GraftColor a, GraftColor b, double share);
void graft_set_color (cairo_t *cr, GraftColor color, double alpha);
