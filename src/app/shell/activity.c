#include "app/shell/activity.h"

#include "app/document/text.h"

#define POLL_MS 100
/* Quick work is not worth a flash of the bar. */
#define SHOW_AFTER_US (300 * G_TIME_SPAN_MILLISECOND)

struct _GraftActivity
{
  GraftJob job;
  char *title;
  gint64 began;
  GraftActivityBar *bar; /* nullable */

  GMutex lock; /* for what the worker writes: */
  double fraction;
  char *detail;
};

struct _GraftActivityBar
{
  AdwBin parent_instance;

  GtkLabel *title;
  GtkLabel *detail;
  GtkProgressBar *progress;

  GQueue activities;
  guint poll_source;
  gboolean shut;
};

G_DEFINE_FINAL_TYPE (GraftActivityBar, graft_activity_bar, ADW_TYPE_BIN)

static void
note_progress (double fraction, const char *detail, gpointer data)
{
  GraftActivity *activity = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&activity->lock);

  activity->fraction = fraction;
  if (detail != NULL && g_strcmp0 (detail, activity->detail) != 0)
    {
      g_free (activity->detail);
      activity->detail = g_strdup (detail);
    }
}

GraftActivity *
graft_activity_new (const char *title)
{
  GraftActivity *activity = g_new0 (GraftActivity, 1);

  activity->job = (GraftJob){ g_cancellable_new (), note_progress, activity };
  activity->title = graft_display_name (title);
  activity->began = g_get_monotonic_time ();
  activity->fraction = -1;
  g_mutex_init (&activity->lock);
  return activity;
}

const GraftJob *
graft_activity_get_job (GraftActivity *activity)
{
  return &activity->job;
}

static void
show_activity (GraftActivityBar *self, GraftActivity *activity)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&activity->lock);
  g_autofree char *detail = graft_display_name (activity->detail != NULL ? activity->detail : "");

  gtk_label_set_text (self->title, activity->title);
  gtk_label_set_text (self->detail,
                      g_cancellable_is_cancelled (activity->job.cancellable) ? _ ("Cancelling…") : detail);
  if (activity->fraction < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, activity->fraction);
}

static gboolean
update (gpointer data)
{
  GraftActivityBar *self = data;
  GraftActivity *oldest = g_queue_peek_head (&self->activities);
  gboolean shown = oldest != NULL && g_get_monotonic_time () - oldest->began >= SHOW_AFTER_US;

  gtk_widget_set_visible (GTK_WIDGET (self), shown);
  if (shown)
    show_activity (self, oldest);
  if (oldest == NULL)
    g_clear_handle_id (&self->poll_source, g_source_remove);
  return G_SOURCE_CONTINUE;
}

void
graft_activity_end (GraftActivity *activity)
{
  if (activity->bar != NULL)
    {
      g_queue_remove (&activity->bar->activities, activity);
      update (activity->bar);
    }
  g_object_unref (activity->job.cancellable);
  g_mutex_clear (&activity->lock);
  g_free (activity->detail);
  g_free (activity->title);
  g_free (activity);
}

void
graft_activity_bar_add (GraftActivityBar *self, GraftActivity *activity)
{
  if (self->shut)
    {
      g_cancellable_cancel (activity->job.cancellable);
      return;
    }
  activity->bar = self;
  g_queue_push_tail (&self->activities, activity);
  if (self->poll_source == 0)
    self->poll_source = g_timeout_add (POLL_MS, update, self);
}

gboolean
graft_activity_bar_is_idle (GraftActivityBar *self)
{
  return g_queue_is_empty (&self->activities);
}

void
graft_activity_bar_shut (GraftActivityBar *self)
{
  GraftActivity *activity;

  self->shut = TRUE;
  g_clear_handle_id (&self->poll_source, g_source_remove);
  while ((activity = g_queue_pop_head (&self->activities)) != NULL)
    {
      activity->bar = NULL;
      g_cancellable_cancel (activity->job.cancellable);
    }
}

static void
cancel_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftActivity *oldest = g_queue_peek_head (&GRAFT_ACTIVITY_BAR (widget)->activities);

  if (oldest != NULL)
    g_cancellable_cancel (oldest->job.cancellable);
}

static void
graft_activity_bar_dispose (GObject *object)
{
  graft_activity_bar_shut (GRAFT_ACTIVITY_BAR (object));
  G_OBJECT_CLASS (graft_activity_bar_parent_class)->dispose (object);
}

static void
graft_activity_bar_class_init (GraftActivityBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_activity_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/activity-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftActivityBar, title);
  gtk_widget_class_bind_template_child (widget_class, GraftActivityBar, detail);
  gtk_widget_class_bind_template_child (widget_class, GraftActivityBar, progress);
  gtk_widget_class_install_action (widget_class, "activity.cancel", NULL, cancel_action);
}

static void
graft_activity_bar_init (GraftActivityBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
