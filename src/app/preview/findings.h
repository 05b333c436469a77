/* What a run turned up unasked: a NaN, an overflow or a ruinous quantiser, and the actions that mend them. */
#pragma once

#include "app/preview/runner.h"

void graft_findings_attach (GraftWorkspace *workspace);

/** Returns: (transfer floating): a bar that shows itself while there is something to tell */
GtkWidget *graft_finding_bar_new (GraftWorkspace *workspace);
