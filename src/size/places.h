/* What a constant place on an axis, such as a bound or an index, stands for at other sizes. */
#pragma once

#include "size/retracer.h"

extern const GraftSizeAnswer graft_size_from_start;

/**
 * @terms: receives the terms of @axis
 * @n_before: (out): how many of them lie before @place
 * Returns: the size of those; unknown if no term ends there
 */
GraftDim graft_size_find_boundary (GraftExtent *axis, gint64 place, GPtrArray *terms, guint *n_before);

/** Where the constant @number lies at other sizes of @axis, counted from its start. */
GraftDim graft_retracer_explain_place (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis,
                                       gint64 number, gboolean is_bound);

/** Makes an entry of a list point at @place. One at a fixed distance from the end stays a constant. */
void graft_retracer_mend_place (GraftRetracer *self, const GraftVisit *visit, const char *attr, guint input,
                                guint position, GraftExtent *axis, GraftDim place);
