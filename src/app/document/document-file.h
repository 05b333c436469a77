/* A document and its file: saving, noticing that someone else wrote it, and reading it again. */
#pragma once

#include "app/document/document.h"

/** Call on the thread that loaded @model, so that a small file is known by its contents from the start. */
void graft_document_prepare_file (const GraftModel *model, const GraftJob *job);

/** Looks at the file now, where the monitor may be late. Returns: whether someone else has written it */
gboolean graft_document_check_file (GraftDocument *self);
/** The same on a thread, since telling a change from a new date means reading the file. */
void graft_document_check_file_soon (GraftDocument *self);
/** The last answer to that. */
gboolean graft_document_is_changed_on_disk (GraftDocument *self);

/** On success @path is the document's path, and all that the weights are read from. */
void graft_document_save_async (GraftDocument *self, const char *path, const GraftJob *job,
                                GAsyncReadyCallback callback, gpointer user_data);
/** Returns: (transfer full): a line for each thing to know about data files; %NULL on failure */
char *graft_document_save_finish (GraftDocument *self, GAsyncResult *result, GError **error);

/** Reads the file again and applies the steps after position @from to it, all or nothing. */
void graft_document_reload_async (GraftDocument *self, guint from, const GraftJob *job,
                                  GAsyncReadyCallback callback, gpointer user_data);
gboolean graft_document_reload_finish (GraftDocument *self, GAsyncResult *result, GError **error);
