#include "app/simplify/transform-dialog.h"

#include "app/document/text.h"
#include "app/shell/errand.h"
#include "app/simplify/counts-table.h"

#define PULSE_MS 100
#define WIDTH 500
#define MAX_HEIGHT 620
/* What the border takes where there is no compositor. */
#define FRAME 12

struct _GraftTransformDialog
{
  AdwWindow parent_instance;
  GtkStack *pages;
  GtkWidget *header, *setup_page, *working_page, *result_page, *consent;
  GtkButton *dismiss, *confirm;
  GtkLabel *introduction, *failure, *activity, *headline, *verdict;
  GtkProgressBar *progress;
  AdwBin *table;

  GtkWidget *form;
  char *(*write_recipe) (GtkWidget *form);
  GraftErrand *errand; /* while the transform runs */
  GraftModel *before;
  gboolean unverified;
  gboolean closed;
  guint pulse_source;
};

G_DEFINE_FINAL_TYPE (GraftTransformDialog, graft_transform_dialog, ADW_TYPE_WINDOW)

static GraftWorkspace *
get_workspace (GraftTransformDialog *self)
{
  return GRAFT_WORKSPACE (gtk_window_get_transient_for (GTK_WINDOW (self)));
}

/* A window that is on screen does not follow its contents by itself. */
static void
fit_to_page (GraftTransformDialog *self)
{
  int header, page;

  gtk_widget_measure (self->header, GTK_ORIENTATION_VERTICAL, -1, NULL, &header, NULL, NULL);
  gtk_widget_measure (GTK_WIDGET (self->pages), GTK_ORIENTATION_VERTICAL, WIDTH - FRAME, NULL, &page, NULL,
                      NULL);
  gtk_window_set_default_size (GTK_WINDOW (self), WIDTH, MIN (header + page + FRAME, MAX_HEIGHT));
}

static void
show_page (GraftTransformDialog *self, GtkWidget *page)
{
  gtk_stack_set_visible_child (self->pages, page);
  /* Work may end at once, and a resize that is still under way would undo the next. */
  if (page != self->working_page)
    fit_to_page (self);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "transform.confirm", page == self->setup_page);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "transform.apply-unverified", page == self->setup_page);
}

static void
show_failure (GraftTransformDialog *self, const GError *error)
{
  g_autofree char *message = graft_display_text (error->message);

  gtk_label_set_text (self->failure, message);
  gtk_widget_set_visible (GTK_WIDGET (self->failure),
                          !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
  gtk_widget_set_visible (self->consent, g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_UNVERIFIED));
  show_page (self, self->setup_page);
}

/* Returns: (transfer full): what @step has to say besides the counts, which get a table of their own */
static char *
dup_verdict (const GraftStep *step, const GraftSimplifyReport *counts)
{
  g_autofree char *table = graft_simplify_report_to_string (counts);
  g_autoptr (GString) text = g_string_new (step->report);

  g_string_replace (text, table, "", 1);
  return graft_display_text (g_strstrip (text->str));
}

static void
show_result (GraftTransformDialog *self, const GraftStep *step)
{
  g_autoptr (GraftSimplifyReport) counts = graft_simplify_report_new (self->before, step->model);
  g_autofree char *verdict = dup_verdict (step, counts);
  g_autofree char *headline = counts->before == counts->after
                                  ? g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "Still %'u Operator",
                                                                  "Still %'u Operators", counts->after),
                                                     counts->after)
                                  : g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "From %'u to %'u Operator",
                                                                  "From %'u to %'u Operators", counts->after),
                                                     counts->before, counts->after);

  gtk_label_set_text (self->headline, headline);
  gtk_label_set_text (self->verdict, verdict);
  gtk_widget_add_css_class (GTK_WIDGET (self->verdict), self->unverified ? "warning" : "success");
  adw_bin_set_child (self->table, graft_counts_table_new (counts));
  gtk_widget_set_visible (GTK_WIDGET (self->table), adw_bin_get_child (self->table) != NULL);

  gtk_button_set_label (self->dismiss, _ ("_Undo"));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->dismiss), "transform.undo");
  gtk_button_set_label (self->confirm, _ ("_Done"));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->confirm), "window.close");
  show_page (self, self->result_page);
  gtk_widget_grab_focus (GTK_WIDGET (self->confirm));
}

static void
on_applied (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftTransformDialog) self = data;
  g_autoptr (GraftErrand) errand = g_steal_pointer (&self->errand);
  g_autoptr (GError) error = NULL;
  gboolean applied = graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error);
  const GraftStep *step = applied ? graft_document_get_last_step (GRAFT_DOCUMENT (document)) : NULL;

  g_clear_handle_id (&self->pulse_source, g_source_remove);
  if (!self->closed && applied)
    show_result (self, step);
  else if (!self->closed)
    show_failure (self, error);
  else if (applied)
    /* It was done before Cancel reached it. */
    graft_workspace_toast_undo (errand->workspace, step->description);
  g_clear_pointer (&self->before, graft_model_unref);
}

static gboolean
pulse (gpointer data)
{
  GraftTransformDialog *self = data;

  gtk_progress_bar_pulse (self->progress);
  return G_SOURCE_CONTINUE;
}

static void
start (GraftTransformDialog *self, gboolean unverified)
{
  GraftDocument *document = graft_workspace_get_document (get_workspace (self));
  g_autofree char *lines = self->write_recipe (self->form);
  g_autofree char *recipe = g_strconcat (lines, unverified ? " --unverified" : "", NULL);

  self->unverified = unverified;
  self->before = graft_model_ref (graft_document_get_model (document));
  self->errand = graft_errand_new (get_workspace (self), gtk_label_get_text (self->activity));
  self->pulse_source = g_timeout_add (PULSE_MS, pulse, self);
  show_page (self, self->working_page);
  graft_document_apply_async (document, recipe, self->errand->job, on_applied, g_object_ref (self));
}

static void
confirm_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  start (GRAFT_TRANSFORM_DIALOG (widget), g_str_equal (name, "transform.apply-unverified"));
}

static void
undo_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_action_group_activate_action (G_ACTION_GROUP (get_workspace (GRAFT_TRANSFORM_DIALOG (widget))), "undo",
                                  NULL);
  gtk_window_close (GTK_WINDOW (widget));
}

/* However the dialog goes away, its work stops. */
static void
graft_transform_dialog_unrealize (GtkWidget *widget)
{
  GraftTransformDialog *self = GRAFT_TRANSFORM_DIALOG (widget);

  self->closed = TRUE;
  g_clear_handle_id (&self->pulse_source, g_source_remove);
  if (self->errand != NULL)
    g_cancellable_cancel (self->errand->job->cancellable);
  GTK_WIDGET_CLASS (graft_transform_dialog_parent_class)->unrealize (widget);
}

static void
graft_transform_dialog_class_init (GraftTransformDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unrealize = graft_transform_dialog_unrealize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/transform-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, header);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, pages);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, setup_page);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, working_page);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, result_page);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, consent);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, dismiss);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, confirm);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, introduction);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, failure);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, activity);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, headline);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, verdict);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, progress);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformDialog, table);
  gtk_widget_class_install_action (widget_class, "transform.confirm", NULL, confirm_action);
  gtk_widget_class_install_action (widget_class, "transform.apply-unverified", NULL, confirm_action);
  gtk_widget_class_install_action (widget_class, "transform.undo", NULL, undo_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_transform_dialog_init (GraftTransformDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
graft_transform_dialog_present (GraftWorkspace *workspace, const GraftTransformSetup *setup, GtkWidget *form)
{
  GraftTransformDialog *self =
      g_object_new (GRAFT_TYPE_TRANSFORM_DIALOG, "transient-for", workspace, "title", setup->title, NULL);

  self->form = form;
  self->write_recipe = setup->write_recipe;
  gtk_label_set_text (self->introduction, setup->introduction);
  gtk_label_set_text (self->activity, setup->activity);
  gtk_button_set_label (self->confirm, setup->confirm_label);
  if (form != NULL)
    gtk_box_insert_child_after (GTK_BOX (self->setup_page), form, GTK_WIDGET (self->introduction));
  show_page (self, self->setup_page);
  gtk_window_set_focus (GTK_WINDOW (self), GTK_WIDGET (self->confirm));
  gtk_window_present (GTK_WINDOW (self));
}
