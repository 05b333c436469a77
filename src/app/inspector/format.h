/* Counts and elements as the inspector writes them. Each result is (transfer full). */
#pragma once

#include "dim/info.h"

/** `1,234,567` */
char *graft_format_count (gint64 count);
char *graft_format_node_count (guint count);
/** Returns: (nullable): the first of @info's elements, if they are known */
char *graft_format_elements (const GraftInfo *info, gint64 max_elements);
char *graft_format_macs (GraftDim macs);
