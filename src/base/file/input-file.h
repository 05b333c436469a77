/* A file that is read piecemeal, long after it was opened, and notices being overwritten meanwhile.
 * Safe to share between threads. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

typedef struct
{
  char *path;      /* %NULL for bytes in memory */
  guint64 size;    /* when it was opened */
  GError *problem; /* nullable: why it cannot be read at all */

  /*< private >*/
  int fd;
  struct stat stamp;
  GBytes *bytes;
} GraftInputFile;

/* Each returns a new reference. */
GraftInputFile *graft_input_file_open (const char *path, GError **error);
GraftInputFile *graft_input_file_new_for_bytes (GBytes *bytes);
/** @problem: (transfer full) */
GraftInputFile *graft_input_file_new_unreadable (GError *problem);
GraftInputFile *graft_input_file_ref (GraftInputFile *file);
void graft_input_file_unref (GraftInputFile *file);

/** Gives up the descriptor, to reopen the file for each read. Only before it is shared. */
void graft_input_file_release (GraftInputFile *file);

gboolean graft_input_file_read (const GraftInputFile *file, guint64 offset, gsize length, gpointer data,
                                GError **error);
/** Fails with GRAFT_ERROR_FILE_CHANGED if reading would no longer give what it first held. */
gboolean graft_input_file_check (const GraftInputFile *file, GError **error);
/** Whether @path leads to this very file, as it was. */
gboolean graft_input_file_is_at (const GraftInputFile *file, const char *path);

/* A range of bytes, in a file or in memory. */
typedef struct
{
  GraftInputFile *file; /* %NULL if it is at @data */
  const guint8 *data;
  guint64 offset;
  guint64 length;
} GraftPayload;

/** Copies @length bytes from @start within @payload. */
gboolean graft_payload_read (const GraftPayload *payload, guint64 start, gsize length, gpointer data,
                             GError **error);

/** Whether both exist and, with links followed, are the same file or folder. */
gboolean graft_paths_are_one_file (const char *a, const char *b);

/** Sets a G_IO_ERROR from errno. @format takes the file's name and the system's reason. */
gboolean graft_fail_errno (GError **error, const char *format, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftInputFile, graft_input_file_unref)
