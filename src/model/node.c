/* Questions about one node. */
#include "model/model.h"

GraftNode *
graft_node_get_next (const GraftNode *node)
{
  GraftNode *next = node->next;

  while (next != NULL && next->graph == NULL)
    next = next->next;
  return next;
}

gboolean
graft_node_is (const GraftNode *node, const char *op_type)
{
  return node != NULL && *node->op_type == *op_type && g_str_equal (node->op_type, op_type)
         && *graft_node_get_domain (node) == '\0';
}

const char *
graft_node_get_label (const GraftNode *node)
{
  if (*node->name != '\0')
    return node->name;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      return node->outputs[i]->name;
  return node->op_type;
}

GraftValue *
graft_node_get_input (const GraftNode *node, guint index)
{
  return index < node->n_inputs ? node->inputs[index] : NULL;
}

GraftValue *
graft_node_get_output (const GraftNode *node, guint index)
{
  return index < node->n_outputs ? node->outputs[index] : NULL;
}

const GraftAttr *
graft_node_find_attr (const GraftNode *node, const char *name)
{
  for (guint i = 0; i < node->n_attrs; i++)
    if (g_str_equal (node->attrs[i].name, name))
      return &node->attrs[i];
  return NULL;
}

static const GraftAttr *
find_single (const GraftNode *node, const char *name, GraftAttrType type)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);

  return attr != NULL && attr->type == type && attr->count > 0 ? attr : NULL;
}

gint64
graft_node_get_int (const GraftNode *node, const char *name, gint64 fallback)
{
  const GraftAttr *attr = find_single (node, name, GRAFT_ATTR_INT);

  return attr != NULL ? attr->ints[0] : fallback;
}

float
graft_node_get_float (const GraftNode *node, const char *name, float fallback)
{
  const GraftAttr *attr = find_single (node, name, GRAFT_ATTR_FLOAT);

  return attr != NULL ? attr->floats[0] : fallback;
}

const char *
graft_node_get_string (const GraftNode *node, const char *name, const char *fallback)
{
  const GraftAttr *attr = find_single (node, name, GRAFT_ATTR_STRING);

  return attr != NULL ? attr->strings[0] : fallback;
}

gboolean
graft_attr_has_graphs (const GraftAttr *attr)
{
  return attr->type == GRAFT_ATTR_GRAPH || attr->type == GRAFT_ATTR_GRAPHS;
}

gboolean
graft_attr_has_weights (const GraftAttr *attr)
{
  return attr->type == GRAFT_ATTR_TENSOR || attr->type == GRAFT_ATTR_TENSORS
         || attr->type == GRAFT_ATTR_SPARSE_TENSOR || attr->type == GRAFT_ATTR_SPARSE_TENSORS;
}

gboolean
graft_node_has_graphs (const GraftNode *node)
{
  for (guint i = 0; i < node->n_attrs; i++)
    if (graft_attr_has_graphs (&node->attrs[i]) && node->attrs[i].count > 0)
      return TRUE;
  return FALSE;
}

GraftNode *
graft_node_get_ancestor_in (const GraftNode *node, const GraftGraph *graph)
{
  while (node != NULL && node->graph != graph)
    node = node->graph != NULL ? node->graph->owner : NULL;
  return (GraftNode *) node;
}

typedef struct
{
  const GraftNode *owner;
  GPtrArray *values;
  GHashTable *seen;
} Captures;

static void
note_read (Captures *captures, GraftValue *value)
{
  if (value != NULL
      && graft_node_get_ancestor_in (value->graph->owner, captures->owner->graph) != captures->owner
      && g_hash_table_add (captures->seen, value))
    g_ptr_array_add (captures->values, value);
}

static void
note_inner_reads (Captures *captures, const GraftNode *owner)
{
  for (guint i = 0; i < owner->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&owner->attrs[i]) && k < owner->attrs[i].count; k++)
      {
        const GraftGraph *graph = owner->attrs[i].graphs[k];

        GRAFT_FOR_EACH_NODE (node, graph)
          {
            for (guint input = 0; input < node->n_inputs; input++)
              note_read (captures, node->inputs[input]);
            note_inner_reads (captures, node);
          }
        for (guint output = 0; output < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); output++)
          note_read (captures, graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, output)->value);
      }
}

void
graft_node_collect_captures (const GraftNode *node, GPtrArray *values)
{
  Captures captures = { node, values, NULL };

  if (!graft_node_has_graphs (node))
    return;
  captures.seen = g_hash_table_new (NULL, NULL);
  note_inner_reads (&captures, node);
  g_hash_table_unref (captures.seen);
}

void
graft_node_collect_reads (const GraftNode *node, GPtrArray *values)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL)
      g_ptr_array_add (values, node->inputs[i]);
  graft_node_collect_captures (node, values);
}
