/* Edits to the data of initializers and Constant nodes. */
#pragma once

#include "edit/nodes.h"

/** Each returns (transfer full) the data of @value, or refuses one that is no constant. */
GraftWeight *graft_edit_dup_weight (const GraftValue *value, GError **error);
GraftTensor *graft_edit_load_constant (const GraftValue *value, GError **error);

/** Gives @readers of @value that data. An input of the model, or a missing value, becomes a constant. */
gboolean graft_edit_set_constant (GraftValue *value, const GraftReaders *readers, const GraftTensor *tensor,
                                  GError **error);
gboolean graft_edit_add_constant (GraftGraph *graph, const char *name, const GraftTensor *tensor,
                                  GError **error);
/** Removes a constant that nothing uses. */
gboolean graft_edit_remove_constant (GraftValue *value, GError **error);
