/* What the rules of simplification look at and build with.
 *
 * A rule sees one sound node, after everything that the node reads has had its turn. It changes nothing
 * unless it returns %TRUE. A value that keeps its name keeps its numbers, so inferred shapes stay true.
 * No value shares its name with one in a graph around it, so a node may read whatever comes before it. */
#pragma once

#include "edit/builder.h"
#include "ops/op.h"
#include "tensor/convert.h"

typedef struct
{
  GraftModel *model;
  GHashTable *input_types; /* every open axis has a symbol of its own, which may be 0 */
  int opset;
  GraftPool *pool;
  GCancellable *cancellable;
  gint64 spare_bytes;       /* by how much the constants may still grow */
  GHashTable *fingerprints; /* of large weights */
  GPtrArray *loaded;        /* the tensors that the current rule has asked for */

  GHashTable *awaiting_opset; /* ids of the nodes that end a formula, to the operator that the opset lacks */

  /* Of one round. */
  GraftBuilder *b;      /* in front of the node that a rule is given */
  GHashTable *patterns; /* the nodes that runtimes fuse as they stand; see patterns.h */
  GraftShapes *shapes;
  GHashTable *faulty; /* nodes */

  /* Of the graph being walked, as far as the current node. */
  GHashTable *seen_nodes, *seen_contents; /* by a hash */
  GPtrArray *measured;                    /* the values that symbolic sizes can be read from */
} GraftRewriter;

typedef gboolean (*GraftRule) (GraftRewriter *self, GraftNode *node);

/* Looking */

/** Whether @node (nullable) is ONNX's own, and inference found nothing wrong with it. */
gboolean graft_rewriter_is_sound (const GraftRewriter *self, const GraftNode *node);
#define GRAFT_OPS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/** Whether @node is one of ONNX's operators in @op_types. */
gboolean graft_node_is_any (const GraftNode *node, const char *const *op_types);
/** @node: (nullable) */
gboolean graft_node_has_axes (const GraftNode *node, GraftAxesClass axes);

const GraftInfo *graft_rewriter_info (const GraftRewriter *self, const GraftValue *value);
/** Whether both have the same shape for every size of the symbols. */
gboolean graft_rewriter_same_shape (const GraftRewriter *self, const GraftValue *a, const GraftValue *b);

/** Returns: (nullable): the sound node that gives @value (nullable), if it is any of @op_types (nullable) */
GraftNode *graft_rewriter_producer (const GraftRewriter *self, const GraftValue *value,
                                    const char *const *op_types);
/** The same where nothing else uses @value, and its reader is in the same graph. */
GraftNode *graft_rewriter_sole_producer (const GraftRewriter *self, const GraftValue *value,
                                         const char *const *op_types);
/** Returns: (nullable): the one sound node, in its own graph, that uses @value */
GraftNode *graft_rewriter_sole_reader (const GraftRewriter *self, const GraftValue *value);

/** Returns: (nullable): the data of a constant, until the rule returns */
const GraftTensor *graft_rewriter_constant (GraftRewriter *self, const GraftValue *value);
/** Whether @value is a small constant whose elements are all one number. */
gboolean graft_rewriter_uniform (const GraftRewriter *self, const GraftValue *value, double *number);
/** Reads attribute @name (nullable), else input @index. Returns: the length, 0 if absent, -1 if unknown */
int graft_rewriter_read_ints (const GraftRewriter *self, const GraftNode *node, const char *name, guint index,
                              gint64 ints[2 * GRAFT_MAX_RANK]);
/** Returns: the rank, or -1 if the order of a Transpose is not known */
int graft_rewriter_read_permutation (const GraftRewriter *self, const GraftNode *node,
                                     gint64 order[2 * GRAFT_MAX_RANK]);
/** The axes that a Reduce node combines, as bits. Returns: 0 if they are not listed or not known */
guint32 graft_rewriter_reduced_axes (const GraftRewriter *self, const GraftNode *node);
/** The bytes of a tensor's data. Returns: -1 if that is not a fixed number */
gint64 graft_rewriter_count_bytes (const GraftInfo *info);

/* Building. Whatever a change leaves unused is removed at once. */

/** Returns: a constant for @layer, named after it and @role */
GraftValue *graft_rewriter_add_weight (GraftRewriter *self, GraftNode *layer, const char *role,
                                       const GraftTensor *tensor);

void graft_rewriter_set_input (GraftNode *node, guint index, GraftValue *value);
/** Makes @node another operator, without attributes, that gives the same first output. Returns: %TRUE */
gboolean graft_rewriter_become (GraftNode *node, const char *op_type, guint n_inputs,
                                GraftValue *const *inputs);
/** Returns: %TRUE */
gboolean graft_rewriter_become_constant (GraftRewriter *self, GraftNode *node, const GraftTensor *tensor);
/** The node that gives @result takes over the first output of @node, with its name, and @node goes. */
void graft_rewriter_hand_over (GraftNode *node, GraftValue *result);
/** Puts @equal, which is defined earlier, in the place of @value, keeping the names of outputs. */
gboolean graft_rewriter_replace (GraftRewriter *self, GraftValue *value, GraftValue *equal);

#define GRAFT_VALUES(...) G_N_ELEMENTS (((GraftValue *[]){ __VA_ARGS__ })), ((GraftValue *[]){ __VA_ARGS__ })
