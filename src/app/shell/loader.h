/* Reads a model and infers its shapes on a thread. It needs no GTK, so it can start before GTK does. */
#pragma once

#include "app/shell/job-bar.h"

#define GRAFT_TYPE_LOADER (graft_loader_get_type ())
G_DECLARE_FINAL_TYPE (GraftLoader, graft_loader, GRAFT, LOADER, GObject)

/** Starts at once, and emits `done`, `void (GraftLoader *)`, from the main loop. */
GraftLoader *graft_loader_new (const char *path);
const char *graft_loader_get_path (GraftLoader *self);
/** Returns: (transfer none): valid until graft_loader_finish() */
GraftWindowJob *graft_loader_get_job (GraftLoader *self);

/** Blocks for at most @timeout. Returns: whether it is done */
gboolean graft_loader_wait (GraftLoader *self, GTimeSpan timeout);
/** Once, when it is done. Returns: (transfer full) */
GraftDocument *graft_loader_finish (GraftLoader *self, GError **error);
