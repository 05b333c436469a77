/* A file that appears whole or not at all. Where the file system allows, it has no name until it is
 * done, so that not even a kill leaves anything behind. */
#pragma once

#include "base/file/input-file.h"
#include "base/job.h"

typedef struct _GraftOutputFile GraftOutputFile;

/** @expected_size: for progress. Returns: (transfer full) */
GraftOutputFile *graft_output_file_new (const char *path, guint64 expected_size, const GraftJob *job,
                                        GError **error);
/** Discards the file unless it was committed. */
void graft_output_file_free (GraftOutputFile *file);

/** @output: the GraftOutputFile, untyped so that this can serve as a callback */
gboolean graft_output_file_write (const GraftPayload *bytes, gpointer output, GError **error);
/** Waits until all of it is on the disk. */
gboolean graft_output_file_finish (GraftOutputFile *file, GError **error);
/** Marks a finished file as written for @owner, where the file system keeps such marks. */
void graft_output_file_mark (GraftOutputFile *file, const char *owner);
/** Puts a finished file at its path. Unless @replace is set, fails if something is there. */
gboolean graft_output_file_commit (GraftOutputFile *file, gboolean replace, GError **error);

/** Whether the file at @path was marked for @owner, and has not been written to since. */
gboolean graft_path_is_marked (const char *path, const char *owner);

/** Writes @text to @path in that way. */
gboolean graft_write_text_file (const char *path, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftOutputFile, graft_output_file_free)
