/* Which node and value of one model is which of another: by name where the names can be trusted, and
 * otherwise by place in the graph. Constants are no nodes here; they belong to their readers. */
#pragma once

#include "model/model.h"

typedef struct _GraftPairing GraftPairing;

/** Holds a reference to each model. */
GraftPairing *graft_pairing_new (const GraftModel *a, const GraftModel *b);
void graft_pairing_free (GraftPairing *pairing);

/** Each takes a node or value of either model. Returns: (nullable): its twin in the other */
const GraftNode *graft_pairing_get_node (const GraftPairing *pairing, const GraftNode *node);
const GraftValue *graft_pairing_get_value (const GraftPairing *pairing, const GraftValue *value);

/** Returns: (nullable): the function of @model that has the name of @function */
const GraftFunction *graft_model_find_namesake_function (const GraftModel *model,
                                                         const GraftFunction *function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftPairing, graft_pairing_free)
