/* What differs between two models. Names inside the graph, stored shapes and descriptions do not count. */
#pragma once

#include "base/job.h"
#include "compare/diff/pairing.h"

typedef enum
{
  GRAFT_CHANGE_ADDED,
  GRAFT_CHANGE_REMOVED,
  GRAFT_CHANGE_CHANGED,
} GraftChangeKind;

typedef struct
{
  GraftChangeKind kind;
  /* One of: opset, function, input, output, node, operator, attribute, connection, weight, shape. */
  const char *what;
  char *name;           /* of the node, or else of the thing itself; as in the second model if it is there */
  char *item;           /* nullable: the attribute or value concerned */
  char *before, *after; /* nullable */
  char *message;        /* all of the above in a line */
  GraftId node, value;  /* where to look in the second model, or 0 */
  gboolean follows;     /* a shape that differs only because one upstream does */
} GraftChange;

typedef struct
{
  GraftPairing *pairing;
  GArray *changes; /* of GraftChange */
  guint n_renamed; /* nodes that were paired under another name */
} GraftDiff;

/** Returns: (transfer full): the changes that lead from @a to @b; %NULL if cancelled or a weight is
 * unreadable */
GraftDiff *graft_diff_new (const GraftModel *a, const GraftModel *b, const GraftJob *job, GError **error);
void graft_diff_free (GraftDiff *diff);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftDiff, graft_diff_free)
