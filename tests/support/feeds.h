#pragma once

#include "run/session.h"
#include "support/cases.h"
#include "support/model-text.h"
#include "support/scratch.h"

/** @text: `name=LITERAL`, apart by spaces. Returns: (transfer full) */
GHashTable *test_feeds (const char *text);
/** Returns: (transfer full): the data of the output `y`, from a run that must succeed */
GraftInfo *test_run_for_y (const GraftModel *model, GHashTable *feeds);
