/* A model in memory: graphs, nodes and values, valid or not.
 *
 * A frozen model never changes, so any thread may read it; an edit works on graft_model_copy(),
 * through model/mutate.h. Everything reachable from a model is borrowed from it and stays allocated,
 * even once removed, until the model is freed. Strings are never %NULL unless noted, and may be
 * invalid UTF-8. An `origin` is the message an object was read from, or %NULL; it lets the writer
 * keep whatever these structs do not model. */
#pragma once

#include "model/weight.h"

/* Stays the same in every copy of a model and is never reused. Nodes, values and graphs count
 * separately, from 1, so ids can index arrays. */
typedef guint32 GraftId;

typedef struct _GraftModel GraftModel;
typedef struct _GraftGraph GraftGraph;
typedef struct _GraftNode GraftNode;
typedef struct _GraftValue GraftValue;
typedef struct _GraftEntry GraftEntry;
typedef struct _GraftFunction GraftFunction;
typedef struct _GraftStore GraftStore;

/* The numbers are those of the file format. */
typedef enum
{
  GRAFT_ATTR_UNDEFINED = 0,
  GRAFT_ATTR_FLOAT = 1,
  GRAFT_ATTR_INT = 2,
  GRAFT_ATTR_STRING = 3,
  GRAFT_ATTR_TENSOR = 4,
  GRAFT_ATTR_GRAPH = 5,
  GRAFT_ATTR_FLOATS = 6,
  GRAFT_ATTR_INTS = 7,
  GRAFT_ATTR_STRINGS = 8,
  GRAFT_ATTR_TENSORS = 9,
  GRAFT_ATTR_GRAPHS = 10,
  GRAFT_ATTR_SPARSE_TENSOR = 11,
  GRAFT_ATTR_SPARSE_TENSORS = 12,
  GRAFT_ATTR_TYPE = 13,
  GRAFT_ATTR_TYPES = 14,
} GraftAttrType;

typedef struct
{
  const char *name;
  GraftAttrType type;
  guint count; /* a single value is a list of one; 0 if the value is missing or a reference */
  union
  {
    gconstpointer data;
    const gint64 *ints;
    const float *floats;
    const char *const *strings;
    GraftWeight *const *weights;
    GraftGraph *const *graphs;
    GraftInfo *const *types;
  };
  const char *reference; /* nullable: the enclosing function's attribute that supplies the value */
  gconstpointer origin;
} GraftAttr;

typedef struct
{
  const char *key;
  const char *value;
} GraftProperty;

typedef struct
{
  const char *domain; /* as spelled in the file */
  gint64 version;
  gconstpointer origin;
} GraftOpset;

typedef struct
{
  GraftNode *node;
  guint index;
} GraftUse;

/* A name in a scope. Two nodes that write one name give two values; a name that is read but never
 * defined is a value of the outermost graph with no producer and no defining entry. */
struct _GraftValue
{
  GraftId id;
  const char *name;
  GraftGraph *graph;
  GraftNode *producer; /* nullable */
  guint producer_index;
  guint n_uses;
  GraftUse *uses;      /* node inputs that read it, in inner graphs too, in no set order */
  GraftEntry *entries; /* linked through next_of_value */

  /*< private >*/
  guint uses_capacity;
  GraftValue *next_namesake;
};

struct _GraftNode
{
  GraftId id;
  GraftGraph *graph; /* %NULL once removed */
  GraftNode *previous, *next;
  const char *name;
  const char *op_type;
  const char *domain; /* as spelled in the file; see graft_node_get_domain() */
  const char *overload;
  const char *doc;
  guint n_inputs, n_outputs, n_attrs, n_metadata;
  GraftValue **inputs; /* %NULL for an omitted one, here and in @outputs */
  GraftValue **outputs;
  GraftAttr *attrs;
  const GraftProperty *metadata;
  gconstpointer origin;

  /* Never 0. Nodes with the same revision have the same operator, attributes, inputs and outputs. */
  gsize revision;

  /*< private >*/
  guint attrs_capacity;
};

typedef enum
{
  GRAFT_ROLE_INPUT,
  GRAFT_ROLE_OUTPUT,
  GRAFT_ROLE_VALUE_INFO,
  GRAFT_ROLE_INITIALIZER, /* dense and sparse alike */
  GRAFT_N_ROLES
} GraftRole;

/* One line in a graph's list of inputs, outputs, stored shapes or initializers. */
struct _GraftEntry
{
  GraftRole role;
  GraftGraph *graph;
  GraftValue *value;

  /* As declared, never %NULL: an unset size is unknown, a name is one symbol whatever it spells,
   * and a negative size is kept. An initializer's is its weight's. */
  GraftInfo *type;
  GraftWeight *weight; /* initializers only */
  GraftEntry *next_of_value;
  gconstpointer origin;
};

struct _GraftGraph
{
  GraftId id;
  GraftModel *model;
  GraftNode *owner;        /* nullable: the node that has it as an attribute */
  GraftFunction *function; /* nullable: the function whose body it is */
  const char *name;
  const char *doc;
  GraftNode *first_node, *last_node; /* in stored order, which need not be topological */
  guint n_nodes;
  GPtrArray *entries[GRAFT_N_ROLES];
  gconstpointer origin;

  /*< private >*/
  GHashTable *names;           /* to the id of the oldest value of that name, or to 0 */
  GHashTable *inherited_names; /* nullable: shared with other versions; @names overrides it */
  gboolean dropped;
};

struct _GraftFunction
{
  const char *name;
  const char *domain;
  const char *overload;
  GraftGraph *body;
  GArray *opsets; /* of GraftOpset */
  guint n_attrs;
  GraftAttr *attrs; /* one without a default has GRAFT_ATTR_UNDEFINED */
  gconstpointer origin;

  /*< private >*/
  guint attrs_capacity;
};

struct _GraftModel
{
  GraftGraph *graph;
  GPtrArray *functions;

  /* Assign these directly in a copy, with strings from graft_model_intern(). */
  gint64 ir_version;
  gint64 model_version;
  const char *producer_name;
  const char *producer_version;
  const char *domain;
  const char *doc;
  GArray *opsets;   /* of GraftOpset */
  GArray *metadata; /* of GraftProperty */
  gconstpointer origin;

  /*< private >*/
  gatomicrefcount ref_count;
  gboolean frozen;
  GraftStore *store;
  struct _GraftArena *arena;
  GPtrArray *nodes_by_id, *values_by_id, *graphs_by_id;
  GPtrArray *held_weights, *held_types;
  GHashTable *node_name_counts;
  GHashTable *function_index; /* a set of the first function of each domain, name and overload */
};

/* Before this IR version every initializer is also an input. */
#define GRAFT_IR_FREE_INITIALIZERS 4

/* The current node may be removed, and nodes may be added, while iterating. */
#define GRAFT_FOR_EACH_NODE(node, graph)                                                                     \
  for (GraftNode *node = (graph)->first_node; (node) != NULL; (node) = graft_node_get_next (node))

/* Domains. ONNX's own has two spellings. */

/** Returns: "" for ONNX's own, and otherwise @domain */
const char *graft_domain_get_plain (const char *domain);
/** Returns: "ai.onnx" for ONNX's own, and otherwise @domain */
const char *graft_domain_get_shown (const char *domain);

/* Models */

/** Returns: (transfer full): an editable model with an empty graph and no opsets */
GraftModel *graft_model_new (void);
/** Returns: (transfer full): an editable copy with the same ids, sharing weights and strings */
GraftModel *graft_model_copy (const GraftModel *model);
void graft_model_freeze (GraftModel *model);
GraftModel *graft_model_ref (const GraftModel *model);
void graft_model_unref (GraftModel *model);

/** Each returns %NULL if this version of the model has no such thing. */
GraftNode *graft_model_get_node (const GraftModel *model, GraftId id);
GraftValue *graft_model_get_value (const GraftModel *model, GraftId id);
GraftGraph *graft_model_get_graph (const GraftModel *model, GraftId id);

/** Each is above every id in use. */
GraftId graft_model_node_id_limit (const GraftModel *model);
GraftId graft_model_value_id_limit (const GraftModel *model);

/** Returns: (transfer container): the main graph and function bodies, each followed by its inner graphs */
GPtrArray *graft_model_list_graphs (const GraftModel *model);
/** Returns: (nullable): the local function that @node calls */
GraftFunction *graft_model_find_function (const GraftModel *model, const GraftNode *node);
/** Returns: (transfer container): the values of that name in any graph, defined or not, oldest first */
GPtrArray *graft_model_list_values_named (const GraftModel *model, const char *name);
/** Returns: (transfer container): the main graph's input values that have no initializer */
GPtrArray *graft_model_list_inputs (const GraftModel *model);

/** Ties @data to this model and all its copies, such as the file they came from. Once only. */
void graft_model_set_source (GraftModel *model, gpointer data, GDestroyNotify destroy);
gpointer graft_model_get_source (const GraftModel *model);

/* Graphs */

static inline guint
graft_graph_count (const GraftGraph *graph, GraftRole role)
{
  return graph->entries[role]->len;
}

static inline GraftEntry *
graft_graph_get_entry (const GraftGraph *graph, GraftRole role, guint index)
{
  return g_ptr_array_index (graph->entries[role], index);
}

/** Returns: (nullable): the graph around @graph */
GraftGraph *graft_graph_get_parent (const GraftGraph *graph);
/** Returns: (nullable): the function that @graph is the body of, or lies in */
GraftFunction *graft_graph_get_function (const GraftGraph *graph);
/** Returns: the version of @domain ("" for ONNX's own) that holds in @graph, or 0 if it is not imported */
int graft_graph_get_opset (const GraftGraph *graph, const char *domain);
/** Returns: (nullable): the first value of that name in @graph itself */
GraftValue *graft_graph_find_local (const GraftGraph *graph, const char *name);
/** Returns: (nullable): the same, looking outwards through the enclosing graphs */
GraftValue *graft_graph_find_value (const GraftGraph *graph, const char *name);
/** Returns: (transfer container): the values of that name that @graph itself defines, oldest first */
GPtrArray *graft_graph_list_definitions (const GraftGraph *graph, const char *name);

/**
 * Orders the nodes so that each follows what it and its inner graphs read, moving as few as it can.
 *
 * @cyclic: (nullable): receives the nodes that read a value from later in a cycle
 * Returns: (transfer container): every node of @graph
 */
GPtrArray *graft_graph_list_sorted (const GraftGraph *graph, GPtrArray *cyclic);

/* Nodes */

GraftNode *graft_node_get_next (const GraftNode *node);
/** Returns: "" for ONNX's own domain under either spelling */
const char *graft_node_get_domain (const GraftNode *node);
/** Whether @node, which may be %NULL, is that operator of ONNX's own domain. */
gboolean graft_node_is (const GraftNode *node, const char *op_type);
/** Returns: the name that messages and recipes use: its own, else its first output's, else its operator */
const char *graft_node_get_label (const GraftNode *node);
/** Each returns %NULL for one that is omitted or past the end. */
GraftValue *graft_node_get_input (const GraftNode *node, guint index);
GraftValue *graft_node_get_output (const GraftNode *node, guint index);
const GraftAttr *graft_node_find_attr (const GraftNode *node, const char *name);
/** Each returns @fallback if the attribute is absent or of another type. */
gint64 graft_node_get_int (const GraftNode *node, const char *name, gint64 fallback);
float graft_node_get_float (const GraftNode *node, const char *name, float fallback);
const char *graft_node_get_string (const GraftNode *node, const char *name, const char *fallback);
gboolean graft_node_has_graphs (const GraftNode *node);
/** Appends, once each, the outer values that @node's inner graphs read or return. */
void graft_node_collect_captures (const GraftNode *node, GPtrArray *values);
/** Appends @node's inputs, but for omitted ones, and then those outer values. */
void graft_node_collect_reads (const GraftNode *node, GPtrArray *values);
/** Returns: (nullable): the node of @graph that is @node or has it in an inner graph */
GraftNode *graft_node_get_ancestor_in (const GraftNode *node, const GraftGraph *graph);

/** Whether @attr's list holds graphs, or weights. */
gboolean graft_attr_has_graphs (const GraftAttr *attr);
gboolean graft_attr_has_weights (const GraftAttr *attr);

/* Values */

/** Returns: (nullable): its first entry of that role */
GraftEntry *graft_value_find_entry (const GraftValue *value, GraftRole role);
/** Whether a node, an input or an initializer gives it. */
gboolean graft_value_is_defined (const GraftValue *value);
/** Whether a node reads it, a graph returns it, or it is a scale or the like in a quantisation annotation. */
gboolean graft_value_is_used (const GraftValue *value);
gboolean graft_value_is_output (const GraftValue *value);
/** Whether its graph defines another value of the same name. */
gboolean graft_value_has_namesake (const GraftValue *value);

/**
 * The data of an initializer or of a Constant node in any of its forms. An initializer of an inner
 * graph's input is only a default, and a Constant that refers to a function's attribute has none.
 *
 * Returns: (transfer full) (nullable)
 */
GraftWeight *graft_value_dup_constant (const GraftValue *value);
/** The same for one attribute of a Constant. Returns: (transfer full) (nullable) */
GraftWeight *graft_attr_dup_weight (const GraftAttr *attr);
/** Whether graft_value_dup_constant() has data for @value. */
gboolean graft_value_is_stored (const GraftValue *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftModel, graft_model_unref)
