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
  const GraftColor colors[] = {
    [GRAFT_TINT_ALARM] = graft_theme_get (FALSE)->error,
    [GRAFT_TINT_STALE] = graft_canvas_get_theme ()->frame_border,
    [GRAFT_TINT_ADDED] = graft_theme_get (FALSE)->success,
    [GRAFT_TINT_REMOVED] = graft_theme_get (FALSE)->error,
    [GRAFT_TINT_CHANGED] = graft_theme_get (TRUE)->warning,
  };

  for (int x = 0; x < width; x++)
    {
      graft_set_color (cr,
                       GPOINTER_TO_INT (kind) == GRAFT_TINT_LEVEL ? graft_theme_get_level ((double) x / width)
                                                                  : colors[GPOINTER_TO_INT (kind)],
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

  const char *meanings[] = { NULL,          legend->alarm,   legend->stale,
                             legend->added, legend->removed, legend->changed };

  for (GraftTintKind kind = GRAFT_TINT_ALARM; kind <= GRAFT_TINT_CHANGED; kind++)
    if (meanings[kind] != NULL)
      add_row (self, new_swatch (kind, SWATCH_SIZE), meanings[kind], 0);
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
