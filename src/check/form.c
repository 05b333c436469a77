/* The rules of the file format for graphs, functions and texts. */
#include "check/checker.h"
#include "ops/schema/schema.h"

static GraftFinding *
warn (GraftFinding *finding, GraftFlaw flaw)
{
  finding->severity = GRAFT_SEVERITY_WARNING;
  finding->flaw = flaw;
  return finding;
}

static void
check_graph_names (GraftChecker *self)
{
  for (guint i = 0; i < self->graphs->len; i++)
    {
      const GraftGraph *graph = self->graphs->pdata[i];

      /* The writer names a graph that an edit made. */
      if (*graph->name != '\0' || graph->origin == NULL || graph->function != NULL)
        continue;
      warn (graft_checker_add (self, GRAFT_FINDING_BAD_GRAPH, graph->owner, NULL,
                               _ ("Name it; ONNX’s checker insists on it."), _ ("A graph has no name.")),
            GRAFT_FLAW_UNNAMED_GRAPH);
      return;
    }
}

static void
check_returns (GraftChecker *self, const GraftGraph *graph)
{
  for (guint i = 0; graph->owner != NULL && i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;

      if (value->graph != graph && graft_value_is_defined (value))
        graft_checker_add (self, GRAFT_FINDING_BAD_GRAPH, graph->owner, value,
                           _ ("Pass it through an Identity in that graph."),
                           _ ("An inner graph of “%s” returns “%s” straight from the graph around it."),
                           graft_node_get_label (graph->owner), value->name)
            ->flaw = GRAFT_FLAW_RETURNS_OUTER;
    }
}

static void
check_metadata (GraftChecker *self)
{
  g_autoptr (GHashTable) keys = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->model->metadata->len; i++)
    {
      const char *key = g_array_index (self->model->metadata, GraftProperty, i).key;

      if (g_hash_table_add (keys, (gpointer) key))
        continue;
      warn (graft_checker_add (self, GRAFT_FINDING_DUPLICATE_NAME, NULL, NULL,
                               _ ("Rename or remove one of them."),
                               _ ("The model’s metadata has the key “%s” twice."), key),
            GRAFT_FLAW_DUPLICATE_KEY);
      return;
    }
}

/* The checker wants each operator of a function to mean what it would mean in the model. */
static void
check_function_opsets (GraftChecker *self, const GraftFunction *function)
{
  GRAFT_FOR_EACH_NODE (node, function->body)
    {
      const char *domain = graft_node_get_domain (node);
      int outer = graft_graph_get_opset (self->model->graph, domain);
      const GraftSchema *own = graft_schema_for_node (node);

      if (own == NULL || outer == 0 || own == graft_schema_find (domain, node->op_type, outer))
        continue;
      warn (graft_checker_add (self, GRAFT_FINDING_OP_NOT_IN_OPSET, node, NULL,
                               _ ("Bring the model and its functions to one opset."),
                               _ ("The function %s imports opset %d and the model opset %d, and %s differs "
                                  "between the two."),
                               function->name, graft_graph_get_opset (node->graph, domain), outer,
                               node->op_type),
            GRAFT_FLAW_FUNCTION_OPSET);
      return;
    }
}

static void
check_functions (GraftChecker *self)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->model->functions->len; i++)
    {
      const GraftFunction *function = self->model->functions->pdata[i];

      if (!g_hash_table_add (known,
                             g_strjoin ("\n", function->domain, function->name, function->overload, NULL)))
        graft_checker_add (self, GRAFT_FINDING_DUPLICATE_NAME, NULL, NULL,
                           _ ("Rename or remove one of them."),
                           _ ("Two functions of the domain %s are called %s."),
                           graft_domain_get_shown (function->domain), function->name);
      check_function_opsets (self, function);
    }
}

static gboolean
check_name (GraftChecker *self, const GraftNode *node, const GraftValue *value)
{
  const char *name = value != NULL ? value->name : node->name;

  if (value != NULL && *name == '\0')
    warn (graft_checker_add (self, GRAFT_FINDING_BAD_GRAPH, NULL, value, _ ("Name it, or remove it."),
                             _ ("An input, output or initializer has no name.")),
          GRAFT_FLAW_NONE);
  else if (!g_utf8_validate (name, -1, NULL))
    warn (graft_checker_add (self, GRAFT_FINDING_BAD_GRAPH, node, value,
                             _ ("Rename it; ONNX’s checker and Python’s runtimes refuse such names."),
                             _ ("The name “%s” is not UTF-8."), name),
          GRAFT_FLAW_NONE);
  else
    return TRUE;
  return FALSE;
}

/* An exporter that writes one such name writes many, so only the first is listed. */
static void
check_texts (GraftChecker *self)
{
  for (GraftId id = 1; id < graft_model_value_id_limit (self->model); id++)
    {
      const GraftValue *value = graft_model_get_value (self->model, id);

      if (value != NULL && graft_value_is_defined (value) && !check_name (self, value->producer, value))
        return;
    }
  for (GraftId id = 1; id < graft_model_node_id_limit (self->model); id++)
    if (graft_model_get_node (self->model, id) != NULL
        && !check_name (self, graft_model_get_node (self->model, id), NULL))
      return;
}

void
graft_check_form (GraftChecker *self)
{
  check_graph_names (self);
  for (guint i = 0; i < self->graphs->len; i++)
    check_returns (self, self->graphs->pdata[i]);
  check_metadata (self);
  check_functions (self);
  check_texts (self);
}
