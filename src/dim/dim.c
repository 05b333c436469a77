#include "dim/poly.h"

#define MEMO_SLOTS 1024

typedef GraftDim (*Operation) (GraftDim a, GraftDim b);

/* Every layer of a model repeats the same few sums, so each thread remembers its recent results. */
static GraftDim
remembered (Operation operation, GraftDim a, GraftDim b)
{
  static _Thread_local struct
  {
    Operation operation;
    GraftDim a, b, result;
  } memo[MEMO_SLOTS];
  guint64 key = (guintptr) operation + 3 * ((guintptr) a.expr + (guint64) a.value * 257)
                + 11 * ((guintptr) b.expr + (guint64) b.value * 65537);
  gsize slot = ((key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 40) % MEMO_SLOTS;
  GraftDim result;

  if (graft_dim_is_unknown (a) || graft_dim_is_unknown (b))
    return graft_dim_unknown ();
  if (memo[slot].operation == operation && graft_dim_same (memo[slot].a, a)
      && graft_dim_same (memo[slot].b, b))
    return memo[slot].result;
  result = operation (a, b);
  memo[slot].operation = operation;
  memo[slot].a = a;
  memo[slot].b = b;
  memo[slot].result = result;
  return result;
}

static gboolean
both_ints (GraftDim a, GraftDim b)
{
  return a.expr == NULL && b.expr == NULL;
}

gboolean
graft_dim_same (GraftDim a, GraftDim b)
{
  return a.expr == b.expr && a.value == b.value && !graft_dim_is_unknown (a);
}

/* Sums and products */

static GraftDim
combine (GraftDim a, GraftDim b, gint64 factor)
{
  GraftPoly sum, other;

  graft_poly_load (&sum, a);
  graft_poly_load (&other, b);
  graft_poly_add_scaled (&sum, &other, factor);
  return graft_poly_intern (&sum);
}

static GraftDim
compute_sum (GraftDim a, GraftDim b)
{
  return combine (a, b, 1);
}

static GraftDim
compute_difference (GraftDim a, GraftDim b)
{
  return combine (a, b, -1);
}

static GraftDim
compute_product (GraftDim a, GraftDim b)
{
  GraftPoly product, x, y;

  graft_poly_clear (&product);
  graft_poly_load (&x, a);
  graft_poly_load (&y, b);
  graft_poly_add_product (&product, &x, &y);
  return graft_poly_intern (&product);
}

GraftDim
graft_dim_add (GraftDim a, GraftDim b)
{
  if (both_ints (a, b))
    return __builtin_add_overflow (a.value, b.value, &a.value) ? graft_dim_unknown () : a;
  return remembered (compute_sum, a, b);
}

GraftDim
graft_dim_sub (GraftDim a, GraftDim b)
{
  if (both_ints (a, b))
    return __builtin_sub_overflow (a.value, b.value, &a.value) ? graft_dim_unknown () : a;
  return remembered (compute_difference, a, b);
}

GraftDim
graft_dim_mul (GraftDim a, GraftDim b)
{
  if (both_ints (a, b))
    return __builtin_mul_overflow (a.value, b.value, &a.value) ? graft_dim_unknown () : a;
  if (graft_dim_is (a, 0) || graft_dim_is (b, 1))
    return a;
  if (graft_dim_is (b, 0) || graft_dim_is (a, 1))
    return b;
  return remembered (compute_product, a, b);
}

GraftDim
graft_dim_negate (GraftDim dim)
{
  return graft_dim_sub (graft_dim_int (0), dim);
}

GraftDim
graft_dim_product (const GraftDim *dims, int count)
{
  GraftDim product = graft_dim_int (1);

  for (int i = 0; i < count; i++)
    product = graft_dim_mul (product, dims[i]);
  return product;
}

/* Comparisons */

static GraftDim
compute_least_difference (GraftDim a, GraftDim b)
{
  GraftPoly difference, other;

  graft_poly_load (&difference, a);
  graft_poly_load (&other, b);
  graft_poly_add_scaled (&difference, &other, -1);
  return graft_dim_int (graft_poly_lower_bound (&difference));
}

/* A number that a - b never is below. */
static gint64
least_difference (GraftDim a, GraftDim b)
{
  GraftDim bound = remembered (compute_least_difference, a, b);

  return graft_dim_is_int (bound) ? bound.value : GRAFT_NO_LOW;
}

static gint64
lower_bound (GraftDim dim)
{
  return dim.expr == NULL ? dim.value : least_difference (dim, graft_dim_int (0));
}

static gint64
upper_bound (GraftDim dim)
{
  gint64 negated;

  if (dim.expr == NULL)
    return dim.value;
  negated = least_difference (graft_dim_int (0), dim);
  return negated == GRAFT_NO_LOW ? GRAFT_NO_HIGH : -negated;
}

GraftTruth
graft_dim_less (GraftDim a, GraftDim b)
{
  if (both_ints (a, b))
    return a.value < b.value ? GRAFT_YES : GRAFT_NO;
  /* Exporters write the ends of the range for "no limit". */
  if (graft_dim_is (a, G_MAXINT64) || graft_dim_is (b, G_MININT64) || least_difference (a, b) >= 0)
    return GRAFT_NO;
  return least_difference (b, a) > 0 ? GRAFT_YES : GRAFT_MAYBE;
}

/* The greatest number that divides the factor of every term but the constant. */
static gint64
common_factor (const GraftTerm *terms, int count)
{
  gint64 common = 0;

  for (int i = 0; i < count && terms[i].degree > 0; i++)
    common = graft_gcd (common, terms[i].factor);
  return common;
}

GraftTruth
graft_dim_equal (GraftDim a, GraftDim b)
{
  const GraftDimExpr *difference;
  const GraftTerm *last;

  if (graft_dim_same (a, b))
    return GRAFT_YES;
  if (both_ints (a, b) || least_difference (a, b) > 0 || least_difference (b, a) > 0)
    return GRAFT_NO;
  if (least_difference (a, b) == 0 && least_difference (b, a) == 0)
    return GRAFT_YES;
  difference = graft_dim_sub (a, b).expr;
  if (difference == NULL || difference->count == 0)
    return GRAFT_MAYBE;
  last = &difference->terms[difference->count - 1];
  return last->factor % common_factor (difference->terms, difference->count) != 0 ? GRAFT_NO : GRAFT_MAYBE;
}

/* Minima and maxima */

static GraftDim
compute_choice (GraftAtomKind kind, GraftDim a, GraftDim b)
{
  gboolean least = kind == GRAFT_ATOM_MIN, swap = graft_dim_compare (a, b) > 0;
  gint64 low_a = lower_bound (a), low_b = lower_bound (b), high_a = upper_bound (a), high_b = upper_bound (b);

  if (graft_dim_less (b, a) == GRAFT_NO)
    return least ? a : b;
  if (graft_dim_less (a, b) == GRAFT_NO)
    return least ? b : a;
  return graft_atom_intern ((GraftAtom){
      .kind = kind,
      .a = swap ? b : a,
      .b = swap ? a : b,
      .low = least ? MIN (low_a, low_b) : MAX (low_a, low_b),
      .high = least ? MIN (high_a, high_b) : MAX (high_a, high_b),
  });
}

static GraftDim
compute_min (GraftDim a, GraftDim b)
{
  return compute_choice (GRAFT_ATOM_MIN, a, b);
}

static GraftDim
compute_max (GraftDim a, GraftDim b)
{
  return compute_choice (GRAFT_ATOM_MAX, a, b);
}

GraftDim
graft_dim_min (GraftDim a, GraftDim b)
{
  return both_ints (a, b) ? graft_dim_int (MIN (a.value, b.value)) : remembered (compute_min, a, b);
}

GraftDim
graft_dim_max (GraftDim a, GraftDim b)
{
  return both_ints (a, b) ? graft_dim_int (MAX (a.value, b.value)) : remembered (compute_max, a, b);
}

/* Division */

static GraftDim
new_quotient (GraftDim a, GraftDim b)
{
  GraftAtom atom = { GRAFT_ATOM_FLOOR_DIV, .a = a, .b = b, .low = GRAFT_NO_LOW, .high = GRAFT_NO_HIGH };
  gint64 low = lower_bound (a), high = upper_bound (a);

  if (graft_dim_is_int (b))
    {
      atom.low = low == GRAFT_NO_LOW ? low : graft_floor_quotient (low, b.value);
      atom.high = high == GRAFT_NO_HIGH ? high : graft_floor_quotient (high, b.value);
    }
  else if (low >= 0 && lower_bound (b) >= 0)
    {
      atom.low = graft_dim_less (a, b) == GRAFT_NO;
      atom.high = graft_dim_less (a, b) == GRAFT_YES ? 0 : high;
    }
  return atom.low == atom.high ? graft_dim_int (atom.low) : graft_atom_intern (atom);
}

/* (x//c + r) // d is (x + c*r) // (c*d). Unknown if @poly has no such term. */
static GraftDim
merge_nested_division (const GraftPoly *poly, gint64 divisor)
{
  for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
    if (term->degree == 1 && term->factor == 1 && term->atoms[0]->kind == GRAFT_ATOM_FLOOR_DIV
        && graft_dim_is_int (term->atoms[0]->b))
      {
        const GraftAtom *inner = term->atoms[0];
        GraftPoly rest = *poly, numerator;

        graft_poly_add_term (&rest, &(GraftTerm){ -1, 1, { inner } });
        graft_poly_load (&numerator, inner->a);
        graft_poly_add_scaled (&numerator, &rest, inner->b.value);
        return graft_dim_floor_div (graft_poly_intern (&numerator),
                                    graft_dim_mul (inner->b, graft_dim_int (divisor)));
      }
  return graft_dim_unknown ();
}

/* @poly has a constant from 0 to @divisor - 1, and no term that @divisor divides. */
static GraftDim
divide_remainder (GraftPoly *poly, gint64 divisor)
{
  gint64 common = graft_gcd (common_factor (poly->terms, poly->count), divisor);
  GraftPoly reduced;
  GraftDim merged;

  if (common == divisor)
    return graft_dim_int (0);
  graft_poly_clear (&reduced);
  if (poly->terms[0].factor < 0)
    {
      graft_poly_add_scaled (&reduced, poly, -1);
      return graft_dim_negate (graft_dim_ceil_div (graft_poly_intern (&reduced), graft_dim_int (divisor)));
    }
  for (int i = 0; i < poly->count; i++)
    {
      poly->terms[i].factor /= common;
      graft_poly_add_term (&reduced, &poly->terms[i]);
    }
  merged = merge_nested_division (&reduced, divisor / common);
  if (!graft_dim_is_unknown (merged))
    return merged;
  return new_quotient (graft_poly_intern (&reduced), graft_dim_int (divisor / common));
}

static GraftDim
divide_by_int (const GraftPoly *poly, gint64 divisor)
{
  GraftPoly whole, rest;

  graft_poly_clear (&whole);
  graft_poly_clear (&rest);
  for (int i = 0; i < poly->count; i++)
    {
      GraftTerm term = poly->terms[i];
      gint64 remainder = term.factor % divisor;

      if (term.degree > 0 && remainder != 0)
        {
          graft_poly_add_term (&rest, &term);
          continue;
        }
      term.factor = graft_floor_quotient (term.factor, divisor);
      graft_poly_add_term (&whole, &term);
      graft_poly_add_int (&rest, remainder < 0 ? remainder + divisor : remainder);
    }
  return graft_dim_add (graft_poly_intern (&whole), divide_remainder (&rest, divisor));
}

/* Divides both by @common. Unknown if it is 1 or does not divide both. */
static GraftDim
cancel (const GraftPoly *a, const GraftPoly *b, const GraftPoly *common)
{
  GraftPoly x, y;

  if (common->count == 0 || (common->terms[0].degree == 0 && common->terms[0].factor == 1)
      || !graft_poly_divide (a, common, &x) || !graft_poly_divide (b, common, &y))
    return graft_dim_unknown ();
  return graft_dim_floor_div (graft_poly_intern (&x), graft_poly_intern (&y));
}

static GraftDim
cancel_common_factors (const GraftPoly *a, const GraftPoly *b)
{
  GraftTerm of_a = graft_poly_common_term (a), of_b = graft_poly_common_term (b), shared;
  GraftPoly common, factor;
  GraftDim result;

  /* First what is left of the divisor without its common term, as in 4*batch*(n+1) // (3*(n+1)). */
  graft_poly_clear (&factor);
  graft_poly_add_term (&factor, &of_b);
  graft_poly_divide (b, &factor, &common);
  result = cancel (a, b, &common);
  if (!graft_dim_is_unknown (result))
    return result;

  factor.terms[factor.count++] = of_a;
  shared = graft_poly_common_term (&factor);
  graft_poly_clear (&common);
  graft_poly_add_term (&common, &shared);
  return cancel (a, b, &common);
}

static GraftDim
compute_quotient (GraftDim a, GraftDim b)
{
  GraftPoly x, y;
  GraftDim result;

  graft_poly_load (&x, a);
  graft_poly_load (&y, b);
  if (x.invalid || y.invalid)
    return graft_dim_unknown ();
  if (y.terms[0].factor < 0)
    return graft_dim_floor_div (graft_dim_negate (a), graft_dim_negate (b));
  if (graft_dim_is_int (b))
    return divide_by_int (&x, b.value);
  result = cancel_common_factors (&x, &y);
  return graft_dim_is_unknown (result) ? new_quotient (a, b) : result;
}

GraftDim
graft_dim_floor_div (GraftDim a, GraftDim b)
{
  if (graft_dim_is (b, 0))
    return graft_dim_unknown ();
  if (graft_dim_is (a, 0) || graft_dim_is (b, 1))
    return a;
  if (graft_dim_is (b, -1))
    return graft_dim_negate (a);
  if (both_ints (a, b))
    return graft_dim_int (graft_floor_quotient (a.value, b.value));
  return remembered (compute_quotient, a, b);
}

GraftDim
graft_dim_ceil_div (GraftDim a, GraftDim b)
{
  if (a.expr != NULL && b.expr == NULL && b.value > 0)
    return graft_dim_floor_div (graft_dim_add (a, graft_dim_int (b.value - 1)), b);
  return graft_dim_negate (graft_dim_floor_div (graft_dim_negate (a), b));
}

GraftDim
graft_dim_mod (GraftDim a, GraftDim b)
{
  if (graft_dim_is (b, 0))
    return graft_dim_unknown ();
  return graft_dim_sub (a, graft_dim_mul (b, graft_dim_floor_div (a, b)));
}
