/* A file's strings as C strings, and back without loss.
 *
 * A NUL becomes the bytes C0 80, which valid UTF-8 never has; a C0 that could be mistaken for that
 * becomes C0 81. */
#pragma once

#include "base/arena.h"

#include <protobuf-c/protobuf-c.h>

/** @bytes: must be followed by a NUL. Returns: @bytes themselves if they can be, else text in @arena */
const char *graft_text_decode (GraftArena *arena, ProtobufCBinaryData bytes);
/** Returns: @text itself if it can be, else bytes in @arena */
ProtobufCBinaryData graft_text_encode (GraftArena *arena, const char *text);

/* Sets an optional field of a message. An empty one stays absent or present, as it was. */
#define GRAFT_SET_TEXT(arena, message, field, text)                                                          \
  ((message)->field = graft_text_encode ((arena), (text)), (message)->has_##field |= (message)->field.len > 0)
