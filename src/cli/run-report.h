/* What `graft-cli run` prints. */
#pragma once

#include "compare/comparison.h"

typedef struct
{
  const GraftModel *model;
  const GraftRun *run;
  const GPtrArray *values;           /* of GraftValue */
  const GArray *times;               /* of double: the milliseconds of each run */
  const GraftComparison *comparison; /* nullable */
  gboolean profile;
} GraftRunReport;

void graft_run_report_print (const GraftRunReport *report);
void graft_run_report_print_json (const GraftRunReport *report);
