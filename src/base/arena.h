/* Many small allocations that are freed together. Not thread-safe. */
#pragma once

#include <glib.h>

typedef struct _GraftArena GraftArena;

GraftArena *graft_arena_new (void);
void graft_arena_free (GraftArena *arena);

/** Makes room in one piece for as much as @other has given out. Large pages make that quick to fill. */
void graft_arena_reserve_like (GraftArena *arena, const GraftArena *other);

/** Returns: zeroed memory, aligned to 8 bytes, that lives as long as @arena */
gpointer graft_arena_alloc (GraftArena *arena, gsize size);
gpointer graft_arena_copy (GraftArena *arena, gconstpointer data, gsize size);

#define graft_arena_new0(arena, Type, count) ((Type *) graft_arena_alloc ((arena), sizeof (Type) * (count)))

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftArena, graft_arena_free)
