#include "base/arena.h"

#include <string.h>

#define FIRST_BLOCK 4096
#define LARGEST_BLOCK ((gsize) 1 << 20)

struct _GraftArena
{
  GSList *blocks;
  guint8 *next;
  gsize left;
  gsize block_size;
};

GraftArena *
graft_arena_new (void)
{
  GraftArena *arena = g_new0 (GraftArena, 1);

  arena->block_size = FIRST_BLOCK;
  return arena;
}

void
graft_arena_free (GraftArena *arena)
{
  g_slist_free_full (arena->blocks, g_free);
  g_free (arena);
}

static guint8 *
add_block (GraftArena *arena, gsize size)
{
  arena->blocks = g_slist_prepend (arena->blocks, g_malloc0 (size));
  return arena->blocks->data;
}

gpointer
graft_arena_alloc (GraftArena *arena, gsize size)
{
  size = (MAX (size, 1) + 7) & ~(gsize) 7;
  if (size > arena->left)
    {
      /* A large request gets its own block, so the rest of the current one is not wasted. */
      if (size > arena->block_size / 4)
        return add_block (arena, size);
      arena->next = add_block (arena, arena->block_size);
      arena->left = arena->block_size;
      arena->block_size = MIN (arena->block_size * 2, LARGEST_BLOCK);
    }
  arena->next += size;
  arena->left -= size;
  return arena->next - size;
}

gpointer
graft_arena_copy (GraftArena *arena, gconstpointer data, gsize size)
{
  gpointer copy = graft_arena_alloc (arena, size);

  if (size > 0)
    memcpy (copy, data, size);
  return copy;
}
