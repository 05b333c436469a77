/* Takes a constant apart along the terms and factors of its axes, until a formula fits each piece. */
#include "ops/copy.h"
#include "size/formulas.h"
#include "tensor/convert.h"

typedef struct
{
  const GraftExtents *extents;
  GraftTableFlags flags;
  int depth;
} Search;

static GraftTable *explain (Search search, GraftExtent *const *axes, const GraftTensor *data,
                            const GraftTensor *partner);

GraftTable *
graft_table_new (GraftTableKind kind, const GraftExtents *extents, GraftExtent *const *axes,
                 const GraftTensor *data)
{
  GraftTable *table = g_new0 (GraftTable, 1);

  table->kind = kind;
  table->dtype = data->dtype;
  table->rank = data->rank;
  for (int axis = 0; axis < data->rank; axis++)
    table->axes[axis] =
        (GraftTableAxis){ data->shape[axis], graft_extent_find (axes[axis])->size,
                          graft_extents_changes (extents, axes[axis]), .span = graft_dim_int (1) };
  if (kind == GRAFT_TABLE_FIXED || kind == GRAFT_TABLE_ROWS || kind == GRAFT_TABLE_GRID)
    table->data = graft_tensor_ref (data);
  if (kind == GRAFT_TABLE_JOIN || kind == GRAFT_TABLE_VIEW)
    table->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_table_free);
  return table;
}

void
graft_table_free (GraftTable *table)
{
  for (int axis = 0; axis < table->rank; axis++)
    g_clear_pointer (&table->axes[axis].slopes, graft_tensor_unref);
  g_clear_pointer (&table->data, graft_tensor_unref);
  g_clear_pointer (&table->base, graft_tensor_unref);
  g_clear_pointer (&table->scale, graft_tensor_unref);
  g_clear_pointer (&table->outside, graft_tensor_unref);
  g_clear_pointer (&table->parts, g_ptr_array_unref);
  g_free (table);
}

static GraftTable *
fit_formula (Search search, GraftExtent *const *axes, const GraftTensor *data, const GraftTensor *partner)
{
  g_autoptr (GraftTensor) values = graft_tensor_convert (data, GRAFT_DTYPE_FLOAT64, NULL);
  g_autoptr (GraftTensor) others = NULL;

  for (GraftTableKind kind = GRAFT_TABLE_RAMP; values != NULL && kind <= GRAFT_TABLE_BAND; kind++)
    {
      g_autoptr (GraftTable) table = graft_table_new (kind, search.extents, axes, data);

      if (kind == GRAFT_TABLE_WAVE && partner != NULL)
        others = graft_tensor_convert (partner, GRAFT_DTYPE_FLOAT64, NULL);
      if (kind == GRAFT_TABLE_RAMP   ? graft_table_fit_ramp (table, values, search.flags)
          : kind == GRAFT_TABLE_WAVE ? graft_table_fit_wave (table, values, others, search.flags)
                                     : graft_table_fit_band (table, values))
        return g_steal_pointer (&table);
    }
  return NULL;
}

static GraftTable *
explain_terms (Search search, GraftExtent *const *axes, const GraftTensor *data, const GraftTensor *partner,
               int axis, const GPtrArray *terms)
{
  g_autoptr (GraftTable) table = graft_table_new (GRAFT_TABLE_JOIN, search.extents, axes, data);
  GraftExtent *own[GRAFT_MAX_RANK];
  gint64 start = 0;

  memcpy (own, axes, (gsize) data->rank * sizeof (GraftExtent *));
  table->axis = axis;
  for (guint i = 0; i < terms->len; start += own[axis]->frozen, i++)
    {
      gint64 length = (own[axis] = terms->pdata[i])->frozen;
      g_autoptr (GraftTensor) piece = graft_tensor_cut (data, axis, start, length, NULL, NULL);
      g_autoptr (GraftTensor) other =
          partner != NULL ? graft_tensor_cut (partner, axis, start, length, NULL, NULL) : NULL;
      GraftTable *part = piece != NULL ? explain (search, own, piece, other) : NULL;

      if (part == NULL)
        return NULL;
      g_ptr_array_add (table->parts, part);
    }
  return g_steal_pointer (&table);
}

static GraftTable *
explain_factors (Search search, GraftExtent *const *axes, const GraftTensor *data, const GraftTensor *partner,
                 const GPtrArray *factors)
{
  gint64 shape[GRAFT_MAX_RANK];
  g_autoptr (GraftTensor) view = NULL;
  g_autoptr (GraftTensor) other = NULL;
  GraftTable *part, *table;

  for (guint i = 0; i < factors->len; i++)
    shape[i] = ((GraftExtent *) factors->pdata[i])->frozen;
  view = graft_tensor_new_view (data, 0, (int) factors->len, shape);
  other = partner != NULL ? graft_tensor_new_view (partner, 0, (int) factors->len, shape) : NULL;
  if ((part = explain (search, (GraftExtent **) factors->pdata, view, other)) == NULL)
    return NULL;
  table = graft_table_new (GRAFT_TABLE_VIEW, search.extents, axes, data);
  g_ptr_array_add (table->parts, part);
  return table;
}

static GraftTable *
explain (Search search, GraftExtent *const *axes, const GraftTensor *data, const GraftTensor *partner)
{
  g_autoptr (GPtrArray) factors = g_ptr_array_new ();
  int n_changing = 0;
  gboolean is_blind = FALSE;
  GraftTable *table;

  for (int axis = 0; axis < data->rank; axis++)
    if (graft_extents_changes (search.extents, axes[axis]))
      {
        n_changing++;
        is_blind |= data->shape[axis] < 2;
      }
  if (n_changing == 0)
    return graft_table_new (GRAFT_TABLE_FIXED, search.extents, axes, data);
  /* One element shows no rule. */
  if (is_blind || search.depth++ == GRAFT_MAX_RANK)
    return NULL;
  if ((table = fit_formula (search, axes, data, partner)) != NULL)
    return table;
  for (int axis = 0; axis < data->rank; axis++)
    {
      g_autoptr (GPtrArray) terms = g_ptr_array_new ();
      guint n_factors = factors->len;

      graft_extent_collect_parts (axes[axis], GRAFT_EXTENT_TERMS, terms);
      if (terms->len > 1)
        return explain_terms (search, axes, data, partner, axis, terms);
      graft_extent_collect_parts (terms->len == 1 ? terms->pdata[0] : axes[axis], GRAFT_EXTENT_FACTORS,
                                  factors);
      if (factors->len == n_factors)
        g_ptr_array_add (factors, axes[axis]);
    }
  if ((int) factors->len > data->rank && factors->len <= GRAFT_MAX_RANK)
    return explain_factors (search, axes, data, partner, factors);
  if ((search.flags & GRAFT_TABLE_INTERPOLATE) && n_changing <= 2 && graft_dtype_is_float (data->dtype))
    return graft_table_new (GRAFT_TABLE_GRID, search.extents, axes, data);
  return NULL;
}

GraftTable *
graft_table_explain (const GraftExtents *extents, GraftExtent *const *axes, const GraftTensor *data,
                     const GraftTensor *partner, GraftTableFlags flags)
{
  return data->dtype != GRAFT_DTYPE_STRING && data->count > 0
             ? explain ((Search){ extents, flags }, axes, data, partner)
             : NULL;
}

gboolean
graft_table_is_relative (const GraftTable *table)
{
  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].origin_per_size != 0 || !graft_dim_is_int (table->axes[axis].span))
      return TRUE;
  for (guint i = 0; table->parts != NULL && i < table->parts->len; i++)
    if (graft_table_is_relative (table->parts->pdata[i]))
      return TRUE;
  return FALSE;
}

const char *
graft_table_describe (const GraftTable *table)
{
  int n_sloped = 0;

  for (int axis = 0; axis < table->rank; axis++)
    n_sloped += table->axes[axis].slopes != NULL;
  switch (table->kind)
    {
    case GRAFT_TABLE_RAMP:
      return n_sloped == 0   ? _ ("the same at every position")
             : n_sloped == 1 ? _ ("a ramp of positions")
                             : _ ("a grid of positions");
    case GRAFT_TABLE_WAVE:
      return _ ("sines and cosines of the positions");
    case GRAFT_TABLE_BAND:
      return table->low != G_MININT64 && table->high != G_MAXINT64   ? _ ("a sliding band")
             : table->low != G_MININT64 || table->high != G_MAXINT64 ? _ ("a triangle")
                                                                     : _ ("the distances between positions");
    case GRAFT_TABLE_ROWS:
      return graft_table_is_relative (table) ? _ ("a table of distances, whose middle rows are used")
                                             : _ ("a table along the sequence, whose first rows are used");
    case GRAFT_TABLE_GRID:
      return _ ("interpolated");
    case GRAFT_TABLE_FIXED:
      return _ ("unchanged");
    case GRAFT_TABLE_JOIN:
      return _ ("joined from a formula for each part");
    default:
      return graft_table_describe (table->parts->pdata[0]);
    }
}
