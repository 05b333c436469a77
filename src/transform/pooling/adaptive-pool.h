/* Adaptive pooling from standard operators. Along each pooled axis, bin i covers floor(i*in/out) to
 * ceil((i+1)*in/out). */
#pragma once

#include "infer/infer.h"

typedef enum
{
  GRAFT_ADAPTIVE_AVERAGE,
  GRAFT_ADAPTIVE_MAX,
} GraftAdaptiveKind;

typedef struct
{
  GraftAdaptiveKind kind;
  guint n_axes;    /* 1 to 3: the last axes are pooled */
  gint64 sizes[3]; /* of the result; -1 keeps an axis as it is */
} GraftAdaptivePool;

/**
 * Adds the nodes that pool @input, whose type is @type, named after @wish. Sizes of the input that are
 * not known are refused, unless they are pooled to 1.
 *
 * @before: (nullable): %NULL appends
 * Returns: the last node, whose one output is the result; %NULL, with nothing added, if it cannot be done
 */
GraftNode *graft_build_adaptive_pool (GraftGraph *graph, GraftNode *before, const char *wish,
                                      GraftValue *input, const GraftInfo *type, const GraftAdaptivePool *pool,
                                      GError **error);

/** Whether @node is adaptive pooling as PyTorch's ATen fallback or Paddle leaves it. */
gboolean graft_node_is_adaptive_pool (const GraftNode *node);

/** Replaces such a node, keeping its name and output, and the import of its domain only if that is still
 * used. */
gboolean graft_replace_adaptive_pool (GraftNode *node, const GraftShapes *shapes, GError **error);
