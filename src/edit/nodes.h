/* Edits that add, replace and rewire nodes. The caller sets the attributes of a node that it gets. */
#pragma once

#include "edit/names.h"

typedef struct
{
  const char *domain;
  const char *op_type;
  const char *name;        /* nullable: one is made up */
  const GPtrArray *inputs; /* of GraftValue, or %NULL for an omitted one */
} GraftNodeSpec;

/* Which reads of a value an edit is for. All zero means every one. */
typedef struct
{
  GraftNode *node;      /* nullable: this node alone */
  int input;            /* with @node: one of its inputs, or -1 for each that reads the value */
  gboolean output_only; /* the graph's output alone */
} GraftReaders;

/** Returns: (transfer full) (nullable): the GraftUse of @value that @readers->node stands for */
GArray *graft_edit_list_reads (const GraftValue *value, const GraftReaders *readers, GError **error);

/** @outputs: names, or "" for an omitted one */
GraftNode *graft_edit_add_node (GraftGraph *graph, const GraftNodeSpec *spec, const char *const *outputs,
                                GError **error);
/** The node reads @value and then @spec's inputs. A graph output keeps its name. */
GraftNode *graft_edit_insert (GraftValue *value, const GraftReaders *readers, const GraftNodeSpec *spec,
                              GError **error);
/** Keeps the name and outputs, and the inputs that fit if @spec has none. Attributes are cleared. */
gboolean graft_edit_replace (GraftNode *node, const GraftNodeSpec *spec, GError **error);

/** @value: (nullable) */
gboolean graft_edit_set_input (GraftNode *node, guint index, GraftValue *value, GError **error);
/** Adds an output called @name, or drops one that nothing reads if @name is empty. */
gboolean graft_edit_set_output (GraftNode *node, guint index, const char *name, GError **error);
