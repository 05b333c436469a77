/* Changes to nodes and to how they are wired. */
#include "model/private.h"

#include <string.h>

#define EDITABLE(node) ((node)->graph != NULL && !(node)->graph->model->frozen)

void
graft_node_revise (GraftNode *node)
{
  static gsize last;

  node->revision = (gsize) g_atomic_pointer_add (&last, 1) + 1;
}

static void
link_node (GraftNode *node, GraftGraph *graph, GraftNode *before)
{
  node->graph = graph;
  node->next = before;
  node->previous = before != NULL ? before->previous : graph->last_node;
  *(node->previous != NULL ? &node->previous->next : &graph->first_node) = node;
  *(before != NULL ? &before->previous : &graph->last_node) = node;
  graph->n_nodes++;
}

/* Leaves node->next, so that a loop standing on the node can go on. */
static void
unlink_node (GraftNode *node)
{
  GraftGraph *graph = node->graph;

  *(node->previous != NULL ? &node->previous->next : &graph->first_node) = node->next;
  *(node->next != NULL ? &node->next->previous : &graph->last_node) = node->previous;
  graph->n_nodes--;
  node->graph = NULL;
}

GraftNode *
graft_graph_add_node (GraftGraph *graph, GraftNode *before, const char *domain, const char *op_type,
                      const char *name)
{
  GraftModel *model = graph->model;
  GraftNode *node;

  g_return_val_if_fail (!model->frozen && (before == NULL || before->graph == graph), NULL);

  node = graft_arena_new0 (model->arena, GraftNode, 1);
  node->id = graft_store_next_id (model->store, GRAFT_COUNTER_NODES);
  node->name = graft_model_intern (model, name);
  node->domain = graft_store_share_word (model->store, domain);
  node->op_type = graft_store_share_word (model->store, op_type);
  node->overload = node->doc = "";
  graft_node_revise (node);
  link_node (node, graph, before);
  graft_id_table_set (model->nodes_by_id, node->id, node);
  graft_model_count_node_name (model, node->name, 1);
  return node;
}

void
graft_node_remove (GraftNode *node)
{
  GraftModel *model;

  g_return_if_fail (EDITABLE (node));

  model = node->graph->model;
  for (guint i = 0; i < node->n_attrs; i++)
    graft_attr_drop_graphs (&node->attrs[i], NULL);
  graft_node_set_n_inputs (node, 0);
  graft_node_set_n_outputs (node, 0);
  unlink_node (node);
  graft_id_table_set (model->nodes_by_id, node->id, NULL);
  graft_model_count_node_name (model, node->name, -1);
}

void
graft_node_move (GraftNode *node, GraftGraph *graph, GraftNode *before)
{
  g_return_if_fail (EDITABLE (node) && (before == NULL || before->graph == graph));

  if (node == before)
    return;
  unlink_node (node);
  link_node (node, graph, before);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      graft_value_set_graph (node->outputs[i], graph);
}

void
graft_node_set_name (GraftNode *node, const char *name)
{
  g_return_if_fail (EDITABLE (node));

  graft_model_count_node_name (node->graph->model, node->name, -1);
  node->name = graft_model_intern (node->graph->model, name);
  graft_model_count_node_name (node->graph->model, node->name, 1);
}

void
graft_node_set_op (GraftNode *node, const char *domain, const char *op_type)
{
  g_return_if_fail (EDITABLE (node));

  node->domain = graft_store_share_word (node->graph->model->store, domain);
  node->op_type = graft_store_share_word (node->graph->model->store, op_type);
  node->overload = "";
  graft_node_revise (node);
}

void
graft_node_set_metadata (GraftNode *node, guint count, const GraftProperty *metadata)
{
  GraftModel *model;
  GraftProperty *copy;

  g_return_if_fail (EDITABLE (node));

  model = node->graph->model;
  copy = graft_store_copy (model->store, metadata, count * sizeof *metadata);
  for (guint i = 0; i < count; i++)
    {
      copy[i].key = graft_model_intern (model, copy[i].key);
      copy[i].value = graft_model_intern (model, copy[i].value);
    }
  node->metadata = copy;
  node->n_metadata = count;
}

static void
add_use (GraftValue *value, GraftNode *node, guint index)
{
  if (value->n_uses == value->uses_capacity)
    {
      GraftUse *uses;

      value->uses_capacity = MAX (1, 2 * value->n_uses);
      uses = graft_arena_new0 (node->graph->model->arena, GraftUse, value->uses_capacity);
      if (value->n_uses > 0)
        memcpy (uses, value->uses, value->n_uses * sizeof *uses);
      value->uses = uses;
    }
  value->uses[value->n_uses++] = (GraftUse){ node, index };
}

static void
remove_use (GraftValue *value, const GraftNode *node, guint index)
{
  for (guint i = value->n_uses; i-- > 0;)
    if (value->uses[i].node == node && value->uses[i].index == index)
      {
        value->n_uses--;
        memmove (value->uses + i, value->uses + i + 1, (value->n_uses - i) * sizeof (GraftUse));
        return;
      }
}

static void
resize_list (GraftNode *node, GraftValue ***list, guint *length, guint count)
{
  if (count > *length)
    {
      GraftValue **longer = graft_arena_new0 (node->graph->model->arena, GraftValue *, count);

      if (*length > 0)
        memcpy (longer, *list, *length * sizeof *longer);
      *list = longer;
    }
  *length = count;
  graft_node_revise (node);
}

void
graft_node_set_n_inputs (GraftNode *node, guint count)
{
  g_return_if_fail (EDITABLE (node));

  for (guint i = node->n_inputs; i-- > count;)
    graft_node_set_input (node, i, NULL);
  resize_list (node, &node->inputs, &node->n_inputs, count);
}

void
graft_node_set_n_outputs (GraftNode *node, guint count)
{
  g_return_if_fail (EDITABLE (node));

  for (guint i = count; i < node->n_outputs; i++)
    graft_node_set_output (node, i, NULL);
  resize_list (node, &node->outputs, &node->n_outputs, count);
}

void
graft_node_set_input (GraftNode *node, guint index, GraftValue *value)
{
  g_return_if_fail (EDITABLE (node));

  if (index >= node->n_inputs)
    graft_node_set_n_inputs (node, index + 1);
  if (node->inputs[index] != NULL)
    remove_use (node->inputs[index], node, index);
  node->inputs[index] = value;
  if (value != NULL)
    add_use (value, node, index);
  graft_node_revise (node);
}

void
graft_node_set_output (GraftNode *node, guint index, GraftValue *value)
{
  g_return_if_fail (EDITABLE (node));

  if (index >= node->n_outputs)
    graft_node_set_n_outputs (node, index + 1);
  if (node->outputs[index] != NULL)
    node->outputs[index]->producer = NULL;
  if (value != NULL)
    {
      if (value->producer != NULL)
        {
          value->producer->outputs[value->producer_index] = NULL;
          graft_node_revise (value->producer);
        }
      value->producer = node;
      value->producer_index = index;
      graft_value_set_graph (value, node->graph);
    }
  node->outputs[index] = value;
  graft_node_revise (node);
}

void
graft_value_replace_uses (GraftValue *value, GraftValue *other)
{
  g_return_if_fail (!value->graph->model->frozen);

  if (value == other)
    return;
  for (guint i = 0; i < value->n_uses; i++)
    {
      GraftUse use = value->uses[i];

      use.node->inputs[use.index] = other;
      graft_node_revise (use.node);
      if (other != NULL)
        add_use (other, use.node, use.index);
    }
  value->n_uses = 0;
}
