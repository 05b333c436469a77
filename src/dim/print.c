/* Expressions as short text: the canonical form is multiplied out, so factors and `%` are found again. */
#include "dim/print.h"

#include "dim/poly.h"

#include <string.h>

#define SUBSCRIPT_ZERO 0x2080

/* How tightly the text around an expression binds it. */
typedef enum
{
  IN_SUM,
  IN_PRODUCT,
  AS_OPERAND,
} Binding;

typedef struct
{
  const char *times, *minus, *modulo;
  gboolean for_people;  /* rounds with brackets in place of `//`, and says what data sizes count */
  GHashTable *initials; /* nullable */
} Notation;

static const Notation python = { "*", "-", "%" };

static void append_poly (GString *text, const Notation *notation, const GraftPoly *poly, Binding binding);

static void
append_dim (GString *text, const Notation *notation, GraftDim dim, Binding binding)
{
  GraftPoly poly;

  graft_poly_load (&poly, dim);
  append_poly (text, notation, &poly, binding);
}

static void
append_division (GString *text, const Notation *notation, GraftDim a, const char *sign, GraftDim b,
                 Binding binding)
{
  g_string_append (text, binding != IN_SUM ? "(" : "");
  append_dim (text, notation, a, AS_OPERAND);
  g_string_append (text, sign);
  append_dim (text, notation, b, AS_OPERAND);
  g_string_append (text, binding != IN_SUM ? ")" : "");
}

static void
append_rounded (GString *text, const Notation *notation, GraftDim a, GraftDim b)
{
  GraftPoly numerator;
  gboolean up;

  graft_poly_load (&numerator, a);
  up = graft_dim_is_int (b) && graft_poly_get_constant (&numerator) == b.value - 1;
  if (up)
    graft_poly_add_int (&numerator, 1 - b.value);
  g_string_append (text, up ? "⌈" : "⌊");
  append_poly (text, notation, &numerator, IN_PRODUCT);
  g_string_append_c (text, '/');
  append_dim (text, notation, b, AS_OPERAND);
  g_string_append (text, up ? "⌉" : "⌋");
}

/* Inference names a size that data decides after its operator, as in `nonzero_2`.
 * Returns: whether it is one of those, and so was written as what it counts */
static gboolean
append_count (GString *text, const GraftAtom *symbol)
{
  static const char *const counts[][2] = {
    { "nonzero_", N_ ("nonzeros") },    { "nonmaxsuppression_", N_ ("kept boxes") },
    { "compress_", N_ ("kept items") }, { "unique_", N_ ("distinct items") },
    { "topk_", N_ ("top items") },      { "loop_", N_ ("loop size") },
    { "if_", N_ ("branch size") },      { "slice_", N_ ("sliced items") },
    { "range_", N_ ("range length") },  { "add_", N_ ("broadcast size") },
    { "sub_", N_ ("broadcast size") },  { "mul_", N_ ("broadcast size") },
    { "div_", N_ ("broadcast size") },  { "where_", N_ ("broadcast size") },
    { "stringsplit_", N_ ("pieces") },
  };

  for (gsize i = 0; symbol->from_data && i < G_N_ELEMENTS (counts); i++)
    {
      const char *number =
          g_str_has_prefix (symbol->name, counts[i][0]) ? symbol->name + strlen (counts[i][0]) : "";

      if (*number == '\0' || number[strspn (number, "0123456789")] != '\0')
        continue;
      g_string_append (text, _ (counts[i][1]));
      for (const char *digit = number; *digit != '\0' && strcmp (number, "1") != 0; digit++)
        g_string_append_unichar (text, SUBSCRIPT_ZERO + (*digit - '0'));
      return TRUE;
    }
  return FALSE;
}

static void
append_symbol (GString *text, const Notation *notation, const GraftAtom *symbol)
{
  const char *name = symbol->name;
  gpointer letter = notation->initials != NULL ? g_hash_table_lookup (notation->initials, name) : NULL;

  if (letter != NULL)
    g_string_append_c (text, GPOINTER_TO_INT (letter));
  else if (!notation->for_people || !append_count (text, symbol))
    g_string_append_printf (text, strpbrk (name, "+-*/% ") != NULL ? "(%s)" : "%s", name);
}

static void
append_atom (GString *text, const Notation *notation, const GraftAtom *atom, Binding binding)
{
  if (atom->kind == GRAFT_ATOM_SYMBOL)
    append_symbol (text, notation, atom);
  else if (atom->kind == GRAFT_ATOM_FLOOR_DIV && notation->for_people)
    append_rounded (text, notation, atom->a, atom->b);
  else if (atom->kind == GRAFT_ATOM_FLOOR_DIV)
    append_division (text, notation, atom->a, "//", atom->b, binding);
  else
    {
      g_string_append (text, atom->kind == GRAFT_ATOM_MIN ? "min(" : "max(");
      append_dim (text, notation, atom->a, IN_SUM);
      g_string_append_c (text, ',');
      append_dim (text, notation, atom->b, IN_SUM);
      g_string_append_c (text, ')');
    }
}

/* Without its sign. */
static void
append_term (GString *text, const Notation *notation, const GraftTerm *term, Binding binding)
{
  gboolean with_factor = ABS (term->factor) != 1 || term->degree == 0;

  if (with_factor)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, ABS (term->factor));
  for (int i = 0; i < term->degree; i++)
    {
      g_string_append (text, with_factor || i > 0 ? notation->times : "");
      append_atom (text, notation, term->atoms[i], with_factor || term->degree > 1 ? IN_PRODUCT : binding);
    }
}

/* What is added comes before what is subtracted. */
static void
append_terms (GString *text, const Notation *notation, const GraftPoly *poly)
{
  gsize start = text->len;

  for (int negative = 0; negative < 2; negative++)
    for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
      if ((term->factor < 0) == negative)
        {
          gboolean first = text->len == start;

          g_string_append (text, negative ? notation->minus : first ? "" : "+");
          append_term (text, notation, term, negative && first ? IN_PRODUCT : IN_SUM);
        }
}

static const GraftAtom *
get_lone_division (const GraftTerm *term)
{
  return term->degree == 1 && term->atoms[0]->kind == GRAFT_ATOM_FLOOR_DIV ? term->atoms[0] : NULL;
}

/* `(n+1)//2-1` reads better as `(n-1)//2`, and `n-4*(n//4)` as `n%4`. */
static gboolean
append_as_division (GString *text, const Notation *notation, const GraftPoly *poly, Binding binding)
{
  GraftDim whole = graft_poly_intern (poly);
  const GraftAtom *atom = get_lone_division (&poly->terms[0]);

  if (!notation->for_people && atom != NULL && poly->count == 2 && poly->terms[0].factor == 1
      && poly->terms[1].degree == 0 && atom->a.expr != NULL && atom->a.expr->count > 1)
    {
      GraftDim numerator =
          graft_dim_add (atom->a, graft_dim_mul (atom->b, graft_dim_int (poly->terms[1].factor)));

      if (graft_dim_is_unknown (numerator))
        return FALSE;
      append_division (text, notation, numerator, "//", atom->b, binding);
      return TRUE;
    }
  for (const GraftTerm *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < term->degree; i++)
      if ((atom = term->atoms[i])->kind == GRAFT_ATOM_FLOOR_DIV
          && graft_dim_same (graft_dim_mod (atom->a, atom->b), whole))
        {
          append_division (text, notation, atom->a, notation->modulo, atom->b, binding);
          return TRUE;
        }
  return FALSE;
}

/* Finds a common term, or else a factor that lacks one of the first term's atoms. */
static gboolean
find_factors (const GraftPoly *poly, GraftPoly *left, GraftPoly *right)
{
  GraftTerm common = graft_poly_common_term (poly);
  GraftPoly slope, rest;

  common.factor = ABS (common.factor);
  graft_poly_clear (left);
  graft_poly_add_term (left, &common);
  if (common.degree > 0 || common.factor > 1)
    return graft_poly_divide (poly, left, right);
  for (int i = 0; poly->terms[0].degree > 1 && i < poly->terms[0].degree; i++)
    if (graft_poly_isolate (poly, poly->terms[0].atoms[i], &slope, &rest) && slope.count > 1)
      {
        common = graft_poly_common_term (&slope);
        graft_poly_clear (&rest);
        graft_poly_add_term (&rest, &common);
        if (graft_poly_divide (&slope, &rest, right) && graft_poly_divide (poly, right, left))
          return TRUE;
      }
  return FALSE;
}

static void
append_poly (GString *text, const Notation *notation, const GraftPoly *poly, Binding binding)
{
  g_autoptr (GString) plain = g_string_new (NULL);
  g_autoptr (GString) factored = g_string_new (NULL);
  const GraftTerm *first = &poly->terms[0];
  GraftPoly left, right;

  if (poly->count == 0)
    {
      g_string_append_c (text, '0');
      return;
    }
  if (poly->count == 1 && first->factor > 0
      && (binding != AS_OPERAND || first->degree + (first->factor != 1) <= 1))
    {
      append_term (text, notation, first, binding);
      return;
    }
  if (poly->count > 1 && append_as_division (text, notation, poly, binding))
    return;

  g_string_append (plain, binding != IN_SUM ? "(" : "");
  append_terms (plain, notation, poly);
  g_string_append (plain, binding != IN_SUM ? ")" : "");
  if (poly->count > 1 && find_factors (poly, &left, &right))
    {
      g_string_append (factored, binding == AS_OPERAND ? "(" : "");
      append_poly (factored, notation, &left, IN_PRODUCT);
      g_string_append (factored, notation->times);
      append_poly (factored, notation, &right, IN_PRODUCT);
      g_string_append (factored, binding == AS_OPERAND ? ")" : "");
    }
  g_string_append (text, factored->len > 0 && factored->len < plain->len ? factored->str : plain->str);
}

static char *
write_dim (GraftDim dim, const Notation *notation, Binding binding)
{
  GString *text;

  if (graft_dim_is_int (dim))
    return g_strdup_printf ("%" G_GINT64_FORMAT, dim.value);
  if (graft_dim_is_unknown (dim))
    return g_strdup ("?");
  if (graft_dim_get_symbol (dim) != NULL && !(notation->for_people && graft_dim_depends_on_data (dim)))
    return g_strdup_printf (
        binding != IN_SUM && strpbrk (graft_dim_get_symbol (dim), "+-*/%") != NULL ? "(%s)" : "%s",
        graft_dim_get_symbol (dim));
  text = g_string_new (NULL);
  append_dim (text, notation, dim, binding);
  return g_string_free (text, FALSE);
}

char *
graft_dim_to_string (GraftDim dim)
{
  return write_dim (dim, &python, IN_SUM);
}

char *
graft_dim_to_label (GraftDim dim, GHashTable *initials, gboolean enclose)
{
  return write_dim (dim, &(Notation){ "·", "−", " mod ", TRUE, initials }, enclose ? AS_OPERAND : IN_SUM);
}

/* Returns: 0 for a name with digits or signs, whose letter would not call it to mind */
static guchar
get_initial (const char *name, gboolean of_last_word)
{
  const char *word = of_last_word && strrchr (name, '_') != NULL ? strrchr (name, '_') + 1 : name;

  for (const char *at = name; *at != '\0'; at++)
    if (!g_ascii_isalpha (*at) && *at != '_')
      return 0;
  return g_ascii_isalpha (*word) ? g_ascii_toupper (*word) : 0;
}

GHashTable *
graft_dim_choose_initials (const GPtrArray *symbols)
{
  GHashTable *initials = g_hash_table_new (g_str_hash, g_str_equal);
  guint claims[128] = { 0 };

  /* The second round tells `image_height` from `image_width`. */
  for (int last = FALSE; last <= TRUE; last++)
    {
      for (guint i = 0; i < symbols->len; i++)
        if (!g_hash_table_contains (initials, symbols->pdata[i]))
          claims[get_initial (symbols->pdata[i], last)]++;
      for (guint i = 0; i < symbols->len; i++)
        {
          const char *name = symbols->pdata[i];
          guchar letter = get_initial (name, last);

          if (letter != 0 && claims[letter] == 1 && strlen (name) > 3
              && !g_hash_table_contains (initials, name))
            g_hash_table_insert (initials, (gpointer) name, GINT_TO_POINTER (letter));
        }
    }
  return initials;
}
