/* A value with too many axes is carried by a tensor with the same elements in the same order, in any shape.
 * Each node that meets one views its operands in as few axes as its own work needs. Private to this folder.
 */
#pragma once

#include "transform/opset/patch.h"

typedef struct
{
  int rank;
  GraftDim dims[GRAFT_MAX_RANK];
} GraftShape;

/* A carrier, and the shape that it stands for. */
typedef struct
{
  GraftValue *value;
  GraftShape shape;
} GraftCarried;

typedef struct
{
  GraftPatch p;
  int limit;
  GHashTable *carriers; /* by the value that has too many axes */
  gboolean takes_sizes_as_equal;
} GraftLimiter;

GraftShape graft_limiter_get_shape (GraftLimiter *self, const GraftValue *value);
GraftDim graft_shape_multiply (const GraftShape *shape, int start, int end);
GraftValue *graft_limiter_view (GraftLimiter *self, GraftValue *x, GraftShape shape);
GraftCarried graft_limiter_take (GraftLimiter *self, guint input);
/** Returns: @x as [all before, @axis, all after] */
GraftValue *graft_limiter_view_around (GraftLimiter *self, const GraftCarried *x, int axis);
void graft_limiter_expand_axis (GraftLimiter *self, GraftCarried *x, int axis, GraftDim size);
void graft_carried_add_leading_ones (GraftCarried *x, int rank);
/** Views the operands with their last @n_own axes as they are, and the others merged. Where that leaves too
 * many, operands are expanded, from the front, until it does not. */
void graft_limiter_view_broadcasting (GraftLimiter *self, GraftCarried *operands, guint count, int n_own,
                                      GraftValue **views);

/* rules.c */

/** Returns: (nullable): the carrier of the first output; later ones are further outputs of its node */
GraftValue *graft_limiter_rewrite_node (GraftLimiter *self);
