#include "compare/reference-private.h"
#include "inputs/value-files.h"

static void
reference_clear (gpointer data)
{
  GraftReference *reference = data;

  g_clear_pointer (&reference->comparison, graft_comparison_free);
  g_clear_pointer (&reference->diff, graft_diff_free);
  g_clear_pointer (&reference->other, graft_results_unref);
  g_clear_pointer (&reference->arrays, g_hash_table_unref);
  g_clear_pointer ((GraftModel **) &reference->model, graft_model_unref);
  g_clear_error (&reference->obstacle);
  g_array_unref (reference->worst);
  g_array_unref (reference->quantizer_faults);
  g_free (reference->counterparts);
  graft_results_unref (reference->results);
}

GraftReference *
graft_reference_ref (const GraftReference *reference)
{
  return g_atomic_rc_box_acquire ((GraftReference *) reference);
}

void
graft_reference_unref (GraftReference *reference)
{
  g_atomic_rc_box_release_full (reference, reference_clear);
}

GraftReference *
graft_reference_new (const GraftResults *results, const GraftReferenceRequest *request, const GraftJob *job,
                     GError **error)
{
  g_autoptr (GraftReference) reference = g_atomic_rc_box_new0 (GraftReference);
  const GraftModel *model = graft_results_get_model (results);
  gboolean done;

  reference->results = graft_results_ref (results);
  reference->comparison = graft_comparison_new (model, request->tolerance);
  reference->worst = g_array_new (FALSE, FALSE, sizeof (GraftBlame));
  reference->quantizer_faults = g_array_new (FALSE, FALSE, sizeof (GraftQuantizerFault));
  reference->counterparts = g_new0 (GraftCounterpart, graft_model_value_id_limit (model));
  if (request->path != NULL)
    {
      reference->arrays = graft_values_read (request->path, model, GRAFT_ROLE_OUTPUT, error);
      done =
          reference->arrays != NULL && graft_reference_match_arrays (reference, request->budget, job, error);
    }
  else
    {
      reference->model = graft_model_ref (request->model);
      done = graft_reference_match_model (reference, request->budget, job, error);
    }
  return done ? g_steal_pointer (&reference) : NULL;
}

gboolean
graft_references_hold_inputs (const char *path, const GraftModel *model)
{
  /* A file of one tensor has no names, and would pass for the only input. */
  gboolean is_set =
      graft_path_get_value_kind (path) == GRAFT_FILE_SET || g_file_test (path, G_FILE_TEST_IS_DIR);
  g_autoptr (GHashTable) arrays = is_set ? graft_values_read (path, model, GRAFT_ROLE_INPUT, NULL) : NULL;
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; arrays != NULL && i < inputs->len; i++)
    if (g_hash_table_contains (arrays, ((GraftValue *) inputs->pdata[i])->name))
      return TRUE;
  return FALSE;
}

const GraftMatch *
graft_reference_find_match (const GraftReference *reference, GraftId value)
{
  return reference->comparison != NULL ? graft_comparison_find (reference->comparison, value) : NULL;
}

const GraftBlame *
graft_reference_find_blame (const GraftReference *reference, GraftId node)
{
  for (guint i = 0; i < reference->worst->len; i++)
    if (g_array_index (reference->worst, GraftBlame, i).node == node)
      return &g_array_index (reference->worst, GraftBlame, i);
  return NULL;
}

gboolean
graft_reference_fetch (const GraftReference *reference, GraftId id, guint64 visit, GraftInfo **got,
                       GraftInfo **want, GraftMoment *moment, const GraftJob *job, GError **error)
{
  const GraftCounterpart *counterpart = &reference->counterparts[id];
  GraftMoment other_moment;

  /* An array is of one moment, the last. */
  *want = NULL;
  *got = graft_results_fetch_visit (reference->results, id, counterpart->twin != NULL ? visit : G_MAXUINT64,
                                    moment, job, error);
  if (*got != NULL && counterpart->twin != NULL)
    *want = graft_results_fetch_visit (reference->other, counterpart->twin->id, moment->visit, &other_moment,
                                       job, error);
  else if (*got != NULL)
    *want = counterpart->is_relaid
                ? graft_info_lay_out_like (counterpart->array, counterpart->change, *got, error)
                : graft_info_ref (counterpart->array);
  if (*want != NULL && counterpart->twin != NULL && other_moment.visit != moment->visit)
    {
      g_clear_pointer (want, graft_info_unref);
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The other model does not come here that often."));
    }
  if (*want == NULL)
    g_clear_pointer (got, graft_info_unref);
  else if (counterpart->twin != NULL)
    graft_twins_prepare (graft_model_get_value (graft_results_get_model (reference->results), id), got,
                         counterpart->twin, want);
  return *want != NULL;
}

static void
describe_worst (const GraftReference *reference, GString *text)
{
  const GraftModel *model = reference->comparison->model;
  const GraftBlame *worst =
      reference->worst->len > 0 ? &g_array_index (reference->worst, GraftBlame, 0) : NULL;
  const GraftNode *node = worst != NULL ? graft_model_get_node (model, worst->node) : NULL;
  g_autofree char *outputs = graft_comparison_describe_outputs (reference->comparison);

  g_string_append (text, outputs);
  if (node != NULL)
    g_string_append_printf (g_string_append_c (text, ' '),
                            _ ("The node that adds the most error is “%s” (%s): it alone leaves %.1f dB."),
                            graft_node_get_label (node), node->op_type, worst->own_db);
  if (!graft_model_is_quantized (model) && graft_model_is_quantized (reference->model))
    g_string_append_printf (
        text, " %s", _ ("To name quantisers, compare the quantised model with the float one instead."));
}

char *
graft_reference_to_string (const GraftReference *reference)
{
  GString *text = g_string_new (NULL);

  if (reference->obstacle != NULL)
    g_string_printf (text, reference->comparison != NULL ? "%s " : "%s", reference->obstacle->message);
  if (reference->comparison != NULL && reference->is_meant_to_differ)
    describe_worst (reference, text);
  else if (reference->comparison != NULL)
    {
      g_autofree char *verdict = graft_comparison_to_string (reference->comparison);

      g_string_append (text, verdict);
    }
  if (reference->comparison != NULL && reference->n_outputs_missed > 0)
    g_string_append_printf (g_string_append_c (text, ' '),
                            ngettext ("%u output of the other model was not compared.",
                                      "%u outputs of the other model were not compared.",
                                      reference->n_outputs_missed),
                            reference->n_outputs_missed);
  return g_string_free (text, FALSE);
}
