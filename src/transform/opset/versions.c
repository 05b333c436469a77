#include "transform/opset/versions.h"

#include "check/versions.h"
#include "edit/build.h"
#include "ops/schema/schema.h"

gint64
graft_opset_get_ir_version (int opset)
{
  /* The first opset of each IR version from 4 on. */
  static const int firsts[] = { 9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28 };
  gint64 version = 3;

  for (gsize i = 0; i < G_N_ELEMENTS (firsts) && firsts[i] <= opset; i++)
    version++;
  return version;
}

void
graft_model_bound_opsets (GraftModel *model, int lowest, int highest)
{
  graft_model_set_opset (model, "", CLAMP (graft_graph_get_opset (model->graph, ""), lowest, highest));
  for (guint f = 0; f < model->functions->len; f++)
    {
      GArray *opsets = ((GraftFunction *) model->functions->pdata[f])->opsets;

      for (guint i = 0; i < opsets->len; i++)
        {
          GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);

          if (*graft_domain_get_plain (opset->domain) == '\0')
            opset->version = CLAMP (opset->version, lowest, highest);
        }
    }
}

/* IR 3 listed every weight as an input. Later, that would make it a default which a caller may replace. */
static void
unlist_initializers (GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint g = 0; g < graphs->len; g++)
    for (guint i = 0; i < graft_graph_count (graphs->pdata[g], GRAFT_ROLE_INITIALIZER); i++)
      graft_build_remove_entries (graft_graph_get_entry (graphs->pdata[g], GRAFT_ROLE_INITIALIZER, i)->value,
                                  GRAFT_ROLE_INPUT);
}

void
graft_model_raise_ir_version (GraftModel *model, gint64 version)
{
  if (model->ir_version < GRAFT_IR_FREE_INITIALIZERS && version >= GRAFT_IR_FREE_INITIALIZERS)
    unlist_initializers (model);
  model->ir_version = MAX (model->ir_version, version);
}

void
graft_model_fit_ir_version (GraftModel *model, const GraftShapes *shapes)
{
  /* In a later version, the weights that such a model lists as inputs could be replaced by its caller. */
  if (model->ir_version < GRAFT_IR_FREE_INITIALIZERS)
    return;
  model->ir_version = MAX (graft_opset_get_ir_version (graft_graph_get_opset (model->graph, "")),
                           graft_model_get_least_ir_version (model, shapes, NULL));
}

const GraftNode *
graft_model_find_misfit (const GraftModel *model, const char *domain, int version)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      {
        if (!g_str_equal (graft_node_get_domain (node), domain)
            || graft_graph_get_opset (node->graph, domain) == version
            || graft_model_find_function (model, node) != NULL)
          continue;
        /* Nothing is known of how an operator without a schema changes. */
        if (graft_schema_for_node (node) == NULL
            || graft_schema_for_node (node) != graft_schema_find (domain, node->op_type, version))
          return node;
      }
  return NULL;
}
