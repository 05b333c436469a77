#include "app/preview/top-list.h"

#include "app/document/text.h"
#include "base/error.h"
#include "view/slice.h"

#include <math.h>

#define N_TOP_CLASSES 10
#define NAME_CHARS 14

static void
attach_figure (GtkGrid *grid, int column, int row, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0F, NULL);

  gtk_widget_add_css_class (label, row > 0 ? "numeric" : "dim-label");
  gtk_grid_attach (grid, label, column, row, 1, 1);
}

static GtkWidget *
new_name_label (const char *name)
{
  GtkLabel *label = GTK_LABEL (graft_name_label_new (name, NULL));

  gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_END);
  gtk_label_set_width_chars (label, (int) MIN (g_utf8_strlen (gtk_label_get_text (label), -1), NAME_CHARS));
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), gtk_label_get_text (label));
  return GTK_WIDGET (label);
}

/* One name too many, as for a background class, would shift them all. */
static gboolean
check_labels (GtkGrid *grid, const GraftTensor *scores, const GPtrArray *labels)
{
  g_autofree char *text = NULL;

  if (labels == NULL || labels->len == scores->count)
    return labels != NULL;
  text =
      g_strdup_printf (_ ("The %u class names do not fit %.0f scores."), labels->len, (double) scores->count);
  gtk_grid_attach (grid, graft_name_label_new (text, "warning"), 0, -1, 5, 1);
  return FALSE;
}

GtkWidget *
graft_top_list_new (const GraftTensor *scores, const GPtrArray *labels)
{
  GtkGrid *grid =
      g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 3, "name", "top-classes", NULL);
  GraftClassScore best[N_TOP_CLASSES];
  gboolean were_logits;
  guint count = graft_rank_classes (scores, N_TOP_CLASSES, best, &were_logits);
  gboolean is_named = check_labels (grid, scores, labels);

  attach_figure (grid, 0, 0, _ ("Class"));
  attach_figure (grid, 2, 0, _ ("Score"));
  attach_figure (grid, 3, 0, were_logits ? _ ("Softmax") : _ ("Share"));
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *index = g_strdup_printf ("%" G_GINT64_FORMAT, best[i].index);
      g_autofree char *score = graft_tensor_format_briefly (scores, best[i].index);
      g_autofree char *share = g_strdup_printf (_ ("%.1f%%"), 100 * best[i].probability);

      attach_figure (grid, 0, (int) i + 1, index);
      if (is_named)
        gtk_grid_attach (grid, new_name_label (labels->pdata[best[i].index]), 1, (int) i + 1, 1, 1);
      attach_figure (grid, 2, (int) i + 1, score);
      if (isnan (best[i].probability))
        continue;
      attach_figure (grid, 3, (int) i + 1, share);
      gtk_grid_attach (grid,
                       g_object_new (GTK_TYPE_PROGRESS_BAR, "fraction", best[i].probability, "hexpand", TRUE,
                                     "valign", GTK_ALIGN_CENTER, NULL),
                       4, (int) i + 1, 1, 1);
    }
  return GTK_WIDGET (grid);
}
