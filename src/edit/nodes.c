#include "edit/nodes.h"

#include "edit/delete.h"
#include "ops/schema/schema.h"

GArray *
graft_edit_list_reads (const GraftValue *value, const GraftReaders *readers, GError **error)
{
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (GraftUse));

  for (guint i = 0; i < readers->node->n_inputs; i++)
    if (readers->node->inputs[i] == value && (readers->input < 0 || (guint) readers->input == i))
      g_array_append_vals (uses, &(GraftUse){ readers->node, i }, 1);

  if (uses->len > 0)
    return g_steal_pointer (&uses);

  if (readers->input < 0)
    graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” does not read “%s”."),
                graft_node_get_label (readers->node), value->name);
  else
    graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Input %d of “%s” is not “%s”."), readers->input,
                graft_node_get_label (readers->node), value->name);
  return NULL;
}

static gboolean
function_imports (const GraftFunction *function, const char *domain)
{
  for (guint i = 0; i < function->opsets->len; i++)
    if (g_str_equal (graft_domain_get_plain (g_array_index (function->opsets, GraftOpset, i).domain), domain))
      return TRUE;
  return FALSE;
}

/* Runtimes want a function to import each domain of its body itself, at the model's version. */
static void
import_domain (GraftGraph *graph, const char *domain, const char *op_type)
{
  const GraftFunction *function = graft_graph_get_function (graph);
  int version = graft_graph_get_opset (graph, domain);

  if (version == 0)
    version = MAX (graft_schema_first_opset (domain, op_type), 1);
  if (graft_graph_get_opset (graph->model->graph, domain) == 0)
    graft_model_set_opset (graph->model, domain, version);
  if (function != NULL && !function_imports (function, domain))
    g_array_append_vals (function->opsets,
                         &(GraftOpset){ graft_model_intern (graph->model, domain), version }, 1);
}

/* A domain that Graft has no list for may hold any operator. */
static gboolean
check_operator (const GraftNode *node, GError **error)
{
  const char *domain = graft_node_get_domain (node);
  int first = graft_schema_first_opset (domain, node->op_type);

  if (graft_schema_for_node (node) != NULL || graft_model_find_function (node->graph->model, node) != NULL)
    return TRUE;
  if (first > 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("%s needs opset %d, but the model has opset %d. Raise the opset first."),
                       node->op_type, first, graft_graph_get_opset (node->graph, domain));
  if (*domain == '\0' || g_str_has_prefix (domain, "ai.onnx"))
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                       _ ("ONNX has no operator “%s”. Write one of another domain as DOMAIN:OPERATOR."),
                       node->op_type);
  return TRUE;
}

static gboolean
set_operator (GraftNode *node, const GraftNodeSpec *spec, GError **error)
{
  if (*spec->domain == '\0' && graft_graph_get_opset (node->graph, "") == 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The model does not say which opset it uses. Import one first."));

  graft_node_set_op (node, spec->domain, spec->op_type);
  import_domain (node->graph, graft_node_get_domain (node), spec->op_type);
  return check_operator (node, error);
}

static GraftNode *
create_node (GraftGraph *graph, GraftNode *before, const GraftNodeSpec *spec, GError **error)
{
  g_autofree char *made_up = graft_model_dup_unique_node_name (graph->model, spec->op_type);
  const char *name = spec->name != NULL ? spec->name : made_up;
  GraftNode *node;

  if (!graft_edit_check_node_name (graph, name, error))
    return NULL;

  node = graft_graph_add_node (graph, before, spec->domain, spec->op_type, name);
  return set_operator (node, spec, error) ? node : NULL;
}

static GraftValue *
make_output (GraftNode *node, guint index)
{
  const char *base = *node->name != '\0' ? node->name : node->op_type;
  g_autofree char *wish = g_strdup_printf ("%s_output_%u", base, index);

  return graft_build_value (node->graph, wish);
}

static void
add_required_outputs (GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  for (guint i = node->n_outputs; schema != NULL && i < schema->min_outputs; i++)
    graft_node_set_output (node, i, make_output (node, i));
}

static gboolean
connect_inputs (GraftNode *node, guint first, const GPtrArray *inputs, GError **error)
{
  for (guint i = 0; i < inputs->len; i++)
    {
      if (!graft_edit_check_read (node, inputs->pdata[i], error))
        return FALSE;
      graft_node_set_input (node, first + i, inputs->pdata[i]);
    }
  return TRUE;
}

GraftNode *
graft_edit_add_node (GraftGraph *graph, const GraftNodeSpec *spec, const char *const *outputs, GError **error)
{
  GraftNode *node = create_node (graph, NULL, spec, error);

  if (node == NULL)
    return NULL;

  for (guint i = 0; outputs[i] != NULL; i++)
    {
      GraftValue *output = NULL;

      if (*outputs[i] != '\0' && (output = graft_edit_claim_value (graph, outputs[i], error)) == NULL)
        return NULL;
      graft_node_set_output (node, i, output);
    }
  return connect_inputs (node, 0, spec->inputs, error) ? node : NULL;
}

/* Each of these gives @node its first output, and returns what its first input is to be. */

static GraftValue *
splice_before_reader (GraftNode *node, GraftValue *value, const GraftReaders *readers, GError **error)
{
  g_autoptr (GArray) uses = graft_edit_list_reads (value, readers, error);

  if (uses == NULL)
    return NULL;

  graft_node_set_output (node, 0, make_output (node, 0));
  for (guint i = 0; i < uses->len; i++)
    graft_node_set_input (readers->node, g_array_index (uses, GraftUse, i).index, node->outputs[0]);
  return value;
}

static GraftValue *
splice_keeping_name (GraftNode *node, GraftValue *value, gboolean output_only)
{
  GraftNode *producer = value->producer;
  guint index = value->producer_index;
  GraftValue *original = make_output (producer, index);

  graft_node_set_output (node, 0, value);
  graft_node_set_output (producer, index, original);
  if (output_only)
    graft_value_replace_uses (value, original);
  return original;
}

static GraftValue *
splice_after_value (GraftNode *node, GraftValue *value, gboolean output_only)
{
  GraftValue *result = make_output (node, 0);
  GraftEntry *entry;

  graft_node_set_output (node, 0, result);
  if (!output_only)
    graft_value_replace_uses (value, result);
  while ((entry = graft_value_find_entry (value, GRAFT_ROLE_OUTPUT)) != NULL)
    graft_entry_set_value (entry, result);
  return value;
}

static gboolean
check_insertion (const GraftValue *value, const GraftReaders *readers, GError **error)
{
  if (!graft_value_is_defined (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Nothing defines “%s”, so no node can follow it."),
                       value->name);
  if (readers->output_only && !graft_value_is_output (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not an output of the graph."), value->name);
  return graft_edit_check_visible (value->graph, value, error);
}

GraftNode *
graft_edit_insert (GraftValue *value, const GraftReaders *readers, const GraftNodeSpec *spec, GError **error)
{
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  GraftNode *before = value->producer != NULL ? value->producer->next : value->graph->first_node;
  GraftNode *node;
  GraftValue *source;

  if (!check_insertion (value, readers, error))
    return NULL;

  if (readers->node != NULL)
    node = create_node (readers->node->graph, readers->node, spec, error);
  else
    node = create_node (value->graph, before, spec, error);
  if (node == NULL)
    return NULL;

  if (readers->node != NULL)
    source = splice_before_reader (node, value, readers, error);
  else if (value->producer != NULL && graft_value_is_output (value))
    source = splice_keeping_name (node, value, readers->output_only);
  else
    source = splice_after_value (node, value, readers->output_only);
  if (source == NULL)
    return NULL;

  graft_node_set_input (node, 0, source);
  add_required_outputs (node);
  for (guint i = 0; i < spec->inputs->len; i++)
    g_ptr_array_add (others, spec->inputs->pdata[i] == value ? source : spec->inputs->pdata[i]);
  return connect_inputs (node, 1, others, error) ? node : NULL;
}

static gboolean
drop_output (GraftNode *node, guint index, GError **error)
{
  GraftValue *output = graft_node_get_output (node, index);

  if (output == NULL)
    return TRUE;
  if (graft_value_is_used (output))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("“%s” would lose its output “%s”, which is still in use. Rewire its readers first."),
        graft_node_get_label (node), output->name);

  graft_build_remove_entries (output, GRAFT_ROLE_VALUE_INFO);
  graft_node_set_output (node, index, NULL);
  return TRUE;
}

static gboolean
fit_to_schema (GraftNode *node, gboolean cut_inputs, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  if (schema == NULL)
    return TRUE;

  for (; node->n_outputs > schema->max_outputs; graft_node_set_n_outputs (node, node->n_outputs - 1))
    if (!drop_output (node, node->n_outputs - 1, error))
      return FALSE;
  add_required_outputs (node);

  if (cut_inputs && node->n_inputs > schema->max_inputs)
    graft_node_set_n_inputs (node, schema->max_inputs);
  return TRUE;
}

gboolean
graft_edit_replace (GraftNode *node, const GraftNodeSpec *spec, GError **error)
{
  g_autoptr (GPtrArray) former = g_ptr_array_new ();

  graft_node_collect_reads (node, former);
  while (node->n_attrs > 0)
    graft_node_remove_attr (node, node->attrs[0].name);
  if (spec->inputs->len > 0)
    graft_node_set_n_inputs (node, 0);

  if (!set_operator (node, spec, error) || !connect_inputs (node, 0, spec->inputs, error)
      || !fit_to_schema (node, spec->inputs->len == 0, error))
    return FALSE;

  graft_edit_prune_constants (former);
  return TRUE;
}

static gboolean
check_index (const GraftNode *node, guint index, guint count, guint allowed, const char *message,
             GError **error)
{
  /* A list of any length grows by one at a time, so that a mistyped index leaves no gap. */
  guint limit = MAX (count, allowed > G_MAXUINT8 ? count + 1 : allowed);

  if (index >= limit)
    return graft_fail (error, GRAFT_ERROR_REFUSED, message, graft_node_get_label (node), index, limit);
  return TRUE;
}

gboolean
graft_edit_set_input (GraftNode *node, guint index, GraftValue *value, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  guint count;

  if (!check_index (node, index, node->n_inputs, schema != NULL ? schema->max_inputs : G_MAXUINT,
                    _ ("“%s” has no input %u. It can have %u, counted from 0."), error)
      || !graft_edit_check_read (node, value, error))
    return FALSE;

  graft_node_set_input (node, index, value);
  if (value != NULL)
    return TRUE;

  /* A list such as Concat's has no gaps. */
  if (param != NULL && param->option == GRAFT_PARAM_VARIADIC && !graft_node_has_graphs (node))
    {
      for (guint i = index + 1; i < node->n_inputs; i++)
        graft_node_set_input (node, i - 1, node->inputs[i]);
      graft_node_set_n_inputs (node, node->n_inputs - 1);
    }

  count = node->n_inputs;
  while (count > (schema != NULL ? schema->min_inputs : 0) && node->inputs[count - 1] == NULL)
    count--;
  graft_node_set_n_inputs (node, count);
  return TRUE;
}

gboolean
graft_edit_set_output (GraftNode *node, guint index, const char *name, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  GraftValue *output = graft_node_get_output (node, index);

  if (!check_index (node, index, node->n_outputs, schema != NULL ? schema->max_outputs : G_MAXUINT,
                    _ ("“%s” has no output %u. It can have %u, counted from 0."), error))
    return FALSE;

  if (*name == '\0')
    {
      if (!drop_output (node, index, error))
        return FALSE;
      while (node->n_outputs > 0 && node->outputs[node->n_outputs - 1] == NULL)
        graft_node_set_n_outputs (node, node->n_outputs - 1);
      return TRUE;
    }
  if (output != NULL)
    return graft_edit_rename_value (output, name, error);

  output = graft_edit_claim_value (node->graph, name, error);
  if (output == NULL)
    return FALSE;

  graft_node_set_output (node, index, output);
  for (guint i = 0; i < output->n_uses; i++)
    if (!graft_edit_check_read (output->uses[i].node, output, error))
      return FALSE;
  return TRUE;
}
