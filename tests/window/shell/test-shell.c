#include "window/shell/suites.h"

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  add_opening_tests ();
  add_saving_tests ();
  add_document_tests ();
  return ui_run ();
}
