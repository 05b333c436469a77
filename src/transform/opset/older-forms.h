/* What an operator gained in a later opset, said in the terms of an earlier one. */
#pragma once

#include "transform/opset/patch.h"

/** Brings the node from its own form to that of its graph's opset. Returns: as a #GraftPatchRule */
GraftValue *graft_write_older_form (GraftPatch *p);
/** Whether that takes a rule of the operator's own. */
gboolean graft_has_older_form (const GraftNode *node, int form, int opset);
/** Does the node's work without its attribute @name. Returns: as a #GraftPatchRule */
GraftValue *graft_write_without_attribute (GraftPatch *p, const char *name);
