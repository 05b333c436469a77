#include "app/document/job-thread.h"

static void
unref_on_main_thread (gpointer object)
{
  g_idle_add_once (g_object_unref, object);
}

void
graft_job_run_in_thread (GTask *task, GTaskThreadFunc worker)
{
  /* An object's data is freed after its own references are. */
  g_object_set_data_full (G_OBJECT (task), "graft-source", g_object_ref (g_task_get_source_object (task)),
                          unref_on_main_thread);
  g_task_run_in_thread (task, worker);
}
