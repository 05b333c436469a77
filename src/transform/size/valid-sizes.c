#include "transform/size/valid-sizes.h"

#include "edit/build.h"
#include "ops/op.h"
#include "size/frozen.h"

static GHashTable *
pick_with_fixed (const GraftSizePlan *plan, const GArray *ranges, GHashTable *fixed, const gint64 *free_sizes)
{
  GHashTable *sizes = graft_size_ranges_pick (plan, ranges, NULL, 0);

  /* A size that is tied to others follows them, unless it was given a number too. */
  for (int round = 0; round < 2; round++)
    {
      for (guint i = 0; i < ranges->len; i++)
        {
          const char *symbol = g_array_index (ranges, GraftSizeRange, i).symbol;
          const gint64 *size = g_hash_table_lookup (fixed, symbol);

          if (size != NULL || (free_sizes != NULL && round == 0))
            graft_size_table_set (sizes, symbol, size != NULL ? *size : free_sizes[i]);
        }
      if (round == 0)
        graft_size_ranges_tie (ranges, sizes);
    }
  return sizes;
}

static const GraftValue *
find_weights (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);
  int index =
      op != NULL && op->axes == GRAFT_AXES_LAYER_NORM ? 1 : graft_op_find_input (op, GRAFT_INPUT_WEIGHTS);

  return index >= 0 ? graft_node_get_input (node, (guint) index) : NULL;
}

/* Returns: (transfer full) (nullable): a sentence on the sizes that @range allows */
static char *
describe_step (const GraftSizeRange *range, const char *name)
{
  if (range->step < 2)
    return NULL;
  if (range->frozen % range->step == 0)
    return g_strdup_printf (_ ("%s must be a multiple of %lld."), name, (long long) range->step);
  return g_strdup_printf (_ ("%s must be %lld more than a multiple of %lld."), name,
                          (long long) (range->frozen % range->step), (long long) range->step);
}

static char *
describe_bounds (const GraftSizeRange *range, const char *name)
{
  if (range->most > 0)
    return g_strdup_printf (_ ("%s must lie between %lld and %lld."), name, (long long) range->least,
                            (long long) range->most);
  return range->step > 0 && range->least > range->step
             ? g_strdup_printf (_ ("%s must be at least %lld."), name, (long long) range->least)
             : NULL;
}

static char *
dup_advice (const GArray *ranges, GHashTable *fixed, const GraftSizeCondition *breach)
{
  GString *advice = g_string_new (NULL);

  for (guint i = 0; i < ranges->len; i++)
    {
      const GraftSizeRange *range = &g_array_index (ranges, GraftSizeRange, i);
      g_autofree char *name = g_strdup_printf (_ ("The size that was %lld"), (long long) range->frozen);
      g_autofree char *sentence = (breach->is_bound ? describe_bounds : describe_step) (range, name);

      if (sentence != NULL && g_hash_table_contains (fixed, range->symbol)
          && strstr (advice->str, sentence) == NULL
          && graft_dim_has_symbol (graft_dim_sub (breach->left, breach->right), range->symbol))
        g_string_append_printf (advice, "%s%s", advice->len > 0 ? " " : "", sentence);
    }
  if (advice->len == 0)
    g_string_append (advice, _ ("Export the model at the size that you need."));
  return g_string_free (advice, FALSE);
}

static gboolean
refuse (GraftRewrite *rewrite, const GraftSizePlan *plan, const GArray *ranges, GHashTable *fixed,
        const GraftSizeCondition *breach, GError **error)
{
  const GraftNode *node = graft_model_get_node (rewrite->model, breach->node);
  const GraftValue *weights = node != NULL ? find_weights (node) : NULL;
  gboolean is_pinned =
      !breach->is_bound && (graft_dim_is_int (breach->left) || graft_dim_is_int (breach->right));
  g_autofree char *left = graft_dim_to_string (graft_size_table_apply (fixed, breach->left));
  g_autofree char *right = graft_dim_to_string (graft_size_table_apply (fixed, breach->right));
  g_autofree char *advice = dup_advice (ranges, fixed, breach);

  if (is_pinned && weights != NULL)
    return graft_rewrite_refuse (
        rewrite, node, error,
        _ ("Its weights “%s” were learned for %lld values, and it would get %s. Resize the "
           "data to the old size, or train the model for the new one."),
        weights->name, (long long) graft_size_table_apply (plan->stand_ins, breach->left).value,
        graft_dim_is_int (breach->left) ? right : left);
  return graft_rewrite_refuse (rewrite, node, error,
                               breach->is_bound ? _ ("It would have %s positions where it needs %s. %s")
                                                : _ ("It needs the sizes %s and %s to be equal. %s"),
                               left, right, advice);
}

gboolean
graft_size_check_valid (GraftRewrite *rewrite, const GraftSizePlan *plan, const GArray *ranges,
                        GHashTable *fixed, GError **error)
{
  g_autoptr (GHashTable) sizes = pick_with_fixed (plan, ranges, fixed, NULL);
  const GraftSizeCondition *breach = graft_size_plan_find_breach (plan, sizes);

  for (guint i = 0; i < ranges->len && breach == NULL; i++)
    if (!g_hash_table_contains (fixed, g_array_index (ranges, GraftSizeRange, i).symbol))
      breach = graft_size_plan_find_pin (plan, ranges, &g_array_index (ranges, GraftSizeRange, i));
  return breach == NULL || refuse (rewrite, plan, ranges, fixed, breach, error);
}

void
graft_size_report_valid (GraftRewrite *rewrite, const GArray *ranges, GHashTable *fixed)
{
  for (guint i = 0; i < ranges->len; i++)
    {
      const GraftSizeRange *range = &g_array_index (ranges, GraftSizeRange, i);
      const GraftNode *limiter = graft_model_get_node (rewrite->before, range->limiter);
      g_autofree char *name = g_strdup_printf (_ ("“%s”"), range->symbol);
      g_autofree char *step = describe_step (range, name);
      g_autofree char *bounds = describe_bounds (range, name);
      g_autofree char *tied = graft_dim_to_string (graft_size_table_apply (fixed, range->tied));

      if (g_hash_table_contains (fixed, range->symbol))
        continue;
      if (!graft_dim_is_unknown (range->tied))
        graft_report_add_condition (rewrite->report, _ ("%s must equal %s."), name, tied);
      if (step != NULL)
        graft_report_add_condition (rewrite->report, "%s", step);
      if (bounds != NULL && limiter != NULL)
        graft_report_add_condition (
            rewrite->report, _ ("%s A longer input stops with an error, since “%s” has no more positions."),
            bounds, graft_node_get_label (limiter));
      else if (bounds != NULL)
        graft_report_add_condition (rewrite->report, "%s", bounds);
    }
}

/* About a quarter off, and by another amount for each symbol, so that a height is not taken for a width. */
static gint64
pick_size (const GraftSizeRange *range, int direction, guint index)
{
  gint64 steps = range->step > 0 ? range->frozen / 4 / range->step + 1 + index : 0;
  gint64 size = MAX (range->frozen + direction * steps * range->step, range->least);

  return range->most > 0 ? MIN (size, range->most) : size;
}

GPtrArray *
graft_size_pick_trials (const GraftSizePlan *plan, const GArray *ranges, GHashTable *fixed,
                        gboolean larger_too)
{
  GPtrArray *trials = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  g_autofree gint64 *picked = g_new (gint64, ranges->len);

  for (int direction = -1; direction <= (larger_too && g_hash_table_size (fixed) < ranges->len ? 1 : -1);
       direction += 2)
    {
      g_autoptr (GHashTable) sizes = NULL;
      GHashTable *trial;

      for (guint i = 0; i < ranges->len; i++)
        picked[i] = pick_size (&g_array_index (ranges, GraftSizeRange, i), direction, i);
      sizes = pick_with_fixed (plan, ranges, fixed, picked);
      if (graft_size_plan_find_breach (plan, sizes) != NULL)
        continue;
      g_ptr_array_add (trials, trial = graft_size_table_new ());
      for (guint i = 0; i < ranges->len; i++)
        graft_size_table_set (trial, plan->symbols->pdata[i],
                              *(gint64 *) g_hash_table_lookup (sizes, plan->symbols->pdata[i]));
      for (guint i = 0; i < plan->followers->len; i++)
        {
          GraftDim size = g_array_index (plan->followers, GraftSizeFollower, i).size;
          const char *name =
              graft_dim_get_symbol (graft_build_declared_dim (graft_size_table_apply (fixed, size)));

          if (name != NULL)
            graft_size_table_set (trial, name, graft_size_table_apply (sizes, size).value);
        }
    }
  return trials;
}
