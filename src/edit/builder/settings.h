/* Settings, such as a reduction's axes, that are an attribute in older opsets and an input in newer ones.
 * Some share the type of the node's first input, which callers pass as @dtype and may be unknown. */
#pragma once

#include "infer/infer.h"

/* The first opset in which an axis may count from the end. */
#define GRAFT_OPSET_NEGATIVE_AXES 11

/** Returns: (nullable): the name of a setting that @node has in the form that its graph's opset does not want
 */
const char *graft_node_find_misplaced_setting (const GraftNode *node);

/** Moves every such setting across, or none. Towards an attribute, the input must be a constant. */
gboolean graft_node_move_settings (GraftNode *node, GraftDType dtype, GError **error);
/** The same, also for inputs whose data @shapes (nullable) knows. They go to @dropped, and are not removed.
 */
gboolean graft_node_settle (GraftNode *node, GraftDType dtype, const GraftShapes *shapes, GPtrArray *dropped,
                            GError **error);

/**
 * Turns the attributes that opsets after @from and up to @to take as inputs into constant inputs.
 *
 * @moved: (out)
 */
gboolean graft_node_raise_settings (GraftNode *node, int from, int to, GraftDType dtype, gboolean *moved,
                                    GError **error);
