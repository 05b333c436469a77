#include "eval/describe.h"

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

char *
graft_describe_difference (const GraftInfo *got, const GraftInfo *want, const GraftDifference *difference)
{
  g_autoptr (GString) got_text = g_string_new (NULL), want_text = g_string_new (NULL);
  g_autofree char *index = NULL;

  if (!difference->comparable)
    {
      g_autofree char *got_type = graft_info_to_string (got), *want_type = graft_info_to_string (want);

      return g_strdup_printf (_ ("it is %s instead of %s"), got_type, want_type);
    }
  if (difference->worst < 0)
    return g_strdup_printf (_ ("it is off by up to %.3g"), difference->max_error);

  index = graft_describe_index (got->tensor, difference->worst);
  graft_tensor_append_element (got->tensor, difference->worst, got_text);
  graft_tensor_append_element (want->tensor, difference->worst, want_text);
  return g_strdup_printf (_ ("element %s is %s instead of %s, off by %.3g"), index, got_text->str,
                          want_text->str, difference->max_error);
}
