/* What the user has decided otherwise than a transform did, as options for its line. They outlive edits. */
#pragma once

#include "app/transform/fields.h"
#include "transform/report.h"

typedef struct _GraftDecisions GraftDecisions;

/** @fields: where the choices are shown; must outlive the result's use. Returns: (transfer full) */
GraftDecisions *graft_decisions_new (GraftFields *fields);
void graft_decisions_free (GraftDecisions *decisions);

void graft_decisions_toggle (GraftDecisions *decisions, const GraftNodeChange *change);
/** Shows the choices of @report. */
void graft_decisions_offer (GraftDecisions *decisions, const GraftReport *report);
/** Returns: whether there were any */
gboolean graft_decisions_forget (GraftDecisions *decisions);

/** Appends the options, each after a space, for the nodes as @model has them. */
void graft_decisions_write (GraftDecisions *decisions, const GraftModel *model, GString *line);
