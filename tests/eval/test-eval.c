#include "support.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_command_tests ();
  add_compare_tests ();
  add_diff_tests ();
  add_inputs_tests ();
  add_results_tests ();
  add_session_tests ();
  add_verify_tests ();
  add_view_tests ();
  return g_test_run ();
}
