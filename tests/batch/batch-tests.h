#pragma once

#include "support/model-text.h"
#include "support/transform.h"
#include "transform/batch/dynamic-batch.h"

/**
 * Asserts, without the transform's own verifier, that at a batch of @size each sample gets from
 * @freed what it gets from @original alone. Inputs are float32, with the batch on axis 0 or not at all.
 */
void assert_samples_agree (const GraftModel *original, gint64 frozen_size, const GraftModel *freed,
                           gint64 size);

void add_case_tests (void);
void add_option_tests (void);
void add_property_tests (void);
