/* Makes a value of any inner graph an output of the model. */
#pragma once

#include "edit/interface.h"

/**
 * Leads @value out through each node around it. A loop stacks it over the iterations, and the other branch
 * of an If gives an empty tensor.
 *
 * @name: (nullable): for the model's output
 * @report: receives a line for each such change of its shape
 */
gboolean graft_edit_expose (GraftValue *value, const char *name, GString *report, GError **error);
