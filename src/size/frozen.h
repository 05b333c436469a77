/* A model may declare a size as a symbol and still work at one value of it only. This finds that value. */
#pragma once

#include "infer/infer.h"

/* Tables from symbols to a `gint64 *`, as for GraftInferOptions.symbols. */

GHashTable *graft_size_table_new (void);
void graft_size_table_set (GHashTable *sizes, const char *symbol, gint64 value);
/** Symbols that @sizes lacks stay. */
GraftDim graft_size_table_apply (GHashTable *sizes, GraftDim dim);

/** Whether @node resizes a computed, symbolic height or width to constant sizes. That runs at any size. */
gboolean graft_size_is_frozen_resize (const GraftShapes *shapes, const GraftNode *node);

/** Returns: (nullable): the first node that pins a symbol, or cannot take the shapes that it gets */
const GraftFault *graft_size_find_conflict (const GraftShapes *shapes);

/** Whether @symbol is the first of several axes of an input, which is the batch by custom. */
gboolean graft_size_is_batch (const GraftModel *model, const GraftShapes *shapes, const char *symbol);

typedef enum
{
  GRAFT_FROZEN_UNEXPLAINED, /* only the batch is frozen, or a constant has no explanation */
  GRAFT_FROZEN_EXPLAINED,   /* a plan can free them */
  GRAFT_FROZEN_AMBIGUOUS,   /* other sizes explain the constants as well */
} GraftFrozenKind;

/**
 * Finds the sizes that the constants of @model were made for. That may infer the model many times.
 *
 * @kind: (out)
 * Returns: (transfer full) (nullable): for GraftInferOptions.symbols, with which no conflict is left; empty
 *   if nothing is frozen
 */
GHashTable *graft_size_find_frozen (const GraftModel *model, const GraftShapes *shapes, GraftFrozenKind *kind,
                                    const GraftJob *job);
