#include "edit/selection.h"
#include "model/io.h"
#include "transform/compose/import.h"
#include "transform/compose/paste.h"

/* A paste is kept whole in its line, and so in memory and in the recovery journal. */
#define MAX_COPIED_BYTES ((guint64) 256 << 20)

static void
declare (GraftImport *import, GraftGraph *graph, GraftRole role, const GPtrArray *values,
         const GraftShapes *shapes)
{
  for (guint i = 0; i < values->len; i++)
    {
      g_autoptr (GraftInfo) type = graft_build_declared_type (graft_shapes_get (shapes, values->pdata[i]));

      graft_graph_add_entry (graph, role, graft_import_value (import, values->pdata[i]), type);
    }
}

/* Returns: (transfer container): @nodes, and those that give their constants */
static GPtrArray *
list_with_constants (const GPtrArray *nodes, const GPtrArray *inputs)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *all = g_ptr_array_new ();

  for (guint i = 0; i < inputs->len; i++)
    g_hash_table_add (seen, inputs->pdata[i]);
  for (guint i = 0; i < nodes->len; i++)
    if (g_hash_table_add (seen, nodes->pdata[i]))
      g_ptr_array_add (all, nodes->pdata[i]);

  for (guint i = 0; i < all->len; i++)
    {
      g_autoptr (GPtrArray) reads = g_ptr_array_new ();

      graft_node_collect_reads (all->pdata[i], reads);
      for (guint k = 0; k < reads->len; k++)
        {
          const GraftValue *value = reads->pdata[k];

          if (value->producer != NULL && !g_hash_table_contains (seen, value)
              && g_hash_table_add (seen, value->producer))
            g_ptr_array_add (all, value->producer);
        }
    }
  return all;
}

/* Returns: (transfer full) (nullable): @weight without its external file. @total: (inout): bytes so far */
static GraftWeight *
take_along (const GraftWeight *weight, guint64 *total, GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;
  g_autofree char *limit = g_format_size_full (MAX_COPIED_BYTES, G_FORMAT_SIZE_IEC_UNITS);

  *total += graft_weight_get_byte_size (weight);
  if (*total > MAX_COPIED_BYTES)
    {
      graft_fail (
          error, GRAFT_ERROR_LIMIT,
          _ ("These nodes have over %s of weights. Extract them as a model, save it, and merge that."),
          limit);
      return NULL;
    }
  tensor = graft_weight_load (weight, error);
  return tensor != NULL ? graft_weight_new (tensor) : NULL;
}

static gboolean
free_node (GraftNode *node, guint64 *total, GError **error)
{
  for (guint i = 0; i < node->n_attrs; i++)
    {
      const GraftAttr *attr = &node->attrs[i];
      g_autoptr (GraftWeight) weight = NULL;

      if (attr->reference != NULL && graft_graph_get_function (node->graph) == NULL)
        return graft_fail (
            error, GRAFT_ERROR_REFUSED,
            _ ("“%s” takes its attribute “%s” from the function's caller. Give it a value of its "
               "own first."),
            graft_node_get_label (node), attr->name);
      if (attr->type != GRAFT_ATTR_TENSOR || attr->count != 1)
        continue;
      if ((weight = take_along (attr->weights[0], total, error)) == NULL)
        return FALSE;
      graft_node_set_weight (node, attr->name, weight);
    }
  return TRUE;
}

/* Leaves nothing that depends on where the nodes came from. */
static gboolean
make_self_contained (GraftModel *model, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  guint64 total = 0;

  for (guint i = 0; i < graphs->len; i++)
    {
      GraftGraph *graph = graphs->pdata[i];

      while (graft_graph_count (graph, GRAFT_ROLE_VALUE_INFO) > 0)
        graft_entry_remove (graft_graph_get_entry (graph, GRAFT_ROLE_VALUE_INFO, 0));
      for (guint k = 0; k < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); k++)
        {
          GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, k);
          g_autoptr (GraftWeight) weight = take_along (entry->weight, &total, error);

          if (weight == NULL)
            return FALSE;
          graft_entry_set_weight (entry, weight);
        }
      GRAFT_FOR_EACH_NODE (node, graph)
        if (!free_node (node, &total, error))
          return FALSE;
    }
  return TRUE;
}

static void
import_used_domains (GraftModel *model, const GraftGraph *source)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_graph_get_opset (source, node->domain) > 0)
        graft_model_set_opset (model, graft_node_get_domain (node),
                               graft_graph_get_opset (source, node->domain));
}

GBytes *
graft_copy_nodes (const GPtrArray *nodes, const GraftShapes *shapes, GError **error)
{
  const GraftGraph *source = ((GraftNode *) nodes->pdata[0])->graph;
  g_autoptr (GraftModel) model = graft_model_new ();
  g_autoptr (GraftImport) import = graft_import_new (model->graph);
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (source, NULL);
  g_autoptr (GPtrArray) ordered = g_ptr_array_new ();
  g_autoptr (GHashTable) selected = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inputs = NULL;
  g_autoptr (GPtrArray) outputs = graft_selection_list_outputs (nodes);
  g_autoptr (GPtrArray) all = NULL;

  /* The first input must not depend on the order of the clicks. */
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_add (selected, nodes->pdata[i]);
  for (guint i = 0; i < sorted->len; i++)
    if (g_hash_table_contains (selected, sorted->pdata[i]))
      g_ptr_array_add (ordered, sorted->pdata[i]);
  inputs = graft_selection_list_inputs (ordered);
  all = list_with_constants (ordered, inputs);

  model->ir_version = MAX (source->model->ir_version, GRAFT_IR_FREE_INITIALIZERS);
  declare (import, model->graph, GRAFT_ROLE_INPUT, inputs, shapes);
  for (guint i = 0; i < all->len; i++)
    graft_import_node (import, all->pdata[i]);
  declare (import, model->graph, GRAFT_ROLE_OUTPUT, outputs, shapes);
  import_used_domains (model, source);
  graft_graph_sort (model->graph);
  return make_self_contained (model, error) ? graft_model_serialize (model, error) : NULL;
}
