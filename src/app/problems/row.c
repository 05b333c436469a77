/* One problem in the list. */
#include "app/document/text.h"
#include "app/problems/problems-private.h"
#include "app/shell/widgets.h"
#include "check/trace.h"

#define BRIEF_LINES 2

#define GRAFT_TYPE_PROBLEM_ROW (graft_problem_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftProblemRow, graft_problem_row, GRAFT, PROBLEM_ROW, GtkListBoxRow)

struct _GraftProblemRow
{
  GtkListBoxRow parent_instance;

  GtkImage *icon;
  GtkLabel *title, *place, *message, *advice;
  GtkWidget *details, *paths, *fix, *fix_alike;
  GraftProblemSet *set;
  int index;
  gboolean has_details;
};

G_DEFINE_FINAL_TYPE (GraftProblemRow, graft_problem_row, GTK_TYPE_LIST_BOX_ROW)

static void
on_step_clicked (GtkWidget *button, gpointer id)
{
  GraftDocument *document = graft_workspace_get_document (graft_workspace_of (button));
  const GraftValue *value =
      graft_model_get_value (graft_document_get_model (document), GPOINTER_TO_UINT (id));

  if (value == NULL)
    return;
  graft_document_select_value (document, value->id);
  graft_document_reveal_selection (document);
}

static GtkWidget *
new_step (const GraftModel *model, const GraftTraceStep *step)
{
  g_autofree char *source = graft_trace_dup_source (model, step);
  g_autofree char *size = graft_dim_to_string (step->size);
  g_autofree char *shown = graft_display_name (source);
  GtkWidget *button = gtk_button_new (), *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *name = graft_name_label_new (source, NULL), *number = graft_name_label_new (size, "size");

  gtk_widget_set_hexpand (name, TRUE);
  gtk_label_set_ellipsize (GTK_LABEL (number),
                           graft_dim_is_int (step->size) ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), number);
  gtk_button_set_child (GTK_BUTTON (button), box);
  gtk_widget_add_css_class (button, "flat");
  gtk_widget_set_tooltip_text (button, shown);
  g_signal_connect (button, "clicked", G_CALLBACK (on_step_clicked), GUINT_TO_POINTER (step->value));
  return button;
}

static GtkWidget *
new_path (const GraftModel *model, const GArray *path)
{
  g_autofree char *heading = graft_trace_dup_heading (model, path);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0),
            *label = graft_name_label_new (heading, "caption-heading");

  gtk_widget_add_css_class (box, "size-path");
  gtk_box_append (GTK_BOX (box), label);
  for (guint i = 0; i < path->len; i++)
    gtk_box_append (GTK_BOX (box), new_step (model, &g_array_index (path, GraftTraceStep, i)));
  return box;
}

static void
offer_fixes (GraftProblemRow *self, const GraftProblem *problem)
{
  guint n_alike = problem->fix == GRAFT_FIX_QUICK
                      ? graft_problem_set_count_fixable (self->set, problem->finding->code)
                      : 0;
  g_autofree char *label = g_strdup_printf (_ ("Fix All %u Like This"), n_alike);

  gtk_widget_set_visible (self->fix, problem->fix != GRAFT_FIX_NONE || problem->action != NULL);
  gtk_button_set_label (GTK_BUTTON (self->fix), problem->fix_label != NULL ? problem->fix_label : "");
  if (problem->action == NULL)
    gtk_actionable_set_action_target (GTK_ACTIONABLE (self->fix), "i", self->index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->fix),
                                  problem->action != NULL ? problem->action : "win.fix-problem");
  gtk_widget_set_visible (self->fix_alike, n_alike > 1);
  gtk_button_set_label (GTK_BUTTON (self->fix_alike), label);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->fix_alike), "s",
                                    graft_finding_code_get_name (problem->finding->code));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->fix_alike), "win.fix-code");
}

void
graft_problem_row_set_open (GtkWidget *row, gboolean open)
{
  GraftProblemRow *self = GRAFT_PROBLEM_ROW (row);
  const GraftProblem *problem = graft_problem_set_get (self->set, self->index);

  gtk_label_set_lines (self->message, open ? -1 : BRIEF_LINES);
  gtk_label_set_ellipsize (self->message, open ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  gtk_widget_set_visible (self->details, open);
  if (!open || self->has_details)
    return;
  self->has_details = TRUE;
  graft_label_show_text (self->advice, problem->finding->advice);
  gtk_widget_set_visible (self->paths, problem->paths->len > 0);
  for (guint i = 0; i < problem->paths->len; i++)
    gtk_box_append (GTK_BOX (self->paths),
                    new_path (graft_problem_set_get_model (self->set), problem->paths->pdata[i]));
  offer_fixes (self, problem);
}

GtkWidget *
graft_problem_row_new (GraftProblemSet *set, int index)
{
  GraftProblemRow *self = g_object_new (GRAFT_TYPE_PROBLEM_ROW, NULL);
  const GraftProblem *problem = graft_problem_set_get (set, index);
  const GraftFinding *finding = problem->finding;
  const GraftNode *node = graft_model_get_node (graft_problem_set_get_model (set), finding->node);
  const GraftValue *value = graft_model_get_value (graft_problem_set_get_model (set), finding->value);
  g_autofree char *place = graft_display_name (node != NULL    ? graft_node_get_label (node)
                                               : value != NULL ? value->name
                                                               : "");
  gboolean is_error = finding->severity == GRAFT_SEVERITY_ERROR;

  self->set = g_object_ref (set);
  self->index = index;
  gtk_image_set_from_icon_name (self->icon, is_error ? "graft-error-symbolic" : "graft-warning-symbolic");
  gtk_widget_add_css_class (GTK_WIDGET (self->icon), is_error ? "error" : "warning");
  graft_set_accessible_name (GTK_WIDGET (self->icon), is_error ? _ ("Error") : _ ("Warning"));
  graft_label_show_text (self->title, problem->title != NULL ? problem->title
                                                             : graft_finding_code_get_title (finding->code));
  graft_label_show_text (self->place, place);
  graft_label_show_text (self->message, finding->message);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self), "i", index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self), "win.show-problem");
  graft_problem_row_set_open (GTK_WIDGET (self), FALSE);
  return GTK_WIDGET (self);
}

static void
graft_problem_row_finalize (GObject *object)
{
  g_object_unref (GRAFT_PROBLEM_ROW (object)->set);
  G_OBJECT_CLASS (graft_problem_row_parent_class)->finalize (object);
}

static void
graft_problem_row_class_init (GraftProblemRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_problem_row_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/problems/problem-row.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, icon);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, title);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, place);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, message);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, advice);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, details);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, paths);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, fix);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemRow, fix_alike);
}

static void
graft_problem_row_init (GraftProblemRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
