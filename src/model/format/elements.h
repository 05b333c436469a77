/* Tensor elements between their forms in a file and in memory. */
#pragma once

#include "model/format/message.h"
#include "model/format/wire.h"
#include "tensor/tensor.h"

/** The bytes that @count elements take as raw data. */
guint64 graft_elements_raw_size (GraftDType dtype, gint64 count);

/** Fills @tensor from raw data of just that size. */
gboolean graft_elements_read_raw (GraftTensor *tensor, const GraftPayload *raw, GError **error);
/** Returns: @tensor's own data if it has the raw form already, else data in @arena */
GraftPayload graft_elements_write_raw (GraftArena *arena, const GraftTensor *tensor);

/* The listed form, which strings and integers may have; a list of floats is the same as raw data. */

/** The entries that @message has in the list for @dtype. */
gsize graft_elements_count_listed (const Onnx__Tensor *message, GraftDType dtype);
/** The entries that @count elements take there. */
guint64 graft_elements_listed_size (GraftDType dtype, gint64 count);
void graft_elements_read_listed (GraftTensor *tensor, const Onnx__Tensor *message);
