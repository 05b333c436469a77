/* The one copy of each atom and expression, which makes equality a pointer comparison. */
#include "dim/poly.h"

#include <string.h>

/* Past this many symbols and operations an expression helps no reader, and only slows inference down. */
#define MAX_SIZE 96

static const GraftDimExpr unknown;

G_LOCK_DEFINE_STATIC (tables);
static GHashTable *atoms, *expressions;

GraftDim
graft_dim_unknown (void)
{
  return (GraftDim){ 0, &unknown };
}

gboolean
graft_dim_is_unknown (GraftDim dim)
{
  return dim.expr == &unknown;
}

static guint
mix (guint hash, guint64 value)
{
  return (guint) (((hash ^ value) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 32);
}

static guint
hash_atom (gconstpointer key)
{
  const GraftAtom *atom = key;
  guint hash = mix (atom->kind, (guintptr) atom->name);

  hash = mix (hash, (guintptr) atom->a.expr + (guint64) atom->a.value);
  return mix (hash, (guintptr) atom->b.expr + (guint64) atom->b.value);
}

static gboolean
atoms_equal (gconstpointer first, gconstpointer second)
{
  const GraftAtom *x = first, *y = second;

  return x->kind == y->kind && x->name == y->name && x->from_data == y->from_data
         && graft_dim_same (x->a, y->a) && graft_dim_same (x->b, y->b);
}

static guint
hash_expression (gconstpointer key)
{
  const GraftDimExpr *expr = key;
  guint hash = 0;

  for (const GraftTerm *term = expr->terms; term < expr->terms + expr->count; term++)
    {
      hash = mix (hash, (guint64) term->factor);
      for (int i = 0; i < term->degree; i++)
        hash = mix (hash, (guintptr) term->atoms[i]);
    }
  return hash;
}

static gboolean
expressions_equal (gconstpointer first, gconstpointer second)
{
  const GraftDimExpr *x = first, *y = second;

  if (x->count != y->count)
    return FALSE;
  for (const GraftTerm *a = x->terms, *b = y->terms; a < x->terms + x->count; a++, b++)
    if (a->factor != b->factor || a->degree != b->degree
        || memcmp (a->atoms, b->atoms, (gsize) a->degree * sizeof (gpointer)) != 0)
      return FALSE;
  return TRUE;
}

static void
lock_tables (void)
{
  G_LOCK (tables);
  if (atoms == NULL)
    {
      atoms = g_hash_table_new (hash_atom, atoms_equal);
      expressions = g_hash_table_new (hash_expression, expressions_equal);
    }
}

GraftDim
graft_poly_intern (const GraftPoly *poly)
{
  GraftDimExpr key = { .count = poly->count, .terms = poly->terms };
  GraftDimExpr *expr;

  if (poly->invalid)
    return graft_dim_unknown ();
  if (poly->count == 0 || poly->terms[0].degree == 0)
    return graft_dim_int (graft_poly_get_constant (poly));
  for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < term->degree; i++)
      {
        key.size += term->atoms[i]->size;
        key.from_data |= term->atoms[i]->from_data;
      }
  if (key.size > MAX_SIZE)
    return graft_dim_unknown ();

  lock_tables ();
  expr = g_hash_table_lookup (expressions, &key);
  if (expr == NULL)
    {
      expr = g_memdup2 (&key, sizeof key);
      expr->terms = g_memdup2 (poly->terms, (gsize) poly->count * sizeof (GraftTerm));
      g_hash_table_add (expressions, expr);
    }
  G_UNLOCK (tables);
  return (GraftDim){ 0, expr };
}

GraftDim
graft_atom_intern (GraftAtom atom)
{
  const GraftDimExpr *operands[] = { atom.a.expr, atom.b.expr };
  GraftAtom *shared;
  GraftPoly poly;

  atom.size = 1;
  for (gsize i = 0; i < G_N_ELEMENTS (operands); i++)
    if (operands[i] == &unknown)
      return graft_dim_unknown ();
    else if (operands[i] != NULL)
      {
        atom.size += operands[i]->size;
        atom.from_data |= operands[i]->from_data;
      }

  lock_tables ();
  shared = g_hash_table_lookup (atoms, &atom);
  if (shared == NULL)
    g_hash_table_add (atoms, shared = g_memdup2 (&atom, sizeof atom));
  G_UNLOCK (tables);

  graft_poly_clear (&poly);
  graft_poly_add_term (&poly, &(GraftTerm){ 1, 1, { shared } });
  return graft_poly_intern (&poly);
}

const GraftAtom *
graft_dim_get_atom (GraftDim dim)
{
  if (dim.expr == NULL || dim.expr->count != 1)
    return NULL;
  return dim.expr->terms[0].factor == 1 && dim.expr->terms[0].degree == 1 ? dim.expr->terms[0].atoms[0]
                                                                          : NULL;
}
