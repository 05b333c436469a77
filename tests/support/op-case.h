/* Operator tests as rows. */
#pragma once

#include "support/model-text.h"

typedef struct
{
  const char *path;
  const char *model; /* as for test_model(), ending in the node under test, whose output is `y` */

  /* A tensor literal runs the model, whose inputs must all be initializers, and compares `y`.
   * A type such as `float32[batch, 3]` infers it instead. %NULL expects the fault @code. */
  const char *want;
  GraftError code;
} OpCase;

void test_add_op_cases (const OpCase *cases, gsize count);
