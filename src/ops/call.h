/* Calling an operator: what inference and the evaluator share. */
#pragma once

#include "ops/op.h"

/**
 * The attributes that a call of @function gives to its body, defaults included.
 *
 * @outer: (nullable): those of the function that @call is in
 * Returns: (transfer full): of GraftAttr
 */
GArray *graft_op_bind_attrs (const GraftNode *call, const GraftFunction *function, const GArray *outer);

/**
 * Finds @node's operator and checks the node against its schema. Clear @ctx whatever the result.
 * A context can serve many calls; each releases the results of the one before.
 *
 * @bound: (nullable): from graft_op_bind_attrs(), inside a function
 * Returns: %FALSE with ctx->error set
 */
gboolean graft_op_context_init (GraftOpContext *ctx, const GraftNode *node, const GArray *bound);
void graft_op_context_clear (GraftOpContext *ctx);
/** Drops the outputs and the error. */
void graft_op_context_release (GraftOpContext *ctx);

/** Checks the input types and applies the rule. Every one of ctx->outputs is set, even on failure. */
gboolean graft_op_infer (GraftOpContext *ctx);

/** The same and then the kernel, on inputs that have data. Each output that the node names gets its data. */
gboolean graft_op_run (GraftOpContext *ctx);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftOpContext, graft_op_context_clear)
