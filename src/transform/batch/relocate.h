/* The nodes that bring the batch to a place in a value. Each returns the new value. */
#pragma once

#include "transform/batch/builder.h"

GraftValue *graft_relocate_move (GraftBuilder *builder, const GraftMend *mend, GraftValue *value);
GraftValue *graft_relocate_repeat (GraftBuilder *builder, const GraftMend *mend, GraftValue *value);
GraftValue *graft_relocate_offset (GraftBuilder *builder, const GraftMend *mend, GraftValue *value);
