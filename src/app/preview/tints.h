/* Colours the canvas by what the last run found. */
#pragma once

#include "app/preview/runner.h"

/** @measure: `range`, `time`, `error` or `none`, which marks only what is stale, and only if @mark_stale */
void graft_tint_canvas (GraftWorkspace *workspace, const char *measure, gboolean mark_stale);
