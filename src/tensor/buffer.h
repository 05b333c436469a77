/* Memory for tensor data, counted so that a model too large for the machine is refused, not killed. */
#pragma once

#include <glib.h>

/** Whether so many bytes would fit beside the buffers in use. */
gboolean graft_buffer_fits (gsize size);
/** Returns: (nullable): undefined bytes; %NULL if they would not fit */
gpointer graft_buffer_alloc (gsize size);
/** For sizes that the caller knows to be modest; never %NULL. */
gpointer graft_buffer_alloc_small (gsize size);
void graft_buffer_free (gpointer data, gsize size);
/** Counts memory that was allocated elsewhere as in use, or with a negative @change as free again. */
void graft_buffer_count (gssize change);
