#include "model/store.h"

#include "base/arena.h"

struct _GraftStore
{
  GMutex lock;
  GraftArena *arena;
  GStringChunk *words;
  gint counters[GRAFT_N_COUNTERS];
  gpointer source;
  GDestroyNotify destroy_source;
};

GraftStore *
graft_store_new (void)
{
  GraftStore *store = g_atomic_rc_box_new0 (GraftStore);

  g_mutex_init (&store->lock);
  store->arena = graft_arena_new ();
  store->words = g_string_chunk_new (1024);
  return store;
}

GraftStore *
graft_store_ref (GraftStore *store)
{
  return g_atomic_rc_box_acquire (store);
}

static void
store_clear (gpointer data)
{
  GraftStore *store = data;

  if (store->destroy_source != NULL)
    store->destroy_source (store->source);
  graft_arena_free (store->arena);
  g_string_chunk_free (store->words);
  g_mutex_clear (&store->lock);
}

void
graft_store_unref (GraftStore *store)
{
  g_atomic_rc_box_release_full (store, store_clear);
}

GraftId
graft_store_next_id (GraftStore *store, GraftCounter counter)
{
  return (GraftId) g_atomic_int_add (&store->counters[counter], 1) + 1;
}

gpointer
graft_store_copy (GraftStore *store, gconstpointer data, gsize size)
{
  gpointer copy;

  g_mutex_lock (&store->lock);
  copy = graft_arena_copy (store->arena, data, size);
  g_mutex_unlock (&store->lock);
  return copy;
}

const char *
graft_store_share_word (GraftStore *store, const char *word)
{
  if (word == NULL || *word == '\0')
    return "";
  g_mutex_lock (&store->lock);
  word = g_string_chunk_insert_const (store->words, word);
  g_mutex_unlock (&store->lock);
  return word;
}

void
graft_store_set_source (GraftStore *store, gpointer data, GDestroyNotify destroy)
{
  g_return_if_fail (store->source == NULL);

  store->source = data;
  store->destroy_source = destroy;
}

gpointer
graft_store_get_source (const GraftStore *store)
{
  return store->source;
}
