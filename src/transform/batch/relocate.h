/* The nodes that bring the batch to a place in a value. Each returns the new value. */
#pragma once

#include "transform/batch/mender.h"

GraftValue *graft_relocate_move (GraftMender *mender, const GraftMend *mend, GraftValue *value);
GraftValue *graft_relocate_repeat (GraftMender *mender, const GraftMend *mend, GraftValue *value);
GraftValue *graft_relocate_offset (GraftMender *mender, const GraftMend *mend, GraftValue *value);
