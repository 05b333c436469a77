/* Edits that take nodes out. The constants that only they read go with them. */
#pragma once

#include "edit/names.h"

/** Reconnects the readers of each of @nodes, all of one graph, to its first data input. */
gboolean graft_edit_delete (const GPtrArray *nodes, const GraftShapes *shapes, GError **error);

/**
 * Removes @nodes, all of one graph, with all that depends on them, the model's outputs included.
 *
 * Returns: how many nodes went, or 0 with @error set
 */
guint graft_edit_delete_downstream (const GPtrArray *nodes, GError **error);

/** Whether @value is a constant, or is computed from constants in a few steps. */
gboolean graft_edit_is_constant (const GraftValue *value);
/** Removes those of @values that are such constants and that nothing uses. */
void graft_edit_prune_constants (const GPtrArray *values);
