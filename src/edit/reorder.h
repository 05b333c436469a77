/* Changes the order of a graph's inputs or outputs. */
#pragma once

#include "model/model.h"

/**
 * Moves an input or output within its list.
 *
 * @with_callers: reorders all that is matched with it by position too, so that the model computes the
 *   same, or refuses
 */
gboolean graft_edit_move (GraftEntry *entry, guint position, gboolean with_callers, GError **error);
