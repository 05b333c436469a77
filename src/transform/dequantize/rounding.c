/* Takes out pairs of QuantizeLinear and DequantizeLinear, and with them the rounding. */
#include "batch/signature.h"
#include "ops/op.h"
#include "tensor/convert.h"
#include "transform/dequantize/parts.h"

#include <math.h>

#define MAX_STEPS 8

/* Whether @node gives the same for floats as for their codes, since it picks among input 0 alone. */
static gboolean
only_moves (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  for (guint i = 1; i < node->n_inputs; i++)
    if (graft_op_get_input_trait (op, i)->role == GRAFT_INPUT_MOVED)
      return FALSE;
  return graft_node_is (node, "MaxPool") || graft_node_is (node, "Resize")
         || (graft_op_get_input_trait (op, 0)->role == GRAFT_INPUT_MOVED && op->axes != GRAFT_AXES_PAD);
}

static guint
count_moved_outputs (const GraftNode *node)
{
  return graft_node_is (node, "MaxPool") ? MIN (node->n_outputs, 1) : node->n_outputs;
}

static void
collect_layers (const GraftValue *value, int steps, GPtrArray *layers)
{
  for (guint i = 0; value != NULL && i < value->n_uses; i++)
    {
      GraftNode *reader = value->uses[i].node;

      if (graft_node_is_integer_layer (reader) && !g_ptr_array_find (layers, reader, NULL))
        g_ptr_array_add (layers, reader);
      for (guint k = 0;
           steps > 0 && value->uses[i].index == 0 && only_moves (reader) && k < count_moved_outputs (reader);
           k++)
        collect_layers (reader->outputs[k], steps - 1, layers);
    }
}

void
graft_value_collect_integer_layers (const GraftValue *value, GPtrArray *layers)
{
  collect_layers (value, MAX_STEPS, layers);
}

/* Whether a pair undoes itself */

static gboolean
is_zero_or_omitted (const GraftValue *value, const GraftTensor *data)
{
  for (gint64 i = 0; data != NULL && i < data->count; i++)
    if (graft_tensor_get_double (data, i) != 0)
      return FALSE;
  return value == NULL || data != NULL;
}

static gboolean
same_parameter (const GraftValue *a, const GraftValue *b)
{
  g_autoptr (GraftTensor) first = graft_value_load_stored (a), second = graft_value_load_stored (b);

  if (a == b || (is_zero_or_omitted (a, first) && is_zero_or_omitted (b, second)))
    return TRUE;
  if (first == NULL || second == NULL || first->count != second->count || first->dtype != second->dtype)
    return FALSE;
  return memcmp (first->data, second->data, graft_tensor_byte_size (first)) == 0;
}

static gboolean
undoes (const GraftNode *reader, const GraftNode *quantizer)
{
  g_autoptr (GraftTensor) scale = graft_value_load_stored (graft_node_get_input (quantizer, 1));

  if (!graft_node_dequantizes (reader) || graft_node_get_output (reader, 0) == NULL)
    return FALSE;
  return same_parameter (graft_node_get_input (reader, 1), graft_node_get_input (quantizer, 1))
         && same_parameter (graft_node_get_input (reader, 2), graft_node_get_input (quantizer, 2))
         && ((scale != NULL && scale->count == 1)
             || (reader->inputs[0]->producer == quantizer
                 && graft_node_get_int (reader, "axis", 1) == graft_node_get_int (quantizer, "axis", 1)));
}

static gboolean
can_take_floats (const GraftUse *use, const GraftNode *quantizer, int steps)
{
  const GraftNode *reader = use->node;

  if (use->index != 0 || !only_moves (reader))
    return use->index == 0
           && (undoes (reader, quantizer) || graft_batch_get_axes_class (reader) == GRAFT_AXES_MEASURE);
  for (guint k = 0; k < count_moved_outputs (reader); k++)
    {
      const GraftValue *moved = reader->outputs[k];

      if (steps == 0 || (moved != NULL && graft_value_is_output (moved)))
        return FALSE;
      for (guint i = 0; moved != NULL && i < moved->n_uses; i++)
        if (!can_take_floats (&moved->uses[i], quantizer, steps - 1))
          return FALSE;
    }
  return TRUE;
}

/* What takes a pair's place */

static gboolean
is_nonnegative (const GraftValue *value, int steps)
{
  const GraftNode *node = value != NULL ? value->producer : NULL;

  if (node == NULL || steps == 0)
    return FALSE;
  if (graft_node_is (node, "Relu") || graft_node_is (node, "Sigmoid") || graft_node_is (node, "Softmax"))
    return TRUE;
  if (graft_node_is (node, "Clip"))
    {
      g_autoptr (GraftTensor) least = graft_value_load_stored (graft_node_get_input (node, 1));

      return least != NULL && least->count == 1 && graft_tensor_get_double (least, 0) >= 0;
    }
  return (only_moves (node) || graft_node_is (node, "GlobalAveragePool")
          || graft_node_is (node, "AveragePool"))
         && is_nonnegative (graft_node_get_input (node, 0), steps - 1);
}

/* Tools take out a Relu or a Relu6 where the quantiser after it clips alike, so that has to come back. */
static GraftValue *
add_unrounded (GraftBuilder *b, const GraftNode *quantizer)
{
  GraftValue *x = quantizer->inputs[0];
  double least, most;

  graft_quantizer_get_activation (quantizer, &least, &most);
  if (isfinite (most))
    return GRAFT_OP (b, "Clip", x, graft_add_like (b, x, least), graft_add_like (b, x, most));
  return isfinite (least) && !is_nonnegative (x, MAX_STEPS) ? GRAFT_OP (b, "Relu", x) : x;
}

static GraftValue *
cast_like (GraftBuilder *b, GraftValue *floats, const GraftNode *dequantizer)
{
  GraftDType dtype = graft_builder_info (b, dequantizer->outputs[0])->dtype;

  return dtype != GRAFT_DTYPE_UNKNOWN && graft_builder_info (b, floats)->dtype != GRAFT_DTYPE_UNKNOWN
             ? graft_add_cast (b, floats, dtype)
             : floats;
}

static void
give_floats (GraftBuilder *b, GraftNode *reader, GraftValue *floats, GPtrArray *dequantizers)
{
  graft_builder_set_input (b, reader, 0, floats);
  if (graft_node_dequantizes (reader))
    g_ptr_array_add (dequantizers, reader);
  for (guint k = 0; only_moves (reader) && k < count_moved_outputs (reader); k++)
    {
      GraftValue *moved = reader->outputs[k];
      g_autofree GraftUse *uses =
          moved != NULL ? g_memdup2 (moved->uses, moved->n_uses * sizeof (GraftUse)) : NULL;

      if (moved != NULL)
        graft_build_remove_entries (moved, GRAFT_ROLE_VALUE_INFO);
      for (guint i = 0, count = moved != NULL ? moved->n_uses : 0; i < count; i++)
        give_floats (b, uses[i].node, moved, dequantizers);
    }
}

static void
substitute (GraftBuilder *b, GraftValue *value, GraftValue *other)
{
  if (graft_value_is_output (value) || value->n_uses == 0)
    graft_builder_replace (b, value, other);
  else
    while (value->n_uses > 0)
      graft_builder_set_input (b, value->uses[0].node, value->uses[0].index, other);
}

/* Lets the node before @dequantizer give its output, so that no Identity is needed to keep the name. */
static void
hand_over_output (GraftNode *dequantizer)
{
  GraftValue *floats = dequantizer->inputs[0], *output = dequantizer->outputs[0];
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  graft_node_collect_reads (dequantizer, reads);
  graft_node_remove (dequantizer);
  graft_value_replace_uses (floats, output);
  graft_node_set_output (floats->producer, floats->producer_index, output);
  for (guint i = 0; i < reads->len; i++)
    graft_build_prune (reads->pdata[i]);
}

/* @dequantizer reads floats by now, of the type @from, and was to give @to. */
static void
remove_dequantizer (GraftBuilder *b, GraftNode *dequantizer, GraftDType from, GraftDType to)
{
  GraftValue *floats = dequantizer->inputs[0], *result = dequantizer->outputs[0];

  graft_builder_at (b, dequantizer);
  if (from != to && from != GRAFT_DTYPE_UNKNOWN && to != GRAFT_DTYPE_UNKNOWN)
    graft_builder_replace (b, result, graft_with_int (GRAFT_OP (b, "Cast", floats), "to", to));
  else if (graft_value_is_output (result) && floats->producer != NULL && floats->graph == result->graph
           && !graft_value_is_output (floats))
    hand_over_output (dequantizer);
  else
    substitute (b, result, floats);
}

const GraftNode *
graft_bypass_quantizer (GraftBuilder *b, GraftNode *quantizer)
{
  GraftValue *codes = graft_node_get_output (quantizer, 0), *floats = NULL;
  g_autofree GraftUse *uses =
      codes != NULL ? g_memdup2 (codes->uses, codes->n_uses * sizeof (GraftUse)) : NULL;
  g_autoptr (GPtrArray) dequantizers = g_ptr_array_new ();
  GraftDType dtype = graft_builder_info (b, graft_node_get_input (quantizer, 0))->dtype;
  const GraftNode *obstacle = NULL;

  if (codes == NULL || graft_node_get_input (quantizer, 0) == NULL || graft_value_is_output (codes))
    obstacle = quantizer;
  graft_builder_at (b, quantizer);
  for (guint i = 0, count = uses != NULL && graft_node_get_input (quantizer, 0) != NULL ? codes->n_uses : 0;
       i < count; i++)
    if (!can_take_floats (&uses[i], quantizer, MAX_STEPS))
      obstacle = uses[i].node;
    else
      give_floats (b, uses[i].node, floats != NULL ? floats : (floats = add_unrounded (b, quantizer)),
                   dequantizers);
  for (guint i = 0; i < dequantizers->len; i++)
    {
      GraftNode *node = dequantizers->pdata[i];
      GraftDType to = graft_dtype_from_code (graft_node_get_int (node, "output_dtype", 0));

      remove_dequantizer (b, node, dtype,
                          to != GRAFT_DTYPE_UNKNOWN ? to : graft_builder_info (b, node->inputs[1])->dtype);
    }
  return obstacle;
}

gboolean
graft_fold_dequantizer (GraftBuilder *b, GraftNode *node)
{
  g_autoptr (GraftTensor) floats = NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_value_is_stored (node->inputs[i]))
      return FALSE;
  graft_builder_at (b, node);
  if (graft_node_get_output (node, 0) != NULL && (floats = graft_builder_evaluate (b, node, 0, NULL)) != NULL)
    substitute (b, node->outputs[0], graft_add_tensor (b, floats));
  return TRUE;
}

void
graft_bypass_for_reader (GraftBuilder *b, GraftNode *reader, guint index)
{
  GraftNode *dequantizer = reader->inputs[index] != NULL ? reader->inputs[index]->producer : NULL;
  const GraftValue *codes =
      graft_node_dequantizes (dequantizer) ? graft_node_get_input (dequantizer, 0) : NULL;

  if (codes == NULL || graft_fold_dequantizer (b, dequantizer) || !graft_node_quantizes (codes->producer)
      || graft_node_get_input (codes->producer, 0) == NULL || !undoes (dequantizer, codes->producer))
    return;
  graft_builder_at (b, reader);
  graft_builder_set_input (b, reader, index, cast_like (b, add_unrounded (b, codes->producer), dequantizer));
}
