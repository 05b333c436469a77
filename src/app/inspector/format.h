/* Types and elements as the inspector writes them. Each result is (transfer full). */
#pragma once

#include "layout/text.h"

/** Returns: (nullable): the first of @info's elements, if they are known */
char *graft_format_elements (const GraftInfo *info, gint64 max_elements);
/** As graft_info_to_string(), with sizes for people. */
char *graft_format_type (const GraftInfo *info, GHashTable *initials);
