/* What each attribute means, in a line. */
#pragma once

/** Returns: (transfer none) (nullable): translated */
const char *graft_explain_attribute (const char *op_type, const char *name);
