#include "size/limits.h"

#include "size/frozen.h"

#define MAX_STEP 1024
/* Sizes that round alike through a chain of strides lie side by side, so a step has to hold for longer. */
#define STEPS_TRIED 130
#define MAX_SIZE (1 << 24)

static gboolean
holds (const GraftSizeCondition *condition, GHashTable *sizes)
{
  GraftDim left = graft_size_table_apply (sizes, condition->left);
  GraftDim right = graft_size_table_apply (sizes, condition->right);

  if (!graft_dim_is_int (left) || !graft_dim_is_int (right))
    return FALSE;
  return condition->is_bound ? left.value >= right.value : left.value == right.value;
}

static const GraftSizeCondition *
find_breach (const GraftSizePlan *plan, GHashTable *sizes, gboolean with_bounds)
{
  for (guint i = 0; i < plan->conditions->len; i++)
    {
      const GraftSizeCondition *condition = &g_array_index (plan->conditions, GraftSizeCondition, i);

      if ((with_bounds || !condition->is_bound) && !holds (condition, sizes))
        return condition;
    }
  return NULL;
}

const GraftSizeCondition *
graft_size_plan_find_breach (const GraftSizePlan *plan, GHashTable *sizes)
{
  return find_breach (plan, sizes, TRUE);
}

void
graft_size_ranges_tie (const GArray *ranges, GHashTable *sizes)
{
  for (guint i = 0; i < ranges->len; i++)
    {
      const GraftSizeRange *range = &g_array_index (ranges, GraftSizeRange, i);

      if (!graft_dim_is_unknown (range->tied))
        graft_size_table_set (sizes, range->symbol, graft_size_table_apply (sizes, range->tied).value);
    }
}

GHashTable *
graft_size_ranges_pick (const GraftSizePlan *plan, const GArray *ranges, const char *symbol, gint64 size)
{
  GHashTable *sizes = graft_size_table_new ();
  GHashTableIter iter;
  gpointer name, value;

  g_hash_table_iter_init (&iter, plan->stand_ins);
  while (g_hash_table_iter_next (&iter, &name, &value))
    graft_size_table_set (sizes, name, g_strcmp0 (name, symbol) == 0 ? size : *(gint64 *) value);
  graft_size_ranges_tie (ranges, sizes);
  return sizes;
}

static const GraftSizeCondition *
try_size (const GraftSizePlan *plan, const GArray *ranges, const GraftSizeRange *range, gint64 size,
          gboolean with_bounds)
{
  g_autoptr (GHashTable) sizes = graft_size_ranges_pick (plan, ranges, range->symbol, size);

  return find_breach (plan, sizes, with_bounds);
}

static gint64
find_step (const GraftSizePlan *plan, const GArray *ranges, const GraftSizeRange *range)
{
  for (gint64 step = 1; step <= MAX_STEP; step++)
    {
      int taken = 1;

      while (taken <= STEPS_TRIED
             && try_size (plan, ranges, range, range->frozen + taken * step, FALSE) == NULL)
        taken++;
      if (taken > STEPS_TRIED)
        return step;
    }
  return 0;
}

/* How many steps can be taken in @direction, of at most @most. */
static gint64
count_steps (const GraftSizePlan *plan, const GArray *ranges, const GraftSizeRange *range, int direction,
             gint64 most)
{
  gint64 least = 0;

  while (least < most)
    {
      gint64 middle = (least + most + 1) / 2;

      if (try_size (plan, ranges, range, range->frozen + direction * middle * range->step, TRUE) == NULL)
        least = middle;
      else
        most = middle - 1;
    }
  return least;
}

static void
find_range (const GraftSizePlan *plan, const GArray *ranges, GraftSizeRange *range)
{
  const GraftSizeCondition *breach;
  gint64 most;

  if ((range->step = find_step (plan, ranges, range)) == 0)
    return;
  range->least -= range->step * count_steps (plan, ranges, range, -1, (range->frozen - 1) / range->step);
  most = range->frozen + range->step * count_steps (plan, ranges, range, 1, MAX_SIZE / range->step);
  if ((breach = try_size (plan, ranges, range, most + range->step, TRUE)) != NULL)
    {
      range->most = most;
      range->limiter = breach->node;
    }
}

static gboolean
is_independent (const GraftSizePlan *plan, const GArray *ranges, GraftDim size, const char *symbol)
{
  for (guint i = 0; i < ranges->len; i++)
    {
      const GraftSizeRange *range = &g_array_index (ranges, GraftSizeRange, i);

      if (graft_dim_has_symbol (range->tied, symbol)
          || (!graft_dim_is_unknown (range->tied) && graft_dim_has_symbol (size, range->symbol)))
        return FALSE;
    }
  return !graft_dim_is_int (size) && !graft_dim_has_symbol (size, symbol);
}

/* A mask may have to be as long as the past and the new tokens together. */
static GraftDim
find_tie (const GraftSizePlan *plan, const GArray *ranges, const char *symbol)
{
  for (guint i = 0; i < plan->conditions->len; i++)
    {
      const GraftSizeCondition *condition = &g_array_index (plan->conditions, GraftSizeCondition, i);
      GraftDim sides[] = { condition->left, condition->right };

      for (int side = 0; !condition->is_bound && side < 2; side++)
        if (graft_dim_get_symbol (sides[side]) == symbol
            && is_independent (plan, ranges, sides[!side], symbol))
          return sides[!side];
    }
  return graft_dim_unknown ();
}

GArray *
graft_size_plan_find_ranges (const GraftSizePlan *plan)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (GraftSizeRange));

  for (guint i = plan->symbols->len; i-- > 0;)
    {
      const char *symbol = plan->symbols->pdata[i];
      gint64 frozen = *(gint64 *) g_hash_table_lookup (plan->frozen, symbol);
      GraftSizeRange range = { symbol, frozen, .least = frozen, .tied = find_tie (plan, ranges, symbol) };

      g_array_prepend_val (ranges, range);
    }
  for (guint i = 0; i < ranges->len; i++)
    if (graft_dim_is_unknown (g_array_index (ranges, GraftSizeRange, i).tied))
      find_range (plan, ranges, &g_array_index (ranges, GraftSizeRange, i));
  return ranges;
}

const GraftSizeCondition *
graft_size_plan_find_pin (const GraftSizePlan *plan, const GArray *ranges, const GraftSizeRange *range)
{
  g_autoptr (GHashTable) sizes = graft_size_ranges_pick (plan, ranges, range->symbol, 2 * range->frozen);

  if (!graft_dim_is_unknown (range->tied) || (range->step > 0 && range->least != range->most))
    return NULL;
  if (graft_size_plan_find_breach (plan, sizes) == NULL)
    graft_size_table_set (sizes, range->symbol, 3 * range->frozen + 1);
  return graft_size_plan_find_breach (plan, sizes);
}
