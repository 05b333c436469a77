/* Edits to what a graph takes, returns and declares.
 *
 * Here and in the other edits, @shapes are those from before the edit, and a refusal may leave the
 * model half changed: the caller drops it. */
#pragma once

#include "edit/names.h"

/** Returns: (transfer none): what is declared of @value, or else what is inferred */
GraftInfo *graft_edit_get_type (const GraftValue *value, const GraftShapes *shapes);
/** Declares @type wherever @value is listed, or else as a stored shape. */
gboolean graft_edit_declare (GraftValue *value, const GraftInfo *type, GError **error);
/** Returns: a symbol for one axis of the value called @name, that no input uses */
GraftDim graft_edit_fresh_symbol (const GraftModel *model, const char *name, int axis);

gboolean graft_edit_add_input (GraftGraph *graph, const char *name, const GraftInfo *type, GError **error);
gboolean graft_edit_remove_input (GraftGraph *graph, GraftValue *value, GError **error);

/**
 * A Loop, Scan or If gains an output along with its graphs.
 *
 * @name: (nullable): another name for the output, which an Identity then gives
 */
gboolean graft_edit_add_output (GraftGraph *graph, GraftValue *value, const char *name,
                                const GraftShapes *shapes, GError **error);
/** Gives @owner an output named after @name, if its graphs have just one more than it. Returns: whether */
gboolean graft_edit_extend_owner (GraftNode *owner, const char *name);
gboolean graft_edit_remove_output (GraftGraph *graph, GraftValue *value, GError **error);

/** Returns: the entry that makes @value an input or output of @graph, or refuses it */
GraftEntry *graft_edit_require_entry (const GraftGraph *graph, GraftRole role, const GraftValue *value,
                                      GError **error);
