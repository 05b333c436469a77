#include "dim/dim.h"
#include "support/cases.h"

typedef struct
{
  const char *path, *text, *want;
} FormCase;

static const FormCase forms[] = {
  { "/dim/form/like-terms", "a+b+a-b", "2*a" },
  { "/dim/form/cancelled-symbol", "(batch*4)//batch", "4" },
  { "/dim/form/strided-conv", "(height+2-3)//2+1", "(height+1)//2" },
  { "/dim/form/valid-conv", "(height-3)//2+1", "(height-1)//2" },
  { "/dim/form/nested-divisions", "((((h+1)//2+1)//2)+1)//2", "(h+7)//8" },
  { "/dim/form/polynomial-division", "(8*b*(h+1)*(w+2))//((h+1)*(w+2)*2)", "4*b" },
  { "/dim/form/common-factor", "(6*b*s)//(4*b)", "(3*s)//2" },
  { "/dim/form/factored", "(h//2+1)*(w//2+1)*b", "b*(h//2+1)*(w//2+1)" },
  { "/dim/form/remainder", "n-n//4*4", "n%4" },
  { "/dim/form/padded-to-window", "h+(7-h%7)%7", "7*((h+6)//7)" },
  { "/dim/form/cropped-after-padding", "min(h,h+(7-h%7)%7)", "h" },
  { "/dim/form/product-dominates", "max(b*s,s)", "b*s" },
  { "/dim/form/min-absorbs", "min(min(s,512),s)", "min(s,512)" },
  { "/dim/form/small-remainder", "(n%4)//4", "0" },
  { "/dim/form/negated-division", "0-n//2", "-(n//2)" },
  { "/dim/form/subtracted-last", "5-n", "5-n" },
  { "/dim/form/sympy", "Max(1, Min(s, s + 2))", "s" },
  { "/dim/form/other-text", "p2o.DynamicDimension.0", "p2o.DynamicDimension.0" },
  { "/dim/form/negative", "-1", "-1" },
};

static void
test_form (gconstpointer data)
{
  const FormCase *c = data;
  g_autofree char *got = graft_dim_to_string (graft_dim_parse (c->text));

  g_assert_cmpstr (got, ==, c->want);
}

static void
test_comparisons (void)
{
  g_assert_cmpint (graft_dim_equal (graft_dim_parse ("2*a"), graft_dim_parse ("4*b+1")), ==, GRAFT_NO);
  g_assert_cmpint (graft_dim_equal (graft_dim_parse ("a"), graft_dim_int (-1)), ==, GRAFT_NO);
  g_assert_cmpint (graft_dim_equal (graft_dim_parse ("a"), graft_dim_int (4)), ==, GRAFT_MAYBE);
  g_assert_cmpint (graft_dim_equal (graft_dim_unknown (), graft_dim_unknown ()), ==, GRAFT_MAYBE);
  g_assert_cmpint (graft_dim_less (graft_dim_int (0), graft_dim_symbol ("n")), ==, GRAFT_YES);
  g_assert_cmpint (graft_dim_less (graft_dim_int (0), graft_dim_data_symbol ("n")), ==, GRAFT_MAYBE);
}

static void
test_limits (void)
{
  GraftDim grown = graft_dim_symbol ("n"), huge = graft_dim_int (G_MAXINT64);

  g_assert_true (graft_dim_is_unknown (graft_dim_add (huge, huge)));
  g_assert_true (graft_dim_is_unknown (graft_dim_mul (graft_dim_mul (grown, huge), huge)));
  g_assert_true (graft_dim_is_unknown (graft_dim_floor_div (grown, graft_dim_int (0))));
  g_assert_true (graft_dim_is_unknown (graft_dim_floor_div (graft_dim_int (G_MININT64), graft_dim_int (-1))));
  for (int i = 0; i < 40; i++)
    grown = graft_dim_add (graft_dim_floor_div (graft_dim_mul (grown, graft_dim_int (5)), graft_dim_int (3)),
                           grown);
  g_assert_true (graft_dim_is_unknown (grown));
}

/* An expression beside its plain value under one binding of the symbols. */
typedef struct
{
  GraftDim symbolic, plain;
} Pair;

static GraftDim
look_up (GraftDim symbol, gpointer binding)
{
  return graft_dim_int (((gint64 *) binding)[graft_dim_get_symbol (symbol)[0] - 'a']);
}

static Pair
random_pair (GRand *random, gint64 *binding, int depth)
{
  static GraftDim (*const operations[]) (
      GraftDim, GraftDim) = { graft_dim_add,      graft_dim_sub, graft_dim_mul, graft_dim_floor_div,
                              graft_dim_ceil_div, graft_dim_mod, graft_dim_min, graft_dim_max };
  int choice = g_rand_int_range (random, 0, G_N_ELEMENTS (operations));
  GraftDim leaf;
  Pair a, b;

  if (depth == 0)
    {
      leaf = choice < 4 ? graft_dim_symbol ((char[]){ 'a' + choice % 3, '\0' })
                        : graft_dim_int (g_rand_int_range (random, -3, 9));
      return (Pair){ leaf, graft_dim_substitute (leaf, look_up, binding) };
    }
  a = random_pair (random, binding, depth - 1);
  b = random_pair (random, binding, g_rand_int_range (random, 0, depth));
  if (graft_dim_is_unknown (a.plain) || graft_dim_is_unknown (b.plain))
    return (Pair){ graft_dim_unknown (), graft_dim_unknown () };
  if (graft_dim_less (a.symbolic, b.symbolic) != GRAFT_MAYBE)
    g_assert_cmpint (graft_dim_less (a.symbolic, b.symbolic), ==, graft_dim_less (a.plain, b.plain));
  if (graft_dim_equal (a.symbolic, b.symbolic) != GRAFT_MAYBE)
    g_assert_cmpint (graft_dim_equal (a.symbolic, b.symbolic), ==, graft_dim_equal (a.plain, b.plain));
  return (Pair){ operations[choice](a.symbolic, b.symbolic), operations[choice](a.plain, b.plain) };
}

static void
test_random_expressions (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int checked = 0;

  for (int i = 0; i < 40000; i++)
    {
      gint64 binding[] = { g_rand_int_range (random, 1, 4), g_rand_int_range (random, 1, 12),
                           g_rand_int_range (random, 1, 40) };
      Pair pair = random_pair (random, binding, 1 + i % 5);
      g_autofree char *text = graft_dim_to_string (pair.symbolic);
      GraftDim forms_of_it[] = { pair.symbolic, graft_dim_parse (text) };

      if (graft_dim_is_unknown (pair.plain) || graft_dim_is_unknown (pair.symbolic))
        continue;
      for (gsize k = 0; k < G_N_ELEMENTS (forms_of_it); k++)
        if (!graft_dim_same (graft_dim_substitute (forms_of_it[k], look_up, binding), pair.plain))
          g_error ("%s is not %d at a=%d, b=%d, c=%d", text, (int) pair.plain.value, (int) binding[0],
                   (int) binding[1], (int) binding[2]);
      checked++;
    }
  g_assert_cmpint (checked, >, 30000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (forms, test_form);
  g_test_add_func ("/dim/comparisons", test_comparisons);
  g_test_add_func ("/dim/limits", test_limits);
  g_test_add_func ("/dim/random-expressions", test_random_expressions);
  return g_test_run ();
}
