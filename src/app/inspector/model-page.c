/* The pages of the model, and of a body or function, which show while nothing is selected. */
#include "app/document/scope.h"
#include "app/inspector/page.h"

static char *
line_for_model_field (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                      GError **error)
{
  return graft_line_set_model (target->name, text);
}

static char *
line_for_metadata (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  return graft_line_set_metadata (target->name, text);
}

static char *
line_for_new_metadata (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                       GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "=", 2);

  if (g_strv_length (parts) == 2 && *g_strstrip (parts[0]) != '\0')
    return graft_line_set_metadata (parts[0], g_strstrip (parts[1]));
  graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Type a key and a value, such as author=Me."));
  return NULL;
}

static GraftRow *
add_port (GraftPage *page, const GraftEntry *entry)
{
  const GraftValue *value = entry->value;
  g_autofree char *dims = graft_line_dims_word (entry->type);

  /* An output follows from the graph, so what is inferred says more than what is declared. */
  if (entry->role == GRAFT_ROLE_OUTPUT || entry->type->kind != GRAFT_KIND_TENSOR
      || !g_utf8_validate (dims, -1, NULL) || entry->graph != page->model->graph)
    return graft_page_add_value (page, NULL, value);

  g_autofree char *key = g_strdup_printf ("%u", value->id);
  g_autofree char *spoken_name = g_strdup_printf (_ ("Shape of %s"), value->name);
  GraftRow *row = graft_form_add_row (page->form, GRAFT_ROW_PORT, NULL, key);

  graft_row_set_link (row, value->name, graft_dtype_name (entry->type->dtype), "inspector.select-value",
                      g_variant_new_uint32 (value->id));
  graft_row_set_field (row, &(GraftField){ NULL,
                                           dims,
                                           graft_page_line_for_shape,
                                           { value->id },
                                           _ ("Not declared"),
                                           .spoken_name = spoken_name });
  return row;
}

static void
add_ports (GraftPage *page, const GraftGraph *graph, GraftRole role)
{
  g_autoptr (GArray) positions = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean is_input = role == GRAFT_ROLE_INPUT;

  /* Old models list every weight as an input too. */
  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    if (!is_input
        || graft_value_find_entry (graft_graph_get_entry (graph, role, i)->value, GRAFT_ROLE_INITIALIZER)
               == NULL)
      g_array_append_val (positions, i);

  graft_form_add_section (page->form, is_input ? "inputs" : "outputs",
                          is_input ? _ ("Inputs") : _ ("Outputs"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, positions->len); i < n_rows; i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, role, g_array_index (positions, guint, i));
      GraftRow *row = add_port (page, entry);
      g_autofree char *tooltip = g_strdup_printf (_ ("Move %s Up"), entry->value->name);

      if (i > 0)
        graft_page_set_edit_button (row, "graft-move-up-symbolic", tooltip,
                                    graft_line_move (entry, g_array_index (positions, guint, i - 1)));
    }
  if (is_input && graph->n_nodes == 0)
    graft_form_add_command (page->form, _ ("Add an Input…"), "win.add-input", NULL);
}

static void
add_opsets (GraftPage *page, const GArray *opsets)
{
  graft_form_add_section (page->form, "opsets", _ ("Opsets"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, opsets->len); i < n_rows; i++)
    {
      const GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);
      g_autofree char *version = g_strdup_printf ("%" G_GINT64_FORMAT, opset->version);

      graft_row_set_text (
          graft_form_add_row (page->form, GRAFT_ROW_FIGURE, graft_domain_get_shown (opset->domain), ""),
          version);
    }
}

static void
add_properties (GraftPage *page)
{
  const GraftModel *model = page->model;
  g_autofree char *ir_version = g_strdup_printf ("%" G_GINT64_FORMAT, model->ir_version);
  g_autofree char *model_version = g_strdup_printf ("%" G_GINT64_FORMAT, model->model_version);
  const struct
  {
    const char *label, *field, *text;
  } properties[] = {
    { _ ("Graph Name"), "graph-name", model->graph->name },
    { _ ("Description"), "doc", model->doc },
    { _ ("Producer"), "producer-name", model->producer_name },
    { _ ("Its Version"), "producer-version", model->producer_version },
    { _ ("Domain"), "domain", model->domain },
    { _ ("Model Version"), "model-version", model_version },
    { _ ("IR Version"), "ir-version", ir_version },
  };

  graft_form_add_section (page->form, "properties", _ ("Properties"));
  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    graft_form_add_field (page->form, &(GraftField){ properties[i].label,
                                                     properties[i].text,
                                                     line_for_model_field,
                                                     { .name = properties[i].field },
                                                     _ ("Not set") });
}

static void
add_metadata (GraftPage *page)
{
  const GArray *metadata = page->model->metadata;

  graft_form_add_section (page->form, "metadata", _ ("Metadata"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, metadata->len); i < n_rows; i++)
    {
      const GraftProperty *property = &g_array_index (metadata, GraftProperty, i);
      g_autofree char *tooltip = g_strdup_printf (_ ("Remove %s"), property->key);
      GraftField field = {
        property->key, property->value, line_for_metadata, { .name = property->key }, _ ("Empty")
      };

      graft_page_set_edit_button (graft_form_add_field (page->form, &field), "edit-clear-symbolic", tooltip,
                                  graft_line_set_metadata (property->key, NULL));
    }
  graft_form_add_field (page->form,
                        &(GraftField){ _ ("Add"), "", line_for_new_metadata, .placeholder = _ ("key=value"),
                                       .spoken_name = _ ("New metadata") });
}

static void
add_functions (GraftPage *page)
{
  const GPtrArray *functions = page->model->functions;

  graft_form_add_section (page->form, "functions", _ ("Functions"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, functions->len); i < n_rows; i++)
    {
      const GraftFunction *function = functions->pdata[i];

      graft_row_set_link (graft_form_add_row (page->form, GRAFT_ROW_LINK, NULL, function->name),
                          function->name, function->domain, "inspector.show-graph",
                          g_variant_new_uint32 (function->body->id));
    }
}

/* The title counts every graph, as `graft-cli info` does, while the picture shows one. */
static void
add_node_shares (GraftPage *page, guint total)
{
  g_autofree char *outer = graft_format_node_count (page->model->graph->n_nodes);
  g_autofree char *inner = graft_format_node_count (total - page->model->graph->n_nodes);

  if (total == page->model->graph->n_nodes)
    return;
  graft_form_add_text (page->form, _ ("Main Graph"), outer);
  graft_form_add_text (page->form, _ ("Inner Graphs"), inner);
}

void
graft_page_describe_model (GraftPage *page)
{
  g_autoptr (GArray) counts = graft_count_operators (page->model);
  guint n_nodes = 0;

  for (guint i = 0; i < counts->len; i++)
    n_nodes += g_array_index (counts, GraftOpCount, i).count;
  page->title = g_strdup (_ ("Model"));
  page->subtitle = graft_format_node_count (n_nodes);

  add_ports (page, page->model->graph, GRAFT_ROLE_INPUT);
  add_ports (page, page->model->graph, GRAFT_ROLE_OUTPUT);
  graft_page_add_cost (page, graft_cost_of_model (page->model, page->shapes));
  add_node_shares (page, n_nodes);
  graft_page_add_operators (page, counts);
  add_opsets (page, page->model->opsets);
  add_functions (page);
  add_properties (page);
  add_metadata (page);
}

/* The values of enclosing graphs that @graph, or a graph within it, reads. */
static void
add_captures (GraftPage *page, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) captures = g_ptr_array_new ();

  graft_node_collect_captures (graph->owner, captures);
  for (guint i = captures->len; i-- > 0;)
    if (!graft_value_is_used_within (captures->pdata[i], graph))
      g_ptr_array_remove_index (captures, i);
  graft_page_add_values (page, "captures", _ ("Read from Outside"), captures);
}

void
graft_page_describe_graph (GraftPage *page, const GraftGraph *graph)
{
  page->title = graft_dup_graph_title (graph);
  page->subtitle = graft_format_node_count (graph->n_nodes);

  graft_form_add_section (page->form, "graph", NULL);
  if (graph->owner != NULL)
    graft_page_add_node (page, _ ("Part Of"), graph->owner);
  if (graph->function != NULL)
    graft_page_add_text_if_any (page, _ ("Domain"), graph->function->domain);
  graft_page_add_text_if_any (page, _ ("Name"), graph->name);
  graft_page_add_text_if_any (page, _ ("Description"), graph->doc);

  add_ports (page, graph, GRAFT_ROLE_INPUT);
  if (graph->owner != NULL)
    add_captures (page, graph);
  add_ports (page, graph, GRAFT_ROLE_OUTPUT);
  if (graph->function == NULL)
    return;

  graft_form_add_section (page->form, "attributes", _ ("Attributes"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, graph->function->n_attrs); i < n_rows; i++)
    {
      g_autofree char *text = graft_attr_to_text (&graph->function->attrs[i]);

      graft_form_add_text (page->form, graph->function->attrs[i].name,
                           text != NULL                          ? text
                           : graph->function->attrs[i].count > 0 ? "…"
                                                                 : _ ("No default"));
    }
  add_opsets (page, graph->function->opsets);
}
