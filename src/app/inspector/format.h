/* Numbers, sizes and elements as the inspector writes them. Each result is (transfer full). */
#pragma once

#include "dim/info.h"

/** `1,234,567` */
char *graft_format_count (gint64 count);
char *graft_format_node_count (guint count);
/** Returns: (nullable): the first of @info's elements, if they are known */
char *graft_format_elements (const GraftInfo *info, gint64 max_elements);
/** `batch, 3, 224`, as it would be typed; empty if the rank is unknown */
char *graft_format_dims (const GraftInfo *info);
char *graft_format_macs (GraftDim macs);
