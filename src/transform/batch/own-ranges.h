/* Dynamic quantisation takes one scale for a whole tensor, and so for all samples of a batch. Spelled out in
 * plain operators, it can take one for each. */
#pragma once

#include "infer/infer.h"

gboolean graft_model_has_shared_ranges (const GraftModel *model);

/** Leaves every result as it is. @count: (out): how many quantisers were spelled out */
gboolean graft_spell_out_shared_ranges (GraftModel *model, guint *count, GError **error);
