/* What a model that runs at all says about its symbols: no size is negative, and no window slides over
 * nothing. Without it `(height-3)/2` would have to be written out for a negative numerator too. */
#include "infer/state.h"

/* How many sizes of doubtful sign are remembered, and how far a least value is searched for. */
#define MAX_SIZES 64
#define MAX_LEAST_VALUE 4096

static gint64
get_least_value (const GraftShapes *shapes, const char *symbol)
{
  return MAX (GPOINTER_TO_INT (g_hash_table_lookup (shapes->least_values, symbol)), 1);
}

/* Rewrites a symbol so that its 1 stands for its least value. */
static GraftDim
count_from_least (GraftDim symbol, gpointer shapes)
{
  return graft_dim_add (symbol, graft_dim_int (get_least_value (shapes, graft_dim_get_symbol (symbol)) - 1));
}

gboolean
graft_infer_is_nonnegative (const GraftShapes *shapes, GraftDim dim)
{
  if (g_hash_table_size (shapes->least_values) > 0
      && graft_dim_less (graft_dim_substitute (dim, count_from_least, (gpointer) shapes), graft_dim_int (0))
             == GRAFT_NO)
    return TRUE;
  for (guint i = shapes->sizes->len; i > 0; i--)
    if (graft_dim_less (dim, g_array_index (shapes->sizes, GraftDim, i - 1)) == GRAFT_NO)
      return TRUE;
  return FALSE;
}

static GraftDim
take_value (GraftDim symbol, gpointer value)
{
  return graft_dim_int (*(gint64 *) value);
}

static void
raise_least_value (GraftShapes *shapes, GraftDim dim, const char *symbol)
{
  gint64 value = get_least_value (shapes, symbol);

  while (value < MAX_LEAST_VALUE && graft_dim_substitute (dim, take_value, &value).value < 0)
    value++;
  shapes->learnt_late |= shapes->doubted && value > get_least_value (shapes, symbol);
  g_hash_table_insert (shapes->least_values, (gpointer) symbol, GINT_TO_POINTER (value));
}

/* Returns: %FALSE if @dim says nothing, whatever is known */
static gboolean
learn_nonnegative (GraftShapes *shapes, GraftDim dim)
{
  g_autoptr (GPtrArray) symbols = NULL;

  if (graft_dim_less (dim, graft_dim_int (0)) != GRAFT_MAYBE || graft_dim_is_unknown (dim))
    return FALSE;
  if (graft_infer_is_nonnegative (shapes, dim))
    return TRUE;
  graft_dim_collect_symbols (dim, symbols = g_ptr_array_new ());
  if (symbols->len == 1 && !graft_dim_depends_on_data (dim))
    raise_least_value (shapes, dim, symbols->pdata[0]);
  if (shapes->sizes->len == MAX_SIZES)
    g_array_remove_index (shapes->sizes, 0);
  g_array_append_val (shapes->sizes, dim);
  return TRUE;
}

gboolean
graft_infer_learn (GraftShapes *shapes, const GraftOpContext *ctx)
{
  gboolean slides = ctx->schema->category == GRAFT_CATEGORY_POOL || g_str_equal (ctx->op->name, "Conv");
  gboolean tells = FALSE;

  if (slides && ctx->n_outputs > 0)
    for (int i = 2; i < ctx->outputs[0]->rank; i++)
      if (!graft_dim_depends_on_data (ctx->outputs[0]->dims[i]))
        tells |= learn_nonnegative (shapes, graft_dim_sub (ctx->outputs[0]->dims[i], graft_dim_int (1)));
  if (g_str_equal (ctx->op->name, "Shape"))
    for (int i = 0; i < ctx->inputs[0]->rank; i++)
      tells |= learn_nonnegative (shapes, ctx->inputs[0]->dims[i]);
  return tells;
}
