/* The steps from a graph to its groups. They work on operators, which are the nodes other than folded
 * constants, numbered in a topological order. */
#pragma once

#include "layout/buckets.h"
#include "layout/groups.h"

/* A module path that the exporter gave. */
typedef struct _GraftScope GraftScope;

struct _GraftScope
{
  GraftScope *parent;
  const char *name, *path;
  guint depth;
  guint n_parts; /* groups made of it so far */
  guint unit;    /* scratch for graft_grouping_gather() */
};

/* A group in the making: a stretch of the order. */
typedef struct _GraftStretch GraftStretch;

struct _GraftStretch
{
  GraftGroup group;
  guint start, end;
  GraftStretch *first_child, *next;
};

typedef struct
{
  GraftArena *arena;
  GStringChunk *strings; /* outlives the grouping */
  const guint8 *roles;
  const GraftNode **operators;
  guint n_operators;

  /* Links lead from an operator to a later one. */
  guint *link_source, *link_target;
  GraftBuckets incoming, outgoing;

  GraftScope *root;
  GraftScope **scopes; /* by operator */
  guint *order;        /* topological at all times */
  guint *position;     /* by operator, in @order */
} GraftGrouping;

/** Fills @root and @scopes. An operator without a name joins the scope of its neighbours. */
void graft_grouping_find_scopes (GraftGrouping *grouping);
/** Returns: (nullable): the child of @scope that holds @op */
GraftScope *graft_grouping_child_scope (const GraftGrouping *grouping, const GraftScope *scope, guint op);

/** Reorders a stretch that lies in @scope so that each child scope is in as few pieces as it can be. */
void graft_grouping_gather (GraftGrouping *grouping, const GraftScope *scope, guint start, guint end);

/** Wraps each row of numbered children of @parent in a series. */
void graft_grouping_wrap_series (GraftGrouping *grouping, GraftStretch *parent);
/** Wraps the long stretches between @parent's children. */
void graft_grouping_wrap_loose (GraftGrouping *grouping, GraftStretch *parent);

/** Takes @name and @key. */
GraftStretch *graft_stretch_new (GraftGrouping *grouping, GraftGroupKind kind, char *name, char *key,
                                 guint start, guint end);
