/* Finds operators by their name, their category, or what frameworks call them. */
#pragma once

#include "ops/schema/schema.h"

/** Returns: higher for a better match of @query, and 0 for none */
int graft_operator_score (const GraftSchema *schema, const char *query);
/** Returns: a translated word for what kind of operator it is, or its domain if that is not ONNX's own */
const char *graft_operator_get_kind (const GraftSchema *schema);
/** Returns: (transfer full): the attribute's default, or whether it is required */
char *graft_attribute_dup_hint (const GraftAttrSchema *rule);
