/* What If, Loop, Scan and SequenceMap share. */
#pragma once

#include "ops/movement/movement.h"

/** Returns: (nullable): the graph in attribute @name; %NULL after a fault if it has other counts */
const GraftGraph *graft_body_get (GraftOpContext *ctx, const char *name, guint n_inputs, guint n_outputs);

/** Returns: (transfer full): the body's outputs, or %NULL with ctx->error set */
GPtrArray *graft_body_run (GraftOpContext *ctx, const GraftGraph *body, const GPtrArray *inputs);

/**
 * Infers @body until the @count inputs from @first_input on hold for every iteration, given that the
 * outputs from @first_output on come back as those inputs. They are widened in place.
 *
 * Returns: (transfer full): what holds for the outputs of every iteration, or %NULL with ctx->error set
 */
GPtrArray *graft_body_settle (GraftOpContext *ctx, const GraftGraph *body, GPtrArray *inputs,
                              guint first_input, guint first_output, guint count);

/** Replaces member @index of @infos with @info (transfer full). */
void graft_body_replace (GPtrArray *infos, guint index, GraftInfo *info);

/** Makes @info output @index, with a fresh symbol for each size that differs between branches or iterations.
 */
gboolean graft_body_set_output (GraftOpContext *ctx, guint index, const GraftInfo *info);

/** Describes output @index as @count values like @item, stacked along @axis. */
gboolean graft_body_describe_stack (GraftOpContext *ctx, guint index, const GraftInfo *item, GraftDim count,
                                    gint64 axis);
/**
 * @output: (nullable): the body's output that gave @items, whose type serves if there are none
 * Returns: (transfer full) (nullable): the data of @items stacked
 */
GraftTensor *graft_body_stack (GraftOpContext *ctx, const GPtrArray *items, const GraftEntry *output,
                               gint64 axis);

/** Returns: (transfer full): @count empty arrays of GraftInfo */
GPtrArray *graft_body_new_lists (guint count);
/** Appends @results[@first + i] to list i. */
void graft_body_collect (GPtrArray *lists, const GPtrArray *results, guint first);
