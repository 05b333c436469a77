#include "compare/comparison.h"

#include "run/order.h"
#include "tensor/stats.h"

#include <math.h>

GraftComparison *
graft_comparison_new (const GraftModel *model, double tolerance)
{
  g_autoptr (GPtrArray) values = graft_model_list_computed (model);
  GraftComparison *comparison = g_new0 (GraftComparison, 1);

  comparison->model = graft_model_ref (model);
  comparison->tolerance = tolerance;
  comparison->matches = g_array_new (FALSE, FALSE, sizeof (GraftMatch));
  comparison->suspects = g_array_new (FALSE, FALSE, sizeof (GraftId));
  comparison->indices = g_new0 (guint, graft_model_value_id_limit (model));
  comparison->ranks = g_new0 (guint, graft_model_value_id_limit (model));
  comparison->texts = g_string_chunk_new (4096);
  for (guint i = 0; i < values->len; i++)
    comparison->ranks[((GraftValue *) values->pdata[i])->id] = i + 1;
  return comparison;
}

void
graft_comparison_free (GraftComparison *comparison)
{
  graft_model_unref ((GraftModel *) comparison->model);
  g_array_unref (comparison->matches);
  g_array_unref (comparison->suspects);
  g_string_chunk_free (comparison->texts);
  g_free (comparison->indices);
  g_free (comparison->ranks);
  g_free (comparison);
}

static GraftMatch *
get_match (const GraftComparison *comparison, guint index)
{
  return &g_array_index (comparison->matches, GraftMatch, index);
}

const GraftMatch *
graft_comparison_find (const GraftComparison *comparison, GraftId value)
{
  guint index = value < graft_model_value_id_limit (comparison->model) ? comparison->indices[value] : 0;

  return index > 0 ? get_match (comparison, index - 1) : NULL;
}

/* Adding */

/* Visits are ordered as they happened, just before the results of the node that they are in. */
static void
set_order (GraftComparison *comparison, GraftMatch *match, const GraftVisit *visit)
{
  match->major_order = comparison->ranks[match->value];
  match->minor_order = visit != NULL ? comparison->n_added++ : G_MAXUINT64;
  for (; visit != NULL; visit = visit->outer)
    for (guint i = visit->node->n_outputs; i > 0; i--)
      if (visit->node->outputs[i - 1] != NULL)
        match->major_order = comparison->ranks[visit->node->outputs[i - 1]->id];
}

/* Flags, indices and constants come out right from many a wrong number. */
static gboolean
is_telling (const GraftInfo *data)
{
  return data->tensor != NULL && graft_dtype_is_float (data->dtype)
         && graft_tensor_get_stats (data->tensor).deviation > 0;
}

static const char *
keep_text (GraftComparison *comparison, char *text)
{
  g_autofree char *given = text;

  return g_string_chunk_insert (comparison->texts, given);
}

void
graft_comparison_add (GraftComparison *comparison, const GraftPair *pair)
{
  const GraftValue *value = pair->value;
  GraftMatch *earlier = (GraftMatch *) graft_comparison_find (comparison, value->id);
  GraftMatch match = { value->id, value->producer != NULL ? value->producer->id : 0, pair->paired_by };
  GraftMoment moment;

  if (earlier != NULL && !earlier->agrees)
    return;
  match.difference = graft_compare (pair->got, pair->want, comparison->tolerance);
  if (earlier != NULL && match.difference.excess <= earlier->difference.excess)
    return;

  graft_moment_init (&moment, pair->visit);
  match.agrees = match.difference.agrees;
  match.is_output = value->graph == comparison->model->graph && graft_value_is_output (value);
  match.is_telling = match.agrees && is_telling (pair->got);
  match.can_subtract =
      match.difference.comparable && pair->got->tensor != NULL && pair->got->dtype != GRAFT_DTYPE_STRING;
  match.visit = pair->visit != NULL ? moment.visit : G_MAXUINT64;
  if (pair->reference != NULL)
    match.reference = g_string_chunk_insert_const (comparison->texts, pair->reference);
  if (!match.agrees)
    {
      match.place = keep_text (comparison, graft_describe_place_at (value, &moment));
      match.detail =
          keep_text (comparison, graft_describe_difference (pair->got, pair->want, &match.difference));
    }
  set_order (comparison, &match, pair->visit);
  if (earlier != NULL)
    *earlier = match;
  else
    comparison->indices[value->id] = g_array_append_val (comparison->matches, match)->len;
}

/* Finishing */

static int
compare_order (gconstpointer a, gconstpointer b)
{
  const GraftMatch *first = a, *second = b;

  if (first->major_order != second->major_order)
    return first->major_order < second->major_order ? -1 : 1;
  if (first->minor_order != second->minor_order)
    return first->minor_order < second->minor_order ? -1 : 1;
  return (first->value > second->value) - (first->value < second->value);
}

static void
count_outputs (GraftComparison *comparison)
{
  comparison->n_outputs = graft_graph_count (comparison->model->graph, GRAFT_ROLE_OUTPUT);
  for (guint i = 0; i < comparison->n_outputs; i++)
    {
      const GraftMatch *match = graft_comparison_find (
          comparison, graft_graph_get_entry (comparison->model->graph, GRAFT_ROLE_OUTPUT, i)->value->id);

      comparison->n_outputs_compared += match != NULL;
      comparison->n_outputs_differing += match != NULL && !match->agrees;
    }
}

GraftVouching *
graft_comparison_vouch (const GraftComparison *comparison, gboolean strict)
{
  GraftVouching *vouching = graft_vouching_new (comparison->model, strict);

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = get_match (comparison, i);

      if (match->agrees)
        graft_vouching_add (vouching, graft_model_get_value (comparison->model, match->value),
                            match->is_telling || (match->is_output && comparison->n_outputs_differing == 0));
    }
  return vouching;
}

static void
find_first_mismatch (GraftComparison *comparison)
{
  g_autoptr (GraftVouching) vouching = graft_comparison_vouch (comparison, TRUE),
                            lenient = graft_comparison_vouch (comparison, FALSE);
  gboolean outputs_agree = comparison->n_outputs > 0 && comparison->n_outputs_differing == 0
                           && comparison->n_outputs_compared == comparison->n_outputs;
  const GraftMatch *first = NULL;

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      GraftMatch *match = get_match (comparison, i);
      const GraftValue *value = graft_model_get_value (comparison->model, match->value);

      match->is_excused = !match->agrees && match->paired_by != GRAFT_PAIRED_BY_NAME && !match->is_output
                          && (outputs_agree || graft_vouching_covers (vouching, value));
      if (match->agrees || match->is_excused)
        continue;

      /* Likeness may be chance, so it gives way to a surer pairing short of the outputs. */
      if (first == NULL
          || (first->paired_by == GRAFT_PAIRED_BY_LIKENESS && match->paired_by != first->paired_by
              && !match->is_output))
        first = match;
    }
  comparison->first_mismatch = first;
  if (first != NULL)
    graft_vouching_collect_suspects (lenient, graft_model_get_value (comparison->model, first->value),
                                     comparison->suspects);
}

gboolean
graft_comparison_finish (GraftComparison *comparison, GError **error)
{
  gboolean has_result = FALSE;

  g_array_sort (comparison->matches, compare_order);
  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = get_match (comparison, i);

      comparison->indices[match->value] = i + 1;
      has_result |= match->node != 0 || match->is_output;
    }
  count_outputs (comparison);
  find_first_mismatch (comparison);
  if (!has_result)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("Nothing was compared: no reference matches a value that the model computes"));
  return TRUE;
}

/* Words */

char *
graft_comparison_describe_outputs (const GraftComparison *comparison)
{
  guint compared = comparison->n_outputs_compared, differing = comparison->n_outputs_differing;
  const GraftMatch *worst = NULL;
  g_autofree char *count = NULL;

  if (compared == 0)
    return g_strdup (_ ("No output has a reference."));
  if (differing == 0 && compared < comparison->n_outputs)
    return g_strdup_printf (_ ("Outputs that agree: %u of %u; the others have no reference."), compared,
                            comparison->n_outputs);
  if (differing == 0)
    return compared == 1 ? g_strdup (_ ("The output agrees."))
                         : g_strdup_printf (_ ("All %u outputs agree."), compared);

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = get_match (comparison, i);

      if (match->is_output && !match->agrees
          && (worst == NULL || match->difference.sqnr_db < worst->difference.sqnr_db))
        worst = match;
    }
  count = comparison->n_outputs == 1
              ? g_strdup (_ ("The output differs"))
              : g_strdup_printf (_ ("Outputs that differ: %u of %u"), differing, comparison->n_outputs);
  if (worst == NULL || !isfinite (worst->difference.sqnr_db))
    return g_strdup_printf (_ ("%s."), count);
  return g_strdup_printf (differing == 1 ? _ ("%s, with a signal-to-noise ratio of %.1f dB.")
                                         : _ ("%s, with a signal-to-noise ratio as low as %.1f dB."),
                          count, worst->difference.sqnr_db);
}

static void
describe_agreement (const GraftComparison *comparison, GString *text)
{
  guint count = 0;
  double largest = 0;

  for (guint i = 0; i < comparison->matches->len; i++)
    if (get_match (comparison, i)->agrees)
      {
        count++;
        largest = MAX (largest, get_match (comparison, i)->difference.max_error);
      }
  g_string_append_printf (text,
                          ngettext ("%u value agrees; the largest error is %.3g.",
                                    "%u values agree; the largest error is %.3g.", count),
                          count, largest);
}

char *
graft_comparison_to_string (const GraftComparison *comparison)
{
  const GraftMatch *match = comparison->first_mismatch;
  GString *text = g_string_new (NULL);
  g_autofree char *outputs = graft_comparison_describe_outputs (comparison);

  g_string_printf (text, "%s ", outputs);
  if (match == NULL)
    describe_agreement (comparison, text);
  else if (match->paired_by == GRAFT_PAIRED_BY_LIKENESS)
    g_string_append_printf (text, _ ("The first difference seems to be at %s, which is most like “%s”: %s."),
                            match->place, match->reference, match->detail);
  else if (match->reference != NULL && match->paired_by != GRAFT_PAIRED_BY_NAME)
    g_string_append_printf (text, _ ("The first difference is at %s, against “%s”: %s."), match->place,
                            match->reference, match->detail);
  else
    g_string_append_printf (text, _ ("The first difference is at %s: %s."), match->place, match->detail);
  if (comparison->suspects->len == 1)
    g_string_append_printf (g_string_append_c (text, ' '),
                            _ ("The fault may also lie in “%s”, which has no reference."),
                            graft_node_get_label (graft_model_get_node (
                                comparison->model, g_array_index (comparison->suspects, GraftId, 0))));
  else if (comparison->suspects->len > 1)
    g_string_append_printf (
        g_string_append_c (text, ' '),
        _ ("The fault may also lie in one of the %u nodes before it that have no reference."),
        comparison->suspects->len);
  return g_string_free (text, FALSE);
}
