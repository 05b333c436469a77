/* Colours the canvas by what the last run found. */
#pragma once

#include "app/preview/runner.h"

/** @measure: a state of `win.colour-nodes`; `none` marks only what is stale or did not run, and only if
 * @mark_stale */
void graft_tint_canvas (GraftWorkspace *workspace, const char *measure, gboolean mark_stale);
