#include "base/arena.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BLOCK 4096

struct _GraftArena
{
  GSList *blocks;
  guint8 *next;
  gsize left;
  gsize block_size;
  gsize used;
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
  g_slist_free_full (arena->blocks, free);
  g_free (arena);
}

static guint8 *
add_block (GraftArena *arena, gsize size)
{
  guint8 *block = graft_system_allocate (size, sizeof (gint64));

  if (block == NULL)
    g_error ("Failed to allocate %" G_GSIZE_FORMAT " bytes", size);
  arena->blocks = g_slist_prepend (arena->blocks, block);
  return memset (block, 0, size);
}

void
graft_arena_reserve_like (GraftArena *arena, const GraftArena *other)
{
  arena->left = other->used + FIRST_BLOCK;
  arena->next = add_block (arena, arena->left);
}

gpointer
graft_arena_alloc (GraftArena *arena, gsize size)
{
  size = (MAX (size, 1) + 7) & ~(gsize) 7;
  arena->used += size;
  if (size > arena->left)
    {
      /* A large request gets its own block, so the rest of the current one is not wasted. */
      if (size > arena->block_size / 4)
        return add_block (arena, size);
      arena->next = add_block (arena, arena->block_size);
      arena->left = arena->block_size;
      arena->block_size = MIN (arena->block_size * 2, GRAFT_HUGE_PAGE);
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
