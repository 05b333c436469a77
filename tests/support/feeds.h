#pragma once

#include "run/session.h"
#include "support/model-text.h"
#include "support/scratch.h"

/** @text: `name=LITERAL`, apart by spaces. Returns: (transfer full) */
GHashTable *test_feeds (const char *text);
void test_assert_contains (const char *text, const char *part);

#define TEST_ADD_CASES(cases, func)                                                                          \
  for (gsize case_index = 0; case_index < G_N_ELEMENTS (cases); case_index++)                                \
  g_test_add_data_func ((cases)[case_index].path, &(cases)[case_index], func)
