#include "app/shell/errand.h"

GraftErrand *
graft_errand_new (GraftWorkspace *workspace, const char *title)
{
  GraftErrand *errand = g_new0 (GraftErrand, 1);

  errand->workspace = g_object_ref (workspace);
  errand->activity = graft_workspace_begin_activity (workspace, title);
  errand->job = graft_activity_get_job (errand->activity);
  g_application_hold (g_application_get_default ());
  return errand;
}

void
graft_errand_free (GraftErrand *errand)
{
  g_application_release (g_application_get_default ());
  graft_activity_end (errand->activity);
  g_object_unref (errand->workspace);
  g_free (errand);
}
