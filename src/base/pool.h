/* Threads that share one loop. */
#pragma once

#include <glib.h>

typedef struct _GraftPool GraftPool;

/** Handles items @start to @end - 1. @worker is below graft_pool_get_size(), for per-thread scratch. */
typedef void (*GraftRangeFunc) (gint64 start, gint64 end, guint worker, gpointer user_data);

/** @threads: counts the calling thread; 0 means one for each core */
GraftPool *graft_pool_new (guint threads);
void graft_pool_free (GraftPool *pool);

/** @pool: (nullable): %NULL is the calling thread alone, here and below */
guint graft_pool_get_size (const GraftPool *pool);

/** Covers 0 to @count - 1 in pieces of at least @grain items, and returns when all are done. */
void graft_pool_for (GraftPool *pool, gint64 count, gint64 grain, GraftRangeFunc func, gpointer user_data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftPool, graft_pool_free)
