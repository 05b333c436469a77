/* Messages that are built to be written. */
#pragma once

#include "base/arena.h"
#include "proto/onnx.pb-c.h"

/** Returns: a shallow copy of @origin if that is a message of @type, else an empty one */
static inline gpointer
graft_message_new (GraftArena *arena, const ProtobufCMessageDescriptor *type, gconstpointer origin)
{
  ProtobufCMessage *message;

  if (origin != NULL && ((const ProtobufCMessage *) origin)->descriptor == type)
    return graft_arena_copy (arena, origin, type->sizeof_message);
  message = graft_arena_alloc (arena, type->sizeof_message);
  protobuf_c_message_init (type, message);
  return message;
}

#define GRAFT_MESSAGE(arena, type, origin) graft_message_new ((arena), &onnx__##type##__descriptor, (origin))

/* Gives a repeated field room for @count items. */
#define GRAFT_SET_LIST(arena, message, field, count)                                                         \
  ((message)->n_##field = (count),                                                                           \
   (message)->field = graft_arena_alloc ((arena), sizeof *(message)->field * (message)->n_##field))

/* Sets an optional number. A zero stays absent or present, as it was. */
#define GRAFT_SET_NUMBER(message, field, number)                                                             \
  ((message)->field = (number), (message)->has_##field |= (message)->field != 0)
