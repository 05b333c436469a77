/* What `graft-cli run` prints. */
#pragma once

#include "cli/run/tryout.h"
#include "cli/run/watch.h"
#include "compare/comparison.h"

typedef struct
{
  const GraftModel *model;
  const GraftRun *run;
  const GraftRunWatch *watch;
  const GPtrArray *values;           /* of GraftValue */
  const GPtrArray *data;             /* for each of them a GraftInfo, or %NULL */
  const GArray *times;               /* of double: the milliseconds of each run */
  const GraftComparison *comparison; /* nullable */
  gboolean profile;
  const GraftTryout *tryout; /* nullable */
} GraftRunReport;

void graft_run_report_print (const GraftRunReport *report);
void graft_run_report_print_json (const GraftRunReport *report);
