/* What a tensor's elements come to. Strings have no statistics, and complex numbers count by their real
 * part. */
#pragma once

#include "tensor/tensor.h"

typedef struct
{
  gint64 n_finite, n_zeros, n_nan, n_inf;
  gint64 first_non_finite; /* -1 if there is none */

  /* Over the finite elements; NaN if there are none. */
  double min, max, mean, deviation;
} GraftStats;

GraftStats graft_tensor_get_stats (const GraftTensor *tensor);

/** Whether no float in it is NaN or infinite. Only bits are compared, at the speed of memory. */
gboolean graft_tensor_is_finite (const GraftTensor *tensor);

/** Counts the finite elements in @n_bins equal steps from @min to @max, which must span them. */
void graft_tensor_fill_histogram (const GraftTensor *tensor, double min, double max, guint n_bins,
                                  gint64 *bins);

/**
 * Finds the @k greatest elements, best first, leaving out NaN; of equal ones the earlier wins.
 *
 * Returns: how many of @indices were set
 */
guint graft_tensor_find_top (const GraftTensor *tensor, guint k, gint64 *indices);
