#include "app/preview/ink.h"

#include <math.h>

static void
set_faded (cairo_t *cr, const GdkRGBA *colour, double alpha)
{
  cairo_set_source_rgba (cr, colour->red, colour->green, colour->blue, colour->alpha * alpha);
}

void
graft_ink_use_text (GtkWidget *widget, cairo_t *cr, double alpha)
{
  GdkRGBA colour;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &colour);
  set_faded (cr, &colour, alpha);
}

void
graft_ink_use_accent (GtkWidget *widget, cairo_t *cr, double alpha)
{
  GdkRGBA colour;

  if (gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), "accent_bg_color", &colour))
    set_faded (cr, &colour, alpha);
  else
    graft_ink_use_text (widget, cr, alpha);
}

void
graft_ink_use_colour (cairo_t *cr, guint32 argb, double alpha)
{
  cairo_set_source_rgba (cr, (argb >> 16 & 0xff) / 255.0, (argb >> 8 & 0xff) / 255.0, (argb & 0xff) / 255.0,
                         alpha);
}

void
graft_ink_write (cairo_t *cr, PangoLayout *layout, const char *text, double x, double y, double align)
{
  int width, height;

  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, &height);
  cairo_move_to (cr, round (x - align * width), round (y - height / 2.0));
  pango_cairo_show_layout (cr, layout);
}
