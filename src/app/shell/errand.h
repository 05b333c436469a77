/* What a worker's callback needs: the window, kept alive, and the activity to end. */
#pragma once

#include "app/shell/workspace.h"

typedef struct
{
  GraftWorkspace *workspace;
  GraftActivity *activity;
  const GraftJob *job;
} GraftErrand;

/** The program does not exit until the errand is freed, so a cancelled save can clean up. */
GraftErrand *graft_errand_new (GraftWorkspace *workspace, const char *title);
void graft_errand_free (GraftErrand *errand);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftErrand, graft_errand_free)
