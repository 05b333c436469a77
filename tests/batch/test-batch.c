#include "batch/batch-tests.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_case_tests ();
  add_option_tests ();
  add_property_tests ();
  return g_test_run ();
}
