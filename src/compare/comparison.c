#include "compare/comparison.h"

#include "run/describe.h"

GraftComparison *
graft_comparison_new (const GraftModel *model, double tolerance)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (model->graph, NULL);
  GraftComparison *comparison = g_new0 (GraftComparison, 1);
  guint order = 1;

  comparison->model = graft_model_ref (model);
  comparison->tolerance = tolerance;
  comparison->matches = g_array_new (FALSE, FALSE, sizeof (GraftMatch));
  comparison->node_order = g_new0 (guint, graft_model_node_id_limit (model) + 1);
  comparison->earliest = G_MAXUINT;
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];

      comparison->node_order[node->id] = order;
      order += node->n_outputs;
    }
  return comparison;
}

void
graft_comparison_free (GraftComparison *comparison)
{
  g_clear_pointer (&comparison->got, graft_info_unref);
  g_clear_pointer (&comparison->want, graft_info_unref);
  graft_model_unref ((GraftModel *) comparison->model);
  g_array_unref (comparison->matches);
  g_free (comparison->node_order);
  g_free (comparison);
}

static int
compare_order (gconstpointer a, gconstpointer b)
{
  const GraftMatch *first = a, *second = b;

  if (first->order != second->order)
    return first->order < second->order ? -1 : 1;
  return (first->value > second->value) - (first->value < second->value);
}

void
graft_comparison_add (GraftComparison *comparison, const GraftValue *value, const GraftInfo *got,
                      const GraftInfo *want)
{
  GraftMatch match = { value->id, value->producer != NULL ? value->producer->id : 0,
                       graft_compare (got, want, comparison->tolerance) };

  match.agrees = match.difference.agrees;
  match.can_subtract = match.difference.comparable && got->tensor != NULL && got->dtype != GRAFT_DTYPE_STRING;
  match.order = match.node != 0 ? comparison->node_order[match.node] + value->producer_index : 0;
  if (!match.agrees
      && (comparison->got == NULL
          || compare_order (&match, &g_array_index (comparison->matches, GraftMatch, comparison->earliest))
                 < 0))
    {
      g_clear_pointer (&comparison->got, graft_info_unref);
      g_clear_pointer (&comparison->want, graft_info_unref);
      comparison->got = graft_info_ref (got);
      comparison->want = graft_info_ref (want);
      comparison->earliest = comparison->matches->len;
    }
  g_array_append_val (comparison->matches, match);
}

void
graft_references_collect_values (GHashTable *references, const GraftModel *model, GPtrArray *values)
{
  GHashTableIter iter;
  gpointer name;

  for (g_hash_table_iter_init (&iter, references); g_hash_table_iter_next (&iter, &name, NULL);)
    {
      GraftValue *value = graft_graph_find_local (model->graph, name);

      if (value != NULL)
        g_ptr_array_add (values, value);
    }
}

void
graft_comparison_add_run (GraftComparison *comparison, const GraftRun *run, GHashTable *references)
{
  GHashTableIter iter;
  gpointer name, want;

  for (g_hash_table_iter_init (&iter, references); g_hash_table_iter_next (&iter, &name, &want);)
    {
      const GraftValue *value = graft_graph_find_local (comparison->model->graph, name);
      const GraftInfo *got = value != NULL ? graft_run_get (run, value) : NULL;

      if (got != NULL)
        graft_comparison_add (comparison, value, got, want);
      else
        comparison->n_unmatched++;
    }
}

gboolean
graft_comparison_finish (GraftComparison *comparison, GError **error)
{
  gboolean has_result = FALSE;

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (comparison->matches, GraftMatch, i);

      has_result |=
          match->node != 0 || graft_value_is_output (graft_model_get_value (comparison->model, match->value));
    }
  g_array_sort (comparison->matches, compare_order);
  for (guint i = comparison->matches->len; i > 0; i--)
    if (!g_array_index (comparison->matches, GraftMatch, i - 1).agrees)
      comparison->first_mismatch = &g_array_index (comparison->matches, GraftMatch, i - 1);
  return has_result
         || graft_fail (
             error, GRAFT_ERROR_REFUSED,
             _ ("Nothing was compared: no reference has the name of a value that the model computes"));
}

static char *
describe_agreement (const GraftComparison *comparison)
{
  guint count = comparison->matches->len;
  double largest = 0;

  for (guint i = 0; i < count; i++)
    largest = MAX (largest, g_array_index (comparison->matches, GraftMatch, i).difference.max_error);
  return g_strdup_printf (ngettext ("%u value agrees; the largest error is %.3g.",
                                    "All %u values agree; the largest error is %.3g.", count),
                          count, largest);
}

char *
graft_comparison_to_string (const GraftComparison *comparison)
{
  const GraftMatch *match = comparison->first_mismatch;
  g_autofree char *place = NULL, *difference = NULL;
  const GraftValue *value;

  if (match == NULL)
    return describe_agreement (comparison);
  value = graft_model_get_value (comparison->model, match->value);
  place = graft_describe_place (value);
  difference = graft_describe_difference (comparison->got, comparison->want, &match->difference);
  return g_strdup_printf (_ ("The first difference is at %s: %s."), place, difference);
}
