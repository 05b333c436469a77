/* What the reader and the writer know of a weight. */
#pragma once

#include "model/converted.h"
#include "model/format/source.h"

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

  /* Without a source or a tensor, the data is produced on demand. */
  GraftProduceFunc produce;
  gint64 *shape;
  GraftWeight *original; /* what it is a conversion of; %NULL if it lies in the scratch file */
  GraftConvertFunc convert;
  guint64 scratch_offset;

  GraftWeight *successor;  /* nullable, under a lock: the same data in a file that was saved since */
  GSList *later_locations; /* under that lock: those of its successors that callers were given */
};

/* From this size on, a weight that was made in memory may go to the scratch file, and to a data file. */
#define GRAFT_LARGE_WEIGHT_BYTES ((gsize) 1 << 20)

/** Lets go of what a weight without a source holds. */
void graft_weight_clear_made (GraftWeight *weight);

/** Returns: (transfer full): the successor of @weight if it has one, and else @weight */
GraftWeight *graft_weight_dup_current (const GraftWeight *weight);
void graft_weight_set_successor (const GraftWeight *weight, const GraftWeight *successor);

/** Returns: (nullable): the file that the data of a dense weight is read from, once it is wanted */
GraftInputFile *graft_weight_get_file (const GraftWeight *weight);
/** The sizes of its axes. */
const gint64 *graft_weight_get_shape (const GraftWeight *weight);
/** Returns: the raw data of one that has a `produce`, which borrows @weight */
GraftPayload graft_weight_get_produced_data (const GraftWeight *weight);

/** Each returns a new reference, or %NULL if the rank is past the limit. */
GraftWeight *graft_weight_new_dense (GraftSource *source, const Onnx__Tensor *message, GError **error);
GraftWeight *graft_weight_new_sparse (GraftSource *source, const Onnx__Sparse *message, GError **error);

/** Returns: (transfer full) (nullable): @weight reading from @file, if it has data at @location */
GraftWeight *graft_weight_dup_located (const GraftWeight *weight, const char *location, GraftInputFile *file);

/** Finds the bytes of an external weight, whether or not they fit its shape. */
gboolean graft_weight_find_external (const GraftWeight *weight, GraftPayload *range, GError **error);
