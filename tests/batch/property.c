/* Random frozen graphs, composed with no regard for where the batch is. Whatever is freed must be
 * right; with a single sample nothing can mix, so all of those must be freed. */
#include "batch/batch-tests.h"

#define N_GRAPHS 400
#define MAX_STEPS 8
#define MAX_RANK 5
#define MAX_ELEMENTS 2000

/* The text so far, and the shape of its last value, `v` followed by @number. */
typedef struct
{
  GRand *random;
  GString *text;
  int number;
  int rank;
  gint64 shape[MAX_RANK + 1];
} Composer;

static int
pick (Composer *c, gint64 count)
{
  return g_rand_int_range (c->random, 0, (int) count);
}

static gint64
count_elements (const Composer *c)
{
  gint64 count = 1;

  for (int i = 0; i < c->rank; i++)
    count *= c->shape[i];
  return count;
}

/* Appends statements in which $x is the last value, $y the new one, and $t a prefix for others. */
static void G_GNUC_PRINTF (2, 3) emit (Composer *c, const char *format, ...)
{
  g_autofree char *last = g_strdup_printf ("v%d", c->number);
  g_autofree char *next = g_strdup_printf ("v%d", ++c->number);
  g_autofree char *prefix = g_strconcat (next, "_", NULL);
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (c->text, format, args);
  va_end (args);
  g_string_append_c (c->text, '\n');
  g_string_replace (c->text, "$x", last, 0);
  g_string_replace (c->text, "$y", next, 0);
  g_string_replace (c->text, "$t", prefix, 0);
}

static void
remove_axis (Composer *c, int axis)
{
  for (c->rank--; axis < c->rank; axis++)
    c->shape[axis] = c->shape[axis + 1];
}

static void
reshape (Composer *c)
{
  gint64 left = count_elements (c);
  g_autofree char *target = NULL;

  c->rank = 1 + pick (c, MAX_RANK - 1);
  for (int i = 0; i < c->rank; i++)
    {
      do
        c->shape[i] = i == c->rank - 1 ? left : 1 + pick (c, 6);
      while (left % c->shape[i] != 0);
      left /= c->shape[i];
    }
  target = graft_shape_to_string (c->rank, c->shape);
  emit (c, "init $tto int64[%d]=%s; $y = Reshape($x, $tto)", c->rank, target);
}

static void
transpose (Composer *c)
{
  gint64 perm[MAX_RANK] = { 0, 1, 2, 3, 4 }, size;
  int a = pick (c, c->rank), b = pick (c, c->rank);
  g_autofree char *text = NULL;

  perm[a] = b;
  perm[b] = a;
  size = c->shape[a];
  c->shape[a] = c->shape[b];
  c->shape[b] = size;
  text = graft_shape_to_string (c->rank, perm);
  emit (c, "$y = Transpose($x) perm=%s", text);
}

/* A constant repeated along some axes, as exporters fold it. */
static void
add_constant (Composer *c)
{
  gint64 small[MAX_RANK];
  g_autofree char *full = graft_shape_to_string (c->rank, c->shape);
  g_autofree char *part = NULL;

  for (int i = 0; i < c->rank; i++)
    small[i] = pick (c, 2) == 0 ? 1 : c->shape[i];
  part = graft_shape_to_string (c->rank, small);
  emit (c,
        "init $tw float32%s=random:%d; init $tto int64[%d]=%s; $te = Expand($tw, $tto); $y = Add($x, $t%s)",
        part, c->number, c->rank, full, pick (c, 2) == 0 ? "w" : "e");
}

static void
softmax (Composer *c)
{
  emit (c, "$y = Softmax($x) axis=%d", pick (c, c->rank) - (pick (c, 2) == 0 ? c->rank : 0));
}

static void
center (Composer *c)
{
  emit (c, "$tm = ReduceMean($x) axes=[%d]; $ts = Sin($tm); $y = Sub($x, $ts)", pick (c, c->rank));
}

static void
reduce (Composer *c)
{
  int axis = pick (c, c->rank);

  emit (c, "$y = ReduceMax($x) axes=[%d] keepdims=0", axis);
  remove_axis (c, axis);
}

static void
project (Composer *c)
{
  gint64 from = c->shape[c->rank - 1];

  c->shape[c->rank - 1] = 1 + pick (c, 4);
  emit (c, "init $tw float32[%d,%d]=random; $y = MatMul($x, $tw)", (int) from, (int) c->shape[c->rank - 1]);
}

static void
join (Composer *c)
{
  int axis = pick (c, c->rank);
  g_autofree char *shape = graft_shape_to_string (c->rank, c->shape);

  if (pick (c, 2) == 0)
    emit (c, "$tn = Cos($x); $y = Concat($x, $tn) axis=%d", axis);
  else
    emit (c, "init $tn float32%s=ones; $y = Concat($tn, $x) axis=%d", shape, axis);
  c->shape[axis] *= 2;
}

static void
slice (Composer *c)
{
  int axis = pick (c, c->rank), start = pick (c, c->shape[axis]),
      end = start + 1 + pick (c, c->shape[axis] - start);

  emit (c, "init $tb int64[1]=%d; init $te int64[1]=%d; init $ta int64[1]=%d; $y = Slice($x, $tb, $te, $ta)",
        start, end, axis);
  c->shape[axis] = end - start;
}

static void
gather (Composer *c)
{
  int axis = pick (c, c->rank), first = pick (c, c->shape[axis]);

  if (pick (c, 2) == 0)
    {
      emit (c, "init $ti int64[]=%d; $y = Gather($x, $ti) axis=%d", first, axis);
      remove_axis (c, axis);
      return;
    }
  emit (c, "init $ti int64[2]=%d,-1; $y = Gather($x, $ti) axis=%d", first, axis);
  c->shape[axis] = 2;
}

static void
squeeze (Composer *c)
{
  emit (c, "$y = Squeeze($x)");
  for (int axis = c->rank; axis-- > 0;)
    if (c->shape[axis] == 1)
      remove_axis (c, axis);
}

static void
flatten (Composer *c)
{
  int axis = pick (c, c->rank + 1);
  gint64 count = count_elements (c);

  emit (c, "$y = Flatten($x) axis=%d", axis);
  c->rank = axis;
  c->shape[0] = count_elements (c);
  c->shape[1] = count / c->shape[0];
  c->rank = 2;
}

static void
scale_by_size (Composer *c)
{
  emit (c,
        "$ts = Shape($x); init $ti int64[]=%d; $tn = Gather($ts, $ti); $tf = Cast($tn) to=1; $tq = Div($x, "
        "$tf);"
        "$tl = Flatten($tq) axis=0; $y = Reshape($tl, $ts)",
        pick (c, c->rank));
}

static void
attend (Composer *c)
{
  gint64 perm[MAX_RANK] = { 0, 1, 2, 3, 4 };
  g_autofree char *text = NULL;

  if (c->rank < 2)
    return;
  perm[c->rank - 1] = c->rank - 2;
  perm[c->rank - 2] = c->rank - 1;
  text = graft_shape_to_string (c->rank, perm);
  emit (c, "$tk = Transpose($x) perm=%s; $ts = MatMul($x, $tk); $tp = Softmax($ts); $y = MatMul($tp, $x)",
        text);
}

static char *
compose (guint32 seed, gint64 frozen_size)
{
  static void (*const steps[]) (Composer *) = {
    reshape, reshape, reshape, transpose, transpose, add_constant, softmax, center,        reduce,
    project, join,    slice,   gather,    squeeze,   flatten,      attend,  scale_by_size,
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Composer c = { random, g_string_new (NULL), 0, 3, { frozen_size } };

  c.shape[1] = 1 + pick (&c, 4);
  c.shape[2] = 2 + pick (&c, 5);
  g_string_printf (c.text, "input v0 float32[%d,%d,%d]\n", (int) c.shape[0], (int) c.shape[1],
                   (int) c.shape[2]);
  for (int left = 2 + pick (&c, MAX_STEPS); left > 0 && c.rank > 0 && count_elements (&c) < MAX_ELEMENTS;
       left--)
    steps[pick (&c, G_N_ELEMENTS (steps))](&c);
  emit (&c, "$y = Tanh($x); output $y");
  return g_string_free (c.text, FALSE);
}

static void
test_random_graphs (gconstpointer data)
{
  gint64 frozen_size = GPOINTER_TO_INT (data);
  guint n_graphs = g_test_slow () ? 20 * N_GRAPHS : N_GRAPHS, n_freed = 0;

  for (guint32 seed = 0; seed < n_graphs; seed++)
    {
      g_autofree char *text = compose (seed, frozen_size);
      g_autoptr (GraftModel) original = test_model (text);
      g_autoptr (GraftModel) model = graft_model_copy (original);
      g_autoptr (GError) error = NULL;

      if (test_apply_transform (&graft_dynamic_batch, "", &model, NULL, &error))
        {
          n_freed++;
          assert_samples_agree (original, frozen_size, model, 1);
          assert_samples_agree (original, frozen_size, model, 7);
        }
      else if (frozen_size == 1 || !g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED))
        g_error ("seed %u: %s\n%s", seed, error->message, text);
    }
  g_assert_cmpuint (n_freed, >, n_graphs / 10);
}

void
add_property_tests (void)
{
  g_test_add_data_func ("/batch/property/frozen-at-1", GINT_TO_POINTER (1), test_random_graphs);
  g_test_add_data_func ("/batch/property/frozen-at-2", GINT_TO_POINTER (2), test_random_graphs);
  g_test_add_data_func ("/batch/property/frozen-at-3", GINT_TO_POINTER (3), test_random_graphs);
}
