/* Which inputs and outputs of a node change type with it, read from its schema. */
#include "transform/precision/plan.h"

#include "edit/delete.h"
#include "ops/schema/schema.h"
#include "transform/precision/precision.h"

#define BIT(dtype) (1U << (dtype))

static GraftDType
get_dtype (const GraftPrecisionPlan *plan, const GraftValue *value)
{
  return graft_shapes_get (plan->shapes, value)->dtype;
}

static gboolean
converts_type (const GraftPrecisionPlan *plan, GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_FLOAT32 || dtype == GRAFT_DTYPE_FLOAT16 || dtype == GRAFT_DTYPE_BFLOAT16
         || (dtype == GRAFT_DTYPE_FLOAT64 && plan->takes_doubles);
}

gboolean
graft_precision_converts (const GraftPrecisionPlan *plan, const GraftValue *value)
{
  return value != NULL && graft_shapes_get (plan->shapes, value)->kind == GRAFT_KIND_TENSOR
         && converts_type (plan, get_dtype (plan, value));
}

const char *
graft_node_find_type_attr (const GraftNode *node)
{
  static const char *const names[] = { "to", "dtype", "output_dtype", "output_datatype" };
  const GraftSchema *schema = graft_schema_for_node (node);

  for (guint i = 0; schema != NULL && i < G_N_ELEMENTS (names); i++)
    if (graft_schema_find_attr (schema, names[i]) != NULL
        && graft_schema_find_attr (schema, names[i])->type == GRAFT_ATTR_INT)
      return names[i];
  return NULL;
}

gboolean
graft_precision_is_float_cast (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  return graft_node_is (node, "Cast") && graft_precision_converts (plan, graft_node_get_input (node, 0))
         && graft_precision_converts (plan, graft_node_get_output (node, 0));
}

gboolean
graft_precision_decides (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  if (graft_node_is (node, "Cast") && graft_node_get_output (node, 0) != NULL)
    return graft_precision_converts (plan, graft_node_get_input (node, 0))
           && !graft_dtype_is_float (get_dtype (plan, node->outputs[0]));
  return graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_STEPS);
}

gboolean
graft_node_is_weighted_layer (const GraftNode *node, const GraftShapes *shapes)
{
  int index = graft_op_find_input (graft_op_for_node (node), GRAFT_INPUT_WEIGHTS);
  const GraftValue *weights = index >= 0 ? graft_node_get_input (node, index) : NULL;
  const GraftInfo *type = weights != NULL ? graft_shapes_get (shapes, weights) : graft_info_unknown ();
  guint n_long_axes = 0;

  for (int axis = 0; axis < type->rank; axis++)
    n_long_axes += !graft_dim_is (type->dims[axis], 1);
  return n_long_axes >= 2 && graft_edit_is_constant (weights);
}

static gboolean
is_pinned (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  return plan->sites[node->id].reason >= GRAFT_WIDE_UNKNOWN
         && plan->sites[node->id].reason <= GRAFT_WIDE_OWN_TYPE;
}

static gboolean
reads_no_element (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  return op != NULL && op->axes == GRAFT_AXES_MEASURE;
}

static gboolean
same_variable (const GraftParamSchema *a, const GraftParamSchema *b)
{
  return a != NULL && b != NULL && g_strcmp0 (a->type_name, b->type_name) == 0;
}

/* Settings with a type of their own, such as the scales of a Resize, keep it. */
static gboolean
input_follows (const GraftPrecisionPlan *plan, const GraftNode *node, guint index)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftParamSchema *param = graft_schema_get_input (schema, index);

  if (param == NULL || !graft_precision_converts (plan, node->inputs[index])
      || !(param->tensor_dtypes & BIT (GRAFT_DTYPE_FLOAT32)))
    return FALSE;
  if (same_variable (param, graft_schema_get_input (schema, 0))
      || same_variable (param, graft_schema_get_output (schema, 0))
      || get_dtype (plan, node->inputs[index]) != GRAFT_DTYPE_FLOAT32)
    return TRUE;
  return (param->tensor_dtypes & BIT (plan->narrow))
         && graft_op_get_input_trait (graft_op_for_node (node), index)->role != GRAFT_INPUT_SETTING;
}

static gboolean
output_follows (const GraftPrecisionPlan *plan, const GraftNode *node, guint index)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  if (!graft_precision_converts (plan, node->outputs[index]))
    return FALSE;
  if (graft_node_has_graphs (node)
      || (index == 0
          && (graft_node_find_type_attr (node) != NULL || graft_node_is (node, "ConstantOfShape"))))
    return TRUE;
  for (guint i = 0; i < node->n_inputs; i++)
    if (same_variable (graft_schema_get_input (schema, i), graft_schema_get_output (schema, index))
        && input_follows (plan, node, i))
      return TRUE;
  return FALSE;
}

static void
collect_ends (const GraftNode *node, GPtrArray *values)
{
  for (guint i = 0; i < node->n_inputs + node->n_outputs; i++)
    {
      GraftValue *value = i < node->n_inputs ? node->inputs[i] : node->outputs[i - node->n_inputs];

      if (value != NULL)
        g_ptr_array_add (values, value);
    }
}

static GraftWideReason
find_pin (const GraftPrecisionPlan *plan, const GraftNode *node, const GPtrArray *ends)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftOp *op = graft_op_for_node (node);
  const GraftParamSchema *result = schema != NULL ? graft_schema_get_output (schema, 0) : NULL;

  if (result == NULL || graft_model_find_function (plan->model, node) != NULL
      || (graft_node_has_graphs (node) && op == NULL))
    return GRAFT_WIDE_UNKNOWN;
  for (guint i = 0; i < ends->len; i++)
    {
      const GraftInfo *type = graft_shapes_get (plan->shapes, ends->pdata[i]);

      if (type->kind != GRAFT_KIND_TENSOR || type->dtype == GRAFT_DTYPE_UNKNOWN)
        return type->kind > GRAFT_KIND_TENSOR ? GRAFT_WIDE_CONTAINER : GRAFT_WIDE_UNKNOWN;
    }

  if (graft_node_is (node, "BitCast"))
    return GRAFT_WIDE_OWN_TYPE;
  /* Another type would draw other numbers, or dequantize to other ones. */
  if (plan->narrow != GRAFT_DTYPE_FLOAT32 && graft_precision_converts (plan, graft_node_get_output (node, 0))
      && op != NULL
      && (op->axes == GRAFT_AXES_QUANTIZE
          || (graft_op_has_flag (op, GRAFT_OP_RANDOM) && !graft_node_is (node, "Dropout"))))
    return GRAFT_WIDE_OWN_TYPE;
  /* Nothing tells what else decides the type of its result. */
  if (graft_precision_converts (plan, graft_node_get_output (node, 0)) && !output_follows (plan, node, 0)
      && (result->tensor_dtypes & BIT (GRAFT_DTYPE_FLOAT16)))
    return GRAFT_WIDE_OWN_TYPE;
  return GRAFT_NARROW;
}

static gboolean
has_narrow_form (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  guint32 allowed = G_MAXUINT32;

  for (guint i = 0; i < node->n_inputs; i++)
    if (input_follows (plan, node, i))
      allowed &= graft_schema_get_input (schema, i)->tensor_dtypes;
  for (guint i = 0; i < node->n_outputs; i++)
    if (graft_schema_get_output (schema, i) != NULL && output_follows (plan, node, i))
      allowed &= graft_schema_get_output (schema, i)->tensor_dtypes;
  return (allowed & BIT (plan->narrow)) != 0;
}

static void
add_node (GraftPrecisionPlan *plan, GraftNode *node)
{
  GraftSite *site = &plan->sites[node->id];
  g_autoptr (GPtrArray) ends = g_ptr_array_new ();

  collect_ends (node, ends);
  for (guint i = 0; i < ends->len; i++)
    site->has_floats |= graft_precision_converts (plan, ends->pdata[i]);
  site->has_floats &= !graft_node_is (node, "Constant") && !reads_no_element (node);

  /* Its graphs may still take or give floats, which then stay. */
  site->reason = site->has_floats ? find_pin (plan, node, ends) : GRAFT_WIDE_UNKNOWN;
  if (site->reason == GRAFT_NARROW && !has_narrow_form (plan, node))
    site->reason = GRAFT_WIDE_NO_FORM;
  if (site->has_floats)
    g_ptr_array_add (plan->nodes, node);
}

GraftPrecisionPlan *
graft_precision_plan_new (const GraftModel *model, const GraftShapes *shapes, GraftDType narrow)
{
  GraftPrecisionPlan *plan = g_new (GraftPrecisionPlan, 1);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  *plan =
      (GraftPrecisionPlan){ model,
                            shapes,
                            narrow,
                            .takes_doubles = graft_model_get_precision (model, shapes) == GRAFT_DTYPE_FLOAT64,
                            .nodes = g_ptr_array_new (),
                            .sites = g_new0 (GraftSite, graft_model_node_id_limit (model)),
                            .ranges = g_new0 (GraftRange, graft_model_value_id_limit (model)) };
  for (guint i = 0; i < graphs->len && graft_graph_get_function (graphs->pdata[i]) == NULL; i++)
    {
      g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graphs->pdata[i], NULL);

      for (guint k = 0; k < sorted->len; k++)
        add_node (plan, sorted->pdata[k]);
    }
  return plan;
}

void
graft_precision_plan_free (GraftPrecisionPlan *plan)
{
  g_ptr_array_unref (plan->nodes);
  g_free (plan->sites);
  g_free (plan->ranges);
  g_free (plan);
}

void
graft_precision_keep_wide (GraftPrecisionPlan *plan, const GraftNode *node, GraftWideReason reason)
{
  GraftSite *site = node != NULL ? &plan->sites[node->id] : NULL;

  if (site != NULL && site->released == GRAFT_NARROW
      && (site->reason == GRAFT_NARROW || site->reason == GRAFT_WIDE_FOR_CASTS))
    site->reason = reason;
}

GraftDType
graft_precision_get_type (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  return plan->sites[node->id].reason == GRAFT_NARROW ? plan->narrow : GRAFT_DTYPE_FLOAT32;
}

/* With --interface too, an end of the model stays wide if its numbers need that. */
static gboolean
needs_range (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  GraftWideReason reason = node != NULL ? plan->sites[node->id].reason : GRAFT_NARROW;

  return reason == GRAFT_WIDE_OVERFLOW || reason == GRAFT_WIDE_MASK || reason == GRAFT_WIDE_ASKED;
}

static GraftPort
get_inner_end (const GraftPrecisionPlan *plan, const GraftGraph *graph, const GraftValue *value)
{
  return is_pinned (plan, graph->owner) ? (GraftPort){ NULL, get_dtype (plan, value) }
                                        : (GraftPort){ graph->owner };
}

GraftPort
graft_precision_get_source (const GraftPrecisionPlan *plan, const GraftValue *value)
{
  const GraftNode *node = value->producer;
  gboolean is_wide = value->n_uses > 0;

  if (node != NULL && !is_pinned (plan, node) && output_follows (plan, node, value->producer_index))
    return (GraftPort){ node };
  if (node == NULL && value->graph->owner != NULL)
    return get_inner_end (plan, value->graph, value);
  if (node != NULL || !plan->changes_inputs)
    return (GraftPort){ NULL, get_dtype (plan, value) };

  for (guint i = 0; i < value->n_uses; i++)
    is_wide &= needs_range (plan, value->uses[i].node);
  return (GraftPort){ NULL, is_wide ? GRAFT_DTYPE_FLOAT32 : plan->narrow };
}

GraftPort
graft_precision_get_reader (const GraftPrecisionPlan *plan, const GraftUse *use)
{
  if (reads_no_element (use->node))
    return (GraftPort){ NULL };
  if (!is_pinned (plan, use->node) && input_follows (plan, use->node, use->index))
    return (GraftPort){ use->node };
  return (GraftPort){ NULL, get_dtype (plan, use->node->inputs[use->index]) };
}

GraftPort
graft_precision_get_result (const GraftPrecisionPlan *plan, const GraftEntry *output)
{
  const GraftValue *value = output->value;

  if (output->graph->owner != NULL)
    return get_inner_end (plan, output->graph, value);
  if (value->producer == NULL && !graft_value_is_stored (value))
    return graft_precision_get_source (plan, value);
  if (!plan->changes_outputs)
    return (GraftPort){ NULL, get_dtype (plan, value) };
  return (GraftPort){ NULL, needs_range (plan, value->producer) ? GRAFT_DTYPE_FLOAT32 : plan->narrow };
}

GraftDType
graft_model_get_precision (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  guint64 votes[GRAFT_N_DTYPES] = { 0 };
  GraftDType best = GRAFT_DTYPE_UNKNOWN;

  /* Other nodes decide only where there are no layers. */
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_node_get_output (node, 0) != NULL && !graft_node_is (node, "Cast"))
        votes[graft_shapes_get (shapes, node->outputs[0])->dtype] +=
            graft_node_is_weighted_layer (node, shapes) ? graft_model_node_id_limit (model) : 1;

  for (GraftDType dtype = 1; dtype < GRAFT_N_DTYPES; dtype++)
    if (graft_dtype_is_float (dtype) && graft_dtype_bits (dtype) >= 16
        && votes[dtype] > (best != 0 ? votes[best] : 0))
      best = dtype;
  return best;
}
