#include "app/transform/panel.h"

#include "app/shell/widgets.h"
#include "app/transform/change-list.h"
#include "app/transform/decisions.h"
#include "app/transform/outcome.h"
#include "app/transform/trial.h"

/* Typing on restarts the wait. */
#define TYPING_PAUSE_MS 250
#define PROGRESS_INTERVAL_MS 100
#define MAX_OPEN_CHOICES 3

struct _GraftTransformPanel
{
  AdwBin parent_instance;
  GtkLabel *title, *introduction, *doing;
  GraftFields *fields, *choices, *proof;
  GtkExpander *choices_expander;
  GraftOutcome *outcome;
  GraftChangeList *changes;
  GtkWidget *working;
  GtkProgressBar *progress;
  GtkButton *apply;

  GraftWorkspace *workspace;
  const GraftTransformForm *form; /* %NULL for @lines */
  char *lines;
  GraftInputs *inputs; /* nullable: came with @lines */
  GraftDecisions *decisions;
  gboolean follows_edit; /* then the user is at work on the canvas, whose selection is theirs */
  guint pause, ticker;
  GraftTrial *trial;

  GraftStep *step; /* nullable: what Apply commits */
  GraftVerdictKind verdict;
};

G_DEFINE_FINAL_TYPE (GraftTransformPanel, graft_transform_panel, ADW_TYPE_BIN)

static void preview (GraftTransformPanel *self);

static GraftDocument *
get_document (GraftTransformPanel *self)
{
  return graft_workspace_get_document (self->workspace);
}

static void
update_apply (GraftTransformPanel *self)
{
  gboolean needs_consent = self->step != NULL && self->step->refusal != NULL;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "transform.apply",
                                 self->step != NULL && !graft_document_is_busy (get_document (self)));
  gtk_button_set_label (self->apply, needs_consent ? _ ("_Apply Unverified") : _ ("_Apply"));
  graft_widget_set_css_class (GTK_WIDGET (self->apply), "suggested-action", !needs_consent);
  graft_widget_set_css_class (GTK_WIDGET (self->apply), "destructive-action", needs_consent);
}

static void
stop_work (GraftTransformPanel *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_handle_id (&self->ticker, g_source_remove);
  g_clear_pointer (&self->trial, graft_trial_free);
  g_clear_pointer (&self->step, graft_step_free);
}

/* The last verdict is hidden at once, since it is about something else now. */
static void
show_working (GraftTransformPanel *self, gboolean working)
{
  gtk_widget_set_visible (self->working, working);
  gtk_widget_set_visible (GTK_WIDGET (self->outcome), !working);
  update_apply (self);
}

static void
reveal_node (GraftTransformPanel *self, GraftId node)
{
  if (graft_model_get_node (graft_document_get_model (get_document (self)), node) == NULL)
    return;
  graft_document_select_node (get_document (self), node);
  graft_document_reveal_selection (get_document (self));
}

static void
show_choices (GraftTransformPanel *self, const GraftReport *report)
{
  gboolean was_shown = gtk_widget_get_visible (GTK_WIDGET (self->choices));

  graft_decisions_offer (self->decisions, report);
  if (!was_shown)
    gtk_expander_set_expanded (self->choices_expander, report->choices->len <= MAX_OPEN_CHOICES);
}

static void
on_tried (GraftStep *tried, gpointer data)
{
  GraftTransformPanel *self = data;
  g_autoptr (GraftStep) step = tried;
  const GraftReport *last = step->reports->len > 0 ? step->reports->pdata[step->reports->len - 1] : NULL;

  stop_work (self);
  /* The edit took away what a decision was about. */
  if (self->follows_edit && g_error_matches (step->refusal, GRAFT_ERROR, GRAFT_ERROR_NOT_FOUND)
      && graft_decisions_forget (self->decisions))
    {
      preview (self);
      return;
    }
  self->verdict = graft_outcome_show_step (self->outcome, step);
  graft_change_list_show (self->changes, step->reports);
  if (last != NULL)
    show_choices (self, last);
  if (step->model != NULL)
    self->step = g_steal_pointer (&step);
  else if (last != NULL && !self->follows_edit)
    reveal_node (self, last->culprit);
  show_working (self, FALSE);
}

static gboolean
show_progress (gpointer data)
{
  GraftTransformPanel *self = data;
  double fraction;
  g_autofree char *doing = graft_trial_dup_progress (self->trial, &fraction);

  gtk_label_set_text (self->doing, doing);
  if (fraction < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, fraction);
  return G_SOURCE_CONTINUE;
}

static char *
write_lines (GraftTransformPanel *self, GError **error)
{
  const GraftModel *model = graft_document_get_model (get_document (self));
  g_autofree char *lines = NULL;
  GString *whole;

  graft_fields_begin (self->fields);
  lines = self->form != NULL ? self->form->write (
              self->fields, model, graft_document_get_model_shapes (get_document (self)), error)
                             : g_strdup (self->lines);
  graft_fields_end (self->fields);
  if (lines == NULL)
    return NULL;
  whole = g_string_new (g_strchomp (lines));
  graft_decisions_write (self->decisions, model, whole);
  return g_string_free (whole, FALSE);
}

static void
preview (GraftTransformPanel *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *lines = write_lines (self, &error);

  stop_work (self);
  if (lines != NULL)
    self->trial =
        graft_trial_start (lines, self->proof, self->inputs, graft_document_get_model (get_document (self)),
                           graft_document_get_model_shapes (get_document (self)), on_tried, self, &error);
  if (self->trial != NULL)
    {
      self->ticker = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
      show_progress (self);
    }
  else
    {
      graft_outcome_show_hint (self->outcome, error->message);
      graft_change_list_show (self->changes, NULL);
    }
  show_working (self, self->trial != NULL);
}

static gboolean
on_pause_over (gpointer data)
{
  GraftTransformPanel *self = data;

  self->pause = 0;
  preview (self);
  return G_SOURCE_REMOVE;
}

static void
on_changed (GraftTransformPanel *self)
{
  stop_work (self);
  self->follows_edit = FALSE;
  self->pause = g_timeout_add (TYPING_PAUSE_MS, on_pause_over, self);
  show_working (self, TRUE);
}

static void
on_toggled (GraftTransformPanel *self, const GraftNodeChange *change)
{
  graft_decisions_toggle (self->decisions, change);
  on_changed (self);
}

static void
on_picked (GraftTransformPanel *self, const GraftNodeChange *change)
{
  reveal_node (self, change->node);
}

static void
on_model_changed (GraftTransformPanel *self)
{
  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  graft_change_list_show (self->changes, NULL);
  on_changed (self);
  self->follows_edit = TRUE;
}

static void
on_reloaded (GraftTransformPanel *self)
{
  graft_decisions_forget (self->decisions);
}

static void
set_docked (GraftTransformPanel *self, gboolean docked)
{
  GtkWidget *slot = gtk_widget_get_parent (GTK_WIDGET (self));

  for (GtkWidget *child = gtk_widget_get_first_child (slot); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    gtk_widget_set_visible (child, (child == GTK_WIDGET (self)) == docked);
  if (docked)
    g_action_group_change_action_state (G_ACTION_GROUP (self->workspace), "show-inspector",
                                        g_variant_new_boolean (TRUE));
}

static void
close_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftTransformPanel *self = GRAFT_TRANSFORM_PANEL (widget);

  stop_work (self);
  gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (self->workspace)));
  set_docked (self, FALSE);
  graft_change_list_show (self->changes, NULL);
}

static void
apply_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftTransformPanel *self = GRAFT_TRANSFORM_PANEL (widget);
  GraftStep *step = g_steal_pointer (&self->step);
  g_autofree char *done =
      g_strdup_printf ("%s · %s", step->description, graft_verdict_kind_get_title (self->verdict));

  close_action (widget, NULL, NULL);
  graft_decisions_forget (self->decisions);
  graft_fields_reset (self->fields);
  graft_document_commit (get_document (self), step);
  graft_workspace_toast_undo (self->workspace, done);
}

/* Consent to an unverified result takes the button that says so. */
static void
on_enter (GraftTransformPanel *self)
{
  if (self->step != NULL && self->step->refusal == NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "transform.apply", NULL);
}

static void
present (GraftTransformPanel *self, const char *title, const char *introduction)
{
  gtk_label_set_text (self->title, title);
  graft_label_show_text (self->introduction, introduction);
  graft_change_list_show (self->changes, NULL);
  self->follows_edit = FALSE;
  set_docked (self, TRUE);
  preview (self);
  if (!gtk_widget_get_visible (GTK_WIDGET (self->fields))
      || !gtk_widget_child_focus (GTK_WIDGET (self->fields), GTK_DIR_TAB_FORWARD))
    gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}

static void
start_afresh (GraftTransformPanel *self, const GraftTransformForm *form, const char *lines)
{
  self->form = form;
  g_free (self->lines);
  self->lines = g_strdup (lines);
  g_clear_pointer (&self->inputs, graft_inputs_free);
  graft_decisions_forget (self->decisions);
  graft_fields_reset (self->fields);
}

void
graft_transform_panel_open (GraftTransformPanel *self, const GraftTransformForm *form, GVariant *fields)
{
  g_autofree const char **words = fields != NULL ? g_variant_get_bytestring_array (fields, NULL) : NULL;

  if (form != self->form || fields != NULL)
    start_afresh (self, form, NULL);
  for (guint i = 0; words != NULL && words[i] != NULL && words[i + 1] != NULL; i += 2)
    graft_fields_set (self->fields, words[i], words[i + 1]);
  present (self, _ (form->title), _ (form->introduction));
}

void
graft_transform_panel_open_lines (GraftTransformPanel *self, const char *title, const char *lines,
                                  const GraftInputs *inputs)
{
  start_afresh (self, NULL, lines);
  self->inputs = inputs != NULL ? graft_inputs_copy (inputs) : NULL;
  present (self, title, "");
}

GraftTransformPanel *
graft_transform_panel_new (GraftWorkspace *workspace)
{
  GraftTransformPanel *self = g_object_new (GRAFT_TYPE_TRANSFORM_PANEL, "visible", FALSE, NULL);
  GraftDocument *document = graft_workspace_get_document (workspace);

  self->workspace = workspace;
  graft_workspace_add_widget (workspace, GRAFT_SLOT_INSPECTOR, GTK_WIDGET (self));
  g_signal_connect_object (document, "model-changed", G_CALLBACK (on_model_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "reloaded", G_CALLBACK (on_reloaded), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "state-changed", G_CALLBACK (update_apply), self, G_CONNECT_SWAPPED);
  return self;
}

static void
graft_transform_panel_dispose (GObject *object)
{
  GraftTransformPanel *self = GRAFT_TRANSFORM_PANEL (object);

  stop_work (self);
  g_clear_pointer (&self->decisions, graft_decisions_free);
  g_clear_pointer (&self->lines, g_free);
  g_clear_pointer (&self->inputs, graft_inputs_free);
  G_OBJECT_CLASS (graft_transform_panel_parent_class)->dispose (object);
}

/* Something else may keep a closed window alive, and no worker should go on for it. */
static void
graft_transform_panel_unrealize (GtkWidget *widget)
{
  stop_work (GRAFT_TRANSFORM_PANEL (widget));
  GTK_WIDGET_CLASS (graft_transform_panel_parent_class)->unrealize (widget);
}

static void
graft_transform_panel_class_init (GraftTransformPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_transform_panel_dispose;
  widget_class->unrealize = graft_transform_panel_unrealize;
  g_type_ensure (GRAFT_TYPE_FIELDS);
  g_type_ensure (GRAFT_TYPE_OUTCOME);
  g_type_ensure (GRAFT_TYPE_CHANGE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/transform-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, title);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, introduction);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, doing);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, fields);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, choices);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, proof);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, choices_expander);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, outcome);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, changes);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, working);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, progress);
  gtk_widget_class_bind_template_child (widget_class, GraftTransformPanel, apply);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_enter);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);
  gtk_widget_class_install_action (widget_class, "transform.apply", NULL, apply_action);
  gtk_widget_class_install_action (widget_class, "transform.close", NULL, close_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "transform.close", NULL);
}

static void
graft_transform_panel_init (GraftTransformPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->decisions = graft_decisions_new (self->choices);
}
