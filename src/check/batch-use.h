/* What a model does with a batch of any size. */
#pragma once

#include "infer/infer.h"

/** Whether there is a `partial-batch` finding: the model runs at any batch, but reads only a fixed part. */
gboolean graft_model_reads_part_of_batch (const GraftModel *model, const GraftShapes *shapes);
