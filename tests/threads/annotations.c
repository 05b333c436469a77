/* Tells ThreadSanitizer what GLib's locks, counters and tasks order.
 *
 * GLib is not built with the sanitizer and locks with system calls of its own, so each handover between
 * threads would look like a race. Every function here states the promise of the one that it wraps, and no
 * more. */
#include <gio/gio.h>

void acquire (gconstpointer address) __asm__("__tsan_acquire");
void release (gconstpointer address) __asm__("__tsan_release");

#define WRAP(Result, name, ...)                                                                              \
  Result real_##name (__VA_ARGS__) __asm__("__real_g_" #name);                                               \
  Result wrap_##name (__VA_ARGS__) __asm__("__wrap_g_" #name);                                               \
  Result wrap_##name (__VA_ARGS__)

/* Locks */

WRAP (void, mutex_lock, GMutex *mutex)
{
  real_mutex_lock (mutex);
  acquire (mutex);
}

WRAP (void, mutex_unlock, GMutex *mutex)
{
  release (mutex);
  real_mutex_unlock (mutex);
}

WRAP (void, cond_wait, GCond *cond, GMutex *mutex)
{
  release (mutex);
  real_cond_wait (cond, mutex);
  acquire (mutex);
}

WRAP (gboolean, cond_wait_until, GCond *cond, GMutex *mutex, gint64 end)
{
  gboolean signalled;

  release (mutex);
  signalled = real_cond_wait_until (cond, mutex, end);
  acquire (mutex);
  return signalled;
}

/* Work that is done once */

WRAP (gboolean, once_init_enter, gpointer location)
{
  gboolean is_first = real_once_init_enter (location);

  acquire (location);
  return is_first;
}

WRAP (void, once_init_leave, gpointer location, gsize result)
{
  release (location);
  real_once_init_leave (location, result);
}

typedef struct
{
  GOnce *once;
  GThreadFunc func;
  gpointer data;
} OnceCall;

static gpointer
call_once (gpointer data)
{
  const OnceCall *call = data;
  gpointer result = call->func (call->data);

  release ((gconstpointer) &call->once->status);
  return result;
}

WRAP (gpointer, once_impl, GOnce *once, GThreadFunc func, gpointer data)
{
  gpointer result = real_once_impl (once, call_once, &(OnceCall){ once, func, data });

  acquire ((gconstpointer) &once->status);
  return result;
}

/* Whoever drops the last reference sees what the others did. */

WRAP (gboolean, atomic_ref_count_dec, gatomicrefcount *count)
{
  release (count);
  if (!real_atomic_ref_count_dec (count))
    return FALSE;
  acquire (count);
  return TRUE;
}

static _Thread_local GDestroyNotify box_clearer;

static void
clear_box (gpointer box)
{
  acquire (box);
  if (box_clearer != NULL)
    box_clearer (box);
}

WRAP (void, atomic_rc_box_release_full, gpointer box, GDestroyNotify clear)
{
  release (box);
  box_clearer = clear;
  real_atomic_rc_box_release_full (box, clear_box);
}

WRAP (void, object_unref, gpointer object)
{
  release (object);
  real_object_unref (object);
}

/* Queues */

WRAP (void, async_queue_push, GAsyncQueue *queue, gpointer item)
{
  release (queue);
  real_async_queue_push (queue, item);
}

WRAP (gpointer, async_queue_pop, GAsyncQueue *queue)
{
  gpointer item = real_async_queue_pop (queue);

  acquire (queue);
  return item;
}

WRAP (gpointer, async_queue_timeout_pop, GAsyncQueue *queue, guint64 timeout)
{
  gpointer item = real_async_queue_timeout_pop (queue, timeout);

  if (item != NULL)
    acquire (queue);
  return item;
}

/* Callbacks on another thread */

typedef struct
{
  gconstpointer order; /* what was released before the call */
  GCallback func;
  gpointer data;
  GDestroyNotify destroy; /* nullable */
} Call;

static Call *
call_new (gconstpointer order, GCallback func, gpointer data, GDestroyNotify destroy)
{
  Call *call = g_new (Call, 1);

  *call = (Call){ order != NULL ? order : call, func, data, destroy };
  release (call);
  return call;
}

static Call *
call_take_over (gpointer data)
{
  Call *call = data;

  acquire (call);
  acquire (call->order);
  return call;
}

static void
call_free (gpointer data)
{
  g_autofree Call *call = call_take_over (data);

  if (call->destroy != NULL)
    call->destroy (call->data);
}

static gboolean
run_idle (gpointer data)
{
  const Call *call = call_take_over (data);

  return ((GSourceFunc) (void (*) (void)) call->func) (call->data);
}

WRAP (guint, idle_add_full, int priority, GSourceFunc func, gpointer data, GDestroyNotify destroy)
{
  return real_idle_add_full (priority, run_idle, call_new (NULL, G_CALLBACK (func), data, destroy),
                             call_free);
}

static void
finish_task (GObject *source, GAsyncResult *task, gpointer data)
{
  g_autofree Call *call = call_take_over (data);

  acquire (task);
  if (call->func != NULL)
    ((GAsyncReadyCallback) call->func) (source, task, call->data);
  release (task);
}

WRAP (GTask *, task_new, gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback,
      gpointer data)
{
  return real_task_new (source, cancellable, finish_task, call_new (NULL, G_CALLBACK (callback), data, NULL));
}

WRAP (void, task_set_task_data, GTask *task, gpointer data, GDestroyNotify destroy)
{
  real_task_set_task_data (task, call_new (task, NULL, data, destroy), call_free);
}

WRAP (gpointer, task_get_task_data, GTask *task)
{
  const Call *call = real_task_get_task_data (task);

  return call != NULL ? call->data : NULL;
}

static void
run_task (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  acquire (task);
  ((GTaskThreadFunc) g_object_get_data (G_OBJECT (task), "worker")) (
      task, source, wrap_task_get_task_data (task), cancellable);
  release (task);
}

WRAP (void, task_run_in_thread, GTask *task, GTaskThreadFunc worker)
{
  g_object_set_data (G_OBJECT (task), "worker", (gpointer) worker);
  release (task);
  real_task_run_in_thread (task, run_task);
}

/* What was pushed earlier is seen by the pool's function, and all that it did by whoever frees the pool. */

static void
run_pooled (gpointer item, gpointer data)
{
  const Call *call = call_take_over (data);

  ((GFunc) call->func) (item, call->data);
  release (call);
}

WRAP (GThreadPool *, thread_pool_new, GFunc func, gpointer data, int size, gboolean exclusive, GError **error)
{
  return real_thread_pool_new (run_pooled, call_new (NULL, G_CALLBACK (func), data, NULL), size, exclusive,
                               error);
}

WRAP (gboolean, thread_pool_push, GThreadPool *pool, gpointer item, GError **error)
{
  release (pool->user_data);
  return real_thread_pool_push (pool, item, error);
}

WRAP (void, thread_pool_free, GThreadPool *pool, gboolean immediate, gboolean wait)
{
  gpointer call = pool->user_data;

  real_thread_pool_free (pool, immediate, wait);
  if (wait)
    call_free (call);
}
