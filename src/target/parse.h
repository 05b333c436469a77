#pragma once

#include "target/target.h"

/** Applies the lines of a built-in target or a file to @target. An error names the file and the line. */
gboolean graft_target_read (GraftTarget *target, const char *name, int depth, GError **error);
void graft_support_free (gpointer support);
