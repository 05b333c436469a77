/* A tensor as a model stores it: inline, as a range of the model's file, in an external file, or sparse.
 *
 * Immutable and safe to share between threads. Its name belongs to the value that holds it. */
#pragma once

#include "dim/info.h"

typedef struct _GraftWeight GraftWeight;

/** Returns: (transfer full): a weight held in memory or, once large ones take much of that, in a scratch file
 */
GraftWeight *graft_weight_new (const GraftTensor *tensor);
GraftWeight *graft_weight_ref (const GraftWeight *weight);
void graft_weight_unref (GraftWeight *weight);

/** Returns: (transfer none): the declared type and shape, without data and without reading any */
GraftInfo *graft_weight_get_info (const GraftWeight *weight);

/** The size of its data in a file. */
guint64 graft_weight_get_byte_size (const GraftWeight *weight);
gboolean graft_weight_is_sparse (const GraftWeight *weight);
/** Returns: (nullable): the location of its external data, as the model spells it */
const char *graft_weight_get_location (const GraftWeight *weight);

/** Checks, without reading it, that the data is there and has the declared size. */
gboolean graft_weight_check (const GraftWeight *weight, GError **error);

/**
 * Reads the data, densely. Only small weights keep it, so hold on to the result.
 *
 * Returns: (transfer full): %NULL with GRAFT_ERROR_BAD_TENSOR, _MISSING_DATA, _FILE_CHANGED or _LIMIT
 */
GraftTensor *graft_weight_load (const GraftWeight *weight, GError **error);
/**
 * Reads @count elements from @start, a multiple of 8, as a list. Only raw data is read in part: sparse
 * and listed data is read whole each time.
 *
 * Returns: (transfer full)
 */
GraftTensor *graft_weight_load_part (const GraftWeight *weight, gint64 start, gint64 count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftWeight, graft_weight_unref)
