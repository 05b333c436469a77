#include "cli/run/findings.h"

#include "cli/command.h"

#define MAX_PRINTED_FAULTS 5

static void
add_boolean (JsonBuilder *json, const char *name, gboolean value)
{
  graft_json_add_member (json, name);
  json_builder_add_boolean_value (json, value);
}

void
graft_json_add_node (JsonBuilder *json, const GraftModel *model, GraftId id)
{
  const GraftNode *node = id != 0 ? graft_model_get_node (model, id) : NULL;

  graft_json_add_string (json, "node", node != NULL ? graft_node_get_label (node) : NULL);
}

void
graft_print_non_finite (const GraftNonFinite *origin, const GraftModel *model)
{
  g_autofree char *text =
      origin != NULL && !origin->is_meant ? graft_non_finite_to_string (origin, model) : NULL;

  if (text != NULL)
    graft_cli_print ("%s\n", text);
}

void
graft_json_add_non_finite (JsonBuilder *json, const GraftNonFinite *origin, const GraftModel *model)
{
  const GraftValue *value =
      origin != NULL && !origin->is_meant ? graft_model_get_value (model, origin->value) : NULL;

  if (value == NULL)
    return;
  graft_json_add_member (json, "first_non_finite");
  json_builder_begin_object (json);
  graft_json_add_node (json, model, value->producer != NULL ? value->producer->id : 0);
  graft_json_add_string (json, "value", value->name);
  graft_json_add_string (json, "kind", origin->is_nan ? "nan" : "inf");
  if (origin->moment.call != 0)
    graft_json_add_string (json, "call",
                           graft_node_get_label (graft_model_get_node (model, origin->moment.call)));
  graft_json_add_member (json, "iteration");
  json_builder_begin_array (json);
  for (guint i = 0; i < origin->moment.n_loops; i++)
    json_builder_add_int_value (json, (gint64) origin->moment.iteration[i]);
  json_builder_end_array (json);
  json_builder_end_object (json);
}

void
graft_print_quantizer_faults (const GArray *faults, const GraftModel *model)
{
  for (guint i = 0; i < MIN (faults->len, MAX_PRINTED_FAULTS); i++)
    {
      g_autofree char *text =
          graft_quantizer_fault_to_string (&g_array_index (faults, GraftQuantizerFault, i), model);

      graft_cli_print ("%s\n", text);
    }
  if (faults->len > MAX_PRINTED_FAULTS)
    graft_cli_print (_ ("More such quantisers, which --json lists: %u.\n"), faults->len - MAX_PRINTED_FAULTS);
}

void
graft_json_add_quantizer_faults (JsonBuilder *json, const GArray *faults, const GraftModel *model)
{
  graft_json_add_member (json, "quantizer_faults");
  json_builder_begin_array (json);
  for (guint i = 0; i < faults->len; i++)
    {
      const GraftQuantizerFault *fault = &g_array_index (faults, GraftQuantizerFault, i);
      g_autofree char *message = graft_quantizer_fault_to_string (fault, model);

      json_builder_begin_object (json);
      graft_json_add_node (json, model, fault->node);
      graft_json_add_string (json, "value", graft_model_get_value (model, fault->value)->name);
      graft_json_add_string (json, "kind", fault->kind == GRAFT_QUANTIZER_CLIPS ? "clips" : "swallows");
      graft_json_add_double (json, "sqnr_db", fault->sqnr_db);
      graft_json_add_string (json, "message", message);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_difference (JsonBuilder *json, const GraftMatch *match)
{
  add_boolean (json, "agrees", match->agrees);
  graft_json_add_double (json, "max_error", match->difference.max_error);
  graft_json_add_double (json, "max_relative_error", match->difference.max_relative_error);
  graft_json_add_double (json, "cosine", match->difference.cosine);
  graft_json_add_double (json, "sqnr_db", match->difference.sqnr_db);
}

static void
add_match (JsonBuilder *json, const GraftComparison *comparison, const GraftMatch *match)
{
  const GraftModel *model = comparison->model;
  const char *name = graft_model_get_value (model, match->value)->name;

  json_builder_begin_object (json);
  graft_json_add_node (json, model, match->node);
  graft_json_add_string (json, "value", name);
  graft_json_add_string (json, "reference", match->reference != NULL ? match->reference : name);
  add_difference (json, match);
  add_boolean (json, "guessed", match->paired_by != GRAFT_PAIRED_BY_NAME);
  if (match == comparison->first_mismatch)
    {
      graft_json_add_member (json, "suspects");
      json_builder_begin_array (json);
      for (guint i = 0; i < comparison->suspects->len; i++)
        graft_json_add_string (json, NULL,
                               graft_node_get_label (graft_model_get_node (
                                   model, g_array_index (comparison->suspects, GraftId, i))));
      json_builder_end_array (json);
    }
  json_builder_end_object (json);
}

static void
add_outputs (JsonBuilder *json, const GraftComparison *comparison)
{
  graft_json_add_member (json, "outputs");
  json_builder_begin_array (json);
  for (guint i = 0; i < comparison->n_outputs; i++)
    {
      const GraftValue *value = graft_graph_get_entry (comparison->model->graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftMatch *match = graft_comparison_find (comparison, value->id);

      if (match == NULL)
        continue;
      json_builder_begin_object (json);
      graft_json_add_string (json, "name", value->name);
      add_difference (json, match);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

void
graft_json_add_comparison (JsonBuilder *json, const GraftComparison *comparison, gboolean with_first)
{
  add_outputs (json, comparison);
  if (comparison->first_mismatch != NULL && with_first)
    {
      graft_json_add_member (json, "first_mismatch");
      add_match (json, comparison, comparison->first_mismatch);
    }
  graft_json_add_member (json, "compared");
  json_builder_begin_array (json);
  for (guint i = 0; i < comparison->matches->len; i++)
    if (!g_array_index (comparison->matches, GraftMatch, i).is_excused)
      add_match (json, comparison, &g_array_index (comparison->matches, GraftMatch, i));
  json_builder_end_array (json);
}
