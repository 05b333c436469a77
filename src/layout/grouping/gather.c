/* Brings the operators of each scope together in the order. A stretch of a topological order cannot be
 * left and entered again, so it can stand as one box; a scope that a path leaves and enters is split. */
#include "layout/grouping/grouping.h"

/* Splitting a scope looks this far past its last ready operator, which keeps many splits linear. */
#define SPLIT_LOOKAHEAD 64
#define READY_LOOKAHEAD 256

/* A unit is a child scope, or one operator of the scope itself. Operators are numbered from the stretch's
 * start. */
typedef struct
{
  GraftGrouping *grouping;
  guint start, count;
  guint *unit_of;
  GraftBuckets members;
  guint *next_member;
  guint *unit_waits, *operator_waits;
  gboolean *taken;
  guint *ready, n_ready;
  guint *result, n_taken;
} Gathering;

/* Returns: the number of units, or 0 if each is in one piece already */
static guint
assign_units (Gathering *gathering, const GraftScope *scope)
{
  GraftGrouping *grouping = gathering->grouping;
  g_autofree GraftScope **children = g_new (GraftScope *, gathering->count);
  gboolean scattered = FALSE;
  guint n_units = 0;

  for (guint i = 0; i < gathering->count; i++)
    {
      children[i] = graft_grouping_child_scope (grouping, scope, grouping->order[gathering->start + i]);
      if (children[i] != NULL)
        children[i]->unit = GRAFT_NONE;
    }
  for (guint i = 0; i < gathering->count; i++)
    {
      if (children[i] != NULL && children[i]->unit != GRAFT_NONE)
        scattered |= children[i - 1] != children[i];
      else if (children[i] != NULL)
        children[i]->unit = n_units++;
      gathering->unit_of[i] = children[i] != NULL ? children[i]->unit : n_units++;
    }
  return scattered ? n_units : 0;
}

/* Returns: the link's target, or a number past the count if that is outside the stretch */
static guint
target_of (const Gathering *gathering, guint link)
{
  return gathering->grouping->position[gathering->grouping->link_target[link]] - gathering->start;
}

static void
count_waits (Gathering *gathering, guint n_units)
{
  GraftGrouping *grouping = gathering->grouping;

  for (guint i = 0; i < gathering->count; i++)
    GRAFT_FOR_EACH_IN_BUCKET (link, grouping->outgoing, grouping->order[gathering->start + i])
    {
      guint target = target_of (gathering, link);

      if (target >= gathering->count)
        continue;
      gathering->operator_waits[target]++;
      gathering->unit_waits[gathering->unit_of[target]] +=
          gathering->unit_of[target] != gathering->unit_of[i];
    }
  for (guint unit = 0; unit < n_units; unit++)
    {
      gathering->next_member[unit] = gathering->members.start[unit];
      if (gathering->unit_waits[unit] == 0)
        gathering->ready[gathering->n_ready++] = unit;
    }
}

static void
take_operator (Gathering *gathering, guint index)
{
  guint op = gathering->grouping->order[gathering->start + index];

  gathering->taken[index] = TRUE;
  gathering->result[gathering->n_taken++] = op;
  GRAFT_FOR_EACH_IN_BUCKET (link, gathering->grouping->outgoing, op)
  {
    guint target = target_of (gathering, link), unit;

    if (target >= gathering->count)
      continue;
    unit = gathering->unit_of[target];
    gathering->operator_waits[target]--;
    if (unit != gathering->unit_of[index] && --gathering->unit_waits[unit] == 0)
      gathering->ready[gathering->n_ready++] = unit;
  }
}

/* Takes as much of @unit as is ready. */
static void
take_unit (Gathering *gathering, guint unit)
{
  const guint *members = gathering->members.members;
  guint end = gathering->members.start[unit + 1], passed = 0;

  while (gathering->next_member[unit] < end && gathering->taken[members[gathering->next_member[unit]]])
    gathering->next_member[unit]++;
  for (guint at = gathering->next_member[unit]; at < end && passed < SPLIT_LOOKAHEAD; at++)
    {
      if (gathering->taken[members[at]])
        continue;
      if (gathering->operator_waits[members[at]] > 0)
        passed++;
      else
        take_operator (gathering, members[at]);
    }
}

/* What holds a unit up mostly stands among its operators. Taking that first leaves the rest where it is.
 * Returns: the unit of @earliest if none is near */
static guint
find_ready_nearby (const Gathering *gathering, guint earliest)
{
  for (guint at = earliest; at < MIN (gathering->count, earliest + READY_LOOKAHEAD); at++)
    if (!gathering->taken[at] && gathering->operator_waits[at] == 0
        && gathering->unit_waits[gathering->unit_of[at]] == 0)
      return gathering->unit_of[at];
  return gathering->unit_of[earliest];
}

static void
reorder (Gathering *gathering)
{
  GraftGrouping *grouping = gathering->grouping;
  guint earliest = 0, next_ready = 0;

  while (gathering->n_taken < gathering->count)
    {
      guint unit;

      while (gathering->taken[earliest])
        earliest++;
      unit = gathering->unit_of[earliest];
      if (gathering->unit_waits[unit] > 0)
        unit = find_ready_nearby (gathering, earliest);
      if (gathering->unit_waits[unit] > 0 && next_ready < gathering->n_ready)
        unit = gathering->ready[next_ready++];
      take_unit (gathering, unit);
    }
  for (guint i = 0; i < gathering->count; i++)
    {
      grouping->order[gathering->start + i] = gathering->result[i];
      grouping->position[gathering->result[i]] = gathering->start + i;
    }
}

void
graft_grouping_gather (GraftGrouping *grouping, const GraftScope *scope, guint start, guint end)
{
  g_autofree guint *unit_of = g_new (guint, end - start);
  g_autoptr (GraftArena) arena = NULL;
  Gathering gathering = { grouping, start, end - start, unit_of };
  guint n_units = assign_units (&gathering, scope);

  if (n_units == 0)
    return;
  arena = graft_arena_new ();
  gathering.members = graft_buckets_new (arena, unit_of, gathering.count, n_units);
  gathering.next_member = graft_arena_new0 (arena, guint, n_units);
  gathering.unit_waits = graft_arena_new0 (arena, guint, n_units);
  gathering.ready = graft_arena_new0 (arena, guint, n_units);
  gathering.operator_waits = graft_arena_new0 (arena, guint, gathering.count);
  gathering.taken = graft_arena_new0 (arena, gboolean, gathering.count);
  gathering.result = graft_arena_new0 (arena, guint, gathering.count);
  count_waits (&gathering, n_units);
  reorder (&gathering);
}
