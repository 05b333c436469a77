#include "transform/simplify/rewriter.h"

gboolean
graft_rewriter_is_sound (const GraftRewriter *self, const GraftNode *node)
{
  if (node == NULL || node->graph == NULL || *graft_node_get_domain (node) != '\0'
      || g_hash_table_contains (self->faulty, node))
    return FALSE;

  /* A fault that inference excuses still leaves every output unknown. */
  for (guint i = 0; i < node->n_outputs; i++)
    if (graft_rewriter_info (self, node->outputs[i])->kind != GRAFT_KIND_UNKNOWN)
      return TRUE;
  return graft_node_is (node, "Identity") && graft_node_get_input (node, 0) != NULL
         && graft_node_get_output (node, 0) != NULL;
}

gboolean
graft_node_is_any (const GraftNode *node, const char *const *op_types)
{
  return *graft_node_get_domain (node) == '\0' && g_strv_contains (op_types, node->op_type);
}

gboolean
graft_node_has_axes (const GraftNode *node, GraftAxesClass axes)
{
  const GraftOp *op = node != NULL ? graft_op_for_node (node) : NULL;

  return op != NULL && op->axes == axes;
}

const GraftInfo *
graft_rewriter_info (const GraftRewriter *self, const GraftValue *value)
{
  return graft_shapes_get (self->shapes, value);
}

gboolean
graft_rewriter_same_shape (const GraftRewriter *self, const GraftValue *a, const GraftValue *b)
{
  const GraftInfo *first = graft_rewriter_info (self, a);
  const GraftInfo *second = graft_rewriter_info (self, b);
  gboolean same = first->rank >= 0 && first->rank == second->rank;

  for (int axis = 0; same && axis < first->rank; axis++)
    same = graft_dim_same (first->dims[axis], second->dims[axis]);
  return same;
}

GraftNode *
graft_rewriter_producer (const GraftRewriter *self, const GraftValue *value, const char *const *op_types)
{
  GraftNode *node = value != NULL && value->producer_index == 0 ? value->producer : NULL;

  return node != NULL && (op_types == NULL || graft_node_is_any (node, op_types))
                 && graft_rewriter_is_sound (self, node) && !g_hash_table_contains (self->patterns, node)
             ? node
             : NULL;
}

GraftNode *
graft_rewriter_sole_reader (const GraftRewriter *self, const GraftValue *value)
{
  GraftNode *reader =
      value != NULL && value->n_uses == 1 && !graft_value_is_output (value) ? value->uses[0].node : NULL;

  return graft_rewriter_is_sound (self, reader) && !g_hash_table_contains (self->patterns, reader)
                 && reader->graph == value->graph
             ? reader
             : NULL;
}

GraftNode *
graft_rewriter_sole_producer (const GraftRewriter *self, const GraftValue *value, const char *const *op_types)
{
  return graft_rewriter_sole_reader (self, value) != NULL ? graft_rewriter_producer (self, value, op_types)
                                                          : NULL;
}

const GraftTensor *
graft_rewriter_constant (GraftRewriter *self, const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
  GraftTensor *tensor;

  if (weight == NULL)
    return NULL;
  if (graft_rewriter_info (self, value)->tensor != NULL)
    tensor = graft_tensor_ref (graft_rewriter_info (self, value)->tensor);
  /* Data that cannot be read stays as it is, and the verification says why. */
  else if ((tensor = graft_weight_load (weight, NULL)) == NULL)
    return NULL;
  g_ptr_array_add (self->loaded, tensor);
  return tensor;
}

gboolean
graft_rewriter_uniform (const GraftRewriter *self, const GraftValue *value, double *number)
{
  const GraftTensor *tensor = graft_rewriter_info (self, value)->tensor;

  if (tensor == NULL || tensor->count == 0 || tensor->dtype == GRAFT_DTYPE_COMPLEX64
      || tensor->dtype == GRAFT_DTYPE_COMPLEX128 || !graft_value_is_stored (value))
    return FALSE;
  *number = graft_tensor_get_double (tensor, 0);
  for (gint64 i = 0; i < tensor->count; i++)
    if (graft_tensor_get_double (tensor, i) != *number)
      return FALSE;
  return TRUE;
}

int
graft_rewriter_read_ints (const GraftRewriter *self, const GraftNode *node, const char *name, guint index,
                          gint64 ints[2 * GRAFT_MAX_RANK])
{
  const GraftAttr *attr = name != NULL ? graft_node_find_attr (node, name) : NULL;
  const GraftValue *input = graft_node_get_input (node, index);
  const GraftTensor *tensor = graft_rewriter_info (self, input)->tensor;
  gint64 count = attr != NULL ? attr->count : input == NULL ? 0 : tensor != NULL ? tensor->count : -1;

  if (count > 2 * GRAFT_MAX_RANK)
    return -1;
  for (gint64 i = 0; i < count; i++)
    ints[i] = attr != NULL ? attr->ints[i] : graft_tensor_get_int (tensor, i);
  return (int) count;
}

int
graft_rewriter_read_permutation (const GraftRewriter *self, const GraftNode *node,
                                 gint64 order[2 * GRAFT_MAX_RANK])
{
  int rank = graft_rewriter_info (self, node->inputs[0])->rank;
  int count = graft_rewriter_read_ints (self, node, "perm", 1, order);

  if (count == 0)
    for (count = 0; count < rank; count++)
      order[count] = rank - 1 - count;
  for (int i = 0; i < count; i++)
    if (order[i] < 0 || order[i] >= count)
      return -1;
  return count > 0 ? count : -1;
}

guint32
graft_rewriter_reduced_axes (const GraftRewriter *self, const GraftNode *node)
{
  int rank = graft_rewriter_info (self, node->inputs[0])->rank;
  gint64 list[2 * GRAFT_MAX_RANK];
  guint32 axes = 0;

  for (int i = graft_rewriter_read_ints (self, node, "axes", 1, list); rank > 0 && i-- > 0;)
    axes |= 1U << (list[i] + rank) % rank;
  return axes;
}

gint64
graft_rewriter_count_bytes (const GraftInfo *info)
{
  GraftDim bytes =
      graft_dim_mul (graft_info_count (info), graft_dim_int ((gint64) graft_dtype_size (info->dtype)));

  return graft_dim_is_int (bytes) && info->dtype != GRAFT_DTYPE_UNKNOWN ? bytes.value : -1;
}

GraftValue *
graft_rewriter_add_weight (GraftRewriter *self, GraftNode *layer, const char *role, const GraftTensor *tensor)
{
  g_autofree char *wish = g_strconcat (graft_node_get_label (layer), "_", role, NULL);
  g_autofree char *name = graft_model_dup_unique_value_name (self->model, wish);
  GraftValue *value;

  graft_builder_at (self->b, layer);
  value = graft_add_tensor (self->b, tensor);
  graft_value_set_name (value, name);
  return value;
}

void
graft_rewriter_set_input (GraftNode *node, guint index, GraftValue *value)
{
  GraftValue *former = graft_node_get_input (node, index);

  graft_node_set_input (node, index, value);
  graft_build_prune (former);
}

gboolean
graft_rewriter_become (GraftNode *node, const char *op_type, guint n_inputs, GraftValue *const *inputs)
{
  g_autoptr (GPtrArray) former = g_ptr_array_new ();

  graft_node_collect_reads (node, former);
  while (node->n_attrs > 0)
    graft_node_remove_attr (node, node->attrs[0].name);
  graft_node_set_op (node, node->domain, op_type);
  graft_node_set_n_outputs (node, 1);
  graft_node_set_n_inputs (node, n_inputs);
  for (guint i = 0; i < n_inputs; i++)
    graft_node_set_input (node, i, inputs[i]);
  for (guint i = 0; i < former->len; i++)
    graft_build_prune (former->pdata[i]);
  return TRUE;
}

gboolean
graft_rewriter_become_constant (GraftRewriter *self, GraftNode *node, const GraftTensor *tensor)
{
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);
  g_autoptr (GraftInfo) info = tensor->count <= GRAFT_MAX_TRACKED_ELEMENTS
                                   ? graft_info_new_for_tensor (tensor)
                                   : graft_info_ref (graft_weight_get_info (weight));

  graft_rewriter_become (node, "Constant", 0, NULL);
  graft_node_set_weight (node, "value", weight);
  graft_shapes_set (self->shapes, node->outputs[0], info);
  return TRUE;
}

void
graft_rewriter_hand_over (GraftNode *node, GraftValue *result)
{
  graft_node_set_output (result->producer, result->producer_index, node->outputs[0]);
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] == result)
      graft_node_set_input (node, i, NULL);
  graft_node_set_output (node, 0, result);
  graft_build_prune (result);
}

/* An output keeps its name by taking over the node that gives @equal, or else through an Identity. */
static gboolean
replace_output (GraftRewriter *self, GraftValue *value, GraftValue *equal)
{
  GraftNode *node = value->producer;

  if (node == NULL)
    return FALSE;
  if (equal->producer != NULL && equal->graph == value->graph && !graft_value_is_output (equal))
    {
      g_autoptr (GraftInfo) info = graft_info_ref (graft_rewriter_info (self, equal));
      guint index = value->producer_index;

      graft_node_set_output (equal->producer, equal->producer_index, value);
      graft_value_replace_uses (equal, value);
      graft_shapes_set (self->shapes, value, info);
      graft_node_set_output (node, index, equal);
      graft_build_prune (equal);
      return TRUE;
    }
  if (node->n_outputs > 1 || graft_node_is_any (node, GRAFT_OPS ("Identity", "Constant")))
    return FALSE;
  return graft_rewriter_become (node, "Identity", GRAFT_VALUES (equal));
}

gboolean
graft_rewriter_replace (GraftRewriter *self, GraftValue *value, GraftValue *equal)
{
  if (value == equal || !graft_value_is_used (value))
    return FALSE;
  if (graft_value_is_output (value))
    return replace_output (self, value, equal);
  graft_value_replace_uses (value, equal);
  graft_build_prune (value);
  return TRUE;
}
