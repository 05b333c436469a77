/* Bookkeeping shared by the files of this folder. */
#pragma once

#include "base/arena.h"
#include "model/mutate.h"
#include "model/store.h"

/** Returns: (transfer full): a model without a graph; takes over a reference to @store */
GraftModel *graft_model_alloc (GraftStore *store);
GraftGraph *graft_graph_alloc (GraftModel *model, GraftId id);
/** Appends @function to @model's functions. */
void graft_model_list_function (GraftModel *model, GraftFunction *function);
/** Appends @graph, followed by its inner graphs. */
void graft_graph_collect (GraftGraph *graph, GPtrArray *graphs);
/** Puts @object in an array indexed by id. */
void graft_id_table_set (GPtrArray *table, GraftId id, gpointer object);

/** Each keeps a reference until @model is freed. */
GraftWeight *graft_model_hold_weight (GraftModel *model, const GraftWeight *weight);
GraftInfo *graft_model_hold_type (GraftModel *model, const GraftInfo *type);
/** Gives @attr its own list of weights or types, held by @model. Other attributes are left alone. */
void graft_model_hold_attr (GraftModel *model, GraftAttr *attr);
/** Empties the graphs of @attr, other than those that @kept (nullable) has too. */
void graft_attr_drop_graphs (const GraftAttr *attr, const GraftAttr *kept);
/** Empties @graph and takes it out of its model. */
void graft_graph_drop (GraftGraph *graph);

/** Whether anything refers to @value. One that nothing does is as good as gone. */
gboolean graft_value_is_live (const GraftValue *value);
/** Whether a quantisation annotation of a value in use names it. */
gboolean graft_value_is_annotation_parameter (const GraftValue *value);
/** Enters @value in its graph's table of names. */
void graft_value_register (GraftValue *value);
/** Fills the tables of names of @copy, whose values are those of @model but for their namesakes. */
void graft_model_copy_names (GraftModel *copy, const GraftModel *model);
/** Makes @graph the scope of @value. */
void graft_value_set_graph (GraftValue *value, GraftGraph *graph);
/** Appends @entry to its value's list. */
void graft_entry_link (GraftEntry *entry);
/** Gives @node a new revision. */
void graft_node_revise (GraftNode *node);
/** Keeps the count of nodes with @name in step. */
void graft_model_count_node_name (GraftModel *model, const char *name, int change);
