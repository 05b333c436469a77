/* The one rule for whether two results agree, and how far they are apart.
 *
 * Integers, flags and text must be equal. A float may be off by `tolerance * (|want| + rms) + 1e-6`, where
 * rms is the root mean square of its reference tensor without masks and infinities. */
#pragma once

#include "model/model.h"

#define GRAFT_DEFAULT_TOLERANCE 1e-4

typedef struct
{
  gboolean agrees;
  gboolean comparable;       /* the same kind and shape; otherwise the errors are infinite */
  double max_error;          /* the largest |got - want|; infinite where only one is NaN */
  double max_relative_error; /* the largest |got - want| / max (|got|, |want|) */
  double excess;             /* the largest error as a share of what its element is allowed */
  double cosine;
  double sqnr_db; /* the reference's power over the error's, without masks; infinite if they are equal */
  gint64 worst;   /* the element of a plain tensor that has that excess, or -1 */
} GraftDifference;

/** Both must have data. Their element types may differ. */
GraftDifference graft_compare (const GraftInfo *got, const GraftInfo *want, double tolerance);

/** The tolerance that suits numbers of @dtype. */
double graft_dtype_get_tolerance (GraftDType dtype);
/** The tolerance that suits the narrowest floats that @model computes with. */
double graft_model_suggest_tolerance (const GraftModel *model);

/** Returns: (transfer full): |@got - @want| as float32, for tensors of one shape */
GraftTensor *graft_tensor_new_difference (const GraftTensor *got, const GraftTensor *want, GError **error);

/** Returns: (transfer full): the worst element on both sides, or both shapes */
char *graft_describe_difference (const GraftInfo *got, const GraftInfo *want,
                                 const GraftDifference *difference);
