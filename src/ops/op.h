/* What an operator is made of, and what its shape rule and kernel may ask of their context.
 *
 * A rule sets each output from what is known of the inputs. It runs during inference, where anything
 * may be unknown, and again before the kernel, where every input has its data. So it is the one place
 * that checks shapes, and a kernel may trust what its rule let through. Both may trust the schema:
 * required inputs and attributes are there, with allowed types. */
#pragma once

#include "base/pool.h"
#include "ops/schema/schema.h"
#include "ops/traits.h"

typedef struct _GraftOpContext GraftOpContext;

/** Returns: %FALSE after graft_op_fail(), or with ctx->error set */
typedef gboolean (*GraftOpFunc) (GraftOpContext *ctx);

typedef enum
{
  /* The kernel sees floats of under 32 bits as float32, and its results are narrowed for it. */
  GRAFT_OP_WIDEN = 1 << 0,
  /* Two runs may differ, so it is never folded or merged. */
  GRAFT_OP_RANDOM = 1 << 1,
  /* The rule gives the whole result when the inputs have data; there is no kernel. */
  GRAFT_OP_RULE_ONLY = 1 << 2,
  /* The kernel does its own checking, and the rule is for inference alone (If, Loop, Scan). */
  GRAFT_OP_KERNEL_ONLY = 1 << 3,
  /* It has a rule and cannot run, as when only a GPU does. Any kernel only says why. */
  GRAFT_OP_SHAPES_ONLY = 1 << 4,
  /* It can turn a rounding error in an input into a whole step of an output. */
  GRAFT_OP_STEPS = 1 << 5,
  /* With two inputs, their order makes no difference. */
  GRAFT_OP_COMMUTATIVE = 1 << 6,
  /* It quantises by the range of a whole input, so each sample's rounding depends on the others. */
  GRAFT_OP_SHARES_RANGE = 1 << 7,
} GraftOpFlags;

typedef struct
{
  const char *name;
  GraftOpFunc rule;
  GraftOpFunc kernel;
  gconstpointer data; /* tells apart operators that share a rule or kernel */
  GraftOpFlags flags;

  GraftAxesClass axes;
  const GraftOpCost *cost; /* %NULL unless it is a layer that multiplies and accumulates */
  /* Nullable: how many numbers input @index stands for, where it packs several into an element; else unknown.
   */
  GraftDim (*count_packed) (GraftOpContext *ctx, guint index);
  const GraftInputTrait *inputs; /* set with GRAFT_INPUTS(); read with graft_op_get_input_trait() */
  guint n_inputs;
  guint n_repeated; /* how many of the last @inputs repeat over the rest of a list */
} GraftOp;

typedef struct
{
  const char *domain;
  const GraftOp *ops;
  gsize n_ops;
} GraftOpFamily;

#define GRAFT_DEFINE_OP_FAMILY(name, domain, rows)                                                           \
  const GraftOpFamily name = { domain, rows, G_N_ELEMENTS (rows) }

/** Returns: (nullable) */
const GraftOp *graft_op_find (const char *domain, const char *op_type);
/** Returns: (nullable): %NULL also for a call of one of the model's functions */
const GraftOp *graft_op_for_node (const GraftNode *node);

/* Each of these takes %NULL for @op, and then promises nothing. */

const GraftInputTrait *graft_op_get_input_trait (const GraftOp *op, guint index);
/** Returns: the first input with @role, or -1 */
int graft_op_find_input (const GraftOp *op, GraftInputRole role);
gboolean graft_op_has_flag (const GraftOp *op, GraftOpFlags flag);
/** Whether each element of the result is a function of the elements at its own place alone. */
gboolean graft_op_is_elementwise (const GraftOp *op);
/** Whether it rearranges, picks or repeats elements: it has an input of role MOVED. */
gboolean graft_op_moves_data (const GraftOp *op);
gboolean graft_op_can_run (const GraftOp *op);

/* What inference or the evaluator provides to operators. */
typedef struct
{
  /* Infers or runs @body on one info for each of its inputs, and gives a new reference for each of its
   * outputs. Sets ctx->error on failure. */
  gboolean (*run_body) (GraftOpContext *ctx, const GraftGraph *body, GraftInfo *const *inputs,
                        GraftInfo **outputs);
  /* Nullable: names a size that depends on data. */
  GraftDim (*fresh_dim) (GraftOpContext *ctx);
  /* Nullable: hears that input @index pins a symbolic size. */
  void (*note_frozen) (GraftOpContext *ctx, int index, const char *message);
  /* Nullable: whether @dim cannot be negative, given the sizes that the model has had so far. */
  gboolean (*is_nonnegative) (GraftOpContext *ctx, GraftDim dim);
  /* For kernels: what inference makes of a value of a body that did not run. Returns: (transfer none) */
  const GraftInfo *(*infer_value) (GraftOpContext *ctx, const GraftValue *value);
  /* Nullable: hears of two sizes that have to be equal, in place of judging them. */
  void (*equate) (GraftOpContext *ctx, GraftDim a, GraftDim b);
} GraftOpDriver;

/* State that a kernel keeps from one run of a node to the next, such as repacked weights. */
typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} GraftOpCache;

struct _GraftOpContext
{
  /* Set by graft_op_context_init(). */
  const GraftNode *node;
  const GraftOp *op;
  const GraftSchema *schema;
  int opset; /* of the node's domain */
  guint n_inputs, n_outputs, n_attrs;
  const GraftAttr *attrs; /* references to a function's attributes are resolved */

  /* Set by the driver. */
  GraftInfo *const *inputs; /* %NULL for an omitted one */
  const GraftOpDriver *driver;
  gpointer driver_data;
  GraftPool *pool;                  /* nullable */
  GCancellable *cancellable;        /* nullable */
  GraftOpCache *cache;              /* nullable */
  guint32 constant_inputs;          /* a bit for each input that is the same in every run sharing @cache */
  GraftOpContext *const *followers; /* nodes that the kernel may compute too; see ops/nn/fusion.h */
  guint n_followers;
  guint32 n_earlier_calls; /* of this node in this run, as in a loop */
  guint32 call_site;       /* tells apart the bodies and calls that the node may be in; 0 in the main graph */
  double
      allowance; /* the operations and elements of scratch that a kernel may still spend; infinite at first */

  /* Results. */
  guint n_fused;       /* how many of @followers the output has been through */
  GraftInfo **outputs; /* owned */
  GError *error;       /* owned; does not name the node, which the driver does */
  int culprit;         /* the input most likely at fault, or -1 */

  /*< private >*/
  gboolean running;
  gboolean borrowed; /* by another operator; see ops/compose.h */
  double spent;
  GArray *resolved_attrs;
  GraftInfo **promised;
};

/* Inputs */

/** Returns: (nullable): %NULL if omitted or past the end */
const GraftInfo *graft_op_input (const GraftOpContext *ctx, guint index);
/** Returns: (nullable): its data, which a kernel always has unless the input is omitted */
const GraftTensor *graft_op_tensor (const GraftOpContext *ctx, guint index);
/** Returns: -1 if the input is omitted or its rank unknown */
int graft_op_input_rank (const GraftOpContext *ctx, guint index);
GraftDType graft_op_input_dtype (const GraftOpContext *ctx, guint index);
/** The size of an axis of an input; unknown if the input is omitted or its rank unknown or too low. */
GraftDim graft_op_input_dim (const GraftOpContext *ctx, guint index, int axis);
/** Copies the sizes of an input. Returns: its rank */
int graft_op_input_dims (const GraftOpContext *ctx, guint index, GraftDim *dims);
/** The operator's name for an input, for messages. */
const char *graft_op_input_name (const GraftOpContext *ctx, guint index);
/** Whether the node names that output. One that is not optional is wanted even without a name. */
gboolean graft_op_wants_output (const GraftOpContext *ctx, guint index);

/* Attributes; @fallback is returned for an absent one. */

const GraftAttr *graft_op_attr (const GraftOpContext *ctx, const char *name);
gint64 graft_op_int (const GraftOpContext *ctx, const char *name, gint64 fallback);
float graft_op_float (const GraftOpContext *ctx, const char *name, float fallback);
const char *graft_op_string (const GraftOpContext *ctx, const char *name, const char *fallback);
/** Returns: (nullable): %NULL, with @count 0, if absent */
const gint64 *graft_op_ints (const GraftOpContext *ctx, const char *name, guint *count);
const float *graft_op_floats (const GraftOpContext *ctx, const char *name, guint *count);

/* A short list of integers, such as axes or pads. */
typedef struct
{
  gboolean given;
  int count;         /* -1 if even that is unknown */
  gboolean constant; /* @ints holds every item */
  GraftDim dims[2 * GRAFT_MAX_RANK];
  gint64 ints[2 * GRAFT_MAX_RANK];
} GraftOpList;

/** Reads a list that older opsets pass as attribute @name (nullable) and newer ones as input @index. */
gboolean graft_op_read_list (GraftOpContext *ctx, const char *name, guint index, GraftOpList *list);

/* Faults; the first two return %FALSE. */

gboolean graft_op_fail (GraftOpContext *ctx, GraftError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
/** Also blames input @index. */
gboolean graft_op_fail_input (GraftOpContext *ctx, int index, GraftError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
/** Reports that input @index pins a symbolic size. The rule goes on as if that were mended. */
void graft_op_note_frozen (GraftOpContext *ctx, int index, const char *format, ...) G_GNUC_PRINTF (3, 4);
/** Returns: %FALSE, with ctx->error set, once the work has been cancelled */
gboolean graft_op_keep_going (GraftOpContext *ctx);

/* For rules. Outputs that the node lacks are ignored, and those left unset are unknown. */

/** @rank: -1 if unknown. @dims: (nullable). Fails on a negative size or too many axes. */
gboolean graft_op_set_shape (GraftOpContext *ctx, guint index, GraftDType dtype, int rank,
                             const GraftDim *dims);
/** @info: (transfer full). Kernels use it for sequences and optionals. Returns: %TRUE */
gboolean graft_op_set_info (GraftOpContext *ctx, guint index, GraftInfo *info);
/** A size that depends on data: a new symbol in inference, unknown before a kernel. */
GraftDim graft_op_fresh_dim (GraftOpContext *ctx);
/** Turns an @axis that may count from the end into 0 to @rank - 1, or fails. */
gboolean graft_op_resolve_axis (GraftOpContext *ctx, gint64 axis, int rank, int *resolved);
/** Fails if input @index is known to have a rank outside @least to @most. */
gboolean graft_op_require_rank (GraftOpContext *ctx, guint index, int least, int most);
/** The rule of an operator whose output 0 has the type and shape of input 0. */
gboolean graft_op_shape_like_input (GraftOpContext *ctx);

/* For kernels. Each returns a tensor that the context owns, or %NULL with ctx->error set. */

/** Allocates output @index as the rule described it, with undefined contents. */
GraftTensor *graft_op_output (GraftOpContext *ctx, guint index);
GraftTensor *graft_op_output_zeros (GraftOpContext *ctx, guint index);
/** The same where the rule could not know the shape. */
GraftTensor *graft_op_output_shaped (GraftOpContext *ctx, guint index, int rank, const gint64 *shape);
/** Makes @tensor (transfer full) (nullable) the output. Returns: %FALSE if it is %NULL */
gboolean graft_op_set_tensor (GraftOpContext *ctx, guint index, GraftTensor *tensor);
/** The sizes that the rule gave output @index. Returns: its rank, or -1 if a size is open */
int graft_op_output_shape (const GraftOpContext *ctx, guint index, gint64 *shape);
