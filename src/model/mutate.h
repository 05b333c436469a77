/* The primitive changes to a model that is not frozen. They keep producers, uses and names in step
 * and check nothing else: the result may be invalid. Strings and lists are copied. */
#pragma once

#include "model/model.h"

/** Returns: a copy of @text ("" for %NULL) that lives as long as @model and its copies */
const char *graft_model_intern (GraftModel *model, const char *text);
/** Returns: (transfer full): @wish, or @wish with a number, such that no graph has a value of that name */
char *graft_model_dup_unique_value_name (GraftModel *model, const char *wish);
char *graft_model_dup_unique_node_name (GraftModel *model, const char *wish);
/** Imports @domain, or changes its version. */
void graft_model_set_opset (GraftModel *model, const char *domain, gint64 version);

/** Returns: an empty graph, to be given to a node as an attribute */
GraftGraph *graft_model_add_graph (GraftModel *model, const char *name);
/** Returns: a function with an empty body, to whose opsets the caller appends */
GraftFunction *graft_model_add_function (GraftModel *model, const char *domain, const char *name);
GraftFunction *graft_model_add_overload (GraftModel *model, const char *domain, const char *name,
                                         const char *overload);
void graft_model_remove_function (GraftModel *model, GraftFunction *function);
/** Removes the functions that the main graph does not lead to. Returns: how many */
guint graft_model_remove_uncalled_functions (GraftModel *model);
void graft_function_append_attr (GraftFunction *function, const GraftAttr *attr);

/** Returns: a new value that nothing defines yet, even if the name is taken */
GraftValue *graft_graph_add_value (GraftGraph *graph, const char *name);
void graft_value_set_name (GraftValue *value, const char *name);
/** Makes every node that reads @value read @other. Graph outputs stay as they are. */
void graft_value_replace_uses (GraftValue *value, GraftValue *other);

/** Returns: a node without inputs or outputs, placed before @before, or last if that is %NULL */
GraftNode *graft_graph_add_node (GraftGraph *graph, GraftNode *before, const char *domain,
                                 const char *op_type, const char *name);
/** Takes @node and its inner graphs out. Its outputs are left undefined, with their readers and entries. */
void graft_node_remove (GraftNode *node);
/** Moves @node, with its output values, to @graph. @before: (nullable) */
void graft_node_move (GraftNode *node, GraftGraph *graph, GraftNode *before);
/** Puts the nodes in the order of graft_graph_list_sorted(). Returns: %FALSE if there is a cycle */
gboolean graft_graph_sort (GraftGraph *graph);

void graft_node_set_name (GraftNode *node, const char *name);
void graft_node_set_op (GraftNode *node, const char *domain, const char *op_type);
void graft_node_set_metadata (GraftNode *node, guint count, const GraftProperty *metadata);
/** Cuts the list short, or extends it with omitted ones. */
void graft_node_set_n_inputs (GraftNode *node, guint count);
void graft_node_set_n_outputs (GraftNode *node, guint count);
/** Extends the list if need be. @value: (nullable) */
void graft_node_set_input (GraftNode *node, guint index, GraftValue *value);
/** The same; @value is taken from its former producer, whose output becomes omitted. */
void graft_node_set_output (GraftNode *node, guint index, GraftValue *value);

/** Adds @attr as it is, even under a name in use. The node becomes the owner of its graphs. */
void graft_node_append_attr (GraftNode *node, const GraftAttr *attr);
/** Replaces the value of the attribute of that name in its place, or appends it. */
void graft_node_set_attr (GraftNode *node, const GraftAttr *attr);
void graft_node_set_int (GraftNode *node, const char *name, gint64 value);
void graft_node_set_ints (GraftNode *node, const char *name, guint count, const gint64 *values);
void graft_node_set_float (GraftNode *node, const char *name, float value);
void graft_node_set_string (GraftNode *node, const char *name, const char *value);
void graft_node_set_weight (GraftNode *node, const char *name, GraftWeight *weight);
/** Returns: whether it was there */
gboolean graft_node_remove_attr (GraftNode *node, const char *name);

/** Appends an input, output or stored shape. @type: (nullable) */
GraftEntry *graft_graph_add_entry (GraftGraph *graph, GraftRole role, GraftValue *value,
                                   const GraftInfo *type);
GraftEntry *graft_graph_add_initializer (GraftGraph *graph, GraftValue *value, GraftWeight *weight);
void graft_entry_remove (GraftEntry *entry);
/** Moves @entry to @position in its list. */
void graft_entry_move (GraftEntry *entry, guint position);
void graft_entry_set_value (GraftEntry *entry, GraftValue *value);
/** Keeps only @type's type and shape; nothing changes if they are the same as before. */
void graft_entry_set_type (GraftEntry *entry, const GraftInfo *type);
void graft_entry_set_weight (GraftEntry *entry, GraftWeight *weight);
