/* A decoded file: its messages, and the files that still hold its large weights. */
#pragma once

#include "base/arena.h"
#include "model/format/wire.h"

/* A model may have a file for each tensor, and a process only so many descriptors. */
#define GRAFT_MOST_OPEN_DATA_FILES 32

typedef struct
{
  GraftInputFile *file;
  GraftArena *arena; /* holds @message, whose bytes fields all end in a NUL */
  ProtobufCMessage *message;
  GArray *payloads; /* of GraftPayload */
  /* These are filled while the model is read. */
  GHashTable *data_files;                        /* location to GraftInputFile */
  GHashTable *data_counts;                       /* location to how many tensors name it */
  GHashTable *annotations, *annotation_subjects; /* see annotations.c */
} GraftSource;

/** Returns: (transfer full): fails as graft_wire_lift() does */
GraftSource *graft_source_new (GraftInputFile *file, const ProtobufCMessageDescriptor *type,
                               const GraftJob *job, GError **error);
GraftSource *graft_source_ref (GraftSource *source);
void graft_source_unref (GraftSource *source);

/** Returns: (nullable): @bytes as a message of @type, which lives as long as @source */
gpointer graft_source_decode (GraftSource *source, const ProtobufCMessageDescriptor *type,
                              ProtobufCBinaryData bytes);

/** Returns: (transfer none): the external data file at @location, which may have a problem */
GraftInputFile *graft_source_open_data (GraftSource *source, const char *location);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSource, graft_source_unref)
