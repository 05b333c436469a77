#include "transform/inline/copy.h"

#include "edit/build.h"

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

void
graft_inline_copy_body (const GraftGraph *body, GraftNode *place, const GArray *bound,
                        GraftValue *const *inputs, GraftValue **outputs)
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

gint64
graft_inline_count_nodes (const GraftGraph *graph)
{
  gint64 count = graph->n_nodes;

  GRAFT_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_attrs; i++)
      for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
        count += graft_inline_count_nodes (node->attrs[i].graphs[j]);
  return count;
}
