#include "window/harness.h"
#include "window/transform/suites.h"

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  add_batch_tests ();
  add_menu_tests ();
  add_simplify_tests ();
  add_size_tests ();
  return ui_run ();
}
