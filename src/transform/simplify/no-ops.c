/* Nodes and inputs that change nothing. */
#include "transform/simplify/rules.h"

#define MAX_TRACE 8

static gboolean
pass_through (GraftRewriter *self, GraftNode *node, GraftValue *input)
{
  return node->outputs[0] != NULL && graft_rewriter_replace (self, node->outputs[0], input);
}

/* Also an operator over a list, given just one input or output. */
gboolean
graft_drop_identity (GraftRewriter *self, GraftNode *node)
{
  return (graft_node_is (node, "Split") ? node->n_outputs : node->n_inputs) == 1
         && pass_through (self, node, node->inputs[0]);
}

gboolean
graft_drop_dropout (GraftRewriter *self, GraftNode *node)
{
  const GraftValue *training = graft_node_get_input (node, 2);
  const GraftValue *mask = graft_node_get_output (node, 1);
  double mode = 0;

  if ((training != NULL && (!graft_rewriter_uniform (self, training, &mode) || mode != 0))
      || (mask != NULL && graft_value_is_used (mask)))
    return FALSE;
  return node->outputs[0] != NULL && graft_rewriter_become (node, "Identity", GRAFT_VALUES (node->inputs[0]));
}

/* Whether combining @data with @constant leaves its shape alone, even where its sizes are unknown. */
static gboolean
keeps_shape (const GraftRewriter *self, const GraftNode *node, const GraftValue *data,
             const GraftValue *constant)
{
  const GraftInfo *info = graft_rewriter_info (self, constant);

  return graft_rewriter_same_shape (self, data, node->outputs[0])
         || (graft_dim_is (graft_info_count (info), 1)
             && info->rank <= MAX (graft_rewriter_info (self, data)->rank, 0));
}

/* Also where the constant is too large for inference to follow, as an attention mask may be. */
static gboolean
is_filled_with (GraftRewriter *self, const GraftValue *value, double number)
{
  const GraftTensor *tensor = graft_rewriter_constant (self, value);

  for (gint64 i = 0; tensor != NULL && i < tensor->count; i++)
    if (graft_tensor_get_double (tensor, i) != number)
      return FALSE;
  return tensor != NULL && tensor->dtype != GRAFT_DTYPE_COMPLEX64 && tensor->dtype != GRAFT_DTYPE_COMPLEX128;
}

/* An untrained layer has a bias of zeros or a gain of ones. Runtimes look for it all the same, when they fuse
 * the layer. */
static gboolean
is_layer_parameter (const GraftRewriter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_rewriter_info (self, value);

  return graft_dtype_is_float (info->dtype) && info->rank == 1 && !graft_dim_is (info->dims[0], 1);
}

gboolean
graft_drop_neutral_operand (GraftRewriter *self, GraftNode *node)
{
  double neutral = graft_node_is_any (node, GRAFT_OPS ("Mul", "Div", "Pow", "And")) ? 1 : 0;

  for (guint side = 0; side < (graft_node_is_any (node, GRAFT_OPS ("Sub", "Div", "Pow")) ? 1 : 2); side++)
    {
      GraftValue *data = node->inputs[side], *other = node->inputs[1 - side];

      if (graft_value_is_stored (other) && !is_layer_parameter (self, other)
          && keeps_shape (self, node, data, other) && is_filled_with (self, other, neutral))
        return pass_through (self, node, data);
    }
  return FALSE;
}

gboolean
graft_drop_known_choice (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *negation = graft_rewriter_sole_producer (self, node->inputs[0], GRAFT_OPS ("Not"));

  for (guint side = 1; side <= 2; side++)
    if (graft_rewriter_same_shape (self, node->inputs[side], node->outputs[0])
        && is_filled_with (self, node->inputs[0], side == 1))
      return pass_through (self, node, node->inputs[side]);
  return negation != NULL
         && graft_rewriter_become (node, "Where",
                                   GRAFT_VALUES (negation->inputs[0], node->inputs[2], node->inputs[1]));
}

/* Applied twice, Neg and Not undo themselves, and the others add nothing. */
gboolean
graft_drop_repeat (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *earlier = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS (node->op_type));

  return earlier != NULL
         && pass_through (self, node,
                          (graft_node_is_any (node, GRAFT_OPS ("Neg", "Not")) ? earlier : node)->inputs[0]);
}

gboolean
graft_drop_empty_pad (GraftRewriter *self, GraftNode *node)
{
  gint64 pads[2 * GRAFT_MAX_RANK];
  int count = graft_rewriter_read_ints (self, node, "pads", 1, pads);

  for (int i = 0; i < count; i++)
    if (pads[i] != 0)
      return FALSE;
  return count > 0 && pass_through (self, node, node->inputs[0]);
}

static GraftDim
dim_from_end (const GraftInfo *info, int distance)
{
  return distance <= info->rank ? info->dims[info->rank - distance] : graft_dim_int (1);
}

static gboolean
differ_by_leading_ones (const GraftInfo *a, const GraftInfo *b)
{
  gboolean alike = a->rank >= 0 && b->rank >= 0;

  for (int distance = MAX (a->rank, b->rank); alike && distance > 0; distance--)
    alike = graft_dim_same (dim_from_end (a, distance), dim_from_end (b, distance));
  return alike;
}

/* Whether @node's output keeps its shape with @source as input @index. */
static gboolean
still_fills_output (const GraftRewriter *self, const GraftNode *node, guint index, const GraftInfo *source)
{
  const GraftInfo *output = graft_rewriter_info (self, node->outputs[0]);

  for (int distance = 1; distance <= output->rank; distance++)
    {
      gboolean filled = FALSE;

      for (guint i = 0; i < node->n_inputs; i++)
        {
          const GraftInfo *input = i == index ? source : graft_rewriter_info (self, node->inputs[i]);

          filled |= distance <= input->rank
                    && graft_dim_same (dim_from_end (input, distance), dim_from_end (output, distance));
        }
      if (!filled)
        return FALSE;
    }
  return source->rank >= 0 && source->rank <= output->rank;
}

/* Runtimes fuse a sum with the normalization after it only if its terms have the same axes. */
static gboolean
is_skip_connection (const GraftNode *node)
{
  const GraftValue *sum = graft_node_is (node, "Add") ? node->outputs[0] : NULL;

  for (guint i = 0; sum != NULL && i < sum->n_uses; i++)
    if (graft_node_has_axes (sum->uses[i].node, GRAFT_AXES_LAYER_NORM)
        || graft_node_is (sum->uses[i].node, "ReduceMean"))
      return TRUE;
  return FALSE;
}

/* An operator that broadcasts needs no Expand before it, and no leading axes of 1 added or removed.
 * A reshape that others read stays in use, or a formula would have its argument under two names. */
gboolean
graft_drop_needless_broadcast (GraftRewriter *self, GraftNode *node)
{
  /* A slope broadcasts to the data, but not the data to it; the operators of many inputs learnt it late. */
  if (graft_node_is (node, "PRelu") || (self->opset < 8 && graft_schema_for_node (node)->max_inputs > 3))
    return FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftNode *helper = graft_rewriter_producer (
          self, node->inputs[i], GRAFT_OPS ("Expand", "Reshape", "Squeeze", "Unsqueeze"));
      const GraftInfo *source = helper != NULL ? graft_rewriter_info (self, helper->inputs[0]) : NULL;

      if (helper != NULL
          && (graft_node_is (helper, "Expand")
              || (node->inputs[i]->n_uses == 1 && !is_skip_connection (node)
                  && differ_by_leading_ones (source, graft_rewriter_info (self, node->inputs[i]))))
          && still_fills_output (self, node, i, source))
        {
          graft_rewriter_set_input (node, i, helper->inputs[0]);
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
is_all_zeros (GraftRewriter *self, const GraftValue *value)
{
  const GraftNode *node;
  const GraftAttr *fill;
  g_autoptr (GraftTensor) number = NULL;

  for (int depth = 0;
       depth < MAX_TRACE
       && (node = graft_rewriter_producer (
               self, value, GRAFT_OPS ("Slice", "Expand", "Tile", "Reshape", "Unsqueeze", "Squeeze")))
              != NULL;
       depth++)
    value = node->inputs[0];
  node = graft_rewriter_producer (self, value, GRAFT_OPS ("ConstantOfShape"));
  if (node == NULL)
    return is_filled_with (self, value, 0);

  fill = graft_node_find_attr (node, "value");
  number = fill != NULL ? graft_weight_load (fill->weights[0], NULL) : NULL;
  return fill == NULL || (number != NULL && number->count == 1 && graft_tensor_get_double (number, 0) == 0);
}

/* A recurrent layer starts from zeros unless it is told otherwise. */
gboolean
graft_drop_zero_state (GraftRewriter *self, GraftNode *node)
{
  const guint initial_hidden = 5, initial_cell = 6;

  for (guint i = initial_hidden; i <= initial_cell && i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && is_all_zeros (self, node->inputs[i]))
      {
        graft_rewriter_set_input (node, i, NULL);
        while (node->inputs[node->n_inputs - 1] == NULL)
          graft_node_set_n_inputs (node, node->n_inputs - 1);
        return TRUE;
      }
  return FALSE;
}
