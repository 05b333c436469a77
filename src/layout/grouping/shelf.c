#include "layout/grouping/shelf.h"

GraftShelf
graft_shelf_open (GraftGrouping *grouping, GraftStretch *parent)
{
  guint length = parent->end - parent->start + 1;
  GraftShelf shelf = { grouping, parent, g_new0 (GraftStretch *, length), g_new0 (guint8, length) };

  for (GraftStretch *child = parent->first_child; child != NULL; child = child->next)
    {
      shelf.groups[child->start - parent->start] = child;
      memset (shelf.within + child->start - parent->start + 1, TRUE, child->end - child->start - 1);
    }
  return shelf;
}

GraftStretch *
graft_shelf_get (const GraftShelf *shelf, guint position)
{
  return shelf->groups[position - shelf->parent->start];
}

guint
graft_shelf_skip (const GraftShelf *shelf, guint position)
{
  return graft_shelf_get (shelf, position) != NULL ? graft_shelf_get (shelf, position)->end : position + 1;
}

guint
graft_shelf_find_gap_end (const GraftShelf *shelf, guint position, guint most)
{
  while (position < shelf->parent->end
         && (graft_shelf_get (shelf, position) == NULL
             || graft_shelf_get (shelf, position)->group.n_boxes <= most))
    position = graft_shelf_skip (shelf, position);
  return position;
}

gboolean
graft_shelf_can_cut (const GraftShelf *shelf, guint position)
{
  return !shelf->within[position - shelf->parent->start];
}

static void
adopt_members (GraftShelf *shelf, GraftStretch *stretch)
{
  GraftStretch **slot = &stretch->first_child;

  for (guint at = stretch->start; at < stretch->end; at = graft_shelf_skip (shelf, at))
    {
      shelf->within[at - shelf->parent->start] = at > stretch->start;
      if (graft_shelf_get (shelf, at) != NULL)
        {
          *slot = graft_shelf_get (shelf, at);
          slot = &(*slot)->next;
        }
    }
  *slot = NULL;
}

GraftStretch *
graft_shelf_wrap (GraftShelf *shelf, GraftGroupKind kind, const char *name, const char *tag, guint start,
                  guint end)
{
  GraftStretch *stretch = graft_stretch_new (
      shelf->grouping, kind, g_strdup (name),
      g_strdup_printf ("%s:%u", tag, graft_grouping_node_at (shelf->grouping, end - 1)->id), start, end);

  adopt_members (shelf, stretch);
  return shelf->groups[start - shelf->parent->start] = stretch;
}

void
graft_shelf_close (GraftShelf *shelf)
{
  adopt_members (shelf, shelf->parent);
  g_free (shelf->groups);
  g_free (shelf->within);
}
