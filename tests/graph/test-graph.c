#include <glib.h>

#include "graph/graph-tests.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_broadcast_tests ();
  add_cost_tests ();
  add_literal_tests ();
  add_model_tests ();
  return g_test_run ();
}
