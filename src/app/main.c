#include "config.h"

#include <locale.h>

#include "app/feature-list.h"

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  /* Numbers are read and written as in recipes, whatever the language. */
  setlocale (LC_NUMERIC, "C");
  gtk_disable_setlocale ();
  bindtextdomain (GETTEXT_PACKAGE, GRAFT_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_application_name (_ ("Graft"));

  g_autoptr (GraftApplication) application =
      graft_application_new (G_APPLICATION_DEFAULT_FLAGS, &graft_features);

  if (argc > 1)
    graft_application_preload (application, argv[1]);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
