/* Domains, and the version at which each is imported. */
#include "model/mutate.h"

const char *
graft_domain_get_plain (const char *domain)
{
  return *domain != '\0' && g_str_equal (domain, "ai.onnx") ? "" : domain;
}

const char *
graft_domain_get_shown (const char *domain)
{
  return *domain != '\0' ? domain : "ai.onnx";
}

const char *
graft_node_get_domain (const GraftNode *node)
{
  return graft_domain_get_plain (node->domain);
}

/* A domain imported twice counts at its higher version. */
static GraftOpset *
find_opset (const GArray *opsets, const char *domain)
{
  GraftOpset *found = NULL;

  for (guint i = 0; i < opsets->len; i++)
    {
      GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);

      if (g_str_equal (graft_domain_get_plain (opset->domain), graft_domain_get_plain (domain))
          && (found == NULL || opset->version > found->version))
        found = opset;
    }
  return found;
}

int
graft_graph_get_opset (const GraftGraph *graph, const char *domain)
{
  const GraftFunction *function = graft_graph_get_function (graph);
  const GraftOpset *opset = function != NULL ? find_opset (function->opsets, domain) : NULL;

  if (opset == NULL)
    opset = find_opset (graph->model->opsets, domain);
  return opset != NULL ? (int) CLAMP (opset->version, 0, G_MAXINT) : 0;
}

void
graft_model_set_opset (GraftModel *model, const char *domain, gint64 version)
{
  gboolean found = FALSE;

  g_return_if_fail (!model->frozen);

  for (guint i = 0; i < model->opsets->len; i++)
    {
      GraftOpset *opset = &g_array_index (model->opsets, GraftOpset, i);

      if (g_str_equal (graft_domain_get_plain (opset->domain), graft_domain_get_plain (domain)))
        {
          opset->version = version;
          found = TRUE;
        }
    }
  if (!found)
    {
      GraftOpset opset = { graft_model_intern (model, domain), version, NULL };

      g_array_append_val (model->opsets, opset);
    }
}
