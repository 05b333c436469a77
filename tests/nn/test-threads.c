/* The thread pool, and the tensor buffers that its threads share. */
#include "base/pool.h"
#include "tensor/buffer.h"

#include <string.h>

#define COUNT 1001
#define GRAIN 7

typedef struct
{
  GraftPool *pool;
  int visits[COUNT];
} Tally;

static void
visit (gint64 start, gint64 end, guint worker, gpointer data)
{
  Tally *tally = data;

  g_assert_cmpuint (worker, <, graft_pool_get_size (tally->pool));
  g_assert_cmpint (end - start, >=, GRAIN);
  for (gint64 i = start; i < end; i++)
    g_atomic_int_inc (&tally->visits[i]);
}

static void
assert_visits (const Tally *tally, int visits)
{
  for (int i = 0; i < COUNT; i++)
    g_assert_cmpint (tally->visits[i], ==, visits);
}

static void
test_covers_each_item_once (gconstpointer threads)
{
  g_autoptr (GraftPool) pool = threads != NULL ? graft_pool_new (GPOINTER_TO_UINT (threads)) : NULL;
  Tally tally = { pool };

  for (int round = 1; round <= 300; round++)
    {
      /* Now and then the threads get time to fall asleep. */
      if (round % 100 == 0)
        g_usleep (2000);
      graft_pool_for (pool, COUNT, GRAIN, visit, &tally);
      graft_pool_for (pool, 0, GRAIN, visit, &tally);
      assert_visits (&tally, round);
    }
}

static void
visit_all_for_each (gint64 start, gint64 end, guint worker, gpointer data)
{
  for (gint64 i = start; i < end; i++)
    graft_pool_for (((Tally *) data)->pool, COUNT, GRAIN, visit, data);
}

static void
test_nested_loops (void)
{
  g_autoptr (GraftPool) pool = graft_pool_new (3);
  Tally tally = { pool };

  graft_pool_for (pool, 20, 1, visit_all_for_each, &tally);
  assert_visits (&tally, 20);
}

static void
fill_and_check_buffers (gint64 start, gint64 end, guint worker, gpointer data)
{
  for (gint64 i = start; i < end; i++)
    {
      gsize size = 20000 + (gsize) (i * 7919 % 300000);
      guint8 *first = memset (graft_buffer_alloc (size), (guint8) i, size);
      guint8 *second = memset (graft_buffer_alloc (size), (guint8) ~i, size);

      g_assert_cmpuint (GPOINTER_TO_SIZE (first) % 64, ==, 0);
      g_assert_cmpuint (first[0], ==, (guint8) i);
      g_assert_cmpuint (first[size - 1], ==, (guint8) i);
      graft_buffer_free (first, size);
      graft_buffer_free (second, size);
    }
}

static void
test_reused_buffers_never_overlap (void)
{
  g_autoptr (GraftPool) pool = graft_pool_new (3);

  graft_pool_for (pool, 600, 1, fill_and_check_buffers, NULL);
  g_assert_null (graft_buffer_alloc ((gsize) 1 << 50));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/pool/none", NULL, test_covers_each_item_once);
  g_test_add_data_func ("/pool/one", GUINT_TO_POINTER (1), test_covers_each_item_once);
  g_test_add_data_func ("/pool/five", GUINT_TO_POINTER (5), test_covers_each_item_once);
  g_test_add_func ("/pool/nested", test_nested_loops);
  g_test_add_func ("/buffer/reuse", test_reused_buffers_never_overlap);
  return g_test_run ();
}
