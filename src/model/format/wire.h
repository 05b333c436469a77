/* A pass over protobuf's wire format that takes large tensor data out before decoding, and puts it
 * back after encoding. It also vets what protobuf-c would not: nesting, cost, and where a fault is. */
#pragma once

#include "base/file/input-file.h"
#include "base/job.h"
#include "proto/onnx.pb-c.h"

/* Tensor data above this many bytes stays on disk. */
#define GRAFT_INLINE_BYTES 1024

/** Takes the bytes of a file in order. */
typedef gboolean (*GraftSink) (const GraftPayload *bytes, gpointer user_data, GError **error);

/**
 * Reads @file as a message of @type, with a stand-in and a payload number for each large data field.
 *
 * @payloads: receives a GraftPayload for each, which borrows @file
 * Returns: (transfer full): fails with G_IO_ERROR_PARTIAL_INPUT or _INVALID_DATA for bad encoding
 */
GBytes *graft_wire_lift (GraftInputFile *file, const ProtobufCMessageDescriptor *type, GArray *payloads,
                         const GraftJob *job, GError **error);

/** The reverse: encodes @message, with @payloads in place of the stand-ins. */
gboolean graft_wire_lower (const ProtobufCMessage *message, const GArray *payloads, GraftSink sink,
                           gpointer user_data, GError **error);
