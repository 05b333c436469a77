#include "run/describe.h"

#include "tensor/convert.h"
#include "tensor/stats.h"

#define MAX_LISTED_ELEMENTS 8

char *
graft_describe_data (const GraftInfo *data)
{
  g_autofree char *type = graft_info_to_string (data);
  const GraftTensor *tensor = data->tensor;
  GraftStats stats;

  if (tensor == NULL || tensor->count == 0)
    return g_steal_pointer (&type);
  if (tensor->count <= MAX_LISTED_ELEMENTS)
    {
      GString *text = g_string_new (type);

      for (gint64 i = 0; i < tensor->count; i++)
        graft_tensor_append_excerpt (tensor, i, g_string_append (text, i > 0 ? ", " : " = "));
      return g_string_free (text, FALSE);
    }
  stats = graft_tensor_get_stats (tensor);
  if (stats.n_finite == 0)
    return g_steal_pointer (&type);
  /* Translators: a tensor's type and shape, then its least and greatest element. */
  return g_strdup_printf (_ ("%s from %.7g to %.7g"), type, stats.min, stats.max);
}

char *
graft_describe_place (const GraftValue *value)
{
  const GraftNode *node = value->producer;

  if (node == NULL)
    return g_strdup_printf (_ ("“%s”"), value->name);
  return g_strdup_printf (_ ("“%s”, from node “%s” (%s)"), value->name, graft_node_get_label (node),
                          node->op_type);
}

char *
graft_describe_index (const GraftTensor *tensor, gint64 index)
{
  gint64 place[GRAFT_MAX_RANK];

  for (int axis = tensor->rank - 1; axis >= 0; axis--)
    {
      place[axis] = index % tensor->shape[axis];
      index /= tensor->shape[axis];
    }
  return graft_shape_to_string (tensor->rank, place);
}
