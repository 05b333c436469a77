/* Questions about one value. */
#include "model/private.h"

GraftEntry *
graft_value_find_entry (const GraftValue *value, GraftRole role)
{
  GraftEntry *entry = value->entries;

  while (entry != NULL && entry->role != role)
    entry = entry->next_of_value;
  return entry;
}

gboolean
graft_value_is_defined (const GraftValue *value)
{
  return value->producer != NULL || graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL
         || graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;
}

gboolean
graft_value_is_output (const GraftValue *value)
{
  return graft_value_find_entry (value, GRAFT_ROLE_OUTPUT) != NULL;
}

gboolean
graft_value_is_used (const GraftValue *value)
{
  return value->n_uses > 0 || graft_value_is_output (value) || graft_value_is_annotation_parameter (value);
}

static GraftWeight *
new_weight (const GraftAttr *attr, GraftDType dtype, int rank)
{
  gint64 count = attr->count;
  g_autoptr (GraftTensor) tensor = NULL;

  if (rank == 0 && count != 1)
    return NULL;
  tensor = graft_tensor_new_from_data (dtype, rank, &count, attr->data);
  return graft_weight_new (tensor);
}

GraftWeight *
graft_attr_dup_weight (const GraftAttr *attr)
{
  if (attr->reference != NULL)
    return NULL;
  switch (attr->type)
    {
    case GRAFT_ATTR_TENSOR:
    case GRAFT_ATTR_SPARSE_TENSOR:
      return attr->count == 1 ? graft_weight_ref (attr->weights[0]) : NULL;
    case GRAFT_ATTR_FLOAT:
    case GRAFT_ATTR_FLOATS:
      return new_weight (attr, GRAFT_DTYPE_FLOAT32, attr->type == GRAFT_ATTR_FLOATS);
    case GRAFT_ATTR_INT:
    case GRAFT_ATTR_INTS:
      return new_weight (attr, GRAFT_DTYPE_INT64, attr->type == GRAFT_ATTR_INTS);
    case GRAFT_ATTR_STRING:
    case GRAFT_ATTR_STRINGS:
      return new_weight (attr, GRAFT_DTYPE_STRING, attr->type == GRAFT_ATTR_STRINGS);
    default:
      return NULL;
    }
}

GraftWeight *
graft_value_dup_constant (const GraftValue *value)
{
  const GraftEntry *initializer;

  if (value->producer != NULL)
    return graft_node_is (value->producer, "Constant") && value->producer->n_attrs == 1
               ? graft_attr_dup_weight (&value->producer->attrs[0])
               : NULL;
  initializer = graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER);
  if (initializer == NULL
      || (value->graph->owner != NULL && graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL))
    return NULL;
  return graft_weight_ref (initializer->weight);
}

gboolean
graft_value_is_stored (const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);

  return weight != NULL;
}
