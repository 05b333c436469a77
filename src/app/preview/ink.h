/* What the widgets that draw tensors share. */
#pragma once

#include <gtk/gtk.h>

/** Makes @widget's text colour, faded to @alpha, the source. */
void graft_ink_use_text (GtkWidget *widget, cairo_t *cr, double alpha);
void graft_ink_use_accent (GtkWidget *widget, cairo_t *cr, double alpha);
/** @argb: as in GraftPicture */
void graft_ink_use_colour (cairo_t *cr, guint32 argb, double alpha);

/** Draws @text centred on @y, with its left end at @x for an @align of 0 and its right end for 1. */
void graft_ink_write (cairo_t *cr, PangoLayout *layout, const char *text, double x, double y, double align);
