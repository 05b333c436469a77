/* Cuts a model down to one part of one of its graphs. */
#pragma once

#include "edit/names.h"

/**
 * Keeps what computes @to from @from, as the main graph. Whatever else that needs from outside
 * becomes an input too, and @report says so.
 *
 * @from: values that @graph can read; may be empty
 * @to: values of @graph
 */
gboolean graft_edit_extract (GraftGraph *graph, const GPtrArray *from, const GPtrArray *to,
                             const GraftShapes *shapes, GString *report, GError **error);
