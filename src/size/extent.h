/* The size of an axis, known both as its frozen number and as an expression, and the equations between such
 * sizes. An extent that comes from a constant starts out open, and is solved by what it meets. */
#pragma once

#include "model/model.h"

typedef struct _GraftExtent GraftExtent;
typedef struct _GraftExtents GraftExtents;

typedef enum
{
  GRAFT_EXTENT_FACTORS, /* as Reshape merges axes: the outermost first */
  GRAFT_EXTENT_TERMS,   /* as Concat joins them */
  GRAFT_N_EXTENT_JOINS
} GraftExtentJoin;

/* Open extents that nothing solves are fixed in this order. */
typedef enum
{
  GRAFT_EXTENT_LOOSE,
  GRAFT_EXTENT_STORED,  /* an axis of a constant or of an input */
  GRAFT_EXTENT_DERIVED, /* it follows from others */
} GraftExtentOrigin;

/* Read one through graft_extent_find(), since equal extents are merged. */
struct _GraftExtent
{
  gint64 frozen; /* -1 if data decides */
  GraftDim size; /* unknown while it is open */
  GraftExtentOrigin origin;
  gboolean is_input;
  GPtrArray *parts[GRAFT_N_EXTENT_JOINS]; /* nullable */

  /*< private >*/
  GraftExtent *same;
  GraftDim handle;
  GSList *equations;
  guint n_watches; /* how often one was added */
};

/* What the sizes must meet for the model to run. */
typedef struct
{
  GraftDim left, right;
  gboolean is_bound; /* @left is at least @right, rather than equal to it */
  GraftId node;
} GraftSizeCondition;

/* An extent that was cut in two, where nothing said which part grows with it. */
typedef struct
{
  GraftExtent *whole, *outer, *inner;
  GraftExtentJoin join;
  const GraftNode *node;
} GraftExtentCut;

/* Axes that a Reshape regroups so that no factor stays whole. */
typedef struct
{
  GPtrArray *before, *after;
  const GraftNode *node;
} GraftExtentTangle;

struct _GraftExtents
{
  const GraftNode *node; /* to blame for what is stated now */
  GPtrArray *all;        /* in the order of making */
  GArray *conditions;
  GArray *cuts;
  GArray *tangles;

  /*< private >*/
  GHashTable *changing; /* borrowed */
  GPtrArray *equations;
  GQueue queue;
};

/** @changing: has the names of the symbols whose values are to change as its keys */
GraftExtents *graft_extents_new (GHashTable *changing);
void graft_extents_free (GraftExtents *self);

GraftExtent *graft_extents_add_open (GraftExtents *self, gint64 frozen, GraftExtentOrigin origin);
GraftExtent *graft_extents_add_solved (GraftExtents *self, gint64 frozen, GraftDim size);
/** One that changes in a way that cannot be written down. */
GraftExtent *graft_extents_add_obscure (GraftExtents *self, gint64 frozen);
/** The product or the sum of @parts, in their order. */
GraftExtent *graft_extents_add_joined (GraftExtents *self, GraftExtentJoin join, guint count,
                                       GraftExtent *const *parts);

/* Shape rules compute with handles: a number for a fixed extent, and a symbol of its own for any other. */

GraftDim graft_extent_get_handle (GraftExtent *extent);
GraftDim graft_extent_join_handles (GraftExtentJoin join, guint count, GraftExtent *const *parts);
/** @dim: any expression over handles, or unknown */
GraftExtent *graft_extents_look_up (GraftExtents *self, GraftDim dim);
/** Each replaces the handles of @dim: with their sizes as far as solved, and with their frozen numbers. */
GraftDim graft_extents_expand (GraftExtents *self, GraftDim dim);
GraftDim graft_extents_freeze (GraftExtents *self, GraftDim dim);
/** Returns: (transfer full): @info with numbers for the extents that have been fixed since it was made */
GraftInfo *graft_extents_refresh (GraftExtents *self, const GraftInfo *info);

GraftExtent *graft_extent_find (GraftExtent *extent);
gboolean graft_extent_is_open (GraftExtent *extent);
gboolean graft_extent_is_fixed (GraftExtent *extent);
gboolean graft_extents_changes (const GraftExtents *self, GraftExtent *extent);
gboolean graft_extents_dim_changes (const GraftExtents *self, GraftDim size);
/** Appends the smallest parts that @extent is known to consist of, or else @extent itself. */
void graft_extent_collect_parts (GraftExtent *extent, GraftExtentJoin join, GPtrArray *parts);

/* Each states a fact, and solves all that follows from it. */

void graft_extents_merge (GraftExtents *self, GraftExtent *a, GraftExtent *b);
/** @size: over handles and symbols */
void graft_extents_equate (GraftExtents *self, GraftExtent *extent, GraftDim size);
void graft_extents_fix (GraftExtents *self, GraftExtent *extent);
/** @whole is the product or the sum of @parts. */
void graft_extents_define (GraftExtents *self, GraftExtent *whole, GraftExtentJoin join, guint count,
                           GraftExtent *const *parts);
/** The two lists hold the same elements in the same order. */
void graft_extents_align (GraftExtents *self, GraftExtentJoin join, const GPtrArray *left,
                          const GPtrArray *right);
void graft_extents_require (GraftExtents *self, GraftDim size, GraftDim least);
