/* Which values of another model a value may stand for, when one of the two is quantised, narrowed or fused.
 */
#include "compare/reference-private.h"
#include "ops/op.h"
#include "tensor/convert.h"

#include <string.h>

/* A layer may have taken in the norm and the activation after it. */
#define MAX_FUSED 2
/* What ONNX Runtime's quantiser appends to the name of a value that it replaces. */
#define QUANTIZED_SUFFIX "_quantized"
/* A wide model's masks are this low, and converters raise them to what narrow floats can hold. */
#define WIDE_MASK (-1e9)
#define NARROW_MASK (-9900)

static gboolean
has_namesake_output (const GraftGraph *graph, const GraftValue *output)
{
  const GraftValue *namesake = graft_graph_find_local (graph, output->name);

  return namesake != NULL && graft_value_is_output (namesake);
}

/* An output is held against the output of its name, even if a node was put in before it. */
static const GraftValue *
find_output (const GraftGraph *other, const GraftValue *value)
{
  guint count = graft_graph_count (value->graph, GRAFT_ROLE_OUTPUT);

  if (has_namesake_output (other, value))
    return graft_graph_find_local (other, value->name);
  for (guint i = 0; count == graft_graph_count (other, GRAFT_ROLE_OUTPUT) && i < count; i++)
    {
      const GraftValue *twin = graft_graph_get_entry (other, GRAFT_ROLE_OUTPUT, i)->value;

      if (graft_graph_get_entry (value->graph, GRAFT_ROLE_OUTPUT, i)->value == value
          && !has_namesake_output (value->graph, twin))
        return twin;
    }
  return NULL;
}

const GraftValue *
graft_reference_find_port (const GraftReference *reference, const GraftValue *value)
{
  const GraftGraph *other = reference->model->graph;
  const GraftValue *twin = graft_value_is_output (value) ? find_output (other, value) : NULL;

  if (twin == NULL)
    twin = graft_pairing_get_value (reference->diff->pairing, value);
  return twin != NULL && twin->graph == other ? twin : NULL;
}

static void
add_twin (const GraftReference *reference, const GraftValue *twin, GPtrArray *twins)
{
  if (twin != NULL && twin->graph == reference->model->graph && !g_ptr_array_find (twins, twin, NULL)
      && (graft_results_get_summary (reference->other, twin->id) != NULL || graft_value_is_stored (twin)))
    g_ptr_array_add (twins, (gpointer) twin);
}

/* Also adds what comes of @twin through nodes that this model lacks. */
static void
add_with_fused (const GraftReference *reference, const GraftValue *twin, GPtrArray *twins)
{
  add_twin (reference, twin, twins);
  for (int step = 0; step < MAX_FUSED && twin != NULL && twin->n_uses == 1; step++)
    {
      const GraftNode *reader = twin->uses[0].node;
      const GraftOp *op = graft_op_for_node (reader);

      if (graft_pairing_get_node (reference->diff->pairing, reader) != NULL
          || !(graft_op_is_elementwise (op) || (op != NULL && op->axes == GRAFT_AXES_PER_CHANNEL)))
        break;
      twin = graft_node_get_output (reader, 0);
      add_twin (reference, twin, twins);
    }
}

/* A weight that is dequantised or widened stands for the one that its reader's twin has there. */
static void
add_weights (const GraftReference *reference, const GraftValue *value, GPtrArray *twins)
{
  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftNode *reader = graft_pairing_get_node (reference->diff->pairing, value->uses[i].node);

      if (reader != NULL && g_str_equal (reader->op_type, value->uses[i].node->op_type))
        add_twin (reference, graft_node_get_input (reader, value->uses[i].index), twins);
    }
}

static const GraftValue *
find_namesake (const GraftReference *reference, const GraftValue *value)
{
  g_autofree char *plain = g_str_has_suffix (value->name, QUANTIZED_SUFFIX)
                               ? g_strndup (value->name, strlen (value->name) - strlen (QUANTIZED_SUFFIX))
                               : NULL;
  const GraftValue *namesake = graft_graph_find_local (reference->model->graph, value->name);

  return namesake != NULL || plain == NULL ? namesake
                                           : graft_graph_find_local (reference->model->graph, plain);
}

void
graft_reference_collect_twins (const GraftReference *reference, const GraftValue *value, GPtrArray *twins)
{
  const GraftNode *node = value->producer;
  const GraftValue *input = node != NULL ? graft_node_get_input (node, 0) : NULL;

  if (graft_value_is_output (value))
    add_twin (reference, graft_reference_find_port (reference, value), twins);
  if (twins->len > 0 || graft_value_is_stored (value))
    return;
  add_with_fused (reference, graft_pairing_get_value (reference->diff->pairing, value), twins);
  add_twin (reference, find_namesake (reference, value), twins);
  if (input == NULL
      || !(graft_node_quantizes (node) || graft_node_dequantizes (node) || graft_node_is (node, "Cast")))
    return;

  if (input->producer == NULL && !graft_value_is_stored (input))
    add_twin (reference, graft_reference_find_port (reference, input), twins);
  else if (!graft_value_is_stored (input))
    add_with_fused (reference, reference->counterparts[input->id].twin, twins);
  if (graft_value_is_stored (input) || reference->counterparts[input->id].twin != NULL)
    add_twin (reference, find_namesake (reference, input), twins);
  if (graft_value_is_stored (input))
    add_weights (reference, value, twins);
}

static void
replace (GraftInfo **data, GraftInfo *with)
{
  if (with == NULL)
    return;
  graft_info_unref (*data);
  *data = with;
}

/* Returns: (nullable): @got with the masks of @want, if that has any */
static GraftInfo *
level_masks (const GraftTensor *got, const GraftTensor *want)
{
  g_autoptr (GraftTensor) levelled = NULL;

  if (got->dtype != GRAFT_DTYPE_FLOAT16 || want->dtype != GRAFT_DTYPE_FLOAT32 || got->count != want->count)
    return NULL;
  for (gint64 i = 0; i < got->count; i++)
    {
      float wanted = ((const float *) want->data)[i];

      if (!(wanted <= WIDE_MASK && graft_tensor_get_double (got, i) <= NARROW_MASK))
        continue;
      if (levelled == NULL && (levelled = graft_tensor_convert (got, GRAFT_DTYPE_FLOAT32, NULL)) == NULL)
        return NULL;
      ((float *) levelled->data)[i] = wanted;
    }
  return levelled != NULL ? graft_info_new_for_tensor (levelled) : NULL;
}

gboolean
graft_twins_prepare (const GraftValue *value, GraftInfo **got, const GraftValue *twin, GraftInfo **want)
{
  replace (got, graft_value_dequantize (value, *got));
  replace (want, graft_value_dequantize (twin, *want));
  if ((*got)->tensor != NULL && (*want)->tensor != NULL)
    replace (got, level_masks ((*got)->tensor, (*want)->tensor));
  return graft_dtype_is_float ((*got)->dtype) == graft_dtype_is_float ((*want)->dtype);
}
