#include "app/inspector/page.h"
#include "ops/schema/schema.h"

static char *
line_for_name (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  const GraftNode *node = graft_target_get_node (target, model, error);

  return node != NULL ? graft_line_rename_node (node, text) : NULL;
}

static char *
line_for_input (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  const GraftNode *node = graft_target_get_node (target, model, error);
  g_autofree char *index = g_strdup_printf ("%u", target->index);
  g_autofree char *name = graft_word_escape (text);

  return node != NULL ? graft_line_for_node ("set-input", node, index, name, NULL) : NULL;
}

static void
add_faults (GraftPage *page, const GraftNode *node)
{
  const GArray *faults = graft_shapes_get_faults (page->shapes);

  graft_form_add_section (page->form, "faults", NULL);
  for (guint i = 0; i < faults->len; i++)
    if (g_array_index (faults, GraftFault, i).node == node->id)
      graft_form_add_note (page->form, g_array_index (faults, GraftFault, i).error->message);
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_value_is_defined (node->inputs[i]))
      {
        g_autofree char *text = g_strdup_printf (
            _ ("Nothing defines “%s”. Type another value’s name under Inputs."), node->inputs[i]->name);

        graft_form_add_note (page->form, text);
        break;
      }
}

/* Returns: (transfer full): the schema's name, numbered if it stands for several, or else the position */
static char *
dup_port_label (const GraftParamSchema *param, guint n_params, guint index)
{
  if (param == NULL)
    return g_strdup_printf ("%u", index);
  if (param->option == GRAFT_PARAM_VARIADIC)
    return g_strdup_printf ("%s %u", param->name, index - (n_params - 1));
  return g_strdup (param->name);
}

static void
add_input (GraftPage *page, const GraftNode *node, const GraftSchema *schema, guint index)
{
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  g_autofree char *label = dup_port_label (param, schema != NULL ? schema->n_inputs : 0, index);
  const GraftValue *value = graft_node_get_input (node, index);

  /* What is missing can be typed in. */
  if (value == NULL || !graft_value_is_defined (value))
    {
      g_autofree char *choose = g_strdup_printf (_ ("Choose a Value for %s"), label);
      GraftRow *field = graft_form_add_field (
          page->form, &(GraftField){ label,
                                     value != NULL ? value->name : "",
                                     line_for_input,
                                     { node->id, index },
                                     _ ("Not connected"),
                                     .required = param != NULL && param->option == GRAFT_PARAM_SINGLE });

      graft_row_set_button (field, "pan-down-symbolic", choose, "win.connect-input-of",
                            g_variant_new ("(uu)", node->id, index));
      return;
    }

  GraftRow *row = graft_page_add_value (page, label, value);
  g_autoptr (GraftWeight) constant = graft_value_dup_constant (value);
  g_autofree char *tooltip = g_strdup_printf (constant != NULL ? _ ("Edit %s") : _ ("Disconnect %s"), label);

  if (constant != NULL)
    graft_row_set_button (row, "document-edit-symbolic", tooltip, "win.edit-constant",
                          g_variant_new ("(uuu)", value->id, node->id, index));
  else if (param != NULL && param->option == GRAFT_PARAM_OPTIONAL)
    graft_page_set_edit_button (row, "edit-clear-symbolic", tooltip,
                                graft_line_set_input (node, index, NULL));
}

static void
add_ports (GraftPage *page, const GraftNode *node, const GraftSchema *schema)
{
  guint n_inputs = MAX (node->n_inputs, schema != NULL ? schema->n_inputs : 0);
  g_autoptr (GPtrArray) captures = g_ptr_array_new ();

  graft_form_add_section (page->form, "inputs", _ ("Inputs"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, n_inputs); i < n_rows; i++)
    add_input (page, node, schema, i);

  graft_node_collect_captures (node, captures);
  graft_page_add_values (page, "captures", _ ("Read by Its Graphs"), captures);

  graft_form_add_section (page->form, "outputs", _ ("Outputs"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, node->n_outputs); i < n_rows; i++)
    if (node->outputs[i] != NULL)
      {
        g_autofree char *label =
            schema != NULL ? dup_port_label (graft_schema_get_output (schema, i), schema->n_outputs, i)
                           : dup_port_label (NULL, 0, i);

        graft_page_add_value (page, label, node->outputs[i]);
      }
}

static char *
dup_origin (const GraftNode *node, const GraftFunction *function)
{
  const char *domain = graft_node_get_domain (node);
  int opset = graft_graph_get_opset (node->graph, domain);

  if (function != NULL)
    return g_strdup_printf (_ ("Function in %s"), domain);
  return g_strdup_printf (opset > 0 ? "%s %d" : "%s", graft_domain_get_shown (domain), opset);
}

void
graft_page_describe_node (GraftPage *page, const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftFunction *function = graft_model_find_function (page->model, node);
  gboolean doc_is_trace;

  page->title = g_strdup (node->op_type);
  page->subtitle = dup_origin (node, function);
  page->documentation_url = schema != NULL ? graft_schema_dup_url (schema) : NULL;

  add_faults (page, node);
  graft_form_add_section (page->form, "node", NULL);
  graft_form_add_field (
      page->form,
      &(GraftField){ _ ("Name"), node->name, line_for_name, { node->id }, _ ("No name"), .is_name = TRUE });
  doc_is_trace = graft_page_add_provenance (page, node);
  if (!doc_is_trace)
    graft_page_add_text_if_any (page, _ ("Description"), node->doc);
  if (function != NULL)
    graft_form_add_command (page->form, _ ("Open Function"), "inspector.show-graph",
                            g_variant_new_uint32 (function->body->id));

  graft_page_add_guests (page, node, NULL);
  graft_page_add_attributes (page, node);
  add_ports (page, node, schema);
  graft_page_add_cost (page, graft_cost_of_nodes (page->shapes, &node, 1));

  graft_form_add_section (page->form, "commands", NULL);
  if (graft_node_is (node, "Constant") && graft_node_get_output (node, 0) != NULL)
    graft_form_add_command (page->form, _ ("Edit Values…"), "win.edit-constant",
                            g_variant_new ("(uuu)", node->outputs[0]->id, 0, 0));
  graft_form_add_command (page->form, _ ("Replace Operator…"), "win.replace-node", NULL);
  graft_form_add_command (page->form, _ ("Delete Node"), "win.delete", NULL);

  graft_form_add_section (page->form, "metadata", _ ("Exporter’s Metadata"));
  for (guint i = 0, n_rows = graft_form_fold (page->form, node->n_metadata + doc_is_trace); i < n_rows; i++)
    if (i < node->n_metadata)
      graft_form_add_text (page->form, node->metadata[i].key, node->metadata[i].value);
    else
      graft_form_add_text (page->form, _ ("Description"), node->doc);
}
