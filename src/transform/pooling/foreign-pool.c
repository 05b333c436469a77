/* Adaptive pooling as exporters leave it when they have no ONNX form for it. */
#include "edit/build.h"
#include "transform/pooling/adaptive-pool.h"

/* Returns: (transfer full): the operator's name in lower case, without underscores */
static char *
dup_plain_name (const GraftNode *node)
{
  gboolean is_fallback = g_str_equal (node->op_type, "ATen");
  g_autofree char *lower =
      g_ascii_strdown (is_fallback ? graft_node_get_string (node, "operator", "") : node->op_type, -1);
  GString *name = g_string_new (lower);

  g_string_replace (name, "_", "", 0);
  return g_string_free (name, FALSE);
}

/* Reads all but the sizes. */
static gboolean
recognise (const GraftNode *node, GraftAdaptivePool *pool)
{
  g_autofree char *name = NULL;
  const char *axes;

  if (strcasestr (node->op_type, "pool") == NULL && !g_str_equal (node->op_type, "ATen"))
    return FALSE;
  name = dup_plain_name (node);
  axes = strstr (name, "pool");
  if (axes == NULL || axes[4] < '1' || axes[4] > '3' || axes[5] != 'd' || strstr (name, "backward") != NULL
      || strstr (name, "grad") != NULL || graft_model_find_function (node->graph->model, node) != NULL
      || (strstr (name, "adaptive") == NULL && graft_node_get_int (node, "adaptive", 0) == 0))
    return FALSE;
  pool->n_axes = (guint) (axes[4] - '0');
  pool->kind = strstr (name, "max") != NULL
                       || g_ascii_strcasecmp (graft_node_get_string (node, "pooling_type", ""), "max") == 0
                   ? GRAFT_ADAPTIVE_MAX
                   : GRAFT_ADAPTIVE_AVERAGE;
  return pool->kind == GRAFT_ADAPTIVE_MAX || strstr (name, "avg") != NULL || strstr (name, "average") != NULL
         || g_ascii_strcasecmp (graft_node_get_string (node, "pooling_type", ""), "avg") == 0;
}

gboolean
graft_node_is_adaptive_pool (const GraftNode *node)
{
  GraftAdaptivePool pool;

  return recognise (node, &pool);
}

/* Returns: (transfer full): the output size, with whatever is known of its elements */
static GraftInfo *
dup_sizes (const GraftNode *node, const GraftShapes *shapes)
{
  const GraftAttr *attr = graft_node_find_attr (node, "output_size");
  g_autoptr (GraftTensor) listed = NULL;

  /* Paddle lets this flag overrule the sizes. */
  if (graft_node_get_int (node, "global_pooling", 0) != 0)
    return graft_info_new_for_tensor (listed = graft_tensor_new_ints (1, &(gint64){ 1 }));
  if (graft_node_get_input (node, 1) != NULL)
    return graft_info_ref (graft_shapes_get (shapes, node->inputs[1]));
  if (attr == NULL)
    attr = graft_node_find_attr (node, "ksize");
  if (attr == NULL || (attr->type != GRAFT_ATTR_INTS && attr->type != GRAFT_ATTR_INT))
    return graft_info_ref (graft_info_unknown ());
  listed = graft_tensor_new_ints (attr->count, attr->ints);
  return graft_info_new_for_tensor (listed);
}

/* There may be one size for all axes, one for each, or the whole output shape. */
static gboolean
read_sizes (const GraftInfo *sizes, const GraftInfo *input, GraftAdaptivePool *pool)
{
  GraftDim count = graft_info_count (sizes);

  if (!graft_dim_is (count, 1) && !graft_dim_is (count, pool->n_axes)
      && !graft_dim_is (count, pool->n_axes + 2))
    return FALSE;
  for (guint i = 0; i < pool->n_axes; i++)
    {
      int from_end = (int) (pool->n_axes - i);
      GraftDim size = graft_info_get_element (sizes, MAX (count.value - from_end, 0));

      if (graft_dim_is_int (size))
        pool->sizes[i] = size.value;
      else if (input->rank >= from_end && graft_dim_same (size, input->dims[input->rank - from_end]))
        pool->sizes[i] = -1;
      else
        return FALSE;
    }
  return TRUE;
}

/* Returns: (nullable): a message, with a place for the node's name, if @node cannot be replaced */
static const char *
find_obstacle (const GraftNode *node)
{
  if (graft_node_get_input (node, 0) == NULL || graft_node_get_output (node, 0) == NULL)
    return _ ("“%s” lacks its input or its output. Connect it first.");
  if (graft_node_get_output (node, 1) != NULL && graft_value_is_used (node->outputs[1]))
    return _ ("The indices of “%s” are read, and standard pooling cannot give them. Export without them.");
  if (g_str_has_suffix (graft_node_get_string (node, "data_format", ""), "C"))
    return _ ("“%s” has its channels last. Export the model with channels first.");
  return NULL;
}

static gboolean
uses_domain (const GraftModel *model, const char *domain)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (g_str_equal (node->domain, domain))
        return TRUE;
  return FALSE;
}

static void
drop_unused_import (GraftModel *model, const char *domain)
{
  if (domain[0] == '\0' || uses_domain (model, domain))
    return;
  for (guint i = model->opsets->len; i > 0; i--)
    if (g_str_equal (g_array_index (model->opsets, GraftOpset, i - 1).domain, domain))
      g_array_remove_index (model->opsets, i - 1);
}

static void
take_place (GraftNode *node, GraftNode *last)
{
  GraftValue *sizes = graft_node_get_input (node, 1);

  graft_node_set_output (last, 0, node->outputs[0]);
  graft_node_set_metadata (last, node->n_metadata, node->metadata);
  graft_build_remove_node (node);
  graft_node_set_name (last, node->name);
  if (sizes != NULL)
    graft_build_prune (sizes);
  drop_unused_import (last->graph->model, graft_node_get_domain (node));
}

gboolean
graft_replace_adaptive_pool (GraftNode *node, const GraftShapes *shapes, GError **error)
{
  g_autoptr (GraftInfo) sizes = dup_sizes (node, shapes);
  const char *label = graft_node_get_label (node);
  const char *obstacle = find_obstacle (node);
  const GraftInfo *input;
  GraftAdaptivePool pool;
  GraftNode *last;

  if (!recognise (node, &pool))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not adaptive pooling"), label);
  if (obstacle != NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED, obstacle, label);
  input = graft_shapes_get (shapes, node->inputs[0]);
  if (!read_sizes (sizes, input, &pool))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The output size of “%s” is not known. Give the model’s input a fixed size first."),
                       label);
  last = graft_build_adaptive_pool (node->graph, node, label, node->inputs[0], input, &pool, error);
  if (last != NULL)
    take_place (node, last);
  return last != NULL;
}
