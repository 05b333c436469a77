#include "app/document/text.h"
#include "app/shell/workspace-private.h"

#define POLL_MS 100
/* Quick work is not worth a flash of the bar. */
#define SHOW_AFTER_US (300 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GraftWindowJob public;
  GraftJob job;
  char *title;
  gint64 began;
  GraftJobBar *bar; /* nullable */

  GMutex lock; /* for what the worker writes: */
  double fraction;
  char *detail;
} Entry;

struct _GraftJobBar
{
  AdwBin parent_instance;

  GtkLabel *title;
  GtkLabel *detail;
  GtkProgressBar *progress;

  GQueue jobs;
  guint poll_source;
  gboolean shut;
};

G_DEFINE_FINAL_TYPE (GraftJobBar, graft_job_bar, ADW_TYPE_BIN)

static void
note_progress (double fraction, const char *detail, gpointer data)
{
  Entry *entry = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&entry->lock);

  entry->fraction = fraction;
  if (detail != NULL && g_strcmp0 (detail, entry->detail) != 0)
    {
      g_free (entry->detail);
      entry->detail = g_strdup (detail);
    }
}

GraftWindowJob *
graft_window_job_new (GraftWorkspace *workspace, const char *title)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->job = (GraftJob){ g_cancellable_new (), note_progress, entry };
  entry->public.job = &entry->job;
  entry->title = graft_display_name (title);
  entry->began = g_get_monotonic_time ();
  entry->fraction = -1;
  g_mutex_init (&entry->lock);
  if (workspace == NULL)
    return &entry->public;

  entry->public.workspace = g_object_ref (workspace);
  g_application_hold (g_application_get_default ());
  if (graft_workspace_is_closed (workspace))
    g_cancellable_cancel (entry->job.cancellable);
  else
    graft_job_bar_add (workspace->jobs, &entry->public);
  return &entry->public;
}

static void
show_entry (GraftJobBar *self, Entry *entry)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&entry->lock);
  g_autofree char *detail = graft_display_name (entry->detail != NULL ? entry->detail : "");

  gtk_label_set_text (self->title, entry->title);
  gtk_label_set_text (self->detail,
                      g_cancellable_is_cancelled (entry->job.cancellable) ? _ ("Cancelling…") : detail);
  if (entry->fraction < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, entry->fraction);
}

static gboolean
update (gpointer data)
{
  GraftJobBar *self = data;
  Entry *oldest = g_queue_peek_head (&self->jobs);
  gboolean shown = oldest != NULL && g_get_monotonic_time () - oldest->began >= SHOW_AFTER_US;

  gtk_widget_set_visible (GTK_WIDGET (self), shown);
  if (shown)
    show_entry (self, oldest);
  if (oldest == NULL)
    g_clear_handle_id (&self->poll_source, g_source_remove);
  return G_SOURCE_CONTINUE;
}

void
graft_window_job_free (GraftWindowJob *window_job)
{
  Entry *entry = (Entry *) window_job;

  if (entry->bar != NULL)
    {
      g_queue_remove (&entry->bar->jobs, entry);
      update (entry->bar);
    }
  if (window_job->workspace != NULL)
    {
      g_application_release (g_application_get_default ());
      g_object_unref (window_job->workspace);
    }
  g_object_unref (entry->job.cancellable);
  g_mutex_clear (&entry->lock);
  g_free (entry->detail);
  g_free (entry->title);
  g_free (entry);
}

void
graft_job_bar_add (GraftJobBar *self, GraftWindowJob *window_job)
{
  Entry *entry = (Entry *) window_job;

  if (self->shut)
    {
      g_cancellable_cancel (entry->job.cancellable);
      return;
    }
  entry->bar = self;
  g_queue_push_tail (&self->jobs, entry);
  if (self->poll_source == 0)
    self->poll_source = g_timeout_add (POLL_MS, update, self);
}

gboolean
graft_job_bar_is_idle (GraftJobBar *self)
{
  return g_queue_is_empty (&self->jobs);
}

void
graft_job_bar_shut (GraftJobBar *self)
{
  Entry *entry;

  self->shut = TRUE;
  g_clear_handle_id (&self->poll_source, g_source_remove);
  while ((entry = g_queue_pop_head (&self->jobs)) != NULL)
    {
      entry->bar = NULL;
      g_cancellable_cancel (entry->job.cancellable);
    }
}

static void
cancel_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  Entry *oldest = g_queue_peek_head (&GRAFT_JOB_BAR (widget)->jobs);

  if (oldest != NULL)
    g_cancellable_cancel (oldest->job.cancellable);
}

static void
graft_job_bar_dispose (GObject *object)
{
  graft_job_bar_shut (GRAFT_JOB_BAR (object));
  G_OBJECT_CLASS (graft_job_bar_parent_class)->dispose (object);
}

static void
graft_job_bar_class_init (GraftJobBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_job_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/job-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftJobBar, title);
  gtk_widget_class_bind_template_child (widget_class, GraftJobBar, detail);
  gtk_widget_class_bind_template_child (widget_class, GraftJobBar, progress);
  gtk_widget_class_install_action (widget_class, "job.cancel", NULL, cancel_action);
}

static void
graft_job_bar_init (GraftJobBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
