/* No transform calls a random graph verified that an exhaustive comparison shows to be wrong. */
#include "support/feeds.h"
#include "support/transform.h"
#include "tensor/convert.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/opset/set-opset.h"
#include "transform/retarget/retarget.h"
#include "transform/simplify/simplify.h"

#include <math.h>

#define N_GRAPHS 120
#define N_SIZES 4
#define PRELUDE                                                                                              \
  "init k0 int64[1]=0; init k1 int64[1]=1; init rest int64[1]=-1; init eight float32[]=8; init wide "        \
  "int64[3]=0,2,4;"

/* Every value is a matrix. $u, $v and $w are earlier ones, $k and $j are 0 or 1, and $y is the result. */
static const char *const steps[] = {
  "$y = Relu($u)",
  "$y = Identity($u)",
  "$y = Transpose($u)",
  "$y = Add($u, $v)",
  "$y = Concat($u, $v) axis=$k",
  "$y_t = Transpose($v); $y = MatMul($u, $y_t)",
  "$y = ReduceMean($u) axes=[$k]",
  "$y_m = ReduceMax($u); $y_f = Sub($y_m, eight); $y = Max($u, $y_f)",
  "$y_s = Shape($v); $y_n = Gather($y_s, k$k); $y_f = Cast($y_n) to=1; $y = Mul($u, $y_f)",
  "$y_s = Shape($v); $y = Reshape($u, $y_s)",
  "$y_s = Shape($v); $y_n = Gather($y_s, k$k); $y_t = Concat($y_n, rest) axis=0; $y = Reshape($u, $y_t)",
  "$y_s = Shape($v); $y_r = ReduceSum($u); $y = Expand($y_r, $y_s)",
  "$y_s = Shape($v); $y_e = Expand($u, $y_s); $y = Add($y_e, $w)",
  "$y_s = Shape($v); $y_n = Gather($y_s, k$k); $y = Slice($u, k0, $y_n, k$j)",
  ("$y_s = Shape($v); $y_n = Gather($y_s, k$k); $y_c = Equal($y_n, k$j);"
   "$y = If($y_c) then_branch={ $y_a = Neg($u); output $y_a } else_branch={ $y_b = Abs($u); output $y_b }"),
  ("$y_s = Shape($v); $y_n = Gather($y_s, k$k); $y_t = Shape($w); $y_m = Gather($y_t, k$j);"
   "$y_c = Less($y_n, $y_m); $y_a = Neg($u); $y = Where($y_c, $y_a, $u)"),
};

/* These need a late opset, or go through five axes. */
static const char *const late_steps[] = {
  "$y_s = Shape($v); $y = Reshape($u, $y_s) allowzero=1",
  "$y_n = Shape($v) start=1; $y_m = Shape($w) end=1; $y_s = Concat($y_n, $y_m) axis=0; $y = Reshape($u, "
  "$y_s) allowzero=1",
  "$y = Softmax($u) axis=$k",
  "$y = Trilu($u) upper=$k",
  "$y = Einsum($u, $v) equation=ij,kj->ik",
  "$y_a = Unsqueeze($u, wide); $y_b = Unsqueeze($v, wide); $y_c = Add($y_a, $y_b); $y = Squeeze($y_c, wide)",
  "$y_a = Unsqueeze($u, wide); $y_b = Transpose($y_a); $y_c = Squeeze($y_b, wide); $y_s = Shape($v); $y = "
  "Reshape($y_c, $y_s) allowzero=1",
};

static const char *
pick_step (GRand *random, gboolean is_late)
{
  if (is_late && g_rand_boolean (random))
    return late_steps[g_rand_int_range (random, 0, G_N_ELEMENTS (late_steps))];
  return steps[g_rand_int_range (random, 0, G_N_ELEMENTS (steps))];
}

static void
substitute (GString *step, const char *mark, const char *prefix, int number)
{
  g_autofree char *text = g_strdup_printf ("%s%d", prefix, number);

  g_string_replace (step, mark, text, 0);
}

/* The inputs are v0 and v1. Returns: (transfer full) */
static char *
compose (GRand *random, const char *first, const char *second, gboolean is_late)
{
  GString *text = g_string_new (NULL);
  int count = g_rand_int_range (random, 4, 8);

  g_string_printf (text, "input v0 float32[%s]; input v1 float32[%s];" PRELUDE, first, second);
  for (int i = 2; i < count; i++)
    {
      g_autoptr (GString) step = g_string_new (pick_step (random, is_late));

      substitute (step, "$y", "v", i);
      substitute (step, "$u", "v", i == 2 ? 0 : i - 1);
      substitute (step, "$v", "v", g_rand_int_range (random, 0, i));
      substitute (step, "$w", "v", g_rand_int_range (random, 0, i));
      substitute (step, "$k", "", g_rand_int_range (random, 0, 2));
      substitute (step, "$j", "", g_rand_int_range (random, 0, 2));
      g_string_append_printf (text, "%s;", step->str);
    }
  g_string_append_printf (text, "y = Identity(v%d); output y", count - 1);
  return g_string_free (text, FALSE);
}

/* Rows are loud and quiet in turn, from @first_row on. */
static GraftInfo *
make_matrix (gint64 rows, gint64 columns, gint64 first_row, guint32 seed)
{
  g_autoptr (GraftTensor) tensor =
      graft_tensor_new (GRAFT_DTYPE_FLOAT32, 2, (gint64[]){ rows, columns }, NULL);

  for (gint64 i = 0; i < tensor->count; i++)
    {
      gint64 row = first_row + i / columns;

      graft_tensor_set_double (
          tensor, i, sin ((double) (seed + 7 * row + 3 * (i % columns))) * (row % 2 == 0 ? 1e3 : 1e-2));
    }
  return graft_info_new_for_tensor (tensor);
}

/* Returns: (transfer full) (nullable): the output, if the model runs */
static GraftTensor *
run (GraftSession *session, const GraftModel *model, const gint64 sizes[4], gint64 first_row)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftRun) result = NULL;

  g_hash_table_insert (feeds, g_strdup ("v0"), make_matrix (sizes[0], sizes[1], first_row, 1));
  g_hash_table_insert (feeds, g_strdup ("v1"), make_matrix (sizes[2], sizes[3], first_row, 2));
  result = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, NULL);
  if (result == NULL || !graft_run_check (result, NULL, NULL))
    return NULL;
  return graft_tensor_ref (graft_run_get (result, test_value (model, "y"))->tensor);
}

/* Not the rule that the proof uses. @got has @gap other elements after every @block of @want's. */
static gboolean
holds (const GraftTensor *got, gint64 offset, gint64 block, gint64 gap, const GraftTensor *want)
{
  double largest = 0;

  for (gint64 i = 0; i < want->count; i++)
    largest = fmax (largest, fabs (graft_tensor_get_double (want, i)));
  for (gint64 i = 0; i < want->count; i++)
    {
      double a = graft_tensor_get_double (got, offset + i + i / block * gap),
             b = graft_tensor_get_double (want, i);

      if (a != b && !(isnan (a) && isnan (b)) && !(fabs (a - b) <= 1e-3 * largest))
        return FALSE;
    }
  return TRUE;
}

/* @may_stop: with an error, where an input is empty. @is_square: all four sizes are one, above 0 */
static void
assert_same_everywhere (const char *text, const GraftModel *before, const GraftModel *after,
                        gboolean may_stop, gboolean is_square)
{
  g_autoptr (GraftSession) old = graft_session_new (before, 1), new = graft_session_new (after, 1);

  for (int code = 0; code < N_SIZES * N_SIZES * N_SIZES * N_SIZES; code++)
    {
      const gint64 sizes[] = { code % 4, code / 4 % 4, code / 16 % 4, code / 64 };
      gboolean counts = !is_square || (code > 0 && code % 85 == 0);
      g_autoptr (GraftTensor) want = counts ? run (old, before, sizes, 0) : NULL;
      g_autoptr (GraftTensor) got = want != NULL ? run (new, after, sizes, 0) : NULL;

      if (want != NULL && !(may_stop && got == NULL && sizes[0] * sizes[1] * sizes[2] * sizes[3] == 0)
          && (got == NULL || got->rank != 2 || memcmp (got->shape, want->shape, 2 * sizeof (gint64)) != 0
              || !holds (got, 0, 1, 0, want)))
        g_error ("%s at [%d, %d] and [%d, %d]: %s", got != NULL ? "wrong" : "stops", code % 4, code / 4 % 4,
                 code / 16 % 4, code / 64, text);
    }
}

typedef struct
{
  const char *path;
  const GraftTransform *transform;
  const char *words;
  gboolean is_late;
} SameCase;

static const SameCase same_cases[] = {
  { "/verdicts/simplify", &graft_simplify, "" },
  { "/verdicts/raise-opset", &graft_set_opset, "21" },
  { "/verdicts/lower-opset", &graft_set_opset, "11", TRUE },
  { "/verdicts/retarget", &graft_retarget,
    "opset 14\nrank 4\nwithout Einsum Trilu Neg\nbroadcast same-shape Mul Sub", TRUE },
};

static void
test_same_outputs (gconstpointer data)
{
  static const char *const shapes[] = { "n,n", "n,m", "m,n" };
  const SameCase *c = data;
  guint n_graphs = (g_test_slow () ? 50 : 1) * N_GRAPHS / (c->is_late ? 2 : 1), n_accepted = 0;
  g_autofree char *words = c->transform == &graft_retarget ? test_path ("own.target") : g_strdup (c->words);

  if (c->transform == &graft_retarget)
    g_assert_true (g_file_set_contents (words, c->words, -1, NULL));

  for (guint32 seed = 0; seed < n_graphs; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autofree char *text = compose (random, shapes[seed % 2], shapes[seed % 3], c->is_late);
      g_autoptr (GraftModel) before = test_model (text);
      g_autoptr (GError) error = NULL;
      g_autoptr (GraftModel) after = graft_model_ref (before);
      g_autoptr (GraftReport) report = NULL;

      if (test_apply_transform (c->transform, words, &after, &report, &error))
        assert_same_everywhere (text, before, after, c->is_late, report->conditions->len > 0);
      else
        g_test_message ("%s: %s", text, error->message);
      n_accepted += error == NULL;
    }
  g_assert_cmpuint (n_accepted, >, n_graphs * (c->is_late ? 8 : 9) / 10);
}

/* Whether @got holds the samples in turn, @block elements at a time. */
static gboolean
holds_in_blocks (const GraftTensor *got, GPtrArray *alone, gint64 block)
{
  for (guint row = 0; row < alone->len; row++)
    {
      const GraftTensor *want = alone->pdata[row];
      gint64 stride = got->count == want->count ? 0 : alone->len - 1;

      if (!holds (got, stride > 0 ? row * block : 0, block, stride * block, want))
        return FALSE;
    }
  return TRUE;
}

static void
assert_samples_stay_apart (const char *text, const GraftModel *before, const GraftModel *after)
{
  g_autoptr (GraftSession) old = graft_session_new (before, 1), new = graft_session_new (after, 1);
  g_autoptr (GraftTensor) got = run (new, after, (gint64[]){ 4, 3, 4, 3 }, 0);
  g_autoptr (GPtrArray) alone = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_tensor_unref);
  gint64 count = 0;

  for (gint64 row = 0; row < 4; row++)
    {
      GraftTensor *want = run (old, before, (gint64[]){ 1, 3, 1, 3 }, row);

      if (want == NULL)
        return;
      count = want->count;
      g_ptr_array_add (alone, want);
    }
  if (got == NULL || (got->count != count && got->count != 4 * count))
    g_error ("gives no result for each sample: %s", text);
  for (gint64 block = MAX (count, 1); block > 0; block--)
    if (count % block == 0 && holds_in_blocks (got, alone, block))
      return;
  g_error ("a sample is wrong: %s", text);
}

static gboolean
is_about_a_larger_batch (const GraftReport *report)
{
  for (guint i = 0; i < report->notes->len; i++)
    if (strstr (report->notes->pdata[i], "seems made for a batch of") != NULL)
      return TRUE;
  return FALSE;
}

static void
test_batch (void)
{
  guint n_graphs = g_test_slow () ? 50 * N_GRAPHS : 2 * N_GRAPHS, n_accepted = 0;

  for (guint32 seed = 0; seed < n_graphs; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      const char *shape = seed % 2 == 0 ? "n,3" : "1,3";
      g_autofree char *text = compose (random, shape, shape, FALSE);
      g_autoptr (GraftModel) before = test_model (text);
      g_autoptr (GraftModel) after = graft_model_ref (before);
      g_autoptr (GraftReport) report = NULL;

      if (!test_apply_transform (&graft_dynamic_batch, "", &after, &report, NULL)
          || is_about_a_larger_batch (report))
        continue;
      assert_samples_stay_apart (text, before, after);
      n_accepted++;
    }
  g_assert_cmpuint (n_accepted, >, n_graphs / 4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (same_cases, test_same_outputs);
  g_test_add_func ("/verdicts/batch", test_batch);
  return g_test_run ();
}
