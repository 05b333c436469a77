#include "app/preview/summary.h"

#include "app/document/text.h"
#include "app/preview/ink.h"

#include <math.h>

#define HISTOGRAM_HEIGHT 52

/* The histogram */

typedef struct
{
  gint64 bins[GRAFT_PROBE_BINS];
  double min, max;
} Histogram;

/* Heights go by the square root, so that the spike of zeros after a Relu does not flatten the rest. */
static void
draw_histogram (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  const Histogram *histogram = user_data;
  gint64 tallest = 1;

  for (int i = 0; i < GRAFT_PROBE_BINS; i++)
    tallest = MAX (tallest, histogram->bins[i]);
  graft_ink_use_accent (GTK_WIDGET (area), cr, 0.85);
  for (int i = 0; i < GRAFT_PROBE_BINS; i++)
    {
      double bar = ceil ((height - 1) * sqrt ((double) histogram->bins[i] / tallest));
      int left = width * i / GRAFT_PROBE_BINS, right = width * (i + 1) / GRAFT_PROBE_BINS;

      cairo_rectangle (cr, left, height - 1 - bar, right - left, bar);
    }
  cairo_fill (cr);
  graft_ink_use_text (GTK_WIDGET (area), cr, 0.3);
  cairo_rectangle (cr, 0, height - 1, width, 1);
  if (histogram->min < 0 && histogram->max > 0)
    cairo_rectangle (cr, round (width * histogram->min / (histogram->min - histogram->max)), 0, 1, height);
  cairo_fill (cr);
}

static gboolean
describe_bin (GtkWidget *area, int x, int y, gboolean keyboard, GtkTooltip *tooltip,
              const Histogram *histogram)
{
  int bin = CLAMP (x * GRAFT_PROBE_BINS / MAX (gtk_widget_get_width (area), 1), 0, GRAFT_PROBE_BINS - 1);
  double step = (histogram->max - histogram->min) / GRAFT_PROBE_BINS;
  g_autofree char *text = g_strdup_printf (_ ("%.0f from %.4g to %.4g"), (double) histogram->bins[bin],
                                           histogram->min + bin * step, histogram->min + (bin + 1) * step);

  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static GtkWidget *
new_histogram (const GraftProbe *probe)
{
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", HISTOGRAM_HEIGHT, "has-tooltip",
                                  TRUE, "margin-bottom", 4, NULL);
  Histogram *histogram = g_new (Histogram, 1);

  *histogram = (Histogram){ .min = probe->stats.min, .max = probe->stats.max };
  memcpy (histogram->bins, probe->bins, sizeof probe->bins);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw_histogram, histogram, g_free);
  g_signal_connect (area, "query-tooltip", G_CALLBACK (describe_bin), histogram);
  graft_set_accessible_name (area, _ ("Histogram"));
  return area;
}

/* The figures */

typedef struct
{
  GtkGrid *grid;
  int row;
} Rows;

static GtkWidget *G_GNUC_PRINTF (3, 4) add_row (Rows *rows, const char *title, const char *format, ...)
{
  g_autofree char *text = NULL;
  GtkWidget *figure;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  figure = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0F, "hexpand", TRUE, NULL);
  gtk_widget_add_css_class (figure, "numeric");
  gtk_grid_attach (rows->grid, graft_name_label_new (title, "dim-label"), 0, rows->row, 1, 1);
  gtk_grid_attach (rows->grid, figure, 1, rows->row++, 1, 1);
  return figure;
}

static void
flag_if (GtkWidget *figure, gboolean alarming)
{
  if (alarming)
    gtk_widget_add_css_class (figure, "error");
}

static void
add_errors (Rows *rows, const GraftProbe *probe)
{
  const GraftDifference *difference = &probe->difference;
  GtkWidget *rule = g_object_new (GTK_TYPE_SEPARATOR, "margin-top", 3, "margin-bottom", 3, NULL);

  if (!difference->comparable)
    flag_if (add_row (rows, _ ("Reference"), "%s", _ ("another shape")), probe->is_at_fault);
  else
    {
      flag_if (add_row (rows, _ ("Absolute error"), "%.3g", difference->max_error), probe->is_at_fault);
      add_row (rows, _ ("Relative error"), "%.3g", difference->max_relative_error);
      if (isfinite (difference->sqnr_db))
        add_row (rows, _ ("Signal to noise"), _ ("%.1f dB"), difference->sqnr_db);
      if (!isnan (difference->cosine))
        add_row (rows, _ ("Cosine"), "%.6f", difference->cosine);
    }
  gtk_grid_attach (rows->grid, rule, 0, rows->row++, 2, 1);
}

GtkWidget *
graft_summary_widget_new (const GraftProbe *probe)
{
  Rows rows = { g_object_new (GTK_TYPE_GRID, "column-spacing", 8, "row-spacing", 1, "name", "statistics",
                              NULL) };
  const GraftStats *stats = &probe->stats;
  int digits = graft_dtype_is_float (probe->tensor->dtype) ? 6 : 12;

  if (probe->is_compared)
    add_errors (&rows, probe);
  if (stats->n_finite > 1)
    gtk_grid_attach (rows.grid, new_histogram (probe), 0, rows.row++, 2, 1);
  if (stats->n_finite > 0)
    {
      add_row (&rows, _ ("Minimum"), "%.*g", digits, stats->min);
      add_row (&rows, _ ("Maximum"), "%.*g", digits, stats->max);
      add_row (&rows, _ ("Mean"), "%.6g", stats->mean);
      add_row (&rows, _ ("Deviation"), "%.6g", stats->deviation);
      add_row (&rows, _ ("Zeros"), _ ("%.0f (%.3g%%)"), (double) stats->n_zeros,
               100.0 * stats->n_zeros / probe->tensor->count);
    }
  if (graft_dtype_is_float (probe->tensor->dtype))
    {
      flag_if (add_row (&rows, _ ("NaN"), "%" G_GINT64_FORMAT, stats->n_nan), stats->n_nan > 0);
      flag_if (add_row (&rows, _ ("Infinite"), "%" G_GINT64_FORMAT, stats->n_inf), stats->n_inf > 0);
    }
  add_row (&rows, _ ("Elements"), "%" G_GINT64_FORMAT, probe->tensor->count);
  return GTK_WIDGET (rows.grid);
}
