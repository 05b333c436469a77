/* Indices sorted by a key, for walking the links of a graph. They live in an arena. */
#pragma once

#include "base/arena.h"

/* Stands for no index, all through this folder. */
#define GRAFT_NONE G_MAXUINT

/* Those of key k are members[start[k]] up to members[start[k + 1]]. */
typedef struct
{
  guint *start, *members;
} GraftBuckets;

/** Keys of GRAFT_NONE are left out. */
GraftBuckets graft_buckets_new (GraftArena *arena, const guint *keys, guint count, guint n_keys);

#define GRAFT_FOR_EACH_IN_BUCKET(index, buckets, key)                                                        \
  for (guint index##_at = (buckets).start[key], index;                                                       \
       index##_at < (buckets).start[(key) + 1] && ((index) = (buckets).members[index##_at], TRUE);           \
       index##_at++)
