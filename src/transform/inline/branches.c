/* An If whose condition is known gives way to the branch that it takes. */
#include "transform/inline/inline.h"

#include "model/mutate.h"
#include "tensor/convert.h"
#include "transform/inline/copy.h"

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
