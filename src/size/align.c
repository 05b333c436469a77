/* Matches two lists of extents that hold the same elements, from their outermost parts on. */
#include "size/extent.h"

typedef struct
{
  GPtrArray *parts;
  guint next;
} Side;

static GraftExtent *
peek (const Side *side)
{
  return side->next < side->parts->len ? side->parts->pdata[side->next] : NULL;
}

static guint
count_ones (const Side *side)
{
  guint end = side->next;

  while (end < side->parts->len && ((GraftExtent *) side->parts->pdata[end])->frozen == 1)
    end++;
  return end - side->next;
}

static gboolean
has_solved_one (const Side *side, guint count)
{
  for (guint i = 0; i < count; i++)
    if (!graft_extent_is_open (side->parts->pdata[side->next + i]))
      return TRUE;
  return FALSE;
}

static GraftExtent *
take_product (GraftExtents *self, Side *side, guint count)
{
  side->next += count;
  return graft_extents_add_joined (self, GRAFT_EXTENT_FACTORS, count,
                                   (GraftExtent **) side->parts->pdata + side->next - count);
}

/* Factors that are 1 at the frozen size have no place of their own. Open ones in front are left over. */
static void
pair_ones (GraftExtents *self, Side *sides)
{
  guint counts[] = { count_ones (&sides[0]), count_ones (&sides[1]) }, least = MIN (counts[0], counts[1]);

  for (int i = 0; i < 2; i++)
    for (; counts[i] > least && !has_solved_one (&sides[i], 1); counts[i]--)
      sides[i].next++;
  for (guint left = least; left > 0; left--)
    graft_extents_merge (self, take_product (self, &sides[0], left == least ? counts[0] - least + 1 : 1),
                         take_product (self, &sides[1], left == least ? counts[1] - least + 1 : 1));
}

/* The next part, with the ones beside it that the other side has no place for. */
static GraftExtent *
take_factor (GraftExtents *self, Side *side, const Side *other)
{
  guint count = MIN (count_ones (side) + 1, side->parts->len - side->next);
  Side rest = { side->parts, side->next + count }, other_rest = { other->parts, other->next + 1 };
  guint trailing = count_ones (&rest);

  if (has_solved_one (&rest, trailing) && count_ones (&other_rest) == 0)
    count += trailing;
  return take_product (self, side, count);
}

static void
put_back (Side *side, GraftExtent *extent)
{
  side->parts->pdata[--side->next] = extent;
}

static gboolean
pair_by_number (GraftExtents *self, const GPtrArray *before, const GPtrArray *after)
{
  GraftExtent *const *a = (GraftExtent **) before->pdata, *const *b = (GraftExtent **) after->pdata;

  if (before->len != 2 || after->len != 2 || a[0]->frozen != b[1]->frozen)
    return FALSE;
  graft_extents_merge (self, a[0], b[1]);
  graft_extents_merge (self, a[1], b[0]);
  return TRUE;
}

static void
take_tangle (GraftExtents *self, Side *sides)
{
  GPtrArray *taken[] = { g_ptr_array_new (), g_ptr_array_new () };
  gint64 counts[] = { 1, 1 };

  for (int i = 0; peek (&sides[i]) != NULL; i = counts[1] < counts[0])
    {
      counts[i] *= peek (&sides[i])->frozen;
      g_ptr_array_add (taken[i], sides[i].parts->pdata[sides[i].next++]);
      if (counts[0] == counts[1] && counts[0] > 1)
        break;
    }
  if (!pair_by_number (self, taken[0], taken[1]))
    graft_extents_equate (
        self,
        graft_extents_look_up (self, graft_extent_join_handles (GRAFT_EXTENT_FACTORS, taken[0]->len,
                                                                (GraftExtent **) taken[0]->pdata)),
        graft_extent_join_handles (GRAFT_EXTENT_FACTORS, taken[1]->len, (GraftExtent **) taken[1]->pdata));
  g_array_append_vals (self->tangles, &(GraftExtentTangle){ taken[0], taken[1], self->node }, 1);
}

static void
align_next (GraftExtents *self, GraftExtentJoin join, Side *sides)
{
  gboolean multiplies = join == GRAFT_EXTENT_FACTORS;
  Side start[] = { sides[0], sides[1] };
  GraftExtent *heads[2], *large, *small, *rest;
  int larger;

  for (int i = 0; i < 2; i++)
    heads[i] =
        multiplies ? take_factor (self, &sides[i], &start[!i]) : sides[i].parts->pdata[sides[i].next++];
  larger = heads[1]->frozen > heads[0]->frozen;
  large = heads[larger];
  small = heads[!larger];
  if (large->frozen == small->frozen)
    graft_extents_merge (self, heads[0], heads[1]);
  else if (multiplies && large->frozen % small->frozen != 0)
    {
      put_back (&sides[0], heads[0]);
      put_back (&sides[1], heads[1]);
      take_tangle (self, sides);
    }
  else
    {
      rest = graft_extents_add_open (
          self, multiplies ? large->frozen / small->frozen : large->frozen - small->frozen,
          GRAFT_EXTENT_LOOSE);
      g_array_append_vals (self->cuts, &(GraftExtentCut){ large, small, rest, join, self->node }, 1);
      graft_extents_define (self, large, join, 2, (GraftExtent *[]){ small, rest });
      put_back (&sides[larger], rest);
    }
}

void
graft_extents_align (GraftExtents *self, GraftExtentJoin join, const GPtrArray *left, const GPtrArray *right)
{
  g_autoptr (GPtrArray) left_parts = g_ptr_array_new ();
  g_autoptr (GPtrArray) right_parts = g_ptr_array_new ();
  Side sides[] = { { left_parts }, { right_parts } };

  for (guint i = 0; i < left->len; i++)
    graft_extent_collect_parts (left->pdata[i], join, left_parts);
  for (guint i = 0; i < right->len; i++)
    graft_extent_collect_parts (right->pdata[i], join, right_parts);
  for (;;)
    {
      if (join == GRAFT_EXTENT_FACTORS)
        pair_ones (self, sides);
      if (peek (&sides[0]) == NULL || peek (&sides[1]) == NULL)
        break;
      align_next (self, join, sides);
    }
  for (int i = 0; i < 2; i++)
    for (; peek (&sides[i]) != NULL; sides[i].next++)
      graft_extents_fix (self, peek (&sides[i]));
}
