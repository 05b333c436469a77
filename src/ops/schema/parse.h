/* Reads one operator of data/schemas/operators.txt, whose header describes the format. */
#pragma once

#include "ops/schema/schema.h"

/**
 * @text: from the category in the operator's first line on
 *
 * Returns: of GraftSchema, oldest first; never freed
 */
GArray *graft_schema_parse_forms (const char *domain, const char *name, const char *text);
