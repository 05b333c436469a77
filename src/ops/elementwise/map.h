/* The driver of operators that work element by element.
 *
 * It owns threads, cancellation, broadcasting and the conversion of types, and hands a kernel plain
 * arrays of one length. */
#pragma once

#include "ops/broadcast.h"
#include "tensor/convert.h"

#define GRAFT_MAP_MAX_INPUTS 3
#define GRAFT_MAP_MAX_PARAMS 2

typedef struct
{
  gint64 count;
  gconstpointer inputs[GRAFT_MAP_MAX_INPUTS];
  gpointer output;
  const double *params;
} GraftMapBlock;

/** Returns: %FALSE on a division by zero */
typedef gboolean (*GraftMapKernel) (const GraftMapBlock *block);

typedef struct
{
  GraftMapKernel kernel;
  const GraftTensor *inputs[GRAFT_MAP_MAX_INPUTS]; /* the unused ones are %NULL */

  /* The types that the kernel sees; GRAFT_DTYPE_UNKNOWN is the tensor's own. */
  GraftDType input_dtypes[GRAFT_MAP_MAX_INPUTS];
  GraftDType output_dtype;
  GraftRounding rounding;
  double params[GRAFT_MAP_MAX_PARAMS];
} GraftMap;

/** The inputs must broadcast to @output, which may be one of them, or %NULL after a failure. */
gboolean graft_map_run (GraftOpContext *ctx, const GraftMap *map, GraftTensor *output);

/** The type in which elements of @dtype are computed: float32, float64, int64, uint64 or its own. */
GraftDType graft_map_compute_dtype (GraftDType dtype);

/* An operator's kernels by the type they compute in. Without a kernel of their own, uint64 and bool use
 * that for int64, and integers that for float64. */
typedef struct
{
  GraftMapKernel f32, f64, i64, u64, bools, strings;
  gboolean gives_bool;
  struct
  {
    const char *name;
    double fallback;
  } attrs[GRAFT_MAP_MAX_PARAMS]; /* become the kernel's parameters */
} GraftMapOp;

/** Applies @op to @inputs (%NULL-terminated unless there are three), in the type of the first. */
gboolean graft_map_apply (GraftOpContext *ctx, const GraftMapOp *op, const GraftTensor *const *inputs,
                          GraftTensor *output);
/** Applies @op to the node's inputs, giving its output. */
gboolean graft_map_apply_to_node (GraftOpContext *ctx, const GraftMapOp *op);

/** The rule and the kernel of an operator whose data is a GraftMapOp. */
gboolean graft_map_rule (GraftOpContext *ctx);
gboolean graft_map_kernel (GraftOpContext *ctx);

/** Gives output 0 the shape of all inputs broadcast together. */
gboolean graft_map_set_broadcast_shape (GraftOpContext *ctx, GraftDType dtype);
/** The first known element type among the inputs from @first on. */
GraftDType graft_map_shared_dtype (const GraftOpContext *ctx, guint first);

#define GRAFT_MAP_OP(...) (&(const GraftMapOp){ __VA_ARGS__ })
/* The middle of a row: { "Neg", GRAFT_UNARY (FLOATS (neg)) }. */
#define GRAFT_UNARY(...)                                                                                     \
  graft_map_rule, graft_map_kernel, GRAFT_MAP_OP (__VA_ARGS__), .axes = GRAFT_AXES_POINTWISE
#define GRAFT_BINARY(...)                                                                                    \
  graft_map_rule, graft_map_kernel, GRAFT_MAP_OP (__VA_ARGS__), .axes = GRAFT_AXES_BROADCAST
