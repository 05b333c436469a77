#include "app/feature-list.h"
#include "base/program.h"

int
main (int argc, char **argv)
{
  graft_program_start ();
  gtk_disable_setlocale ();
  g_set_application_name (_ ("Graft"));

  g_autoptr (GraftApplication) application =
      graft_application_new (G_APPLICATION_DEFAULT_FLAGS, &graft_features);

  if (argc > 1)
    graft_application_preload (application, argv[1]);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
