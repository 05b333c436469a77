/* Cancellation and progress for work that may take long. A %NULL job has neither. */
#pragma once

#include "base/error.h"

/** Called on the working thread. @fraction is 0 to 1, or negative when unknown. */
typedef void (*GraftProgressFunc) (double fraction, const char *doing, gpointer user_data);

typedef struct
{
  GCancellable *cancellable;  /* nullable */
  GraftProgressFunc progress; /* nullable */
  gpointer user_data;
} GraftJob;

/** Returns: %FALSE, with G_IO_ERROR_CANCELLED, once the job has been cancelled */
gboolean graft_job_check (const GraftJob *job, GError **error);
void graft_job_report (const GraftJob *job, double fraction, const char *doing);
GCancellable *graft_job_get_cancellable (const GraftJob *job);
