#include "layout/roles.h"

#include "ops/op.h"
#include "tensor/convert.h"

#define MAX_ARITHMETIC_ELEMENTS 32

static gboolean
is_initializer (const GraftValue *value)
{
  return value != NULL && value->producer == NULL
         && graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL
         && (value->graph->owner == NULL || graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL);
}

static gboolean
is_plain_constant (const GraftNode *node)
{
  return graft_node_is (node, "Constant") && node->n_inputs == 0 && node->n_attrs == 1
         && node->attrs[0].reference == NULL;
}

/* Exporters share equal weights through Identity nodes, which say nothing about the computation. */
static gboolean
can_fold (const GraftNode *node)
{
  const GraftValue *value = node->n_outputs == 1 ? node->outputs[0] : NULL;

  if (value == NULL || value->n_uses == 0)
    return FALSE;
  if (!is_plain_constant (node)
      && !(node->n_inputs == 1 && is_initializer (node->inputs[0]) && graft_node_is (node, "Identity")))
    return FALSE;
  for (guint i = 0; i < value->n_uses; i++)
    if (value->uses[i].node->graph == node->graph)
      return !graft_value_is_output (value);
  return FALSE;
}

gboolean
graft_roles_is_constant (const guint8 *roles, const GraftGraph *graph, const GraftValue *value)
{
  if (value->producer == NULL)
    return is_initializer (value);
  if (value->producer->graph != graph)
    return is_plain_constant (value->producer);
  return (roles[value->producer->id] & GRAFT_NODE_CONSTANT) != 0;
}

GraftNodeRoles
graft_roles_of_value (const guint8 *roles, const GraftGraph *graph, const GraftValue *value)
{
  return value != NULL && value->producer != NULL && value->producer->graph == graph
             ? roles[value->producer->id]
             : 0;
}

GraftCategory
graft_node_get_category (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  return schema != NULL ? schema->category : GRAFT_CATEGORY_OTHER;
}

gboolean
graft_node_measures (const GraftNode *node)
{
  const GraftOp *op = node->n_inputs == 1 ? graft_op_for_node (node) : NULL;

  return op != NULL && op->axes == GRAFT_AXES_MEASURE;
}

static gboolean
is_few (const GraftInfo *info)
{
  GraftDim count = graft_info_count (info);

  return info->rank <= 2 && graft_dim_is_int (count) && count.value <= MAX_ARITHMETIC_ELEMENTS;
}

/* A node with unknown outputs may be at fault, and so stays in sight. */
static gboolean
gives_tensors (const GraftNode *node, const GraftShapes *shapes)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] == NULL || graft_shapes_get (shapes, node->outputs[i])->rank < 0)
      return FALSE;
  return node->n_outputs > 0;
}

/* Whether it makes sizes, positions or a mask of what it reads, which are no weights. */
static gboolean
keeps_books (const GraftNode *node, const GraftShapes *shapes)
{
  if (node->n_inputs == 0 || graft_node_has_graphs (node) || !gives_tensors (node, shapes))
    return FALSE;
  switch (graft_node_get_category (node))
    {
    case GRAFT_CATEGORY_CONSTANT:
      return !graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_RANDOM);
    case GRAFT_CATEGORY_SHAPE:
    case GRAFT_CATEGORY_DATA:
    case GRAFT_CATEGORY_MATH:
    case GRAFT_CATEGORY_REDUCTION:
      return TRUE;
    default:
      return is_few (graft_shapes_get (shapes, node->outputs[0]))
             && !graft_dtype_is_float (graft_shapes_get (shapes, node->outputs[0])->dtype);
    }
}

static gboolean
may_be_weight (const GraftInfo *info)
{
  return info->dtype != GRAFT_DTYPE_INT64 && info->dtype != GRAFT_DTYPE_INT32
         && info->dtype != GRAFT_DTYPE_BOOL && !graft_dim_is (graft_info_count (info), 1);
}

static gboolean
is_quantiser (const GraftNode *node, const char *op_type, const guint8 *roles)
{
  if (node == NULL || strcmp (node->op_type, op_type) != 0 || graft_schema_for_node (node) == NULL
      || graft_node_get_input (node, 0) == NULL || node->n_outputs != 1 || node->outputs[0] == NULL
      || !graft_value_is_used (node->outputs[0]))
    return FALSE;
  for (guint i = 1; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_value_is_stored (node->inputs[i])
        && !graft_roles_is_constant (roles, node->graph, node->inputs[i]))
      return FALSE;
  return TRUE;
}

static gboolean
is_same_number (const GraftShapes *shapes, const GraftValue *a, const GraftValue *b)
{
  const GraftTensor *x = a != NULL ? graft_shapes_get (shapes, a)->tensor : NULL;
  const GraftTensor *y = b != NULL ? graft_shapes_get (shapes, b)->tensor : NULL;

  return a == b
         || (x != NULL && y != NULL && x->count == 1 && y->count == 1
             && graft_tensor_get_double (x, 0) == graft_tensor_get_double (y, 0));
}

/* With another scale the pair would change the numbers, and not just round them. */
static gboolean
undoes (const GraftNode *second, const GraftNode *first, const GraftShapes *shapes)
{
  return is_same_number (shapes, graft_node_get_input (first, 1), graft_node_get_input (second, 1))
         && is_same_number (shapes, graft_node_get_input (first, 2), graft_node_get_input (second, 2))
         && graft_node_get_int (first, "axis", 1) == graft_node_get_int (second, "axis", 1);
}

/* One label has to be true for all who read the edge. */
static gboolean
is_only_reader (const GraftNode *node, const GraftValue *value)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (value->uses[i].node != node && !graft_node_measures (value->uses[i].node))
      return FALSE;
  return !graft_value_is_output (value)
         && (value->producer == NULL || strcmp (value->producer->op_type, "DequantizeLinear") != 0);
}

static gboolean
starts_pair (const GraftNode *node, const guint8 *roles, const GraftShapes *shapes)
{
  gboolean of_constant;

  if (!is_quantiser (node, "QuantizeLinear", roles) || graft_value_is_output (node->outputs[0])
      || graft_shapes_get (shapes, node->outputs[0])->dtype == GRAFT_DTYPE_UNKNOWN)
    return FALSE;
  of_constant = graft_roles_is_constant (roles, node->graph, node->inputs[0]);
  for (guint i = 0; i < node->outputs[0]->n_uses; i++)
    {
      const GraftUse *use = &node->outputs[0]->uses[i];

      if (use->index != 0 || use->node->graph != node->graph
          || !is_quantiser (use->node, "DequantizeLinear", roles) || !undoes (use->node, node, shapes)
          || (of_constant && graft_value_is_output (use->node->outputs[0])))
        return FALSE;
    }
  return of_constant || is_only_reader (node, node->inputs[0]);
}

static gboolean
folds_as_quantiser (const GraftNode *node, const guint8 *roles, const GraftShapes *shapes)
{
  if (!is_quantiser (node, "DequantizeLinear", roles))
    return starts_pair (node, roles, shapes);
  return (graft_roles_is_constant (roles, node->graph, node->inputs[0])
          && !graft_value_is_output (node->outputs[0]))
         || ((graft_roles_of_value (roles, node->graph, node->inputs[0]) & GRAFT_NODE_QUANTISER)
             && strcmp (node->inputs[0]->producer->op_type, "QuantizeLinear") == 0);
}

static GraftNodeRoles
find_roles (const GraftNode *node, const GPtrArray *reads, const guint8 *roles, const GraftShapes *shapes)
{
  GraftNodeRoles quantiser, source = GRAFT_NODE_STATIC;
  gboolean only_numbers = TRUE;

  if (can_fold (node))
    return GRAFT_NODE_CONSTANT;
  if (graft_node_measures (node))
    return gives_tensors (node, shapes) && is_few (graft_shapes_get (shapes, node->outputs[0]))
               ? GRAFT_NODE_ARITHMETIC
               : 0;
  quantiser = folds_as_quantiser (node, roles, shapes) ? GRAFT_NODE_QUANTISER : 0;
  for (guint i = 0; i < reads->len; i++)
    {
      const GraftValue *value = reads->pdata[i];
      GraftNodeRoles read = graft_roles_of_value (roles, node->graph, value);

      if (graft_roles_is_constant (roles, node->graph, value))
        {
          only_numbers &= !may_be_weight (graft_shapes_get (shapes, value));
          continue;
        }
      if (value->producer == NULL || value->producer->graph != node->graph || (read & GRAFT_NODE_DATA))
        return GRAFT_NODE_DATA | quantiser;
      source &= read;
      only_numbers &= (read & GRAFT_NODE_ARITHMETIC) != 0;
    }
  if (quantiser != 0)
    return source | quantiser;
  return source | (only_numbers && keeps_books (node, shapes) ? GRAFT_NODE_ARITHMETIC : 0);
}

guint8 *
graft_roles_new (const GraftGraph *graph, const GraftId *order, const GraftShapes *shapes)
{
  guint8 *roles = g_new0 (guint8, graft_model_node_id_limit (graph->model));
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (graph->model, order[i]);

      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (node, reads);
      roles[node->id] = find_roles (node, reads, roles, shapes);
    }
  return roles;
}

static gboolean
has_only_readers (const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (graft_value_is_output (node->outputs[i]) || node->outputs[i]->n_uses == 0)
      return FALSE;
  return TRUE;
}

/* Shows @start and the plumbing of its kind that lies upstream, or else downstream. */
static void
show_chain (guint8 *roles, const GraftNode *start, gboolean upstream)
{
  GraftNodeRoles wanted = (roles[start->id] & GRAFT_NODE_PLUMBING) | GRAFT_NODE_HIDDEN;
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_add (pending, (gpointer) start);
  while (pending->len > 0)
    {
      const GraftNode *node = g_ptr_array_steal_index_fast (pending, pending->len - 1);

      if (node == NULL || node->graph != start->graph
          || (node != start && (roles[node->id] & wanted) != wanted))
        continue;
      roles[node->id] &= ~GRAFT_NODE_HIDDEN;
      for (guint i = 0; upstream && i < node->n_inputs; i++)
        g_ptr_array_add (pending, node->inputs[i] != NULL ? node->inputs[i]->producer : NULL);
      for (guint i = 0; !upstream && i < node->n_outputs; i++)
        for (guint j = 0; j < node->outputs[i]->n_uses; j++)
          g_ptr_array_add (pending, node->outputs[i]->uses[j].node);
    }
}

void
graft_roles_hide (guint8 *roles, const GraftGraph *graph, const GraftId *order, GraftNodeRoles kinds,
                  const GArray *spared)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if ((roles[order[i]] & kinds)
        && ((roles[order[i]] & GRAFT_NODE_QUANTISER)
            || has_only_readers (graft_model_get_node (graph->model, order[i]))))
      roles[order[i]] |= GRAFT_NODE_HIDDEN;
  for (guint i = 0; spared != NULL && i < spared->len; i++)
    {
      const GraftNode *node = graft_model_get_node (graph->model, g_array_index (spared, GraftId, i));

      if (node == NULL || !(roles[node->id] & GRAFT_NODE_HIDDEN))
        continue;
      /* A pair shows as a whole. */
      if (roles[node->id] & graft_roles_of_value (roles, graph, graft_node_get_input (node, 0))
          & GRAFT_NODE_QUANTISER)
        node = node->inputs[0]->producer;
      show_chain (roles, node, TRUE);
      show_chain (roles, node, FALSE);
    }
}
