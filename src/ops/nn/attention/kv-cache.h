/* GroupQueryAttention's cache of keys or values: each sample fills it to its own length, and it may be
 * quantised or keep only the newest tokens. */
#pragma once

#include "ops/nn/attention/attend.h"

/* One sample's tokens, by their positions in its whole sequence. */
typedef struct
{
  gint64 oldest; /* that the past still holds */
  gint64 start;  /* of the queries */
  gint64 added;  /* of the new keys */
  gint64 end;    /* after the last new key that enters the cache */
  gint64 total;  /* after the last key that is not padding */
  gint64 kept;   /* the oldest that the present holds */
} GraftCacheSpan;

typedef struct
{
  const char *mode; /* the attribute that says how it is quantised */
  guint past, scale, present;
} GraftCachePorts;

/** How many elements of a head one element of the cache holds. */
int graft_cache_get_packing (const GraftOpContext *ctx, const GraftCachePorts *ports);
gboolean graft_cache_check (GraftOpContext *ctx, const GraftCachePorts *ports, GraftDim heads, GraftDim size);

/** Writes the present. Returns: attention->keys rows for each head, from each sample's oldest token on */
GraftHeads graft_cache_update (GraftWorkspace *work, const GraftAttention *attention,
                               const GraftCachePorts *ports, const GraftCacheSpan *spans,
                               const GraftHeads *fresh, gint64 size);
