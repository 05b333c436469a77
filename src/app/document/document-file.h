/* A document and its file: saving, noticing that someone else wrote it, and reading it again. */
#pragma once

#include "app/document/document.h"
#include "app/document/file-stamp.h"

/** @stamp: of the file just before the model was read from it */
void graft_document_set_stamp (GraftDocument *self, const GraftFileStamp *stamp);

/** Looks at the file now, where the monitor may be late. Returns: whether someone else has written it */
gboolean graft_document_check_file (GraftDocument *self);
/** The last answer to that. */
gboolean graft_document_is_changed_on_disk (GraftDocument *self);

/** On success @path is the document's path. */
void graft_document_save_async (GraftDocument *self, const char *path, const GraftJob *job,
                                GAsyncReadyCallback callback, gpointer user_data);
gboolean graft_document_save_finish (GraftDocument *self, GAsyncResult *result, GError **error);

/** Reads the file again and applies the steps after position @from to it, all or nothing. */
void graft_document_reload_async (GraftDocument *self, guint from, const GraftJob *job,
                                  GAsyncReadyCallback callback, gpointer user_data);
gboolean graft_document_reload_finish (GraftDocument *self, GAsyncResult *result, GError **error);
