#include "base/job.h"

GCancellable *
graft_job_get_cancellable (const GraftJob *job)
{
  return job != NULL ? job->cancellable : NULL;
}

gboolean
graft_job_check (const GraftJob *job, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (graft_job_get_cancellable (job), error);
}

void
graft_job_report (const GraftJob *job, double fraction, const char *doing)
{
  if (job != NULL && job->progress != NULL)
    job->progress (fraction, doing, job->user_data);
}
