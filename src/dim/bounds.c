/* Proves lower bounds, on which every comparison and every simplified minimum rests.
 *
 * Intervals alone cannot see that `7*((n+6)//7) - n` is never negative, so the outermost division,
 * minimum or maximum is replaced by what bounds it until only symbols are left. */
#include "dim/poly.h"

/* Replacements tried for one question; a minimum doubles the work. */
#define MAX_STEPS 48

static gint64 search_bound (const GraftPoly *poly, int *steps);

static gint64
saturating_product (gint64 a, gint64 b)
{
  gboolean endless = a == GRAFT_NO_LOW || a == GRAFT_NO_HIGH || b == GRAFT_NO_LOW || b == GRAFT_NO_HIGH;
  gint64 product;

  if (a == 0 || b == 0)
    return 0;
  if (endless || __builtin_mul_overflow (a, b, &product))
    return (a < 0) != (b < 0) ? GRAFT_NO_LOW : GRAFT_NO_HIGH;
  return product;
}

static gint64
term_lower_bound (const GraftTerm *term)
{
  gint64 low = term->factor, high = term->factor;

  for (int i = 0; i < term->degree; i++)
    {
      const GraftAtom *atom = term->atoms[i];
      gint64 p = saturating_product (low, atom->low), q = saturating_product (low, atom->high);
      gint64 r = saturating_product (high, atom->low), s = saturating_product (high, atom->high);

      low = MIN (MIN (p, q), MIN (r, s));
      high = MAX (MAX (p, q), MAX (r, s));
    }
  return low;
}

static gint64
interval_bound (const GraftPoly *poly)
{
  gint64 sum = 0;

  for (int i = 0; i < poly->count; i++)
    {
      gint64 low = term_lower_bound (&poly->terms[i]);

      if (low == GRAFT_NO_LOW || __builtin_add_overflow (sum, low, &sum))
        return GRAFT_NO_LOW;
    }
  return sum;
}

/* Counts every atom from its least value. If no factor is then negative, the constant is a bound; this
 * is what shows that `batch*n - n` is not negative. */
static gint64
shifted_bound (const GraftPoly *poly)
{
  GraftPoly sum, expanded, factor, product;

  graft_poly_clear (&sum);
  for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
    {
      graft_poly_load (&expanded, graft_dim_int (term->factor));
      for (int i = 0; i < term->degree; i++)
        {
          graft_poly_load (&factor, graft_dim_int (term->atoms[i]->low));
          graft_poly_add_term (&factor, &(GraftTerm){ 1, 1, { term->atoms[i] } });
          graft_poly_clear (&product);
          graft_poly_add_product (&product, &expanded, &factor);
          expanded = product;
        }
      graft_poly_add_scaled (&sum, &expanded, 1);
    }
  for (int i = 0; i < sum.count; i++)
    if (sum.terms[i].degree > 0 && sum.terms[i].factor < 0)
      return GRAFT_NO_LOW;
  return sum.invalid ? GRAFT_NO_LOW : graft_poly_get_constant (&sum);
}

/* A polynomial seen as slope * atom + rest, where the slope has one sign. */
typedef struct
{
  const GraftAtom *atom;
  GraftPoly slope, rest;
  gboolean rising;
} Line;

static gboolean
isolate_outermost (const GraftPoly *poly, Line *line)
{
  GraftPoly negated;

  line->atom = NULL;
  for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < term->degree; i++)
      if (term->atoms[i]->size > (line->atom != NULL ? line->atom->size : 1))
        line->atom = term->atoms[i];
  if (line->atom == NULL || !graft_poly_isolate (poly, line->atom, &line->slope, &line->rest))
    return FALSE;
  line->rising = interval_bound (&line->slope) >= 0;
  graft_poly_clear (&negated);
  graft_poly_add_scaled (&negated, &line->slope, -1);
  return line->rising || interval_bound (&negated) >= 0;
}

static gint64
bound_at (const Line *line, GraftDim value, int *steps)
{
  GraftPoly sum = line->rest, operand;

  graft_poly_load (&operand, value);
  graft_poly_add_product (&sum, &line->slope, &operand);
  return search_bound (&sum, steps);
}

/* With a positive b, b * (a//b) lies between a - b + 1 and a. */
static gint64
bound_division (const Line *line, int *steps)
{
  GraftPoly divisor, numerator, multiple, sum;
  gint64 scale = 1, bound;

  graft_poly_load (&divisor, line->atom->b);
  graft_poly_load (&numerator, line->atom->a);
  if (interval_bound (&divisor) < 1)
    return GRAFT_NO_LOW;
  if (graft_dim_is_int (line->atom->b))
    {
      scale = line->atom->b.value;
      multiple = line->slope;
    }
  else if (!graft_poly_divide (&line->slope, &divisor, &multiple))
    return !line->rising && line->atom->low >= 0 ? bound_at (line, line->atom->a, steps) : GRAFT_NO_LOW;
  if (line->rising)
    {
      graft_poly_add_scaled (&numerator, &divisor, -1);
      graft_poly_add_int (&numerator, 1);
    }
  graft_poly_clear (&sum);
  graft_poly_add_scaled (&sum, &line->rest, scale);
  graft_poly_add_product (&sum, &multiple, &numerator);
  bound = search_bound (&sum, steps);
  return bound == GRAFT_NO_LOW ? bound : -graft_floor_quotient (-bound, scale);
}

static gint64
bound_choice (const Line *line, int *steps)
{
  gint64 first = bound_at (line, line->atom->a, steps), second = bound_at (line, line->atom->b, steps);

  return (line->atom->kind == GRAFT_ATOM_MIN) == line->rising ? MIN (first, second) : MAX (first, second);
}

static gint64
search_bound (const GraftPoly *poly, int *steps)
{
  g_autofree Line *line = NULL;
  gint64 plain, refined;

  if (poly->invalid)
    return GRAFT_NO_LOW;
  plain = interval_bound (poly);
  if (poly->count < 2 || poly->terms[1].degree == 0 || --*steps < 0)
    return plain;
  if (poly->terms[0].degree > 1)
    {
      refined = shifted_bound (poly);
      plain = MAX (plain, refined);
    }
  line = g_new (Line, 1);
  if (!isolate_outermost (poly, line))
    return plain;
  refined =
      line->atom->kind == GRAFT_ATOM_FLOOR_DIV ? bound_division (line, steps) : bound_choice (line, steps);
  return MAX (plain, refined);
}

gint64
graft_poly_lower_bound (const GraftPoly *poly)
{
  int steps = MAX_STEPS;

  return search_bound (poly, &steps);
}
