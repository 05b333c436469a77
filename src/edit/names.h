/* The rules that every edit keeps: a name means one value, and nothing depends on itself. */
#pragma once

#include "edit/build.h"

/** Refuses a name that a node of @graph has. */
gboolean graft_edit_check_node_name (const GraftGraph *graph, const char *name, GError **error);

/**
 * Makes a value under a name that is free. Whatever read that name in vain now reads the value.
 *
 * Returns: (nullable): a value that the caller must define
 */
GraftValue *graft_edit_claim_value (GraftGraph *graph, const char *name, GError **error);

gboolean graft_edit_rename_value (GraftValue *value, const char *name, GError **error);
gboolean graft_edit_rename_node (GraftNode *node, const char *name, GError **error);

/** Refuses a value that its name, read from within @graph, would not lead to. */
gboolean graft_edit_check_visible (const GraftGraph *graph, const GraftValue *value, GError **error);
/** Refuses, besides, a value that nothing defines or that depends on @reader. @value: (nullable) */
gboolean graft_edit_check_read (const GraftNode *reader, const GraftValue *value, GError **error);
