/* What a model shares with all its copies: strings, lists of numbers, id counters and its file.
 * Private to this folder, and safe to use from any thread. */
#pragma once

#include "model/model.h"

typedef enum
{
  GRAFT_COUNTER_NODES,
  GRAFT_COUNTER_VALUES,
  GRAFT_COUNTER_GRAPHS,
  GRAFT_N_COUNTERS
} GraftCounter;

GraftStore *graft_store_new (void);
GraftStore *graft_store_ref (GraftStore *store);
void graft_store_unref (GraftStore *store);

GraftId graft_store_next_id (GraftStore *store, GraftCounter counter);
/** Returns: a copy that lives as long as @store */
gpointer graft_store_copy (GraftStore *store, gconstpointer data, gsize size);
/** The same for a word that many nodes have. One copy stays in the cache on a walk over them all. */
const char *graft_store_share_word (GraftStore *store, const char *word);

void graft_store_set_source (GraftStore *store, gpointer data, GDestroyNotify destroy);
gpointer graft_store_get_source (const GraftStore *store);
