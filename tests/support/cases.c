#include "support/cases.h"

void
test_assert_contains (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_assert_cmpstr (text, ==, part);
}
