#include "transform/simplify/inline.h"

#include "edit/build.h"
#include "ops/call.h"
#include "tensor/convert.h"

/* Functions that each call the next twice would otherwise fill the memory. */
#define MAX_COPIED_NODES 2000000

typedef struct
{
  GHashTable *values;  /* the body's, to their copies; %NULL for an omitted input */
  const GArray *bound; /* nullable: the attributes of the call */
  const char *prefix;
} Copier;

static void copy_nodes (Copier *copier, const GraftGraph *from, GraftGraph *to, GraftNode *before);

/* A value from outside the body stands for itself. */
static GraftValue *
translate (const Copier *copier, GraftValue *value)
{
  gpointer copy;

  return g_hash_table_lookup_extended (copier->values, value, NULL, &copy) ? copy : value;
}

static GraftValue *
copy_value (Copier *copier, GraftValue *value, GraftGraph *graph)
{
  g_autofree char *wish = g_strconcat (copier->prefix, "/", value->name, NULL);
  GraftValue *copy = graft_build_value (graph, wish);

  g_hash_table_insert (copier->values, value, copy);
  return copy;
}

static GraftGraph *
copy_graph (Copier *copier, const GraftGraph *graph)
{
  GraftGraph *copy = graft_model_add_graph (graph->model, graph->name);

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i);

      graft_graph_add_entry (copy, GRAFT_ROLE_INPUT, copy_value (copier, entry->value, copy), entry->type);
    }
  copy_nodes (copier, graph, copy, NULL);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i);
      GraftValue *value = translate (copier, entry->value);

      graft_graph_add_entry (copy, GRAFT_ROLE_OUTPUT,
                             value != NULL ? value : graft_build_value (copy, entry->value->name),
                             entry->type);
    }
  return copy;
}

static void
copy_attr (Copier *copier, const GraftAttr *attr, GraftNode *node)
{
  g_autoptr (GPtrArray) graphs = g_ptr_array_new ();
  GraftAttr copy = *attr;

  for (guint i = 0; attr->reference != NULL && copier->bound != NULL && i < copier->bound->len; i++)
    if (g_str_equal (g_array_index (copier->bound, GraftAttr, i).name, attr->reference))
      copy = g_array_index (copier->bound, GraftAttr, i);
  if (copy.reference != NULL)
    return;

  for (guint i = 0; graft_attr_has_graphs (&copy) && i < copy.count; i++)
    g_ptr_array_add (graphs, copy_graph (copier, copy.graphs[i]));
  if (graphs->len > 0)
    copy.data = graphs->pdata;
  copy.name = attr->name;
  graft_node_set_attr (node, &copy);
}

static void
copy_node (Copier *copier, const GraftNode *node, GraftGraph *graph, GraftNode *before)
{
  g_autofree char *wish =
      g_strconcat (copier->prefix, "/", node->name[0] != '\0' ? node->name : node->op_type, NULL);
  g_autofree char *name = graft_model_dup_unique_node_name (graph->model, wish);
  GraftNode *copy = graft_graph_add_node (graph, before, node->domain, node->op_type, name);

  copy->overload = node->overload;
  graft_node_set_metadata (copy, node->n_metadata, node->metadata);
  graft_node_set_n_inputs (copy, node->n_inputs);
  for (guint i = 0; i < node->n_inputs; i++)
    graft_node_set_input (copy, i, translate (copier, node->inputs[i]));
  for (guint i = 0; i < node->n_attrs; i++)
    copy_attr (copier, &node->attrs[i], copy);
  graft_node_set_n_outputs (copy, node->n_outputs);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      graft_node_set_output (copy, i, copy_value (copier, node->outputs[i], graph));
}

static void
copy_nodes (Copier *copier, const GraftGraph *from, GraftGraph *to, GraftNode *before)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (from, NULL);

  for (guint i = 0; i < graft_graph_count (from, GRAFT_ROLE_INITIALIZER); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (from, GRAFT_ROLE_INITIALIZER, i);

      if (graft_value_find_entry (entry->value, GRAFT_ROLE_INPUT) == NULL)
        graft_build_define_constant (copy_value (copier, entry->value, graft_build_get_constant_home (to)),
                                     entry->weight);
    }
  for (guint i = 0; i < nodes->len; i++)
    copy_node (copier, nodes->pdata[i], to, before);
}

static void
copy_body (const GraftGraph *body, GraftNode *place, const GArray *bound, GraftValue *const *inputs,
           GraftValue **outputs)
{
  g_autoptr (GHashTable) values = g_hash_table_new (NULL, NULL);
  Copier copier = { values, bound, graft_node_get_label (place) };

  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_INPUT); i++)
    g_hash_table_insert (values, graft_graph_get_entry (body, GRAFT_ROLE_INPUT, i)->value, inputs[i]);
  copy_nodes (&copier, body, place->graph, place);
  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_OUTPUT); i++)
    outputs[i] = translate (&copier, graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, i)->value);
}

void
graft_inline_copy_body (const GraftGraph *body, GraftNode *place, GraftValue *const *inputs,
                        GraftValue **outputs)
{
  copy_body (body, place, NULL, inputs, outputs);
}

void
graft_inline_replace_node (GraftNode *node, GraftValue *const *results)
{
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *output = node->outputs[i];
      g_autofree char *name = NULL;
      GraftNode *link;

      if (output == NULL || results[i] == NULL)
        continue;
      name = graft_model_dup_unique_node_name (node->graph->model, output->name);
      link = graft_graph_add_node (node->graph, node, "", "Identity", name);
      graft_node_set_input (link, 0, results[i]);
      graft_node_set_output (link, 0, output);
    }
  graft_node_remove (node);
}

/* Functions */

static gboolean
is_own_domain (const char *domain)
{
  return domain[0] == '\0' || g_str_equal (domain, "ai.onnx");
}

/* Whether @graph's nodes are whole, and would mean the same under the model's opsets. */
static gboolean
can_move_out (const GraftGraph *graph)
{
  const GraftGraph *main_graph = graph->model->graph;

  GRAFT_FOR_EACH_NODE (node, graph)
    {
      const char *domain = graft_node_get_domain (node);
      int opset = graft_graph_get_opset (main_graph, domain);

      if (opset != 0 && graft_schema_find (domain, node->op_type, opset) != graft_schema_for_node (node))
        return FALSE;
      for (guint i = 0; i < node->n_inputs; i++)
        if (node->inputs[i] != NULL && !graft_value_is_defined (node->inputs[i]))
          return FALSE;
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          if (!can_move_out (node->attrs[i].graphs[j]))
            return FALSE;
    }
  return TRUE;
}

static gboolean
can_inline (const GraftNode *call, const GraftFunction *function)
{
  const GraftGraph *body = function->body;

  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_OUTPUT); i++)
    if (!graft_value_is_defined (graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, i)->value))
      return FALSE;
  return call->n_inputs <= graft_graph_count (body, GRAFT_ROLE_INPUT)
         && call->n_outputs <= graft_graph_count (body, GRAFT_ROLE_OUTPUT) && can_move_out (body);
}

static void
inline_call (GraftNode *call, const GraftFunction *function)
{
  GraftModel *model = call->graph->model;
  g_autoptr (GArray) bound = graft_op_bind_attrs (call, function, NULL);
  g_autofree GraftValue **inputs =
      g_new0 (GraftValue *, graft_graph_count (function->body, GRAFT_ROLE_INPUT));
  g_autofree GraftValue **outputs =
      g_new0 (GraftValue *, graft_graph_count (function->body, GRAFT_ROLE_OUTPUT));

  for (guint i = 0; i < function->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (function->opsets, GraftOpset, i);
      const char *domain = is_own_domain (opset->domain) ? "" : opset->domain;

      if (graft_graph_get_opset (model->graph, domain) == 0)
        graft_model_set_opset (model, domain, opset->version);
    }
  for (guint i = 0; i < call->n_inputs; i++)
    inputs[i] = call->inputs[i];
  copy_body (function->body, call, bound, inputs, outputs);
  graft_inline_replace_node (call, outputs);
}

/* Adds to @reached every function that @graph calls, however indirectly. */
static void
collect_callees (const GraftGraph *graph, GHashTable *reached, guint depth)
{
  GRAFT_FOR_EACH_NODE (node, graph)
    {
      GraftFunction *function = graft_model_find_function (graph->model, node);

      if (function != NULL && g_hash_table_add (reached, function) && depth < GRAFT_MAX_CALL_DEPTH)
        collect_callees (function->body, reached, depth + 1);
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          collect_callees (node->attrs[i].graphs[j], reached, depth);
    }
}

static gboolean
is_recursive (const GraftFunction *function)
{
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);

  collect_callees (function->body, reached, 0);
  return g_hash_table_contains (reached, function);
}

/* Inner graphs come first, so that none is visited after its owner has gone. */
static guint
inline_one_level (GraftModel *model, gint64 *budget)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  guint count = 0;

  for (guint i = graphs->len; i-- > 0;)
    if (graft_graph_get_function (graphs->pdata[i]) == NULL)
      GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
        {
          const GraftFunction *function = graft_model_find_function (model, node);

          if (function == NULL || *budget < 0 || !can_inline (node, function) || is_recursive (function))
            continue;
          *budget -= function->body->n_nodes + node->n_outputs;
          inline_call (node, function);
          count++;
        }
  return count;
}

static void
remove_unused_functions (GraftModel *model)
{
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);

  collect_callees (model->graph, reached, 0);
  for (guint i = model->functions->len; i-- > 0;)
    if (!g_hash_table_contains (reached, model->functions->pdata[i]))
      graft_model_remove_function (model, model->functions->pdata[i]);
}

guint
graft_inline_functions (GraftModel *model)
{
  gint64 budget = MAX_COPIED_NODES;
  guint total = 0;

  for (guint count = model->functions->len; count > 0; total += count)
    count = inline_one_level (model, &budget);
  if (total > 0)
    remove_unused_functions (model);
  return total;
}

/* Branches */

/* Two branches may use one name; outside its branch a value needs one of its own. */
static void
make_name_unique (GraftValue *value)
{
  const char *wish = value->name;
  g_autofree char *name = NULL;

  graft_value_set_name (value, "");
  name = graft_model_dup_unique_value_name (value->graph->model, wish);
  graft_value_set_name (value, name);
}

static void
move_node_out (GraftNode *node, GraftNode *owner)
{
  const char *wish = node->name;

  if (wish[0] != '\0')
    {
      g_autofree char *name = NULL;

      graft_node_set_name (node, "");
      name = graft_model_dup_unique_node_name (owner->graph->model, wish);
      graft_node_set_name (node, name);
    }
  graft_node_move (node, owner->graph, owner);
}

static void
move_contents_out (GraftGraph *branch, GraftNode *owner)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (branch, NULL);

  for (guint i = 0; i < graft_graph_count (branch, GRAFT_ROLE_INITIALIZER); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (branch, GRAFT_ROLE_INITIALIZER, i);

      make_name_unique (entry->value);
      graft_graph_add_initializer (owner->graph, entry->value, entry->weight);
    }
  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];

      for (guint j = 0; j < node->n_outputs; j++)
        if (node->outputs[j] != NULL)
          make_name_unique (node->outputs[j]);
      move_node_out (node, owner);
    }
}

gboolean
graft_inline_known_branch (GraftNode *node, const GraftShapes *shapes)
{
  const GraftTensor *condition =
      graft_node_is (node, "If") ? graft_shapes_get (shapes, graft_node_get_input (node, 0))->tensor : NULL;
  g_autofree GraftValue **results = NULL;
  const GraftAttr *attr;
  GraftGraph *branch;

  if (condition == NULL || condition->count != 1 || condition->dtype != GRAFT_DTYPE_BOOL)
    return FALSE;
  attr =
      graft_node_find_attr (node, graft_tensor_get_int (condition, 0) != 0 ? "then_branch" : "else_branch");
  if (attr == NULL || attr->type != GRAFT_ATTR_GRAPH || attr->count != 1)
    return FALSE;
  branch = attr->graphs[0];
  if (graft_graph_count (branch, GRAFT_ROLE_INPUT) > 0
      || graft_graph_count (branch, GRAFT_ROLE_OUTPUT) != node->n_outputs)
    return FALSE;

  results = g_new (GraftValue *, node->n_outputs);
  for (guint i = 0; i < node->n_outputs; i++)
    results[i] = graft_graph_get_entry (branch, GRAFT_ROLE_OUTPUT, i)->value;
  move_contents_out (branch, node);
  graft_inline_replace_node (node, results);
  return TRUE;
}

guint
graft_inline_known_branches (GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  guint count = 0;

  for (guint i = graphs->len; i-- > 0;)
    if (graft_graph_get_function (graphs->pdata[i]) == NULL)
      GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
        count += graft_inline_known_branch (node, shapes);
  return count;
}
