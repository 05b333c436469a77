/* Making symbols, finding them in an expression and replacing them. */
#include "dim/poly.h"

/* Not g_intern_string(), whose table leaks each time it grows. */
static const char *
intern_name (const char *name)
{
  static GMutex lock;
  static GStringChunk *names;
  const char *interned;

  g_mutex_lock (&lock);
  if (names == NULL)
    names = g_string_chunk_new (4096);
  interned = g_string_chunk_insert_const (names, name);
  g_mutex_unlock (&lock);
  return interned;
}

static GraftDim
new_symbol (const char *name, gboolean from_data)
{
  return graft_atom_intern ((GraftAtom){
      .kind = GRAFT_ATOM_SYMBOL,
      .name = intern_name (name),
      .from_data = from_data,
      .low = from_data ? 0 : 1,
      .high = GRAFT_NO_HIGH,
  });
}

GraftDim
graft_dim_symbol (const char *name)
{
  return new_symbol (name, FALSE);
}

GraftDim
graft_dim_data_symbol (const char *name)
{
  return new_symbol (name, TRUE);
}

const char *
graft_dim_get_symbol (GraftDim dim)
{
  const GraftAtom *atom = graft_dim_get_atom (dim);

  return atom != NULL ? atom->name : NULL;
}

gboolean
graft_dim_depends_on_data (GraftDim dim)
{
  return dim.expr != NULL && dim.expr->from_data;
}

void
graft_dim_collect_symbols (GraftDim dim, GPtrArray *names)
{
  for (int t = 0; dim.expr != NULL && t < dim.expr->count; t++)
    for (int i = 0; i < dim.expr->terms[t].degree; i++)
      {
        const GraftAtom *atom = dim.expr->terms[t].atoms[i];

        if (atom->name != NULL && !g_ptr_array_find (names, atom->name, NULL))
          g_ptr_array_add (names, (gpointer) atom->name);
        graft_dim_collect_symbols (atom->a, names);
        graft_dim_collect_symbols (atom->b, names);
      }
}

gboolean
graft_dim_has_symbol (GraftDim dim, const char *name)
{
  for (int t = 0; dim.expr != NULL && t < dim.expr->count; t++)
    for (int i = 0; i < dim.expr->terms[t].degree; i++)
      {
        const GraftAtom *atom = dim.expr->terms[t].atoms[i];

        if (g_strcmp0 (atom->name, name) == 0 || graft_dim_has_symbol (atom->a, name)
            || graft_dim_has_symbol (atom->b, name))
          return TRUE;
      }
  return FALSE;
}

static GraftDim
substitute_atom (const GraftAtom *atom, GraftDimLookup lookup, gpointer user_data)
{
  GraftDim a, b;

  if (atom->kind == GRAFT_ATOM_SYMBOL)
    return lookup (graft_atom_intern (*atom), user_data);
  a = graft_dim_substitute (atom->a, lookup, user_data);
  b = graft_dim_substitute (atom->b, lookup, user_data);
  if (atom->kind == GRAFT_ATOM_FLOOR_DIV)
    return graft_dim_floor_div (a, b);
  return atom->kind == GRAFT_ATOM_MIN ? graft_dim_min (a, b) : graft_dim_max (a, b);
}

GraftDim
graft_dim_substitute (GraftDim dim, GraftDimLookup lookup, gpointer user_data)
{
  GraftDim sum = graft_dim_int (0);

  if (dim.expr == NULL || graft_dim_is_unknown (dim))
    return dim;
  for (const GraftTerm *term = dim.expr->terms; term < dim.expr->terms + dim.expr->count; term++)
    {
      GraftDim product = graft_dim_int (term->factor);

      for (int i = 0; i < term->degree; i++)
        product = graft_dim_mul (product, substitute_atom (term->atoms[i], lookup, user_data));
      sum = graft_dim_add (sum, product);
    }
  return sum;
}

GraftDim
graft_dim_count_while_positive (GraftDim dim, GraftDim symbol)
{
  const GraftAtom *atom = graft_dim_get_atom (dim);
  GraftDim start = graft_dim_add (dim, symbol);

  if (graft_dim_is_int (dim))
    return graft_dim_int (dim.value > 0 ? G_MAXINT64 : 0);
  if (atom != NULL && (atom->kind == GRAFT_ATOM_MIN || atom->kind == GRAFT_ATOM_MAX))
    return (atom->kind == GRAFT_ATOM_MIN ? graft_dim_min : graft_dim_max) (
        graft_dim_count_while_positive (atom->a, symbol), graft_dim_count_while_positive (atom->b, symbol));
  if (graft_dim_has_symbol (start, graft_dim_get_symbol (symbol)))
    return graft_dim_unknown ();
  return graft_dim_max (start, graft_dim_int (0));
}
