/* Declared types, between messages and infos. */
#pragma once

#include "dim/info.h"
#include "model/format/message.h"

/** @type: (nullable). Returns: (transfer full): %NULL if it is past a limit */
GraftInfo *graft_type_read (GraftArena *arena, const Onnx__Type *type, GError **error);

/** Returns: (nullable): @origin if it says the same as @info, else a message that keeps what it can of it */
Onnx__Type *graft_type_write (GraftArena *arena, const GraftInfo *info, Onnx__Type *origin);

gboolean graft_check_rank (gsize rank, GError **error);
