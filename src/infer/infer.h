/* Types, shapes and small contents of every value, propagated from the inputs. */
#pragma once

#include "base/job.h"
#include "model/model.h"

typedef struct _GraftShapes GraftShapes;

typedef struct
{
  GHashTable *input_types; /* nullable: input names to a GraftInfo that replaces the declared one */
  GHashTable *symbols;     /* nullable: symbol names to a `gint64 *` that they stand for */

  /* Nullable: shapes of any version of the model. The result is the same, but only the nodes that have
   * changed since, or whose inputs have, are inferred again. */
  const GraftShapes *earlier;
} GraftInferOptions;

/* A node whose rule failed, or that pins a symbolic size (GRAFT_ERROR_FROZEN_DIM). */
typedef struct
{
  GraftId node;
  int input;     /* the input most likely at fault, or -1 */
  GError *error; /* does not name the node */
} GraftFault;

/**
 * Works on any model. Past a fault the outputs are unknown, so that only the root is blamed.
 *
 * @options: (nullable)
 * Returns: (transfer full): %NULL only if cancelled
 */
GraftShapes *graft_infer (const GraftModel *model, const GraftInferOptions *options, const GraftJob *job,
                          GError **error);

GraftShapes *graft_shapes_ref (const GraftShapes *shapes);
void graft_shapes_unref (GraftShapes *shapes);

/**
 * Looks up by id, so @value may belong to another version of the model. In a loop body or a function
 * this is what holds for every iteration or call. Small constants come with their data.
 *
 * Returns: (transfer none): never %NULL
 */
GraftInfo *graft_shapes_get (const GraftShapes *shapes, const GraftValue *value);

/** Returns: (transfer none): of GraftFault, in graph order */
const GArray *graft_shapes_get_faults (const GraftShapes *shapes);

/**
 * Infers one new or changed node from what @shapes holds for its inputs, taking in new constants.
 * For a transform that owns @shapes and walks the model as it edits it. A fault is appended to the list, even
 * if the node has an earlier one there.
 *
 * Returns: %FALSE, with the outputs unknown, if the node is at fault
 */
gboolean graft_shapes_update_node (GraftShapes *shapes, const GraftNode *node, GError **error);

/** Overrides what is held for @value, for a transform that owns @shapes. */
void graft_shapes_set (GraftShapes *shapes, const GraftValue *value, const GraftInfo *info);

/** Whether a declared size is unset, negative or a placeholder such as `?`. An input's gets its own symbol.
 */
gboolean graft_dim_is_nameless (GraftDim dim);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftShapes, graft_shapes_unref)
