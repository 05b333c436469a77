/* What the reader and the writer know of a weight. */
#pragma once

#include "model/format/source.h"
#include "model/weight.h"

struct _GraftWeight
{
  GraftInfo *info;
  GraftTensor *tensor; /* nullable, atomic: the data of one made in memory, or of a small one once read */

  GraftSource *source;         /* %NULL if made in memory */
  const Onnx__Tensor *message; /* if dense */

  const Onnx__Sparse *sparse;
  GraftWeight *values, *indices; /* nullable: the parts of a sparse one */

  const char *location;      /* nullable */
  GraftInputFile *data_file; /* if there is a location */
  gboolean located;          /* the user chose @data_file */
};

/** Each returns a new reference, or %NULL if the rank is past the limit. */
GraftWeight *graft_weight_new_dense (GraftSource *source, const Onnx__Tensor *message, GError **error);
GraftWeight *graft_weight_new_sparse (GraftSource *source, const Onnx__Sparse *message, GError **error);

/** Returns: (transfer full) (nullable): @weight reading from @file, if it has data at @location */
GraftWeight *graft_weight_dup_located (const GraftWeight *weight, const char *location, GraftInputFile *file);

/** Finds the bytes of an external weight, whether or not they fit its shape. */
gboolean graft_weight_find_external (const GraftWeight *weight, GraftPayload *range, GError **error);
