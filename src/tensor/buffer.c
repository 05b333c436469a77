#include "tensor/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define ALIGNMENT 64

static atomic_size_t bytes_in_use;

/* Linux grants any request and kills the process later, so the check has to be ours. */
static gsize
memory_limit (void)
{
  static gsize limit;

  if (g_once_init_enter (&limit))
    g_once_init_leave (&limit, (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE) / 4 * 3);
  return limit;
}

static gpointer
allocate (gsize size)
{
  gpointer data = NULL;

  if (size < 1024)
    data = malloc (MAX (size, 1));
  else if (posix_memalign (&data, ALIGNMENT, size) != 0)
    data = NULL;
  if (data != NULL)
    bytes_in_use += size;
  return data;
}

gpointer
graft_buffer_alloc (gsize size)
{
  return size + bytes_in_use > memory_limit () ? NULL : allocate (size);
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
  free (data);
}
