/* The Problems page of the sidebar. */
#include "app/problems/problems-private.h"

#include "app/shell/widgets.h"

/* Rows are made this many at a time, since wrapped text is slow to lay out. */
#define ROWS_AT_ONCE 40

#define GRAFT_TYPE_PROBLEMS_PAGE (graft_problems_page_get_type ())
G_DECLARE_FINAL_TYPE (GraftProblemsPage, graft_problems_page, GRAFT, PROBLEMS_PAGE, AdwBin)

struct _GraftProblemsPage
{
  AdwBin parent_instance;

  GtkStack *stack;
  GtkLabel *summary, *verdict, *progress, *target_title;
  GtkWidget *all_clear, *fix_all, *retarget;
  GtkMenuButton *target;
  GtkListBox *list;
  GtkScrolledWindow *scroller;
  GraftProblemSet *set;
  GtkWidget *open_row; /* nullable */
  int n_rows;
  guint scroll_tick;
};

G_DEFINE_FINAL_TYPE (GraftProblemsPage, graft_problems_page, ADW_TYPE_BIN)

static void
add_rows (GraftProblemsPage *self, int count)
{
  while (self->n_rows < count && graft_problem_set_get (self->set, self->n_rows) != NULL)
    gtk_list_box_append (self->list, graft_problem_row_new (self->set, self->n_rows++));
}

static void
on_edge_reached (GraftProblemsPage *self, GtkPositionType edge)
{
  if (edge == GTK_POS_BOTTOM)
    add_rows (self, self->n_rows + ROWS_AT_ONCE);
}

/* Runs two frames after a row opens, when it has its new size. */
static gboolean
scroll_to_open_row (GtkWidget *widget, GdkFrameClock *clock, gpointer frames)
{
  GraftProblemsPage *self = GRAFT_PROBLEMS_PAGE (widget);
  graphene_rect_t bounds;

  if (++*(int *) frames < 2)
    return G_SOURCE_CONTINUE;
  self->scroll_tick = 0;
  if (self->open_row != NULL && gtk_widget_compute_bounds (self->open_row, GTK_WIDGET (self->list), &bounds))
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (self->scroller), bounds.origin.y,
                               bounds.origin.y + bounds.size.height + 12);
  return G_SOURCE_REMOVE;
}

/* A lone problem needs no choosing. */
static void
open_current (GraftProblemsPage *self)
{
  int current = graft_problem_set_get_current (self->set);
  int opened = graft_problem_set_get_findings (self->set)->len == 1 ? 0 : current;

  add_rows (self, opened + 1);
  if (self->open_row != NULL)
    graft_problem_row_set_open (self->open_row, FALSE);
  self->open_row = opened >= 0 ? GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, opened)) : NULL;
  if (self->open_row == NULL)
    return;
  graft_problem_row_set_open (self->open_row, TRUE);
  if (current >= 0)
    gtk_list_box_select_row (self->list, GTK_LIST_BOX_ROW (self->open_row));
  if (self->scroll_tick == 0)
    self->scroll_tick =
        gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_to_open_row, g_new0 (int, 1), g_free);
}

/* The arrow keys only select, so this makes them go to the problem as a click does. */
static void
on_row_selected (GraftProblemsPage *self, GtkListBoxRow *row)
{
  if (row != NULL && gtk_list_box_row_get_index (row) != graft_problem_set_get_current (self->set))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.show-problem", "i", gtk_list_box_row_get_index (row));
}

static void
show_target (GraftProblemsPage *self)
{
  const GraftTarget *target = graft_problem_set_get_target (self->set);
  const GraftProblem *problem;
  guint n_mended = 0;

  for (int i = 0; (problem = graft_problem_set_get (self->set, i)) != NULL; i++)
    n_mended += g_strcmp0 (problem->action, "win.retarget") == 0;
  gtk_label_set_text (self->target_title, target != NULL ? target->title : _ ("No Target"));
  gtk_widget_set_visible (self->retarget, target != NULL && n_mended > 1);
}

static void
show_status (GraftProblemsPage *self)
{
  static const char *const progress[] = {
    [GRAFT_STAGE_CHECKING] = "",
    [GRAFT_STAGE_READING] = N_ ("Reading the weights…"),
    [GRAFT_STAGE_UNREAD] = N_ ("The weights could not be read, since the file has changed."),
    [GRAFT_STAGE_DONE] = N_ ("Names, operators, types, shapes and weights are sound."),
  };
  GraftCheckStage stage = graft_problem_set_get_stage (self->set);
  const GPtrArray *findings = graft_problem_set_get_findings (self->set);
  g_autofree char *summary = graft_findings_dup_summary (findings);

  show_target (self);
  gtk_stack_set_visible_child_name (self->stack, findings->len > 0 ? "list" : "empty");
  gtk_label_set_text (self->summary, summary);
  gtk_label_set_text (self->verdict,
                      stage == GRAFT_STAGE_CHECKING ? _ ("Checking…") : _ ("No Problems Found"));
  gtk_label_set_text (self->progress, stage == GRAFT_STAGE_CHECKING ? "" : _ (progress[stage]));
  gtk_widget_set_opacity (self->all_clear, stage == GRAFT_STAGE_CHECKING ? 0 : 1);
  gtk_widget_set_visible (self->fix_all,
                          graft_problem_set_count_fixable (self->set, GRAFT_N_FINDING_CODES) > 1);
}

static void
refill (GraftProblemsPage *self)
{
  int wanted = MAX (self->n_rows, ROWS_AT_ONCE);

  self->open_row = NULL;
  graft_list_box_remove_rows (self->list, 0, G_MAXINT);
  self->n_rows = 0;
  add_rows (self, wanted);
  open_current (self);
  show_status (self);
}

GtkWidget *
graft_problems_page_new (GraftWorkspace *workspace)
{
  GraftProblemsPage *self = g_object_new (GRAFT_TYPE_PROBLEMS_PAGE, NULL);
  g_autoptr (GMenuModel) targets = graft_target_menu_new ();

  gtk_menu_button_set_menu_model (self->target, targets);
  self->set = g_object_ref (graft_problems_of (workspace));
  g_signal_connect_object (self->set, "changed", G_CALLBACK (refill), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->set, "stage-changed", G_CALLBACK (show_status), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->set, "current-changed", G_CALLBACK (open_current), self, G_CONNECT_SWAPPED);
  refill (self);
  return GTK_WIDGET (self);
}

static void
graft_problems_page_finalize (GObject *object)
{
  g_object_unref (GRAFT_PROBLEMS_PAGE (object)->set);
  G_OBJECT_CLASS (graft_problems_page_parent_class)->finalize (object);
}

static void
graft_problems_page_class_init (GraftProblemsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_problems_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/problems/problems-page.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, summary);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, verdict);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, progress);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, all_clear);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, fix_all);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, list);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, target);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, target_title);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, retarget);
  gtk_widget_class_bind_template_child (widget_class, GraftProblemsPage, scroller);
  gtk_widget_class_bind_template_callback (widget_class, on_edge_reached);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
graft_problems_page_init (GraftProblemsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
