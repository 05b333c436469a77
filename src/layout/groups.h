/* The nested groups of one graph, from its node names, its exporter's metadata and its structure.
 *
 * No path leaves a group and comes back, so any group can stand as one box. Immutable, holds only
 * ids, and is safe to share between threads. */
#pragma once

#include "infer/infer.h"
#include "ops/schema/schema.h"

typedef struct _GraftGroups GraftGroups;
typedef struct _GraftGroup GraftGroup;

typedef enum
{
  GRAFT_GROUP_SCOPE,  /* a module that the exporter named */
  GRAFT_GROUP_SERIES, /* numbered modules in a row, such as `layers.0 … layers.11` */
  GRAFT_GROUP_LOOSE,  /* a stretch of a large graph that has no name */
  GRAFT_GROUP_BLOCK,  /* a block or stage that the structure shows */
  GRAFT_GROUP_IDIOM,  /* a function written out in operators, such as GELU */
} GraftGroupKind;

typedef enum
{
  GRAFT_FIND_MODULES = 1 << 0, /* every kind but idioms */
  GRAFT_FIND_IDIOMS = 1 << 1,
} GraftGroupsFlags;

struct _GraftGroup
{
  guint index; /* the root is 0, and a group comes before those within it */
  GraftGroupKind kind;
  const char *name; /* may be invalid UTF-8 */
  const char *key;  /* unique in its graph, and the same after an edit elsewhere */
  GraftGroup *parent;
  guint depth;
  GraftGroup **children; /* in the order of the data flow */
  guint n_children;
  guint n_repeats;        /* of a series, or a scope that is one: how many modules it has */
  gboolean alike;         /* of a series: they all compute with the same operators */
  GraftCategory category; /* of an idiom */

  /* Its nodes, those of inner groups included, are this stretch of graft_groups_get_order(). */
  guint first, n_nodes;
  guint n_boxes; /* of its operators, with all plumbing and idioms folded */
};

/** Returns: (transfer full): for any graph, however broken; without @flags the root holds every node itself
 */
GraftGroups *graft_groups_new (const GraftGraph *graph, const GraftShapes *shapes, GraftGroupsFlags flags);
GraftGroups *graft_groups_ref (const GraftGroups *groups);
void graft_groups_unref (GraftGroups *groups);

guint graft_groups_count (const GraftGroups *groups);
const GraftGroup *graft_groups_get (const GraftGroups *groups, guint index);
/** Returns: (nullable) */
const GraftGroup *graft_groups_find (const GraftGroups *groups, const char *key);
/** Returns: (nullable): the innermost group of @node, or %NULL if it is not in the graph */
const GraftGroup *graft_groups_of_node (const GraftGroups *groups, GraftId node);
/** Returns: (transfer none): every node once, each after those it reads unless they form a cycle */
const GraftId *graft_groups_get_order (const GraftGroups *groups);
/** Returns: (transfer full): the GraftNodeRoles of each node, by id */
guint8 *graft_groups_dup_roles (const GraftGroups *groups);

/** Whether there is any group but the root and idioms. */
gboolean graft_groups_has_modules (const GraftGroups *groups);
/** Whether the graph is too large to read from end to end, and so opens as an overview. */
gboolean graft_groups_is_large (const GraftGroups *groups);
/** Returns: (transfer full): by index, whether a group is open when the graph is first shown */
gboolean *graft_groups_dup_opening_state (const GraftGroups *groups);

/** Marks every group in @open, but leaves the idioms as they are. */
void graft_groups_open_modules (const GraftGroups *groups, gboolean *open);

/** Whether @inner is @group or lies within it. */
static inline gboolean
graft_group_contains (const GraftGroup *group, const GraftGroup *inner)
{
  while (inner->depth > group->depth)
    inner = inner->parent;
  return inner == group;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftGroups, graft_groups_unref)
