/* Sequences that share their items, against plain arrays. */
#include "ops/movement/items.h"
#include "ops/tally.h"

#define N_VERSIONS 6

typedef struct
{
  GraftInfo *sequence;
  GArray *want; /* of float */
} Version;

static GraftInfo *
new_item (float value)
{
  g_autoptr (GraftTensor) tensor = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &value);

  return graft_info_new_for_tensor (tensor);
}

static GraftInfo *
new_empty (void)
{
  return graft_info_new_container (GRAFT_KIND_SEQUENCE, NULL, graft_info_array_new ());
}

static void
assert_holds (const Version *version, gboolean with_tally)
{
  gint64 n_inf = 0;

  g_assert_cmpuint (version->sequence->items->len, ==, version->want->len);
  for (guint i = 0; i < version->want->len; i++)
    {
      const GraftInfo *item = version->sequence->items->pdata[i];

      g_assert_cmpfloat (*(const float *) item->tensor->data, ==, g_array_index (version->want, float, i));
      n_inf += g_array_index (version->want, float, i) > G_MAXFLOAT;
    }
  if (!with_tally)
    return;
  g_assert_cmpint (graft_info_tally (version->sequence).n_inf, ==, n_inf);
  g_assert_cmpint (graft_info_tally (version->sequence).size, ==, version->want->len * sizeof (float));
}

static Version
change_at_random (const Version *from, float value, GRand *random)
{
  Version to = { NULL, g_array_copy (from->want) };
  gboolean erases = g_rand_int_range (random, 0, 60) < (int) to.want->len;
  guint last = to.want->len - erases;
  const guint places[] = { 0, last, last, g_rand_int_range (random, 0, (int) last + 1) };
  guint place = places[g_rand_int_range (random, 0, G_N_ELEMENTS (places))];
  g_autoptr (GraftInfo) item = new_item (value);

  to.sequence = erases ? graft_items_erase (from->sequence, place, GRAFT_DTYPE_FLOAT32)
                       : graft_items_insert (from->sequence, place, item);
  if (erases)
    g_array_remove_index (to.want, place);
  else
    g_array_insert_val (to.want, place, value);
  return to;
}

static void
version_clear (Version *version)
{
  graft_info_unref (version->sequence);
  g_array_unref (version->want);
}

/* Versions branch off each other, and no change may show in an earlier one. */
static void
test_versions_stay_apart (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Version versions[N_VERSIONS];

  for (int i = 0; i < N_VERSIONS; i++)
    versions[i] = (Version){ new_empty (), g_array_new (FALSE, FALSE, sizeof (float)) };
  for (int step = 0; step < 5000; step++)
    {
      Version next = change_at_random (&versions[g_rand_int_range (random, 0, N_VERSIONS)],
                                       step % 7 == 0 ? __builtin_inff () : (float) step, random);
      Version *replaced = &versions[g_rand_int_range (random, 0, N_VERSIONS)];

      version_clear (replaced);
      *replaced = next;
      for (int i = 0; i < N_VERSIONS; i++)
        assert_holds (&versions[i], step > 1000);
    }
  for (int i = 0; i < N_VERSIONS; i++)
    version_clear (&versions[i]);
}

static void
test_growing_seldom_copies (gconstpointer at_front)
{
  g_autoptr (GraftInfo) sequence = new_empty (), item = new_item (1);
  guint n_copied = 0;

  for (guint length = 0; length < 100000; length++)
    {
      g_autoptr (GraftInfo) before = sequence;

      sequence = graft_items_insert (before, at_front != NULL ? 0 : length, item);
      n_copied += sequence->items->pdata + (at_front != NULL) != before->items->pdata ? length : 0;
    }
  g_assert_cmpuint (n_copied, <, 4 * sequence->items->len);
}

static void
test_erased_items_are_let_go (void)
{
  g_autoptr (GraftInfo) empty = new_empty (), first = new_item (1), other = new_item (2);
  g_autoptr (GraftInfo) queue = graft_items_insert (empty, 0, first);

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GraftInfo) before = queue, longer = graft_items_insert (before, 1, other);

      queue = graft_items_erase (longer, 0, GRAFT_DTYPE_FLOAT32);
    }
  g_assert_true (g_atomic_ref_count_compare (&first->ref_count, 1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/items/versions-stay-apart", test_versions_stay_apart);
  g_test_add_data_func ("/items/appending-seldom-copies", NULL, test_growing_seldom_copies);
  g_test_add_data_func ("/items/prepending-seldom-copies", "front", test_growing_seldom_copies);
  g_test_add_func ("/items/erased-are-let-go", test_erased_items_are_let_go);
  return g_test_run ();
}
