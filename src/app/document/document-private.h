/* Shared by the files that make up GraftDocument. */
#pragma once

#include "app/document/document-file.h"

struct _GraftDocument
{
  GObject parent_instance;

  GraftHistory *history;
  GraftStep *last_step;
  GraftShapes *preview_shapes; /* %NULL without preview sizes */
  GHashTable *preview_sizes;
  guint generation;
  gboolean busy;

  GraftId graph;
  GArray *selected_nodes;
  GHashTable *selected_set;
  GraftId selected_value;
  GraftId selected_reader;
  guint selected_input;

  char *path;
  GraftModel *on_disk; /* with @path: what the file held when Graft last read or wrote it */
  GFileMonitor *monitor;
  GCancellable *remembering;
  guint n_looks_due;
  gboolean changed_on_disk;
  gboolean stale;
};

/** Returns: (transfer full) (nullable): a task that keeps the document busy until its work is ended;
 * %NULL, with an error for @callback, if it is busy already */
GTask *graft_document_begin_work (GraftDocument *self, GAsyncReadyCallback callback, gpointer user_data);
/** Returns: (transfer full) (nullable): the task's result */
gpointer graft_document_end_work (GraftDocument *self, GAsyncResult *result, GError **error);

/** Drops what the current model lacks from the selection. Returns: whether that was anything */
gboolean graft_document_prune_selection (GraftDocument *self);
void graft_document_forget_selection (GraftDocument *self);

void graft_document_set_file (GraftDocument *self, const char *path, const GraftModel *on_disk);
