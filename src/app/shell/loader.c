#include "app/shell/loader.h"

#include "app/document/document-file.h"
#include "model/io.h"
#include "render/fonts.h"

struct _GraftLoader
{
  GObject parent_instance;

  char *path;
  GraftWindowJob *window_job;
  GThread *thread;

  GMutex lock;
  GCond finished;
  gboolean done; /* the rest is the thread's until then */
  GraftModel *model;
  GraftShapes *shapes;
  GError *error;
};

G_DEFINE_FINAL_TYPE (GraftLoader, graft_loader, G_TYPE_OBJECT)

static void
graft_loader_finalize (GObject *object)
{
  GraftLoader *self = GRAFT_LOADER (object);

  g_thread_join (self->thread);
  g_clear_pointer (&self->window_job, graft_window_job_free);
  g_clear_pointer (&self->shapes, graft_shapes_unref);
  g_clear_pointer (&self->model, graft_model_unref);
  g_clear_error (&self->error);
  g_cond_clear (&self->finished);
  g_mutex_clear (&self->lock);
  g_free (self->path);
  G_OBJECT_CLASS (graft_loader_parent_class)->finalize (object);
}

static void
graft_loader_class_init (GraftLoaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_loader_finalize;
  g_signal_new ("done", GRAFT_TYPE_LOADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_loader_init (GraftLoader *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->finished);
}

static gboolean
emit_done (gpointer self)
{
  g_signal_emit_by_name (self, "done");
  return G_SOURCE_REMOVE;
}

static gpointer
load (gpointer data)
{
  GraftLoader *self = data;
  const GraftJob *job = self->window_job->job;

  self->model = graft_model_load (self->path, job, &self->error);
  if (self->model != NULL)
    {
      graft_document_prepare_file (self->model, job);
      self->shapes = graft_infer (self->model, NULL, job, &self->error);
      /* For the first picture. The first model is read while GTK starts. */
      graft_fonts_prepare ();
    }

  g_mutex_lock (&self->lock);
  self->done = TRUE;
  g_cond_signal (&self->finished);
  g_mutex_unlock (&self->lock);
  /* The thread's reference is dropped on the main thread. */
  g_idle_add_full (G_PRIORITY_DEFAULT, emit_done, self, g_object_unref);
  return NULL;
}

GraftLoader *
graft_loader_new (const char *path)
{
  GraftLoader *self = g_object_new (GRAFT_TYPE_LOADER, NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *title = g_strdup_printf (_ ("Opening %s"), name);

  self->path = g_strdup (path);
  self->window_job = graft_window_job_new (NULL, title);
  self->thread = g_thread_new ("loader", load, g_object_ref (self));
  return self;
}

const char *
graft_loader_get_path (GraftLoader *self)
{
  return self->path;
}

GraftWindowJob *
graft_loader_get_job (GraftLoader *self)
{
  return self->window_job;
}

gboolean
graft_loader_wait (GraftLoader *self, GTimeSpan timeout)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = g_get_monotonic_time () + timeout;

  while (!self->done && g_cond_wait_until (&self->finished, &self->lock, deadline))
    ;
  return self->done;
}

GraftDocument *
graft_loader_finish (GraftLoader *self, GError **error)
{
  g_clear_pointer (&self->window_job, graft_window_job_free);
  if (self->shapes == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return NULL;
    }
  return graft_document_new (self->model, self->shapes, self->path);
}
