#include "layout/grouping/grouping.h"

#define LARGE_GRAPH_BOXES 120
/* Attention makes a picture wide, with masks and positions that come from afar. */
#define LARGE_TRANSFORMER_BOXES 48
/* About as many boxes as can be read on one screen. */
#define OVERVIEW_BOXES 16
/* A long overview says more than one box that holds most of the model. */
#define LONG_OVERVIEW_BOXES 40
#define FEW_REPEATS 3

struct _GraftGroups
{
  GStringChunk *strings;
  GPtrArray *groups;
  GHashTable *by_key;
  GraftId *order;
  guint8 *roles;
  guint *group_of_node; /* by id: one more than the group's index */
  GraftId id_limit;
  gboolean large;
};

GraftStretch *
graft_stretch_new (GraftGrouping *grouping, GraftGroupKind kind, char *name, char *key, guint start,
                   guint end)
{
  GraftStretch *stretch = graft_arena_new0 (grouping->arena, GraftStretch, 1);

  stretch->group.kind = kind;
  stretch->group.name = g_string_chunk_insert (grouping->strings, name);
  stretch->group.key = g_string_chunk_insert (grouping->strings, key);
  stretch->start = start;
  stretch->end = end;
  stretch->group.n_boxes = graft_grouping_count_boxes (grouping, start, end);
  g_free (name);
  g_free (key);
  return stretch;
}

guint
graft_grouping_count_boxes (const GraftGrouping *grouping, guint start, guint end)
{
  guint count = 0;

  for (guint at = start; at < end; at++)
    count += grouping->has_box[grouping->order[at]];
  return count;
}

/* Tools write all that prepares weights at the top, far from the blocks that it belongs to. */
static void
move_static_nodes_to_readers (GraftGrouping *grouping, const GraftGraph *graph, GraftId *sorted)
{
  g_autofree guint *place_of_node = g_new0 (guint, graft_model_node_id_limit (graph->model));
  g_autofree guint *places = g_new (guint, graph->n_nodes);
  g_autofree GraftId *before = g_memdup2 (sorted, graph->n_nodes * sizeof (GraftId));
  GraftBuckets by_place;

  for (guint i = graph->n_nodes; i-- > 0;)
    {
      const GraftNode *node = graft_model_get_node (graph->model, sorted[i]);
      guint place = GRAFT_NONE;

      for (guint j = 0; (grouping->roles[node->id] & GRAFT_NODE_STATIC) && j < node->n_outputs; j++)
        for (guint k = 0; node->outputs[j] != NULL && k < node->outputs[j]->n_uses; k++)
          {
            const GraftNode *reader = graft_node_get_ancestor_in (node->outputs[j]->uses[k].node, graph);

            place = MIN (place, reader != NULL ? place_of_node[reader->id] : 0);
          }
      places[i] = place_of_node[node->id] = place != GRAFT_NONE ? MAX (place, i) : i;
    }
  by_place = graft_buckets_new (grouping->arena, places, graph->n_nodes, graph->n_nodes);
  for (guint i = 0; i < graph->n_nodes; i++)
    sorted[i] = before[by_place.members[i]];
}

static void
link_operators (GraftGrouping *grouping, const GraftGraph *graph, const GraftId *sorted)
{
  guint *number = graft_arena_new0 (grouping->arena, guint, graft_model_node_id_limit (graph->model));
  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  grouping->operators = graft_arena_new0 (grouping->arena, const GraftNode *, graph->n_nodes);
  grouping->number = number;
  grouping->has_box = graft_arena_new0 (grouping->arena, guint8, graph->n_nodes);
  grouping->categories = graft_arena_new0 (grouping->arena, GraftCategory, graph->n_nodes);
  grouping->order = graft_arena_new0 (grouping->arena, guint, graph->n_nodes);
  grouping->position = graft_arena_new0 (grouping->arena, guint, graph->n_nodes);
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      guint op = grouping->n_operators;

      if (grouping->roles[sorted[i]] & GRAFT_NODE_CONSTANT)
        continue;
      grouping->operators[op] = graft_model_get_node (graph->model, sorted[i]);
      grouping->order[op] = grouping->position[op] = op;
      grouping->has_box[op] = !(grouping->roles[sorted[i]] & GRAFT_NODE_PLUMBING);
      if (grouping->has_box[op])
        grouping->categories[op] = graft_node_get_category (grouping->operators[op]);
      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (grouping->operators[op], reads);
      for (guint j = 0; j < reads->len; j++)
        {
          const GraftValue *value = reads->pdata[j];
          guint source = value->producer != NULL ? number[value->producer->id] - 1 : GRAFT_NONE;

          if (source == GRAFT_NONE)
            continue;
          g_array_append_val (sources, source);
          g_array_append_val (targets, op);
        }
      number[sorted[i]] = ++grouping->n_operators;
    }
  grouping->link_source = graft_arena_new0 (grouping->arena, guint, sources->len);
  grouping->link_target = graft_arena_new0 (grouping->arena, guint, sources->len);
  for (guint i = 0; i < sources->len; i++)
    {
      grouping->link_source[i] = g_array_index (sources, guint, i);
      grouping->link_target[i] = g_array_index (targets, guint, i);
    }
  grouping->outgoing =
      graft_buckets_new (grouping->arena, grouping->link_source, sources->len, grouping->n_operators);
  grouping->incoming =
      graft_buckets_new (grouping->arena, grouping->link_target, sources->len, grouping->n_operators);
}

/* A frame around everything, or nearly everything at the top, would tell nothing. */
static gboolean
fills (const GraftStretch *parent, guint n_boxes)
{
  return n_boxes == parent->group.n_boxes
         || (parent->group.key[0] == '\0' && n_boxes >= parent->group.n_boxes * 0.9);
}

static void find_children (GraftGrouping *grouping, GraftStretch *parent, const GraftScope *scope);

/* Appends the groups of a stretch in @scope at @slot. Returns: the slot after them */
static GraftStretch **
add_children (GraftGrouping *grouping, GraftStretch *parent, GraftStretch **slot, const GraftScope *scope,
              guint start, guint end)
{
  graft_grouping_gather (grouping, scope, start, end);
  for (guint from = start, to, n_boxes; from < end; from = to)
    {
      GraftScope *child = graft_grouping_child_scope (grouping, scope, grouping->order[from]);

      for (to = from + 1;
           to < end && graft_grouping_child_scope (grouping, scope, grouping->order[to]) == child;)
        to++;
      if (child != NULL && child->idiom != NULL && to - from == child->n_members)
        {
          *slot = graft_stretch_new (
              grouping, GRAFT_GROUP_IDIOM, g_strdup (_ (child->idiom->name)),
              g_strdup_printf ("idiom:%u", graft_grouping_node_at (grouping, to - 1)->id), from, to);
          (*slot)->group.category = child->idiom->category;
          slot = &(*slot)->next;
        }
      if (child == NULL || child->idiom != NULL || to - from == 1)
        continue;
      n_boxes = graft_grouping_count_boxes (grouping, from, to);
      if (n_boxes < GRAFT_MIN_GROUP_BOXES || fills (parent, n_boxes))
        {
          slot = add_children (grouping, parent, slot, child, from, to);
          continue;
        }
      *slot = graft_stretch_new (grouping, GRAFT_GROUP_SCOPE, g_strdup (child->name),
                                 child->n_parts == 0
                                     ? g_strdup (child->path)
                                     : g_strdup_printf ("part:%u:%s", child->n_parts, child->path),
                                 from, to);
      child->n_parts++;
      find_children (grouping, *slot, child);
      slot = &(*slot)->next;
    }
  return slot;
}

static void
find_children (GraftGrouping *grouping, GraftStretch *parent, const GraftScope *scope)
{
  add_children (grouping, parent, &parent->first_child, scope, parent->start, parent->end);
  graft_grouping_wrap_series (grouping, parent);
  if (grouping->flags & GRAFT_FIND_MODULES)
    graft_grouping_wrap_structure (grouping, parent);
}

typedef struct
{
  GraftGroups *groups;
  const GraftGrouping *grouping;
  guint n_placed;
} Filling;

static void
place_node (Filling *filling, GraftId node, const GraftGroup *group)
{
  filling->groups->order[filling->n_placed++] = node;
  filling->groups->group_of_node[node] = group->index + 1;
}

/* A folded constant goes with its first reader. */
static void
place_operators (Filling *filling, const GraftGroup *group, guint start, guint end)
{
  const GraftGrouping *grouping = filling->grouping;

  for (guint at = start; at < end; at++)
    {
      const GraftNode *node = grouping->operators[grouping->order[at]];

      for (guint i = 0; i < node->n_inputs; i++)
        {
          const GraftNode *producer = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;

          if (producer != NULL && (grouping->roles[producer->id] & GRAFT_NODE_CONSTANT)
              && filling->groups->group_of_node[producer->id] == 0)
            place_node (filling, producer->id, group);
        }
      place_node (filling, node->id, group);
    }
}

static GraftGroup *
fill_group (Filling *filling, const GraftStretch *stretch, GraftGroup *parent)
{
  GraftGroup *group = g_memdup2 (&stretch->group, sizeof (GraftGroup));
  GPtrArray *children = g_ptr_array_new ();
  guint at = stretch->start;

  group->index = filling->groups->groups->len;
  group->parent = parent;
  group->depth = parent != NULL ? parent->depth + 1 : 0;
  group->first = filling->n_placed;
  g_ptr_array_add (filling->groups->groups, group);
  g_hash_table_insert (filling->groups->by_key, (gpointer) group->key, group);
  for (const GraftStretch *child = stretch->first_child; child != NULL; child = child->next)
    {
      place_operators (filling, group, at, child->start);
      g_ptr_array_add (children, fill_group (filling, child, group));
      at = child->end;
    }
  place_operators (filling, group, at, stretch->end);
  group->n_nodes = filling->n_placed - group->first;
  group->n_children = children->len;
  group->children = (GraftGroup **) g_ptr_array_free (children, FALSE);
  return group;
}

static void
free_group (gpointer data)
{
  g_free (((GraftGroup *) data)->children);
  g_free (data);
}

static gboolean
has_attention (const GraftGrouping *grouping)
{
  for (guint op = 0; op < grouping->n_operators; op++)
    if (grouping->categories[op] == GRAFT_CATEGORY_ATTENTION)
      return TRUE;
  return FALSE;
}

GraftGroups *
graft_groups_new (const GraftGraph *graph, const GraftShapes *shapes, GraftGroupsFlags flags)
{
  GraftGroups *groups = g_atomic_rc_box_new0 (GraftGroups);
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);
  g_autoptr (GraftArena) arena = graft_arena_new ();
  GraftGrouping grouping = { arena, shapes, flags };
  GraftStretch *root;

  groups->strings = grouping.strings = g_string_chunk_new (4096);
  groups->groups = g_ptr_array_new_with_free_func (free_group);
  groups->by_key = g_hash_table_new (g_str_hash, g_str_equal);
  groups->id_limit = graft_model_node_id_limit (graph->model);
  groups->group_of_node = g_new0 (guint, groups->id_limit);
  groups->order = g_new (GraftId, graph->n_nodes);
  for (guint i = 0; i < sorted->len; i++)
    groups->order[i] = ((const GraftNode *) sorted->pdata[i])->id;

  grouping.roles = groups->roles = graft_roles_new (graph, groups->order, shapes);
  move_static_nodes_to_readers (&grouping, graph, groups->order);
  link_operators (&grouping, graph, groups->order);
  graft_grouping_find_scopes (&grouping);
  if (flags & GRAFT_FIND_IDIOMS)
    graft_grouping_find_idioms (&grouping);
  root = graft_stretch_new (&grouping, GRAFT_GROUP_SCOPE, g_strdup (graph->name), g_strdup (""), 0,
                            grouping.n_operators);
  find_children (&grouping, root, grouping.root);
  groups->large =
      (flags & GRAFT_FIND_MODULES)
      && root->group.n_boxes >= (has_attention (&grouping) ? LARGE_TRANSFORMER_BOXES : LARGE_GRAPH_BOXES);
  if (groups->large)
    graft_grouping_wrap_loose (&grouping, root);
  fill_group (&(Filling){ groups, &grouping }, root, NULL);
  return groups;
}

GraftGroups *
graft_groups_ref (const GraftGroups *groups)
{
  return g_atomic_rc_box_acquire ((GraftGroups *) groups);
}

static void
clear_groups (gpointer data)
{
  GraftGroups *groups = data;

  g_string_chunk_free (groups->strings);
  g_ptr_array_unref (groups->groups);
  g_hash_table_unref (groups->by_key);
  g_free (groups->order);
  g_free (groups->roles);
  g_free (groups->group_of_node);
}

void
graft_groups_unref (GraftGroups *groups)
{
  g_atomic_rc_box_release_full (groups, clear_groups);
}

guint8 *
graft_groups_dup_roles (const GraftGroups *groups)
{
  return g_memdup2 (groups->roles, groups->id_limit);
}

guint
graft_groups_count (const GraftGroups *groups)
{
  return groups->groups->len;
}

const GraftGroup *
graft_groups_get (const GraftGroups *groups, guint index)
{
  return g_ptr_array_index (groups->groups, index);
}

const GraftGroup *
graft_groups_find (const GraftGroups *groups, const char *key)
{
  return g_hash_table_lookup (groups->by_key, key);
}

const GraftGroup *
graft_groups_of_node (const GraftGroups *groups, GraftId node)
{
  if (node >= groups->id_limit || groups->group_of_node[node] == 0)
    return NULL;
  return graft_groups_get (groups, groups->group_of_node[node] - 1);
}

const GraftId *
graft_groups_get_order (const GraftGroups *groups)
{
  return groups->order;
}

gboolean
graft_groups_has_modules (const GraftGroups *groups)
{
  const GraftGroup *root = graft_groups_get (groups, 0);

  for (guint i = 0; i < root->n_children; i++)
    if (root->children[i]->kind != GRAFT_GROUP_IDIOM)
      return TRUE;
  return FALSE;
}

gboolean
graft_groups_is_large (const GraftGroups *groups)
{
  return groups->large && graft_groups_has_modules (groups);
}

static guint
count_members (const GraftGroup *group)
{
  guint count = group->n_boxes;

  for (guint i = 0; i < group->n_children; i++)
    count -= group->children[i]->n_boxes - 1;
  return count;
}

/* Returns: (nullable): the largest closed group on show that is worth opening and has room */
static const GraftGroup *
pick_group_to_open (const GraftGroups *groups, const gboolean *open, guint shown)
{
  guint total = graft_groups_get (groups, 0)->n_boxes, least = total / 10;
  const GraftGroup *best = NULL;

  for (guint i = 1; i < groups->groups->len; i++)
    {
      const GraftGroup *group = graft_groups_get (groups, i);
      gboolean is_the_model = shown < OVERVIEW_BOXES / 2 && 3 * group->n_boxes > 2 * total;

      if (!open[i] && open[group->parent->index] && group->n_boxes > least
          && (!group->alike || group->n_repeats <= FEW_REPEATS) && group->kind != GRAFT_GROUP_IDIOM
          && shown + count_members (group) <= (is_the_model ? LONG_OVERVIEW_BOXES : OVERVIEW_BOXES))
        {
          best = group;
          least = group->n_boxes;
        }
    }
  return best;
}

gboolean *
graft_groups_dup_opening_state (const GraftGroups *groups)
{
  gboolean *open = g_new (gboolean, groups->groups->len);
  guint shown = count_members (graft_groups_get (groups, 0));
  gboolean large = graft_groups_is_large (groups);
  const GraftGroup *next;

  for (guint i = 0; i < groups->groups->len; i++)
    open[i] = i == 0 || (!large && graft_groups_get (groups, i)->kind != GRAFT_GROUP_IDIOM);
  while (shown < OVERVIEW_BOXES && (next = pick_group_to_open (groups, open, shown)) != NULL)
    {
      open[next->index] = TRUE;
      shown += count_members (next);
    }
  return open;
}

void
graft_groups_open_modules (const GraftGroups *groups, gboolean *open)
{
  for (guint i = 0; i < groups->groups->len; i++)
    open[i] |= graft_groups_get (groups, i)->kind != GRAFT_GROUP_IDIOM;
}
