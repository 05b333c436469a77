#pragma once

#include "edit/builder.h"

/** Returns: @axis counted from the front if the opset wants that. @new_axes: that the operator adds to @x */
gint64 graft_builder_spell_axis (GraftBuilder *b, const GraftValue *x, gint64 axis, int new_axes);
/** Returns: (nullable): other nodes that do the work, if the opset lacks the operator for these inputs */
GraftValue *graft_add_stand_in (GraftBuilder *b, const char *op_type, guint n_inputs,
                                GraftValue *const *inputs);
