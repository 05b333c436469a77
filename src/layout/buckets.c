#include "layout/buckets.h"

GraftBuckets
graft_buckets_new (GraftArena *arena, const guint *keys, guint count, guint n_keys)
{
  GraftBuckets buckets = { graft_arena_new0 (arena, guint, n_keys + 2),
                           graft_arena_new0 (arena, guint, count) };

  for (guint i = 0; i < count; i++)
    if (keys[i] != GRAFT_NONE)
      buckets.start[keys[i] + 2]++;
  for (guint key = 0; key < n_keys; key++)
    buckets.start[key + 2] += buckets.start[key + 1];
  for (guint i = 0; i < count; i++)
    if (keys[i] != GRAFT_NONE)
      buckets.members[buckets.start[keys[i] + 1]++] = i;
  return buckets;
}
