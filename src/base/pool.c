#include "base/pool.h"

#include <stdatomic.h>

#define MAX_THREADS 256

/* Long enough to bridge the gap between two kernels, which a sleep and a wake-up would dominate. */
#define SPIN_MICROSECONDS 200

/* Several pieces for each thread even out a slow or late one. */
#define PIECES_PER_THREAD 4

typedef struct
{
  GraftRangeFunc func;
  gpointer user_data;
  gint64 count;
  gint64 pieces;
  _Atomic gint64 next_piece;
} Loop;

struct _GraftPool
{
  guint size;
  GPtrArray *threads; /* %NULL until a loop is worth sharing */
  atomic_uint started;
  atomic_bool busy;
  atomic_bool stopping;

  Loop *_Atomic loop;     /* on the caller's stack */
  atomic_uint generation; /* changes with each loop, and to stop */
  atomic_uint visitors;   /* threads that may be looking at @loop */
  atomic_uint sleepers;
  GMutex mutex;
  GCond changed;
};

typedef gboolean (*Condition) (GraftPool *pool, guint argument);

static gboolean
has_news (GraftPool *pool, guint seen_generation)
{
  return pool->generation != seen_generation;
}

static gboolean
is_deserted (GraftPool *pool, guint unused)
{
  return pool->visitors == 0;
}

static void
wait_until (GraftPool *pool, Condition holds, guint argument)
{
  gint64 deadline = g_get_monotonic_time () + SPIN_MICROSECONDS;

  while (g_get_monotonic_time () < deadline)
    if (holds (pool, argument))
      return;

  g_mutex_lock (&pool->mutex);
  pool->sleepers++;
  while (!holds (pool, argument))
    g_cond_wait (&pool->changed, &pool->mutex);
  pool->sleepers--;
  g_mutex_unlock (&pool->mutex);
}

static void
wake_sleepers (GraftPool *pool)
{
  if (pool->sleepers == 0)
    return;
  g_mutex_lock (&pool->mutex);
  g_cond_broadcast (&pool->changed);
  g_mutex_unlock (&pool->mutex);
}

static void
take_pieces (Loop *loop, guint worker)
{
  gint64 size = loop->count / loop->pieces, extra = loop->count % loop->pieces;

  for (gint64 piece; (piece = loop->next_piece++) < loop->pieces;)
    {
      gint64 start = piece * size + MIN (piece, extra);

      loop->func (start, start + size + (piece < extra), worker, loop->user_data);
    }
}

static gpointer
serve (gpointer data)
{
  GraftPool *pool = data;
  guint worker = ++pool->started;

  for (;;)
    {
      guint generation = pool->generation;
      Loop *loop;

      if (pool->stopping)
        return NULL;
      pool->visitors++;
      loop = pool->loop;
      if (loop != NULL)
        take_pieces (loop, worker);
      if (--pool->visitors == 0)
        wake_sleepers (pool);
      wait_until (pool, has_news, generation);
    }
}

/* If the system refuses a thread, the others do its share. */
static void
start_threads (GraftPool *pool)
{
  pool->threads = g_ptr_array_new ();
  for (guint i = 1; i < pool->size; i++)
    {
      GThread *thread = g_thread_try_new ("graft-kernel", serve, pool, NULL);

      if (thread != NULL)
        g_ptr_array_add (pool->threads, thread);
    }
}

GraftPool *
graft_pool_new (guint threads)
{
  GraftPool *pool = g_new0 (GraftPool, 1);

  pool->size = MIN (threads > 0 ? threads : g_get_num_processors (), MAX_THREADS);
  g_mutex_init (&pool->mutex);
  g_cond_init (&pool->changed);
  return pool;
}

void
graft_pool_free (GraftPool *pool)
{
  if (pool == NULL)
    return;
  if (pool->threads != NULL)
    {
      pool->stopping = TRUE;
      pool->generation++;
      wake_sleepers (pool);
      for (guint i = 0; i < pool->threads->len; i++)
        g_thread_join (g_ptr_array_index (pool->threads, i));
      g_ptr_array_unref (pool->threads);
    }
  g_mutex_clear (&pool->mutex);
  g_cond_clear (&pool->changed);
  g_free (pool);
}

guint
graft_pool_get_size (const GraftPool *pool)
{
  return pool != NULL ? pool->size : 1;
}

void
graft_pool_for (GraftPool *pool, gint64 count, gint64 grain, GraftRangeFunc func, gpointer user_data)
{
  gint64 size = graft_pool_get_size (pool);
  Loop loop = { func, user_data, count, MIN (count / MAX (grain, 1), size * PIECES_PER_THREAD) };

  if (count <= 0)
    return;
  /* A loop within a loop stays on its thread. */
  if (size == 1 || loop.pieces < 2 || atomic_exchange (&pool->busy, TRUE))
    {
      func (0, count, 0, user_data);
      return;
    }
  if (pool->threads == NULL)
    start_threads (pool);

  pool->loop = &loop;
  pool->generation++;
  wake_sleepers (pool);
  take_pieces (&loop, 0);
  pool->loop = NULL;
  wait_until (pool, is_deserted, 0);
  pool->busy = FALSE;
}
