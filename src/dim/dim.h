/* Sizes as expressions over symbols, in a canonical form: equal expressions are the same pointer.
 *
 * A GraftDim is a plain value with nothing to free, safe to share between threads. Arithmetic on an
 * unknown, or that overflows or grows past the size limit, gives an unknown. */
#pragma once

#include "base/error.h"

typedef struct _GraftDimExpr GraftDimExpr;

typedef struct
{
  gint64 value;             /* when @expr is %NULL; otherwise 0 */
  const GraftDimExpr *expr; /* %NULL for a plain integer */
} GraftDim;

typedef enum
{
  GRAFT_NO,
  GRAFT_YES,
  GRAFT_MAYBE,
} GraftTruth;

static inline GraftDim
graft_dim_int (gint64 value)
{
  return (GraftDim){ value, NULL };
}

static inline gboolean
graft_dim_is_int (GraftDim dim)
{
  return dim.expr == NULL;
}

/** Whether @dim is exactly that integer. */
static inline gboolean
graft_dim_is (GraftDim dim, gint64 value)
{
  return dim.expr == NULL && dim.value == value;
}

GraftDim graft_dim_unknown (void);
gboolean graft_dim_is_unknown (GraftDim dim);

/** A size of an input, under any name at all. Simplification takes it to be at least 1. */
GraftDim graft_dim_symbol (const char *name);
/** A size that depends on data, and so may be 0. */
GraftDim graft_dim_data_symbol (const char *name);
/** Returns: (nullable): the name if @dim is one bare symbol */
const char *graft_dim_get_symbol (GraftDim dim);
/** Whether any symbol of @dim came from graft_dim_data_symbol(). */
gboolean graft_dim_depends_on_data (GraftDim dim);
gboolean graft_dim_has_symbol (GraftDim dim, const char *name);
/** Adds the names, which live for ever, that @names lacks. */
void graft_dim_collect_symbols (GraftDim dim, GPtrArray *names);

GraftDim graft_dim_add (GraftDim a, GraftDim b);
GraftDim graft_dim_sub (GraftDim a, GraftDim b);
GraftDim graft_dim_negate (GraftDim dim);
GraftDim graft_dim_mul (GraftDim a, GraftDim b);
/** Rounds down, as Python's `//`. Unknown when @b is 0. */
GraftDim graft_dim_floor_div (GraftDim a, GraftDim b);
GraftDim graft_dim_ceil_div (GraftDim a, GraftDim b);
/** Takes the sign of @b, as Python's `%`. */
GraftDim graft_dim_mod (GraftDim a, GraftDim b);
GraftDim graft_dim_min (GraftDim a, GraftDim b);
GraftDim graft_dim_max (GraftDim a, GraftDim b);
GraftDim graft_dim_product (const GraftDim *dims, int count);

/** The same known expression; never true of an unknown. */
gboolean graft_dim_same (GraftDim a, GraftDim b);
/** GRAFT_YES and GRAFT_NO hold for every value of the symbols. */
GraftTruth graft_dim_equal (GraftDim a, GraftDim b);
GraftTruth graft_dim_less (GraftDim a, GraftDim b);

/**
 * Counts @symbol up from 0 to the first value at which @dim is no longer positive.
 *
 * Returns: G_MAXINT64 if there is none; unknown unless @dim falls by 1 with each step, but for its clamping
 */
GraftDim graft_dim_count_while_positive (GraftDim dim, GraftDim symbol);

/** Gives what a symbol stands for; @symbol itself leaves it alone. */
typedef GraftDim (*GraftDimLookup) (GraftDim symbol, gpointer user_data);
GraftDim graft_dim_substitute (GraftDim dim, GraftDimLookup lookup, gpointer user_data);

/** Returns: (transfer full): Python's syntax, such as `(height+1)//2`; `?` for an unknown */
char *graft_dim_to_string (GraftDim dim);

/** Whether @name can stand for a symbol in an expression that Python is to read. */
gboolean graft_dim_is_identifier (const char *name);

/** Reads an integer or an expression; any other text is the name of one symbol. */
GraftDim graft_dim_parse (const char *text);
