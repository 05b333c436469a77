/* graft-cli info: a model at a glance. */
#include "cli/command.h"
#include "cli/json.h"
#include "cost/cost.h"

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes;
  GPtrArray *inputs, *outputs;
  GArray *operators;
  GraftCost cost;
  guint n_nodes;
} Summary;

static char *
dup_operator_name (const GraftOpCount *op)
{
  return g_strconcat (op->domain, *op->domain != '\0' ? ":" : "", op->op_type, NULL);
}

static void
add_values (JsonBuilder *json, const char *member, const Summary *summary, const GPtrArray *values)
{
  graft_json_add_member (json, member);
  json_builder_begin_array (json);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      g_autofree char *type = graft_info_to_string (graft_shapes_get (summary->shapes, value));

      json_builder_begin_object (json);
      graft_json_add_string (json, "name", value->name);
      graft_json_add_string (json, "type", type);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
print_json (const Summary *summary)
{
  const GraftModel *model = summary->model;
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  g_autofree char *macs = graft_dim_to_string (summary->cost.macs);

  graft_json_add_int (json, "ir_version", model->ir_version);
  graft_json_add_string (json, "producer_name", model->producer_name);
  graft_json_add_string (json, "producer_version", model->producer_version);
  graft_json_add_member (json, "opsets");
  json_builder_begin_object (json);
  for (guint i = 0; i < model->opsets->len; i++)
    graft_json_add_int (json, graft_domain_get_shown (g_array_index (model->opsets, GraftOpset, i).domain),
                        g_array_index (model->opsets, GraftOpset, i).version);
  json_builder_end_object (json);
  graft_json_add_member (json, "metadata");
  json_builder_begin_object (json);
  for (guint i = 0; i < model->metadata->len; i++)
    graft_json_add_string (json, g_array_index (model->metadata, GraftProperty, i).key,
                           g_array_index (model->metadata, GraftProperty, i).value);
  json_builder_end_object (json);
  add_values (json, "inputs", summary, summary->inputs);
  add_values (json, "outputs", summary, summary->outputs);
  graft_json_add_int (json, "nodes", summary->n_nodes);
  graft_json_add_member (json, "operators");
  json_builder_begin_object (json);
  for (guint i = 0; i < summary->operators->len; i++)
    {
      const GraftOpCount *op = &g_array_index (summary->operators, GraftOpCount, i);
      g_autofree char *name = dup_operator_name (op);

      graft_json_add_int (json, name, op->count);
    }
  json_builder_end_object (json);
  graft_json_add_int (json, "parameters", summary->cost.parameters);
  graft_json_add_int (json, "weight_bytes", (gint64) summary->cost.bytes);
  if (graft_dim_is_int (summary->cost.macs))
    graft_json_add_int (json, "macs", summary->cost.macs.value);
  else
    graft_json_add_string (json, "macs", graft_dim_is_unknown (summary->cost.macs) ? NULL : macs);
  if (summary->cost.uncounted != NULL)
    graft_json_add_string (json, "uncounted_node", graft_node_get_label (summary->cost.uncounted));
  graft_json_print (json_builder_end_object (json));
}

static void
print_values (const char *heading, const Summary *summary, const GPtrArray *values)
{
  graft_cli_print ("\n%s\n", heading);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      g_autofree char *type = graft_info_to_string (graft_shapes_get (summary->shapes, value));

      graft_cli_print ("  %s  %s\n", value->name, type);
    }
}

static char *
dup_macs_text (const GraftCost *cost)
{
  if (cost->uncounted != NULL && cost->uncounted->graph != cost->uncounted->graph->model->graph)
    return g_strdup_printf (_ ("unknown, because “%s” (%s) is inside a branch, a loop or a function"),
                            graft_node_get_label (cost->uncounted), cost->uncounted->op_type);
  if (cost->uncounted != NULL)
    return g_strdup_printf (_ ("unknown, because the work of “%s” (%s) cannot be counted"),
                            graft_node_get_label (cost->uncounted), cost->uncounted->op_type);
  return graft_dim_is_unknown (cost->macs) ? g_strdup (_ ("unknown")) : graft_dim_to_string (cost->macs);
}

static void
print_text (const Summary *summary)
{
  const GraftModel *model = summary->model;
  g_autofree char *macs = dup_macs_text (&summary->cost);
  g_autofree char *bytes = g_format_size (summary->cost.bytes);

  if (*model->producer_name != '\0')
    graft_cli_print (_ ("Producer: %s %s\n"), model->producer_name, model->producer_version);
  graft_cli_print (_ ("IR version: %lld\n"), (long long) model->ir_version);
  for (guint i = 0; i < model->opsets->len; i++)
    graft_cli_print (_ ("Opset: %s %lld\n"),
                     graft_domain_get_shown (g_array_index (model->opsets, GraftOpset, i).domain),
                     (long long) g_array_index (model->opsets, GraftOpset, i).version);
  graft_cli_print (_ ("Nodes: %u\nParameters: %lld (%s)\nMACs: %s\n"), summary->n_nodes,
                   (long long) summary->cost.parameters, bytes, macs);
  print_values (_ ("Inputs"), summary, summary->inputs);
  print_values (_ ("Outputs"), summary, summary->outputs);
  graft_cli_print ("\n%s\n", _ ("Operators"));
  for (guint i = 0; i < summary->operators->len; i++)
    {
      const GraftOpCount *op = &g_array_index (summary->operators, GraftOpCount, i);
      g_autofree char *name = dup_operator_name (op);

      graft_cli_print ("%7u  %s\n", op->count, name);
    }
}

static void
print_summary (const GraftModel *model, const GraftShapes *shapes, gboolean as_json)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();
  g_autoptr (GArray) operators = graft_count_operators (model);
  Summary summary = { model, shapes, inputs, outputs, operators, graft_cost_of_model (model, shapes) };

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (outputs, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = 0; i < operators->len; i++)
    summary.n_nodes += g_array_index (operators, GraftOpCount, i).count;
  (as_json ? print_json : print_text) (&summary);
}

static GraftExit
run_info (const GraftCommand *self, int argc, char **argv)
{
  gboolean as_json = FALSE;
  const GOptionEntry options[] = { GRAFT_JSON_OPTION (&as_json), G_OPTION_ENTRY_NULL };
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GError) error = NULL;

  if (!graft_cli_parse (self, options, 1, argc, argv) || (model = graft_cli_load (argv[1])) == NULL)
    return GRAFT_EXIT_USAGE;
  shapes = graft_infer (model, NULL, graft_cli_get_job (), &error);
  if (shapes == NULL)
    return graft_cli_fail (error);
  print_summary (model, shapes, as_json);
  return GRAFT_EXIT_DONE;
}

const GraftCommand graft_info_command = {
  "info",
  "MODEL",
  N_ ("Show versions, inputs, outputs, operator counts, parameters and MACs"),
  "graft-cli info model.onnx\ngraft-cli info model.onnx --json",
  run_info,
};
