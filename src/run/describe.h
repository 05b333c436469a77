/* Data summed up in a line, for messages. */
#pragma once

#include "model/model.h"

/** Returns: (transfer full): the type and shape, then the elements if they are few or else their range */
char *graft_describe_data (const GraftInfo *data);

/** Returns: (transfer full): the value and the node that computes it */
char *graft_describe_place (const GraftValue *value);

/** Returns: (transfer full): the coordinates of element @index, such as `[0, 3, 17]` */
char *graft_describe_index (const GraftTensor *tensor, gint64 index);
