#include "app/editing/prompt.h"

#include "app/document/text.h"
#include "app/editing/announce.h"
#include "app/editing/offer-list.h"
#include "app/editing/widgets.h"
#include "app/shell/window-job.h"

#define GRAFT_TYPE_PROMPT (graft_prompt_get_type ())
G_DECLARE_FINAL_TYPE (GraftPrompt, graft_prompt, GRAFT, PROMPT, AdwWindow)

struct _GraftPrompt
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkButton *confirm;
  GtkCheckButton *check;
  GtkLabel *hint;
  GraftOfferList *offers;
  GtkGrid *grid;
  GtkLabel *status;

  const GraftPromptForm *form;
  GraftPromptSubject subject;
  GtkEditable *entries[GRAFT_PROMPT_MAX_FIELDS];
  guint field;                /* the one that the offers are for */
  GraftWindowJob *window_job; /* while applying */
};

G_DEFINE_FINAL_TYPE (GraftPrompt, graft_prompt, ADW_TYPE_WINDOW)

static void
on_applied (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftPrompt) self = data;
  g_autoptr (GraftWindowJob) window_job = g_steal_pointer (&self->window_job);
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    {
      if (self->form->finish != NULL)
        self->form->finish (GRAFT_DOCUMENT (document));
      gtk_window_destroy (GTK_WINDOW (self));
      graft_editing_announce (window_job->workspace);
    }
  else if (!g_cancellable_is_cancelled (window_job->job->cancellable))
    {
      graft_editing_set_status (self->status, error->message, "error");
      gtk_widget_set_visible (GTK_WIDGET (self->status), TRUE);
    }
}

static GraftAnswers
get_answers (GraftPrompt *self)
{
  GraftAnswers answers = { graft_workspace_get_document (graft_workspace_of (GTK_WIDGET (self))),
                           self->subject, .is_checked = gtk_check_button_get_active (self->check),
                           .field = self->field };
  const char *text = gtk_editable_get_text (self->entries[self->field]);
  glong position = MIN (gtk_editable_get_position (self->entries[self->field]), g_utf8_strlen (text, -1));

  for (guint i = 0; i < GRAFT_PROMPT_MAX_FIELDS && self->entries[i] != NULL; i++)
    answers.texts[i] = gtk_editable_get_text (self->entries[i]);
  answers.cursor = g_utf8_offset_to_pointer (text, position) - text;
  return answers;
}

static void
suggest (GraftPrompt *self)
{
  GraftAnswers answers;
  GraftOffers *offers;

  if (self->form->suggest == NULL || !gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  answers = get_answers (self);
  offers = self->form->suggest (&answers);
  graft_editing_set_status (self->hint, offers->hint != NULL ? offers->hint : "", "");
  gtk_widget_set_visible (GTK_WIDGET (self->hint), offers->hint != NULL);
  graft_offer_list_set (self->offers, offers, self->entries[self->field]);
}

static void
on_typed (GraftPrompt *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->status), FALSE);
  suggest (self);
}

static void
on_focus_moved (GraftPrompt *self)
{
  GtkWidget *focus = gtk_root_get_focus (GTK_ROOT (self));

  for (guint i = 0; focus != NULL && i < GRAFT_PROMPT_MAX_FIELDS && self->entries[i] != NULL; i++)
    if (i != self->field && gtk_widget_is_ancestor (focus, GTK_WIDGET (self->entries[i])))
      {
        self->field = i;
        suggest (self);
      }
}

/* The arrows move through the offers while the typing goes on. Tab completes where it has no field to go to.
 */
static gboolean
on_key (GraftPrompt *self, guint key)
{
  if (self->form->suggest == NULL)
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Tab || key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    return graft_offer_list_choose (self->offers, key == GDK_KEY_Tab && self->entries[1] == NULL);
  if (key != GDK_KEY_Down && key != GDK_KEY_Up)
    return GDK_EVENT_PROPAGATE;
  graft_offer_list_step (self->offers, key == GDK_KEY_Down ? 1 : -1);
  return GDK_EVENT_STOP;
}

static void
confirm_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftPrompt *self = GRAFT_PROMPT (widget);
  GraftWorkspace *workspace = graft_workspace_of (widget);
  GraftAnswers answers = get_answers (self);
  g_autofree char *recipe = self->form->write (&answers);

  if (self->window_job != NULL || recipe == NULL)
    return;

  self->window_job = graft_window_job_new (workspace, _ ("Applying"));
  graft_document_apply_async (answers.document, recipe, self->window_job->job, on_applied,
                              g_object_ref (self));
}

static gboolean
graft_prompt_close_request (GtkWindow *window)
{
  GraftPrompt *self = GRAFT_PROMPT (window);

  if (self->window_job != NULL)
    g_cancellable_cancel (self->window_job->job->cancellable);
  return GTK_WINDOW_CLASS (graft_prompt_parent_class)->close_request (window);
}

static void
graft_prompt_class_init (GraftPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  GTK_WINDOW_CLASS (klass)->close_request = graft_prompt_close_request;
  g_type_ensure (GRAFT_TYPE_OFFER_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/prompt.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, confirm);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, grid);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, status);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, check);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, hint);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, offers);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
  gtk_widget_class_bind_template_callback (widget_class, on_typed);
  gtk_widget_class_install_action (widget_class, "prompt.confirm", NULL, confirm_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_prompt_init (GraftPrompt *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
graft_prompt_present (GraftWorkspace *workspace, const GraftPromptForm *form,
                      const GraftPromptSubject *subject, const char *const *texts)
{
  GraftPrompt *self =
      g_object_new (GRAFT_TYPE_PROMPT, "transient-for", workspace, "title", _ (form->title), NULL);
  g_autofree char *subtitle = graft_display_name (subject->subtitle);

  self->form = form;
  adw_window_title_set_subtitle (self->heading, subtitle);
  self->subject = (GraftPromptSubject){ NULL, subject->node, subject->input };
  gtk_check_button_set_label (self->check, form->check != NULL ? _ (form->check) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->check), form->check != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->offers), form->suggest != NULL);
  gtk_button_set_label (self->confirm, _ (form->confirm));
  for (guint i = 0; i < GRAFT_PROMPT_MAX_FIELDS && form->fields[i][0] != NULL; i++)
    {
      GtkWidget *entry =
          g_object_new (GTK_TYPE_ENTRY, "text", texts != NULL ? texts[i] : "", "placeholder-text",
                        form->fields[i][1], "hexpand", TRUE, "activates-default", TRUE, NULL);

      graft_editing_add_field (self->grid, i, _ (form->fields[i][0]), entry);
      self->entries[i] = GTK_EDITABLE (entry);
      g_signal_connect_object (entry, "changed", G_CALLBACK (on_typed), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (entry, "notify::cursor-position", G_CALLBACK (suggest), self,
                               G_CONNECT_SWAPPED);
    }
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entries[0]));
  g_signal_connect (self, "notify::focus-widget", G_CALLBACK (on_focus_moved), NULL);
  suggest (self);
}
