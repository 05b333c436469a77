/* Goes through many values of a run without holding them all, computing again those that were not kept. */
#pragma once

#include "run/results.h"

typedef struct _GraftResultsReader GraftResultsReader;

/** @values: will be asked for in about this order. @budget: bytes to hold at once */
GraftResultsReader *graft_results_reader_new (const GraftResults *results, GPtrArray *values, gsize budget);
void graft_results_reader_free (GraftResultsReader *reader);

/** @value: is stored, or has a summary. Returns: (transfer full) */
GraftInfo *graft_results_reader_get (GraftResultsReader *reader, const GraftValue *value, const GraftJob *job,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftResultsReader, graft_results_reader_free)
