/* The steps that edits and transforms are composed of, on a model that is not frozen. */
#pragma once

#include "infer/infer.h"
#include "model/mutate.h"

/** Returns: a new constant that all of @graph can read, named after @wish, in a form its IR version and scope
 * allow */
GraftValue *graft_build_constant (GraftGraph *graph, const char *wish, const GraftTensor *tensor);
/** The same for a list of int64. */
GraftValue *graft_build_ints (GraftGraph *graph, const char *wish, guint count, const gint64 *values);

/**
 * Adds an ONNX operator with one output, both named after @wish.
 *
 * @before: (nullable): %NULL appends
 */
GraftNode *graft_build_node (GraftGraph *graph, GraftNode *before, const char *op_type, const char *wish,
                             guint n_inputs, GraftValue *const *inputs);

/** Replaces the data of an initializer or a Constant, for all its readers. */
void graft_build_replace_constant (GraftValue *value, const GraftTensor *tensor);
/** Gives input @index of @node that data: in place if no one else reads its constant, else in a new one. */
GraftValue *graft_build_set_constant_input (GraftNode *node, guint index, const GraftTensor *tensor);

/** Removes @node with the stored shapes of those outputs that nothing reads. */
void graft_build_remove_node (GraftNode *node);
/** If nothing uses @value, removes what gives it, and so on upstream. True inputs stay. */
void graft_build_prune (GraftValue *value);
/** Removes every node and initializer that no output needs, in all graphs. Returns: how many */
guint graft_build_prune_model (GraftModel *model);

/**
 * Brings declared outputs and stored shapes in line with an edit, touching only values whose
 * inferred type differs between @before and @after.
 */
void graft_build_follow_shapes (GraftModel *model, const GraftShapes *before, const GraftShapes *after);
/** Stores every inferred shape in the model, so that other viewers show it. */
void graft_build_store_shapes (GraftModel *model, const GraftShapes *shapes);

/* The parts that the steps above are made of. */

/** Returns: a value named after @wish that nothing defines yet */
GraftValue *graft_build_value (GraftGraph *graph, const char *wish);
/** Returns: @graph, or the graph around it that can hold a constant for it */
GraftGraph *graft_build_get_constant_home (GraftGraph *graph);
/** Gives data to @value, which nothing defines and which lives in such a graph. */
void graft_build_define_constant (GraftValue *value, GraftWeight *weight);
void graft_build_remove_entries (GraftValue *value, GraftRole role);

/** An inferred size as a file states it: an expression becomes one name. */
GraftDim graft_build_declared_dim (GraftDim dim);
/** Returns: (transfer full): the same for a whole type */
GraftInfo *graft_build_declared_type (const GraftInfo *info);
gboolean graft_build_inputs_have_symbol (const GraftModel *model, const char *name);
