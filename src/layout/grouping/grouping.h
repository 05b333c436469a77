/* The steps from a graph to its groups. They work on operators, which are the nodes other than folded
 * constants, numbered in a topological order. */
#pragma once

#include "layout/buckets.h"
#include "layout/groups.h"
#include "layout/roles.h"

/* A frame around fewer would be clutter. */
#define GRAFT_MIN_GROUP_BOXES 4

typedef struct
{
  const char *name; /* to be translated */
  GraftCategory category;
} GraftIdiom;

/* A module path that the exporter gave, or one use of an idiom. */
typedef struct _GraftScope GraftScope;

struct _GraftScope
{
  GraftScope *parent;
  const char *name, *path;
  guint depth;
  guint n_parts;           /* groups made of it so far */
  guint unit;              /* scratch for graft_grouping_gather() */
  const GraftIdiom *idiom; /* nullable */
  guint n_members;         /* of an idiom */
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
  const GraftShapes *shapes;
  GraftGroupsFlags flags;
  GStringChunk *strings; /* outlives the grouping */
  const guint8 *roles;
  const GraftNode **operators;
  guint n_operators;
  guint *number;             /* by node id: one more than its operator's, or 0 */
  guint8 *has_box;           /* by operator: plumbing has none, and an idiom one in all */
  GraftCategory *categories; /* by operator, of what its box shows */

  /* Links lead from an operator to a later one. */
  guint *link_source, *link_target;
  GraftBuckets incoming, outgoing;

  GraftScope *root;
  GraftScope **scopes; /* by operator */
  guint *order;        /* topological at all times */
  guint *position;     /* by operator, in @order */
  guint n_stages, n_branches;
  guint layers_start, layers_end; /* the stretch from the first layer to the last */
} GraftGrouping;

static inline const GraftNode *
graft_grouping_node_at (const GraftGrouping *grouping, guint position)
{
  return grouping->operators[grouping->order[position]];
}

static inline gboolean
graft_grouping_is_data (const GraftGrouping *grouping, guint op)
{
  return (grouping->roles[grouping->operators[op]->id] & GRAFT_NODE_DATA) != 0;
}

guint graft_grouping_count_boxes (const GraftGrouping *grouping, guint start, guint end);

/** Fills @root and @scopes. An operator without a name joins the scope of its neighbours. */
void graft_grouping_find_scopes (GraftGrouping *grouping);
/** Gives the operators of each idiom a scope of their own. */
void graft_grouping_find_idioms (GraftGrouping *grouping);
/** Moves @members, of operator numbers with the last one first, into a new scope within all of theirs. */
void graft_grouping_add_idiom (GraftGrouping *grouping, const GraftIdiom *idiom, const guint *members,
                               guint count);
/** Returns: (nullable): the child of @scope that holds @op */
GraftScope *graft_grouping_child_scope (const GraftGrouping *grouping, const GraftScope *scope, guint op);

/** Reorders a stretch that lies in @scope so that each child scope is in as few pieces as it can be. */
void graft_grouping_gather (GraftGrouping *grouping, const GraftScope *scope, guint start, guint end);

/** Wraps each row of numbered children of @parent in a series. */
void graft_grouping_wrap_series (GraftGrouping *grouping, GraftStretch *parent);
/** Finds blocks, stages and repeats where @parent has many operators without a module. */
void graft_grouping_wrap_structure (GraftGrouping *grouping, GraftStretch *parent);
/** Wraps the long stretches between @parent's children. */
void graft_grouping_wrap_loose (GraftGrouping *grouping, GraftStretch *parent);

/** Takes @name and @key. */
GraftStretch *graft_stretch_new (GraftGrouping *grouping, GraftGroupKind kind, char *name, char *key,
                                 guint start, guint end);
