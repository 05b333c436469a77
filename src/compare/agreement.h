/* How far two results are apart. */
#pragma once

#include "dim/info.h"

#define GRAFT_DEFAULT_TOLERANCE 1e-4

typedef struct
{
  gboolean comparable;       /* the same kind and shape; otherwise the errors are infinite */
  double max_error;          /* the largest |got - want|; infinite where only one is NaN */
  double max_relative_error; /* the largest |got - want| / max (|got|, |want|) */
  double cosine;
  double scale; /* the largest finite |want| */
  gint64 worst; /* the element of a plain tensor with the largest error, or -1 */
} GraftDifference;

/** Both must have data. */
GraftDifference graft_compare (const GraftInfo *got, const GraftInfo *want);

/** Whether max_error <= @tolerance * max (1, scale). */
gboolean graft_difference_is_within (const GraftDifference *difference, double tolerance);

/** Returns: (transfer full): |@got - @want| as float32, for tensors of one shape */
GraftTensor *graft_tensor_new_difference (const GraftTensor *got, const GraftTensor *want, GError **error);

/** Returns: (transfer full): the worst element on both sides, or both shapes */
char *graft_describe_difference (const GraftInfo *got, const GraftInfo *want,
                                 const GraftDifference *difference);
