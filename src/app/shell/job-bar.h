/* The bar that shows long work with its progress and a Cancel button. */
#pragma once

#include "app/shell/window-job.h"

#define GRAFT_TYPE_JOB_BAR (graft_job_bar_get_type ())
G_DECLARE_FINAL_TYPE (GraftJobBar, graft_job_bar, GRAFT, JOB_BAR, AdwBin)

/** Shows @window_job until it ends. */
void graft_job_bar_add (GraftJobBar *self, GraftWindowJob *window_job);
gboolean graft_job_bar_is_idle (GraftJobBar *self);
/** Cancels everything, now and from now on. */
void graft_job_bar_shut (GraftJobBar *self);
