/* The inside of a GraftDim: a polynomial over atoms, which are symbols, floor divisions, minima and maxima.
 */
#pragma once

#include "dim/dim.h"

#define GRAFT_POLY_MAX_TERMS 32
#define GRAFT_POLY_MAX_DEGREE 8

/* Bounds use the ends of the range for "none". */
#define GRAFT_NO_LOW G_MININT64
#define GRAFT_NO_HIGH G_MAXINT64

typedef enum
{
  GRAFT_ATOM_SYMBOL,
  GRAFT_ATOM_FLOOR_DIV,
  GRAFT_ATOM_MIN,
  GRAFT_ATOM_MAX,
} GraftAtomKind;

/* Interned: equal atoms are one pointer, and live for ever. */
typedef struct
{
  GraftAtomKind kind;
  const char *name; /* of a symbol */
  GraftDim a, b;    /* of the others */
  gboolean from_data;
  int size; /* symbols in it, counting repeats, plus operations */
  gint64 low, high;
} GraftAtom;

typedef struct
{
  gint64 factor;
  int degree; /* 0 for the constant */
  const GraftAtom *atoms[GRAFT_POLY_MAX_DEGREE];
} GraftTerm;

/* Terms are sorted by falling degree, so the constant comes last; none has the factor 0. */
typedef struct
{
  gboolean invalid; /* something was unknown, overflowed or did not fit */
  int count;
  GraftTerm terms[GRAFT_POLY_MAX_TERMS];
} GraftPoly;

struct _GraftDimExpr
{
  gboolean from_data;
  int size;
  int count;
  const GraftTerm *terms;
};

static inline gint64
graft_floor_quotient (gint64 a, gint64 b)
{
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

gint64 graft_gcd (gint64 a, gint64 b);

/* Interning */

/** Fills in the derived fields of @atom, except its bounds. Returns: the polynomial that is just that atom */
GraftDim graft_atom_intern (GraftAtom atom);
GraftDim graft_poly_intern (const GraftPoly *poly);
/** Returns: (nullable): the atom, if @dim is nothing more */
const GraftAtom *graft_dim_get_atom (GraftDim dim);
/** A total order that does not depend on which was made first. */
int graft_dim_compare (GraftDim a, GraftDim b);

/* Arithmetic; a result never is one of the operands. */

void graft_poly_clear (GraftPoly *poly);
void graft_poly_load (GraftPoly *poly, GraftDim dim);
void graft_poly_add_term (GraftPoly *sum, const GraftTerm *term);
void graft_poly_add_int (GraftPoly *sum, gint64 value);
void graft_poly_add_scaled (GraftPoly *sum, const GraftPoly *poly, gint64 factor);
void graft_poly_add_product (GraftPoly *sum, const GraftPoly *a, const GraftPoly *b);
gint64 graft_poly_get_constant (const GraftPoly *poly);

/** The greatest term that divides every term, with the sign of the first. */
GraftTerm graft_poly_common_term (const GraftPoly *poly);
/** Returns: %FALSE if there would be a remainder */
gboolean graft_poly_divide (const GraftPoly *poly, const GraftPoly *divisor, GraftPoly *quotient);
/** Writes @poly as @slope * @atom + @rest. Returns: %FALSE if a higher power of @atom occurs */
gboolean graft_poly_isolate (const GraftPoly *poly, const GraftAtom *atom, GraftPoly *slope, GraftPoly *rest);

/** A number that @poly never is below, or GRAFT_NO_LOW. */
gint64 graft_poly_lower_bound (const GraftPoly *poly);
