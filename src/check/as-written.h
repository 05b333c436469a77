/* What a file spells wrongly, though Graft's reader makes sense of it. */
#pragma once

#include "model/model.h"

/** Whether the file leaves out the type of @attr, or gives it values of several types. */
gboolean graft_attr_is_written_unclearly (const GraftAttr *attr);
/** Whether the file stores the data of @weight in more than one field. */
gboolean graft_weight_is_written_twice (const GraftWeight *weight);
