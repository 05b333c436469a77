/* The layers of a deep model are mostly the same graph, so each distinct one is solved once. */
#include "layout/layered/layered.h"

static gboolean
same_vertex (const GraftVertex *a, const GraftVertex *b)
{
  return a->kind == b->kind && a->width == b->width && a->height == b->height
         && a->room_right == b->room_right && a->room_below == b->room_below && a->weight == b->weight
         && a->unordered_inputs == b->unordered_inputs && a->stays_on_top == b->stays_on_top;
}

static gboolean
same_net (const GraftNet *a, const GraftNet *b)
{
  return a->source == b->source && a->x == b->x && a->y == b->y;
}

static gboolean
same_link (const GraftLink *a, const GraftLink *b)
{
  return a->net == b->net && a->target == b->target && a->x == b->x && a->backward == b->backward
         && a->main == b->main;
}

static gboolean
same_problem (gconstpointer first, gconstpointer second)
{
  const GraftLayered *a = first, *b = second;
  gboolean same =
      a->vertices->len == b->vertices->len && a->nets->len == b->nets->len && a->links->len == b->links->len;

  for (guint i = 0; same && i < a->vertices->len; i++)
    same = same_vertex (&g_array_index (a->vertices, GraftVertex, i),
                        &g_array_index (b->vertices, GraftVertex, i));
  for (guint i = 0; same && i < a->nets->len; i++)
    same = same_net (&g_array_index (a->nets, GraftNet, i), &g_array_index (b->nets, GraftNet, i));
  for (guint i = 0; same && i < a->links->len; i++)
    same = same_link (&g_array_index (a->links, GraftLink, i), &g_array_index (b->links, GraftLink, i));
  return same;
}

static guint
hash_problem (gconstpointer data)
{
  const GraftLayered *layered = data;
  guint hash = 0;

  for (guint i = 0; i < layered->vertices->len; i++)
    {
      const GraftVertex *vertex = &g_array_index (layered->vertices, GraftVertex, i);

      hash = hash * 1000003 + (guint) (vertex->width + 64 * vertex->room_right);
    }
  for (guint i = 0; i < layered->links->len; i++)
    hash = hash * 1000003 + g_array_index (layered->links, GraftLink, i).target;
  return hash;
}

GHashTable *
graft_layered_new_memory (void)
{
  return g_hash_table_new (hash_problem, same_problem);
}

void
graft_layered_solve_or_recall (GraftLayered *layered, GHashTable *memory)
{
  const GraftLayered *solved = g_hash_table_lookup (memory, layered);

  if (solved == NULL)
    {
      graft_layered_solve (layered);
      g_hash_table_add (memory, layered);
      return;
    }
  g_array_unref (layered->vertices);
  g_array_unref (layered->pieces);
  layered->vertices = g_array_ref (solved->vertices);
  layered->pieces = g_array_ref (solved->pieces);
  layered->left = solved->left;
  layered->right = solved->right;
  layered->height = solved->height;
}
