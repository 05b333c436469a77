#include "ops/movement/items.h"

#include "ops/tally.h"

#include <stdatomic.h>
#include <string.h>

/* About the bytes that an item takes besides its data. */
#define ITEM_OVERHEAD 512

/* Pointers to items, with room at both ends. A slot is written once, by whoever claims it. */
typedef struct
{
  gpointer *_Atomic first, *_Atomic end; /* of the claimed slots */
  gpointer *limit;
  gpointer slots[];
} Shelf;

/* The references to items are a list, which shares its tail with those of earlier sequences. */
typedef struct Keeper
{
  gatomicrefcount ref_count;
  GraftInfo *info; /* an item, or at the list's end the sequence that it all started from */
  struct Keeper *rest;
} Keeper;

typedef struct
{
  GPtrArray items; /* on @shelf, or without one in the array of the first sequence */
  Shelf *shelf;
  Keeper *keeper;
  gsize live_bytes, erased_bytes; /* of what @keeper holds */
} Window;

/* @info, @rest: (transfer full) */
static Keeper *
keeper_new (GraftInfo *info, Keeper *rest)
{
  Keeper *keeper = g_new (Keeper, 1);

  *keeper = (Keeper){ .info = info, .rest = rest };
  g_atomic_ref_count_init (&keeper->ref_count);
  return keeper;
}

static void
window_free (gpointer data)
{
  Window *window = data;

  for (Keeper *keeper = window->keeper, *rest; keeper != NULL && g_atomic_ref_count_dec (&keeper->ref_count);
       keeper = rest)
    {
      rest = keeper->rest;
      graft_info_unref (keeper->info);
      g_free (keeper);
    }
  g_clear_pointer (&window->shelf, g_atomic_rc_box_release);
  g_free (window);
}

static gsize
weigh (const GraftInfo *item)
{
  return ITEM_OVERHEAD + (item->tensor != NULL ? graft_tensor_byte_size (item->tensor) : 0);
}

static Window *
dup_window (const GraftInfo *sequence)
{
  Window *window = g_new0 (Window, 1);

  if (sequence->items_owner != NULL)
    {
      *window = *(const Window *) g_bytes_get_data (sequence->items_owner, NULL);
      g_atomic_ref_count_inc (&window->keeper->ref_count);
      if (window->shelf != NULL)
        g_atomic_rc_box_acquire (window->shelf);
      return window;
    }
  window->items = *sequence->items;
  window->keeper = keeper_new (graft_info_ref (sequence), NULL);
  for (guint i = 0; i < window->items.len; i++)
    window->live_bytes += weigh (window->items.pdata[i]);
  return window;
}

/* Moves to a new shelf, with a gap at @position if @change is 1, and without that item if it is -1. */
static void
reshelve (Window *window, guint position, int change)
{
  gsize length = (gsize) ((gssize) window->items.len + change);
  gsize room = position == 0 || position == window->items.len ? length / 2 + 4 : 0;
  gsize from = position + (change < 0), to = position + (change > 0);
  Shelf *shelf = g_atomic_rc_box_alloc (sizeof (Shelf) + (length + 2 * room) * sizeof (gpointer));
  gpointer *first = shelf->slots + room;

  atomic_init (&shelf->first, first);
  atomic_init (&shelf->end, first + length);
  shelf->limit = first + length + room;
  if (window->items.len > 0)
    {
      memcpy (first, window->items.pdata, position * sizeof (gpointer));
      memcpy (first + to, window->items.pdata + from, (length - to) * sizeof (gpointer));
    }
  g_clear_pointer (&window->shelf, g_atomic_rc_box_release);
  window->shelf = shelf;
  window->items = (GPtrArray){ first, (guint) length };
}

/* Grows by the slot next to the window, unless another sequence has been there first. */
static gboolean
claim_slot (Window *window, guint position)
{
  Shelf *shelf = window->shelf;
  gpointer *first = window->items.pdata, *end = shelf != NULL ? first + window->items.len : NULL;

  if (shelf == NULL)
    return FALSE;
  if (position == window->items.len)
    {
      if (end == shelf->limit || !atomic_compare_exchange_strong (&shelf->end, &end, end + 1))
        return FALSE;
    }
  else if (position == 0 && first > shelf->slots
           && atomic_compare_exchange_strong (&shelf->first, &first, first - 1))
    window->items.pdata--;
  else
    return FALSE;
  window->items.len++;
  return TRUE;
}

/* The sequence that @window (transfer full) shows, which is @before with @changed added so many @times. */
static GraftInfo *
make_sequence (Window *window, GraftDType dtype, const GraftInfo *before, const GraftInfo *changed, int times)
{
  g_autoptr (GraftInfo) item = graft_info_new (dtype, -1, NULL);
  GraftInfo *sequence = graft_info_new_container (GRAFT_KIND_SEQUENCE, item, &window->items);

  /* Erased items are let go of once they outweigh the rest, which pays for the copy. */
  if (window->erased_bytes > window->live_bytes)
    {
      sequence->items = graft_info_array_new ();
      for (guint i = 0; i < window->items.len; i++)
        g_ptr_array_add (sequence->items, graft_info_ref (window->items.pdata[i]));
      window_free (window);
    }
  else
    sequence->items_owner = g_bytes_new_with_free_func (window, sizeof *window, window_free, window);
  graft_info_note_change (sequence, before, changed, times);
  return sequence;
}

GraftInfo *
graft_items_insert (const GraftInfo *sequence, guint position, const GraftInfo *added)
{
  Window *window = dup_window (sequence);

  if (!claim_slot (window, position))
    reshelve (window, position, 1);
  window->keeper = keeper_new (graft_info_ref (added), window->keeper);
  window->items.pdata[position] = window->keeper->info;
  window->live_bytes += weigh (added);
  return make_sequence (window, added->dtype, sequence, added, 1);
}

GraftInfo *
graft_items_erase (const GraftInfo *sequence, guint position, GraftDType dtype)
{
  Window *window = dup_window (sequence);
  const GraftInfo *erased = sequence->items->pdata[position];

  if (position == 0 || position == window->items.len - 1)
    window->items = (GPtrArray){ window->items.pdata + (position == 0), window->items.len - 1 };
  else
    reshelve (window, position, -1);
  window->live_bytes -= weigh (erased);
  window->erased_bytes += weigh (erased);
  return make_sequence (window, dtype, sequence, erased, -1);
}
