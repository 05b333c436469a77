/* Makes writers of one path take turns, across processes. */
#pragma once

#include "base/job.h"

typedef struct _GraftWriteLock GraftWriteLock;

/**
 * Waits for the turn. A folder that allows no lock gives one that holds nobody up.
 *
 * Returns: (transfer full): %NULL only if @job is cancelled
 */
GraftWriteLock *graft_write_lock_take (const char *path, const GraftJob *job, GError **error);
void graft_write_lock_release (GraftWriteLock *lock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftWriteLock, graft_write_lock_release)
