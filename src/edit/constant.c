#include "edit/constant.h"

static gboolean
holds_data (const GraftValue *value)
{
  return graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL
         || graft_node_is (value->producer, "Constant");
}

static gboolean
refuse_non_constant (const GraftValue *value, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     _ ("“%s” is neither an initializer nor the value of a Constant node."), value->name);
}

GraftWeight *
graft_edit_dup_weight (const GraftValue *value, GError **error)
{
  const GraftEntry *entry = graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER);
  GraftWeight *weight = entry != NULL ? graft_weight_ref (entry->weight) : graft_value_dup_constant (value);

  if (weight == NULL)
    refuse_non_constant (value, error);
  return weight;
}

GraftTensor *
graft_edit_load_constant (const GraftValue *value, GError **error)
{
  g_autoptr (GraftWeight) weight = graft_edit_dup_weight (value, error);
  GraftTensor *tensor;

  if (weight == NULL)
    return NULL;

  tensor = graft_weight_load (weight, error);
  if (tensor == NULL)
    g_prefix_error (error, _ ("Cannot read “%s”: "), value->name);
  return tensor;
}

static gboolean
set_for_reader (GraftValue *value, const GraftReaders *readers, const GraftTensor *tensor, GError **error)
{
  g_autoptr (GArray) uses = graft_edit_list_reads (value, readers, error);
  GraftValue *own;

  if (uses == NULL)
    return FALSE;

  if (holds_data (value) && uses->len == value->n_uses && !graft_value_is_output (value))
    {
      graft_build_replace_constant (value, tensor);
      return TRUE;
    }

  own = graft_build_set_constant_input (readers->node, g_array_index (uses, GraftUse, 0).index, tensor);
  for (guint i = 1; i < uses->len; i++)
    graft_node_set_input (readers->node, g_array_index (uses, GraftUse, i).index, own);
  return TRUE;
}

static void
define (GraftValue *value, const GraftTensor *tensor)
{
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

  graft_build_remove_entries (value, GRAFT_ROLE_INPUT);
  graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  graft_build_define_constant (value, weight);
}

gboolean
graft_edit_set_constant (GraftValue *value, const GraftReaders *readers, const GraftTensor *tensor,
                         GError **error)
{
  if (readers->node != NULL)
    return set_for_reader (value, readers, tensor, error);

  if (holds_data (value))
    graft_build_replace_constant (value, tensor);
  else if (value->producer != NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is computed by “%s”. Give the tensor a new name, or set it for one reader."),
                       value->name, graft_node_get_label (value->producer));
  else if (value->graph != value->graph->model->graph && graft_value_is_defined (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is passed into this graph. Give the tensor a new name, or set it for one "
                          "reader."),
                       value->name);
  else
    define (value, tensor);
  return TRUE;
}

gboolean
graft_edit_add_constant (GraftGraph *graph, const char *name, const GraftTensor *tensor, GError **error)
{
  GraftValue *value = graft_edit_claim_value (graft_build_get_constant_home (graph), name, error);

  if (value == NULL)
    return FALSE;

  define (value, tensor);
  return TRUE;
}

gboolean
graft_edit_remove_constant (GraftValue *value, GError **error)
{
  if (!holds_data (value))
    return refuse_non_constant (value, error);
  if (graft_value_is_used (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is still in use. Delete or rewire what reads it first."), value->name);

  graft_build_prune (value);
  if (graft_value_is_defined (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is also an input. Remove the input first."),
                       value->name);
  return TRUE;
}
