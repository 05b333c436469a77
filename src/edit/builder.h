/* The one way to add nodes. Ask for an operator as the newest opset has it, and get the form that the
 * model's opset wants:
 *
 *   graft_builder_at (b, node);
 *   mean = GRAFT_OP (b, "ReduceMean", x, GRAFT_INTS (b, -1));
 *   graft_builder_replace (b, node->outputs[0], GRAFT_OP (b, "Sub", x, mean));
 *   return graft_builder_done (b, error);
 *
 * No step returns %NULL. One that the opset cannot express is remembered, and graft_builder_done() fails. */
#pragma once

#include "edit/build.h"

typedef struct
{
  GraftModel *model;
  gboolean constant_nodes; /* set it to get Constant nodes, which are cheaper to remove, for initializers */

  /* Of the present place. */
  GraftGraph *graph;
  GraftNode *before; /* nullable */
  int opset;
  GPtrArray *sources; /* values that sizes may be read from: the node's inputs, and any that you add */
  GPtrArray *added;   /* the nodes made here */

  /*< private >*/
  char *wish;
  GraftShapes *shapes;
  GPtrArray *uninferred; /* nodes */
  GPtrArray *loose;      /* values that may have no reader in the end */
  GHashTable *constants, *input_sizes, *local_sizes;
  GraftNode *last_size_node;
  GError *error;
} GraftBuilder;

/** @shapes: (nullable): of @model; new values are added to it. If %NULL, it is inferred when needed. */
GraftBuilder *graft_builder_new (GraftModel *model, GraftShapes *shapes);
void graft_builder_free (GraftBuilder *b);

/** New nodes go in front of @node, or behind it, and are named after it. */
void graft_builder_at (GraftBuilder *b, GraftNode *node);
void graft_builder_after (GraftBuilder *b, GraftNode *node);
/** @before: (nullable): %NULL appends */
void graft_builder_in (GraftBuilder *b, GraftGraph *graph, GraftNode *before, const char *wish);

/** Removes what was left unused. Returns: %FALSE if a step was refused. The builder can be used again. */
gboolean graft_builder_done (GraftBuilder *b, GError **error);
/** Makes graft_builder_done() fail with GRAFT_ERROR_REFUSED, unless it has an earlier cause. */
void graft_builder_refuse (GraftBuilder *b, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean graft_builder_has_failed (const GraftBuilder *b);

/** Returns: (transfer none): what is known of @value (nullable), which may be a new one */
const GraftInfo *graft_builder_info (GraftBuilder *b, const GraftValue *value);

/* Rewiring */

/** Sets an input (nullable). What gave the former one is removed in the end, if nothing else reads it. */
void graft_builder_set_input (GraftBuilder *b, GraftNode *node, guint index, GraftValue *value);
/**
 * Makes @value, with its name and readers, stand for @result, which must not be used afterwards.
 * The node that gave @value is removed once none of its outputs is used.
 */
void graft_builder_replace (GraftBuilder *b, GraftValue *value, GraftValue *result);
/** The same for all outputs of @node. @results: one for each; %NULL for one that is not used */
void graft_builder_replace_node (GraftBuilder *b, GraftNode *node, GraftValue *const *results);
/** Moves behind @value's node, and returns its new output. Define @value again with graft_builder_replace().
 */
GraftValue *graft_builder_detach (GraftBuilder *b, GraftValue *value);
/** Turns each setting of @node, such as its axes, into the attribute or input that its opset wants. */
void graft_builder_settle (GraftBuilder *b, GraftNode *node);

/* Constants. Equal small ones are shared. */

GraftValue *graft_add_tensor (GraftBuilder *b, const GraftTensor *tensor);
GraftValue *graft_add_ints (GraftBuilder *b, gint64 count, const gint64 *values);
GraftValue *graft_add_floats (GraftBuilder *b, gint64 count, const float *values);
/** Each gives a tensor without axes: an int64, one of @dtype, and one of the type of @like. */
GraftValue *graft_add_int (GraftBuilder *b, gint64 number);
GraftValue *graft_add_scalar (GraftBuilder *b, GraftDType dtype, double number);
GraftValue *graft_add_like (GraftBuilder *b, GraftValue *like, double number);

#define GRAFT_LIST(type, ...) G_N_ELEMENTS (((type[]){ __VA_ARGS__ })), ((type[]){ __VA_ARGS__ })
#define GRAFT_INTS(b, ...) graft_add_ints ((b), GRAFT_LIST (gint64, __VA_ARGS__))

/* Operators. Each returns its first output. */

/**
 * Settings are passed as inputs: the axes of a reduction, Squeeze or Unsqueeze, the bounds of Slice and
 * Clip, the pads of Pad. Range, CastLike, Min, Max and the comparisons are spelled out where the opset
 * lacks them. @inputs: %NULL for an omitted one
 */
GraftValue *graft_add_op (GraftBuilder *b, const char *op_type, guint n_inputs, GraftValue *const *inputs);
#define GRAFT_OP(b, op_type, ...) graft_add_op ((b), (op_type), GRAFT_LIST (GraftValue *, __VA_ARGS__))

/** The same for inputs that are in the form of the model's opset already. */
GraftValue *graft_add_verbatim (GraftBuilder *b, const char *op_type, guint n_inputs,
                                GraftValue *const *inputs);

/** Each sets an attribute of the node that gives @value. Returns: @value */
GraftValue *graft_with_int (GraftValue *value, const char *name, gint64 number);
GraftValue *graft_with_ints (GraftValue *value, const char *name, guint count, const gint64 *numbers);
GraftValue *graft_with_float (GraftValue *value, const char *name, float number);
GraftValue *graft_with_string (GraftValue *value, const char *name, const char *text);
/** Returns: one more output of the node that gives @value */
GraftValue *graft_add_output (GraftBuilder *b, GraftValue *value);

/* An axis may be negative. Steps that would change nothing return @x. */

GraftValue *graft_add_cast (GraftBuilder *b, GraftValue *x, GraftDType dtype);
GraftValue *graft_add_transpose (GraftBuilder *b, GraftValue *x, guint rank, const gint64 *order);
GraftValue *graft_add_concat (GraftBuilder *b, int axis, guint count, GraftValue *const *parts);
#define GRAFT_CONCAT(b, axis, ...) graft_add_concat ((b), (axis), GRAFT_LIST (GraftValue *, __VA_ARGS__))
GraftValue *graft_add_gather (GraftBuilder *b, GraftValue *x, GraftValue *indices, int axis);
GraftValue *graft_add_slice (GraftBuilder *b, GraftValue *x, int axis, gint64 start, gint64 end);
GraftValue *graft_add_unsqueeze (GraftBuilder *b, GraftValue *x, int axis);
GraftValue *graft_add_squeeze (GraftBuilder *b, GraftValue *x, int axis);
GraftValue *graft_add_reduce (GraftBuilder *b, const char *op_type, GraftValue *x, int axis, gboolean keep);
/** @op_type: Softmax, LogSoftmax or Hardmax, along that one axis */
GraftValue *graft_add_softmax (GraftBuilder *b, const char *op_type, GraftValue *x, int axis);
/** @lengths: (nullable): %NULL for equal parts. @parts: receives @count values */
void graft_add_split (GraftBuilder *b, GraftValue *x, int axis, GraftValue *lengths, guint count,
                      GraftValue **parts);
/** The @k (a list of one) largest. @indices: (out) */
GraftValue *graft_add_top_k (GraftBuilder *b, GraftValue *x, GraftValue *k, int axis, GraftValue **indices);
/** One of @scales and @sizes is %NULL. @coordinates: as in `coordinate_transformation_mode` */
GraftValue *graft_add_resize (GraftBuilder *b, GraftValue *x, GraftValue *scales, GraftValue *sizes,
                              const char *mode, const char *coordinates);
/** Returns: a tensor of @shape, all of whose elements are @number */
GraftValue *graft_add_fill (GraftBuilder *b, GraftValue *shape, GraftDType dtype, double number);
/** Returns: 0, 1, 2... as a list of int64. @count: an int64, alone or in a list */
GraftValue *graft_add_positions (GraftBuilder *b, GraftValue *count);

/* Sizes, as lists of int64. What is fixed becomes a constant. */

/** Axes @start up to @end of @x itself; G_MAXINT reaches the last. */
GraftValue *graft_add_shape (GraftBuilder *b, GraftValue *x, int start, int end);
GraftValue *graft_add_dim (GraftBuilder *b, GraftValue *x, int axis);
/** Any expression. What follows from the model's inputs is computed once, at its start; the rest from
 * `sources`. Axes that the builder's shapes give one symbol are taken to be equal. */
GraftValue *graft_add_size (GraftBuilder *b, GraftDim size);
GraftValue *graft_add_sizes (GraftBuilder *b, int count, const GraftDim *sizes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftBuilder, graft_builder_free)
