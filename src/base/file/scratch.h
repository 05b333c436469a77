/* One nameless file in the user's cache folder, for data too large to keep in memory. Safe on any thread. */
#pragma once

#include "base/error.h"

/** @offset: (out). Returns: %FALSE if there is no such file, or no room in it */
gboolean graft_scratch_put (gconstpointer data, gsize length, guint64 *offset);
gboolean graft_scratch_read (guint64 offset, gsize length, gpointer data, GError **error);
/** Gives the space back. */
void graft_scratch_release (guint64 offset, gsize length);
