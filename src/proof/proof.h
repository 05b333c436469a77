/* Proves a transform by running the model before and after it on the same made-up data. */
#pragma once

#include "base/job.h"
#include "compare/agreement.h"
#include "model/model.h"

typedef struct
{
  guint n_samples;
  guint n_random;   /* random operators, which were made to draw the same numbers in both models */
  double max_error; /* the largest absolute difference */
} GraftVerification;

/**
 * Runs both models on several samples, at more than one size of the symbols, and compares each output of
 * @before with the output of that name in @after. Inputs are made for @before, at the sizes that @after pins.
 * Floats may differ by graft_model_suggest_tolerance() of their largest magnitude; integers must be equal.
 *
 * Fails with GRAFT_ERROR_REFUSED if they differ or only @after fails to run, naming the first value that
 * differs; with GRAFT_ERROR_UNVERIFIED if @before cannot be run, is too large, gives only NaN, or
 * draws random numbers inside a body.
 *
 * @result: (out) (optional)
 */
gboolean graft_verify (const GraftModel *before, const GraftModel *after, GraftVerification *result,
                       const GraftJob *job, GError **error);

/** Returns: (transfer full): a sentence that says what was compared and how close it came */
char *graft_verification_to_string (const GraftVerification *result);
