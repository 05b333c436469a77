/* The inputs and outputs that a model shows to its callers. */
#pragma once

#include "model/model.h"

/** Whether @entry is an input or an output of the main graph. */
gboolean graft_entry_is_interface (const GraftEntry *entry);
/** Whether @entry says too little for ONNX's checker or for a runtime. */
gboolean graft_entry_lacks_type (const GraftEntry *entry);
/** Returns: (transfer container): the input entries that only repeat a weight */
GPtrArray *graft_model_list_weight_inputs (const GraftModel *model);
