#include "tensor/buffer.h"

#include "base/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 64

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* Fresh pages cost more to touch than most kernels take to fill them, and malloc gives large blocks back
 * at once. So freed buffers of at least this size are kept for the next tensors. AddressSanitizer
 * should see every buffer at its true size, so there none are. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define LEAST_REUSED G_MAXSIZE
#else
#define LEAST_REUSED (32 << 10)
#endif
#define MAX_SPARES 32
#define MAX_SPARE_BYTES (64 << 20)

/* Reusable blocks start with their capacity, and the data follows ALIGNMENT bytes in. */
typedef struct
{
  gsize capacity;
} Block;

static atomic_size_t bytes_in_use;

static GMutex spare_mutex;
static Block *spares[MAX_SPARES]; /* oldest first */
static guint n_spares;
static gsize spare_bytes;

/* Linux grants any request and kills the process later, so the check has to be ours. */
static gsize
memory_limit (void)
{
  static gsize limit;

  if (g_once_init_enter (&limit))
    g_once_init_leave (&limit, graft_system_get_memory () / 4 * 3);
  return limit;
}

static Block *
remove_spare (guint index)
{
  Block *block = spares[index];

  memmove (spares + index, spares + index + 1, (--n_spares - index) * sizeof (Block *));
  spare_bytes -= block->capacity;
  return block;
}

/* The newest of the closest fits, as that is the likeliest to be in a cache. */
static Block *
take_spare (gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spare_mutex);
  gsize best_capacity = 2 * size;
  int best = -1;

  for (guint i = 0; i < n_spares; i++)
    if (spares[i]->capacity >= size && spares[i]->capacity <= best_capacity)
      {
        best_capacity = spares[i]->capacity;
        best = (int) i;
      }
  return best >= 0 ? remove_spare (best) : NULL;
}

static void
keep_spare (Block *block)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spare_mutex);

  if (block->capacity > MAX_SPARE_BYTES)
    {
      free (block);
      return;
    }
  while (n_spares == MAX_SPARES || spare_bytes + block->capacity > MAX_SPARE_BYTES)
    free (remove_spare (0));
  spares[n_spares++] = block;
  spare_bytes += block->capacity;
}

static Block *
new_block (gsize size)
{
  gpointer memory = graft_system_allocate (size + ALIGNMENT, ALIGNMENT);

  if (memory == NULL)
    return NULL;
  *(Block *) memory = (Block){ size };
  return memory;
}

static gpointer
allocate (gsize size)
{
  gpointer data = NULL;

  if (size < 1024)
    data = malloc (MAX (size, 1));
  else if (size >= LEAST_REUSED)
    {
      Block *block = take_spare (size);

      block = block != NULL ? block : new_block (size);
      data = block != NULL ? (guint8 *) block + ALIGNMENT : NULL;
    }
  else
    data = graft_system_allocate (size, ALIGNMENT);
  if (data != NULL)
    bytes_in_use += size;
  return data;
}

gboolean
graft_buffer_fits (gsize size)
{
  return size + bytes_in_use <= memory_limit ();
}

gpointer
graft_buffer_alloc (gsize size)
{
  return graft_buffer_fits (size) ? allocate (size) : NULL;
}

gpointer
graft_buffer_alloc_small (gsize size)
{
  gpointer data = allocate (size);

  if (data == NULL)
    g_error ("out of memory");
  return data;
}

void
graft_buffer_free (gpointer data, gsize size)
{
  bytes_in_use -= size;
  if (size >= LEAST_REUSED)
    keep_spare ((Block *) ((guint8 *) data - ALIGNMENT));
  else
    free (data);
}

void
graft_buffer_count (gssize change)
{
  bytes_in_use += (gsize) change;
}
