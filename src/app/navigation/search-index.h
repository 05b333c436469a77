/* Finds nodes, inputs, outputs and initializers by their names, operators, attributes and shapes.
 *
 * Immutable, and safe to share between threads. */
#pragma once

#include "infer/infer.h"

typedef struct _GraftSearchIndex GraftSearchIndex;

/* One of the two is 0. */
typedef struct
{
  GraftId node, value;
} GraftMatch;

GraftSearchIndex *graft_search_index_new (const GraftModel *model, const GraftShapes *shapes);
GraftSearchIndex *graft_search_index_ref (GraftSearchIndex *index);
void graft_search_index_unref (GraftSearchIndex *index);

/**
 * Every word must occur, in any case; `op:Conv` asks for exactly that operator. Text that matches nothing
 * is taken for another program's error message.
 *
 * Returns: (transfer full): of GraftMatch: exact names, then whole words, then the rest, each in graph order
 */
GArray *graft_search_index_find (const GraftSearchIndex *index, const char *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSearchIndex, graft_search_index_unref)
