#include "dim/poly.h"

#include <string.h>

gint64
graft_gcd (gint64 a, gint64 b)
{
  while (b != 0)
    {
      gint64 rest = b == -1 ? 0 : a % b;

      a = b;
      b = rest;
    }
  return a == G_MININT64 ? 1 : ABS (a);
}

static int
compare_ints (gint64 a, gint64 b)
{
  return (a > b) - (a < b);
}

static int
compare_atoms (const GraftAtom *a, const GraftAtom *b)
{
  int order;

  if (a == b)
    return 0;
  if (a->kind != b->kind)
    return compare_ints (a->kind, b->kind);
  if (a->kind == GRAFT_ATOM_SYMBOL)
    return a->name != b->name ? strcmp (a->name, b->name) : compare_ints (a->from_data, b->from_data);
  order = graft_dim_compare (a->a, b->a);
  return order != 0 ? order : graft_dim_compare (a->b, b->b);
}

/* Graded lexicographic order, which multiplication preserves; long division relies on that. */
static int
compare_monomials (const GraftTerm *a, const GraftTerm *b)
{
  int order = b->degree - a->degree;

  for (int i = 0; order == 0 && i < a->degree; i++)
    order = compare_atoms (a->atoms[i], b->atoms[i]);
  return order;
}

int
graft_dim_compare (GraftDim a, GraftDim b)
{
  int order;

  if (a.expr == b.expr)
    return compare_ints (a.value, b.value);
  if (a.expr == NULL || b.expr == NULL)
    return a.expr == NULL ? 1 : -1;
  for (int i = 0; i < MIN (a.expr->count, b.expr->count); i++)
    {
      order = compare_monomials (&a.expr->terms[i], &b.expr->terms[i]);
      if (order == 0)
        order = compare_ints (a.expr->terms[i].factor, b.expr->terms[i].factor);
      if (order != 0)
        return order;
    }
  return a.expr->count - b.expr->count;
}

void
graft_poly_clear (GraftPoly *poly)
{
  poly->invalid = FALSE;
  poly->count = 0;
}

void
graft_poly_load (GraftPoly *poly, GraftDim dim)
{
  graft_poly_clear (poly);
  if (graft_dim_is_unknown (dim))
    poly->invalid = TRUE;
  else if (dim.expr == NULL)
    graft_poly_add_int (poly, dim.value);
  else
    {
      poly->count = dim.expr->count;
      memcpy (poly->terms, dim.expr->terms, (gsize) poly->count * sizeof (GraftTerm));
    }
}

void
graft_poly_add_term (GraftPoly *sum, const GraftTerm *term)
{
  GraftTerm *slot = sum->terms, *end = sum->terms + sum->count;
  int order = 1;

  if (term->factor == 0)
    return;
  while (slot < end && (order = compare_monomials (slot, term)) < 0)
    slot++;
  if (order == 0)
    {
      sum->invalid |= __builtin_add_overflow (slot->factor, term->factor, &slot->factor);
      /* The lowest integer is left out so that every factor can be negated. */
      sum->invalid |= slot->factor == G_MININT64;
      if (slot->factor == 0)
        {
          memmove (slot, slot + 1, (gsize) (end - slot - 1) * sizeof *slot);
          sum->count--;
        }
    }
  else if (sum->count == GRAFT_POLY_MAX_TERMS || term->factor == G_MININT64)
    sum->invalid = TRUE;
  else
    {
      memmove (slot + 1, slot, (gsize) (end - slot) * sizeof *slot);
      *slot = *term;
      sum->count++;
    }
}

void
graft_poly_add_int (GraftPoly *sum, gint64 value)
{
  graft_poly_add_term (sum, &(GraftTerm){ .factor = value });
}

static gboolean
multiply_terms (const GraftTerm *a, const GraftTerm *b, GraftTerm *product)
{
  int i = 0, j = 0;

  product->degree = a->degree + b->degree;
  if (product->degree > GRAFT_POLY_MAX_DEGREE
      || __builtin_mul_overflow (a->factor, b->factor, &product->factor))
    return FALSE;
  for (int k = 0; k < product->degree; k++)
    if (j == b->degree || (i < a->degree && compare_atoms (a->atoms[i], b->atoms[j]) <= 0))
      product->atoms[k] = a->atoms[i++];
    else
      product->atoms[k] = b->atoms[j++];
  return TRUE;
}

static void
add_multiple (GraftPoly *sum, const GraftPoly *poly, const GraftTerm *term)
{
  sum->invalid |= poly->invalid;
  for (int i = 0; i < poly->count && !sum->invalid; i++)
    {
      GraftTerm product;

      if (multiply_terms (&poly->terms[i], term, &product))
        graft_poly_add_term (sum, &product);
      else
        sum->invalid = TRUE;
    }
}

void
graft_poly_add_scaled (GraftPoly *sum, const GraftPoly *poly, gint64 factor)
{
  add_multiple (sum, poly, &(GraftTerm){ .factor = factor });
}

void
graft_poly_add_product (GraftPoly *sum, const GraftPoly *a, const GraftPoly *b)
{
  sum->invalid |= a->invalid || b->invalid;
  for (int i = 0; i < b->count; i++)
    add_multiple (sum, a, &b->terms[i]);
}

gint64
graft_poly_get_constant (const GraftPoly *poly)
{
  return poly->count > 0 && poly->terms[poly->count - 1].degree == 0 ? poly->terms[poly->count - 1].factor
                                                                     : 0;
}

GraftTerm
graft_poly_common_term (const GraftPoly *poly)
{
  GraftTerm common = poly->count > 0 ? poly->terms[0] : (GraftTerm){ .factor = 1 };

  for (int t = 1; t < poly->count; t++)
    {
      const GraftTerm *term = &poly->terms[t];
      int kept = 0;

      for (int i = 0, j = 0; i < common.degree && j < term->degree;)
        {
          int order = compare_atoms (common.atoms[i], term->atoms[j]);

          if (order == 0)
            common.atoms[kept++] = common.atoms[i];
          i += order <= 0;
          j += order >= 0;
        }
      common.degree = kept;
      common.factor = graft_gcd (common.factor, term->factor) * (common.factor < 0 ? -1 : 1);
    }
  return common;
}

static gboolean
divide_term (const GraftTerm *term, const GraftTerm *divisor, GraftTerm *quotient)
{
  int matched = 0;

  if (term->factor % divisor->factor != 0)
    return FALSE;
  quotient->factor = term->factor / divisor->factor;
  quotient->degree = 0;
  for (int i = 0; i < term->degree; i++)
    if (matched < divisor->degree && term->atoms[i] == divisor->atoms[matched])
      matched++;
    else
      quotient->atoms[quotient->degree++] = term->atoms[i];
  return matched == divisor->degree;
}

gboolean
graft_poly_divide (const GraftPoly *poly, const GraftPoly *divisor, GraftPoly *quotient)
{
  GraftPoly rest = *poly;

  graft_poly_clear (quotient);
  if (divisor->invalid || divisor->count == 0)
    return FALSE;
  while (rest.count > 0 && !rest.invalid && !quotient->invalid)
    {
      GraftTerm step;

      if (!divide_term (&rest.terms[0], &divisor->terms[0], &step))
        return FALSE;
      graft_poly_add_term (quotient, &step);
      step.factor = -step.factor;
      add_multiple (&rest, divisor, &step);
    }
  return !rest.invalid && !quotient->invalid;
}

gboolean
graft_poly_isolate (const GraftPoly *poly, const GraftAtom *atom, GraftPoly *slope, GraftPoly *rest)
{
  const GraftTerm divisor = { 1, 1, { atom } };

  graft_poly_clear (slope);
  graft_poly_clear (rest);
  for (int i = 0; i < poly->count; i++)
    {
      GraftTerm once, twice;

      if (!divide_term (&poly->terms[i], &divisor, &once))
        graft_poly_add_term (rest, &poly->terms[i]);
      else if (divide_term (&once, &divisor, &twice))
        return FALSE;
      else
        graft_poly_add_term (slope, &once);
    }
  return TRUE;
}
