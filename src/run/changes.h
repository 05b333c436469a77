/* What an edit leaves as it was. Both models are versions of one, so that their ids agree. */
#pragma once

#include "model/model.h"

/** Whether the two have the same type and value, taking any two graphs or weights as equal. */
gboolean graft_attr_same_plain (const GraftAttr *a, const GraftAttr *b);

/**
 * Finds the values that come out of @after as they did out of @before. Inner values count as changed all
 * together, as soon as a node of the main graph that has them is.
 *
 * @changed: (nullable): the ids (as pointers) of values that are given other data
 * Returns: (transfer full): a flag for each value id of @after
 */
guint8 *graft_model_mark_unchanged (const GraftModel *before, const GraftModel *after, GHashTable *changed);
