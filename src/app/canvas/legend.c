#include "app/canvas/legend.h"

#include "app/document/text.h"
#include "render/paint.h"

#define SCALE_WIDTH 160
#define SWATCH_SIZE 12

struct _GraftLegend
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (GraftLegend, graft_legend, GTK_TYPE_BOX)

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer kind)
{
  const GraftTheme *theme = graft_canvas_get_theme ();

  for (int x = 0; x < width; x++)
    {
      graft_set_color (cr,
                       GPOINTER_TO_INT (kind) == GRAFT_TINT_LEVEL ? graft_theme_get_level ((double) x / width)
                       : GPOINTER_TO_INT (kind) == GRAFT_TINT_ALARM ? graft_theme_get (FALSE)->error
                                                                    : theme->frame_border,
                       1);
      cairo_rectangle (cr, x, 0, 1, height);
      cairo_fill (cr);
    }
}

static GtkWidget *
new_swatch (GraftTintKind kind, int width)
{
  GtkWidget *swatch =
      g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", width, "content-height", SWATCH_SIZE, "valign",
                    GTK_ALIGN_CENTER, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, GINT_TO_POINTER (kind), NULL);
  return swatch;
}

static void
add_row (GraftLegend *self, GtkWidget *start, const char *text, float alignment)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6),
            *label = graft_name_label_new (text, "caption");

  gtk_label_set_xalign (GTK_LABEL (label), alignment);
  gtk_widget_set_hexpand (label, TRUE);
  gtk_box_append (GTK_BOX (row), start);
  gtk_box_append (GTK_BOX (row), label);
  gtk_box_append (GTK_BOX (self), row);
}

void
graft_legend_show (GraftLegend *self, const GraftCanvasLegend *legend)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL;)
    gtk_box_remove (GTK_BOX (self), child);
  gtk_widget_set_visible (GTK_WIDGET (self), legend != NULL);
  if (legend == NULL)
    return;
  gtk_box_append (GTK_BOX (self), graft_name_label_new (legend->title, "caption-heading"));
  if (legend->low != NULL && legend->high != NULL)
    {
      gtk_box_append (GTK_BOX (self), new_swatch (GRAFT_TINT_LEVEL, SCALE_WIDTH));
      add_row (self, graft_name_label_new (legend->low, "caption"), legend->high, 1);
    }
  if (legend->alarm != NULL)
    add_row (self, new_swatch (GRAFT_TINT_ALARM, SWATCH_SIZE), legend->alarm, 0);
  if (legend->stale != NULL)
    add_row (self, new_swatch (GRAFT_TINT_STALE, SWATCH_SIZE), legend->stale, 0);
}

static void
graft_legend_class_init (GraftLegendClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "legend");
}

static void
graft_legend_init (GraftLegend *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_set_spacing (GTK_BOX (self), 4);
}
