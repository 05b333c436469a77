/* Weights that are another weight in another type, converted a piece at a time when read or saved. */
#pragma once

#include "model/weight.h"

/** Fills @to, a list as long as @from, element by element. Called on any thread. */
typedef void (*GraftConvertFunc) (const GraftTensor *from, GraftTensor *to);

/**
 * Takes no memory for the data, unless @original is sparse or listed, which is converted at once.
 * If @original is in a data file, the result is saved to one too.
 *
 * @dtype: a type of numbers, of 8 bits or more
 * @convert: (nullable): %NULL converts as Cast does
 * Returns: (transfer full): %NULL if the data of @original is missing or does not fit its shape
 */
GraftWeight *graft_weight_new_converted (const GraftWeight *original, GraftDType dtype,
                                         GraftConvertFunc convert, GError **error);

/** The bytes that @weight keeps in memory because no file has them. */
guint64 graft_weight_get_memory_size (const GraftWeight *weight);
