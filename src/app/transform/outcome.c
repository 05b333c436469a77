#include "app/transform/outcome.h"

#include "app/document/text.h"
#include "app/shell/widgets.h"

#define MAX_COUNT_ROWS 12
#define MAX_SHOWN_OUTPUTS 4

struct _GraftOutcome
{
  AdwBin parent_instance;
  GtkWidget *card, *heading;
  GtkImage *sign;
  GtkLabel *title, *verdict, *limits, *tried;
  GtkExpander *samples;
  AdwBin *table;
};

G_DEFINE_FINAL_TYPE (GraftOutcome, graft_outcome, ADW_TYPE_BIN)

static void
append_lines (GString *text, const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf (text, "%s\n", (const char *) lines->pdata[i]);
}

static void
add_count (GtkGrid *grid, int row, const char *name, const char *before, const char *after, gboolean is_total)
{
  const char *const cells[] = { before, "→", after };
  GtkWidget *label = graft_name_label_new (name, is_total ? "heading" : NULL);

  gtk_widget_set_hexpand (label, TRUE);
  gtk_grid_attach (grid, label, 0, row, 1, 1);
  for (int i = 0; i < 3; i++)
    {
      GtkWidget *cell = g_object_new (GTK_TYPE_LABEL, "label", cells[i], "xalign", 1.0, NULL);

      gtk_widget_add_css_class (cell, i == 2 ? "numeric" : "dim-label");
      gtk_grid_attach (grid, cell, i + 1, row, 1, 1);
    }
}

static void
add_numbers (GtkGrid *grid, int row, const char *name, guint before, guint after, gboolean is_total)
{
  g_autofree char *first = g_strdup_printf ("%u", before), *second = g_strdup_printf ("%u", after);

  add_count (grid, row, name, first, second, is_total);
}

/* Returns: (transfer floating) (nullable) */
static GtkWidget *
build_counts (const GraftReport *report)
{
  g_autofree char *before = g_format_size (report->bytes_before),
                  *after = g_format_size (report->bytes_after);
  gboolean size_matters = graft_report_changes_size (report);
  GtkGrid *grid;
  int row = 0;

  if (report->operators->len == 0 && !size_matters)
    return NULL;
  grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 2, NULL);
  if (size_matters)
    add_count (grid, row++, _ ("Weights"), before, after, TRUE);
  add_numbers (grid, row++, _ ("All nodes"), report->nodes_before, report->nodes_after, TRUE);
  for (guint i = 0; !report->explains_changes && i < MIN (report->operators->len, MAX_COUNT_ROWS); i++)
    {
      const GraftOperatorChange *count = &g_array_index (report->operators, GraftOperatorChange, i);

      add_numbers (grid, row++, count->op_type, count->before, count->after, FALSE);
    }
  return GTK_WIDGET (grid);
}

static void
show_kind (GraftOutcome *self, GraftVerdictKind kind)
{
  const char *mood = kind <= GRAFT_VERDICT_VERIFIED ? "success"
                     : kind < GRAFT_VERDICT_REFUTED ? "warning"
                                                    : "error";

  gtk_widget_set_css_classes (self->card,
                              (const char *[]){ "verdict", graft_verdict_kind_get_name (kind), NULL });
  gtk_widget_set_css_classes (self->heading, (const char *[]){ mood, NULL });
  gtk_image_set_from_icon_name (self->sign, kind <= GRAFT_VERDICT_VERIFIED ? "object-select-symbolic"
                                            : kind < GRAFT_VERDICT_REFUTED ? "dialog-warning-symbolic"
                                                                           : "dialog-error-symbolic");
  gtk_label_set_text (self->title, graft_verdict_kind_get_title (kind));
  gtk_widget_set_visible (self->heading, TRUE);
}

GraftVerdictKind
graft_outcome_show_step (GraftOutcome *self, const GraftStep *step)
{
  g_autoptr (GraftVerdict) verdict = graft_verdict_new (GRAFT_VERDICT_UNCHANGED, NULL);
  g_autoptr (GString) limits = g_string_new (step->notes), tried = g_string_new (NULL);
  const GraftReport *last = NULL;

  for (guint i = 0; i < step->reports->len; i++)
    {
      last = step->reports->pdata[i];
      graft_verdict_merge (verdict, last->verdict);
      append_lines (limits, last->conditions);
      append_lines (limits, last->notes);
    }
  if (step->model == NULL)
    graft_verdict_set (verdict, GRAFT_VERDICT_REFUTED, "%s", step->refusal->message);
  append_lines (limits, verdict->unreached);
  append_lines (tried, verdict->tried);
  for (guint i = 0; i < verdict->outputs->len; i++)
    {
      g_autofree char *line = graft_verdict_describe_output (verdict, i);

      g_string_append_printf (verdict->is_approximate && i < MAX_SHOWN_OUTPUTS ? limits : tried, "%s\n",
                              line);
    }

  show_kind (self, verdict->kind);
  graft_label_show_text (self->verdict, verdict->summary);
  graft_label_show_text (self->limits, step->model != NULL ? limits->str : "");
  graft_label_show_text (self->tried, tried->str);
  gtk_widget_set_visible (GTK_WIDGET (self->samples), step->model != NULL && verdict->tried->len > 0);
  adw_bin_set_child (self->table, last != NULL && step->model != NULL ? build_counts (last) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->table), adw_bin_get_child (self->table) != NULL);
  return verdict->kind;
}

void
graft_outcome_show_hint (GraftOutcome *self, const char *text)
{
  gtk_widget_set_css_classes (self->card, (const char *[]){ "verdict", NULL });
  gtk_widget_set_visible (self->heading, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->samples), FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->table), FALSE);
  graft_label_show_text (self->verdict, text);
  graft_label_show_text (self->limits, "");
}

static void
graft_outcome_class_init (GraftOutcomeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/outcome.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, card);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, sign);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, title);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, verdict);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, limits);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, samples);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, tried);
  gtk_widget_class_bind_template_child (widget_class, GraftOutcome, table);
}

static void
graft_outcome_init (GraftOutcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
