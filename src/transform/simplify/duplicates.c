/* Merges nodes that compute the same, and values that hold the same. */
#include "transform/simplify/rules.h"

#define HASH_START 0xcbf29ce484222325U

static guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

static guint64
mix_bytes (guint64 hash, gconstpointer data, gsize size)
{
  for (gsize at = 0; at < size; at += sizeof hash)
    {
      guint64 word = 0;

      memcpy (&word, (const guint8 *) data + at, MIN (sizeof word, size - at));
      hash = mix (hash, word);
    }
  return hash;
}

/* Nodes */

static gboolean
is_commutative (const GraftNode *node)
{
  return node->n_inputs == 2 && graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_COMMUTATIVE);
}

/* The size of an attribute's list, where it is plain numbers. */
static gsize
count_number_bytes (const GraftAttr *attr)
{
  if (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS)
    return attr->count * sizeof (gint64);
  return attr->type == GRAFT_ATTR_FLOAT || attr->type == GRAFT_ATTR_FLOATS ? attr->count * sizeof (float) : 0;
}

static guint64
hash_node (const GraftNode *node)
{
  guint64 hash = g_str_hash (node->op_type);

  for (guint i = 0; i < node->n_inputs; i++)
    hash += mix (mix (HASH_START, is_commutative (node) ? 0 : i),
                 node->inputs[i] != NULL ? node->inputs[i]->id : 0);
  for (guint i = 0; i < node->n_attrs; i++)
    hash += mix_bytes (g_str_hash (node->attrs[i].name), node->attrs[i].data,
                       count_number_bytes (&node->attrs[i]));
  return hash;
}

static gboolean
same_weight (const GraftWeight *a, const GraftWeight *b)
{
  g_autoptr (GraftTensor) first = graft_weight_load (a, NULL);
  g_autoptr (GraftTensor) second = first != NULL ? graft_weight_load (b, NULL) : NULL;

  return second != NULL && graft_tensor_equal (first, second);
}

static gboolean
same_attr (const GraftAttr *a, const GraftAttr *b)
{
  gboolean strings = a->type == GRAFT_ATTR_STRING || a->type == GRAFT_ATTR_STRINGS;

  if (b == NULL || a->type != b->type || a->count != b->count)
    return FALSE;
  if (count_number_bytes (a) > 0)
    return memcmp (a->data, b->data, count_number_bytes (a)) == 0;
  for (guint i = 0; i < a->count; i++)
    if (strings ? !g_str_equal (a->strings[i], b->strings[i])
                : !graft_attr_has_weights (a) || !same_weight (a->weights[i], b->weights[i]))
      return FALSE;
  return TRUE;
}

static gboolean
same_inputs (const GraftNode *a, const GraftNode *b)
{
  if (is_commutative (a) && a->inputs[0] == b->inputs[1] && a->inputs[1] == b->inputs[0])
    return TRUE;
  return memcmp (a->inputs, b->inputs, a->n_inputs * sizeof *a->inputs) == 0;
}

static gboolean
can_stand_in (const GraftNode *earlier, const GraftNode *node)
{
  if (earlier == node || !graft_node_is (earlier, node->op_type) || earlier->graph == NULL
      || earlier->n_inputs != node->n_inputs || earlier->n_outputs != node->n_outputs
      || earlier->n_attrs != node->n_attrs || !same_inputs (earlier, node))
    return FALSE;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && earlier->outputs[i] == NULL)
      return FALSE;
  for (guint i = 0; i < node->n_attrs; i++)
    if (!same_attr (&node->attrs[i], graft_node_find_attr (earlier, node->attrs[i].name)))
      return FALSE;
  return TRUE;
}

/* Runtimes fuse a layer with the quantisers around it, and need a pair of its own for each. */
static gboolean
belongs_to_quantised_layer (const GraftNode *node)
{
  const GraftValue *result = graft_node_get_output (node, 0);

  for (guint i = 0; result != NULL && i < result->n_uses; i++)
    if (result->uses[i].index == 0 && graft_node_has_axes (result->uses[i].node, GRAFT_AXES_QUANTIZE))
      return TRUE;
  return graft_node_has_axes (node, GRAFT_AXES_QUANTIZE);
}

gboolean
graft_merge_duplicate_node (GraftRewriter *self, GraftNode *node)
{
  const GraftOp *op = graft_op_find ("", node->op_type);
  gboolean modified = FALSE;
  const GraftNode *earlier;
  gpointer key;

  if (node->n_inputs == 0 || op == NULL || (op->flags & GRAFT_OP_RANDOM) != 0 || graft_node_has_graphs (node)
      || graft_node_is (node, "Identity"))
    return FALSE;
  if (belongs_to_quantised_layer (node))
    return FALSE;
  key = GSIZE_TO_POINTER (hash_node (node));
  earlier = g_hash_table_lookup (self->seen_nodes, key);
  if (!can_stand_in (earlier, node))
    {
      g_hash_table_insert (self->seen_nodes, key, node);
      return FALSE;
    }

  /* The node loses its outputs once the last one is unused. */
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      modified |= graft_rewriter_replace (self, node->outputs[i], earlier->outputs[i]);
  return modified;
}

/* Contents */

static guint64
hash_tensor (const GraftTensor *tensor)
{
  guint64 hash =
      mix_bytes (mix (HASH_START, tensor->dtype), tensor->shape, tensor->rank * sizeof *tensor->shape);

  return tensor->dtype != GRAFT_DTYPE_STRING ? mix_bytes (hash, tensor->data, graft_tensor_byte_size (tensor))
                                             : hash;
}

/* Reads a large weight once, whatever the number of rounds. Returns: 0 if it cannot be read */
static gsize
hash_weight (GraftRewriter *self, GraftWeight *weight)
{
  gpointer hash = NULL;

  if (!g_hash_table_lookup_extended (self->fingerprints, weight, NULL, &hash))
    {
      g_autoptr (GraftTensor) tensor =
          graft_weight_is_sparse (weight) ? NULL : graft_weight_load (weight, NULL);

      hash = GSIZE_TO_POINTER (tensor != NULL ? hash_tensor (tensor) : 0);
      g_hash_table_insert (self->fingerprints, graft_weight_ref (weight), hash);
    }
  return GPOINTER_TO_SIZE (hash);
}

/* Returns: 0 unless @value is a constant or has every element as an expression */
static gsize
hash_contents (GraftRewriter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_rewriter_info (self, value);
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);
  guint64 hash = mix (mix (HASH_START, info->dtype), info->rank);

  if (weight != NULL)
    return info->tensor != NULL ? hash_tensor (info->tensor) : hash_weight (self, weight);
  /* Floats of equal sizes may still have been rounded differently on the way. */
  if (info->elements == NULL || graft_dtype_is_float (info->dtype))
    return 0;
  for (gint64 i = graft_info_count (info).value; i-- > 0;)
    {
      if (graft_dim_is_unknown (info->elements[i]))
        return 0;
      hash = mix (hash, info->elements[i].value + GPOINTER_TO_SIZE (info->elements[i].expr));
    }
  return mix_bytes (hash, info->dims, info->rank * sizeof *info->dims);
}

static gboolean
same_contents (GraftRewriter *self, const GraftValue *a, const GraftValue *b)
{
  const GraftInfo *first = graft_rewriter_info (self, a);
  const GraftInfo *second = graft_rewriter_info (self, b);
  const GraftTensor *data, *other;

  if (first->elements != NULL && second->elements != NULL)
    {
      gboolean same = first->dtype == second->dtype && graft_rewriter_same_shape (self, a, b);

      for (gint64 i = graft_info_count (first).value; same && i-- > 0;)
        same = graft_dim_same (first->elements[i], second->elements[i]);
      return same;
    }
  data = graft_rewriter_constant (self, a);
  other = graft_rewriter_constant (self, b);
  return data != NULL && other != NULL && graft_tensor_equal (data, other);
}

static gboolean
merge_value (GraftRewriter *self, GraftValue *value)
{
  gsize hash = hash_contents (self, value);
  GraftValue *earlier = hash != 0 ? g_hash_table_lookup (self->seen_contents, GSIZE_TO_POINTER (hash)) : NULL;

  if (earlier != NULL && earlier != value && graft_value_is_defined (earlier)
      && same_contents (self, earlier, value))
    return !graft_value_is_output (value) && graft_rewriter_replace (self, value, earlier);
  if (hash != 0)
    g_hash_table_insert (self->seen_contents, GSIZE_TO_POINTER (hash), value);
  return FALSE;
}

gboolean
graft_merge_equal_contents (GraftRewriter *self, GraftNode *node)
{
  return node->n_outputs == 1 && merge_value (self, node->outputs[0]);
}

gboolean
graft_merge_initializers (GraftRewriter *self, GraftGraph *graph)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_copy (graph->entries[GRAFT_ROLE_INITIALIZER], NULL, NULL);
  gboolean modified = FALSE;

  for (guint i = 0; i < entries->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      modified |= merge_value (self, ((GraftEntry *) entries->pdata[i])->value);
      g_ptr_array_set_size (self->loaded, 0);
    }
  return modified;
}
