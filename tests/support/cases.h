/* What tests of every kind share. */
#pragma once

#include <glib.h>

void test_assert_contains (const char *text, const char *part);

/* Adds a test for each row, under the row's `path`. */
#define TEST_ADD_CASES(cases, func)                                                                          \
  for (gsize case_index = 0; case_index < G_N_ELEMENTS (cases); case_index++)                                \
  g_test_add_data_func ((cases)[case_index].path, &(cases)[case_index], func)
