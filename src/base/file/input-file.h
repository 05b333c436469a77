/* A file that is read piecemeal, long after it was opened, and notices being overwritten meanwhile.
 * Safe to share between threads. */
#pragma once

#include "base/file/stamp.h"
#include "base/job.h"

typedef struct
{
  char *path;      /* %NULL for bytes in memory */
  guint64 size;    /* when it was opened */
  GError *problem; /* nullable: why it cannot be read at all */

  /*< private >*/
  int fd;
  GBytes *bytes;
  GMutex mutex;            /* guards what follows */
  GraftFileStamp stamp;    /* the last one under which it held what it first held */
  GraftFileStamp twin;     /* of another file that was found to hold the same */
  GraftFileStamp stranger; /* of the last one that was found not to */
  GByteArray *digests;     /* nullable: one for each block */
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
/** Whether @path leads to this very file, and it holds what it first held. */
gboolean graft_input_file_is_at (const GraftInputFile *file, const char *path);
/** The same, or to another file that is known to hold the same bytes. */
gboolean graft_input_file_matches (const GraftInputFile *file, const char *path);

/** Reads all of it, once. From then on a new modification time is no change unless the bytes differ. */
void graft_input_file_remember (GraftInputFile *file, const GraftJob *job);

/** Has the kernel copy or clone up to @length bytes to @fd. Returns: how many; 0 calls for plain reading */
gsize graft_input_file_send (const GraftInputFile *file, guint64 offset, gsize length, int fd);

/** Makes up the @length bytes at @offset of what @source stands for. */
typedef gboolean (*GraftProduceFunc) (gconstpointer source, guint64 offset, gsize length, gpointer data,
                                      GError **error);

/* A range of bytes, in a file, in memory, or made on demand. */
typedef struct
{
  GraftInputFile *file; /* %NULL if it is at @data */
  const guint8 *data;
  guint64 offset;
  guint64 length;
  GraftProduceFunc produce; /* nullable: takes @data as its source */
} GraftPayload;

/** Copies @length bytes from @start within @payload. */
gboolean graft_payload_read (const GraftPayload *payload, guint64 start, gsize length, gpointer data,
                             GError **error);

/** Returns: %FALSE with errno set, to 0 if the file ends too soon */
gboolean graft_read_fully (int fd, guint64 offset, gsize length, gpointer data);

/** Sets a G_IO_ERROR from errno. @format takes the file's name and the system's reason. */
gboolean graft_fail_errno (GError **error, const char *format, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftInputFile, graft_input_file_unref)
