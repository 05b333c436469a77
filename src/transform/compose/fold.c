/* A layer is linear in its input, so it can do the scaling, and often the shift, with its own weights. */
#include "edit/constant.h"
#include "ops/copy.h"
#include "ops/op.h"
#include "tensor/convert.h"
#include "transform/compose/preparation.h"

typedef struct
{
  GraftNode *node;
  int input_axis, output_axis; /* of its weights */
  gboolean takes_shift;
} Layer;

static GraftNode *
find_sole_reader (const GraftValue *value)
{
  return value->n_uses == 1 && value->uses[0].index == 0 && value->uses[0].node->graph == value->graph
                 && !graft_value_is_output (value)
             ? value->uses[0].node
             : NULL;
}

/* Padding adds zeros after the shift, which no bias can imitate at the border. */
static gboolean
has_padding (const GraftNode *convolution)
{
  const GraftAttr *pads = graft_node_find_attr (convolution, "pads");

  for (guint i = 0; pads != NULL && pads->type == GRAFT_ATTR_INTS && i < pads->count; i++)
    if (pads->ints[i] != 0)
      return TRUE;
  return g_str_has_prefix (graft_node_get_string (convolution, "auto_pad", ""), "SAME");
}

static gboolean
find_layer (const GraftPreparation *self, const GraftShapes *shapes, const GraftValue *input, Layer *layer)
{
  GraftNode *node = find_sole_reader (input);
  const GraftAttr *order = graft_node_is (node, "Transpose") ? graft_node_find_attr (node, "perm") : NULL;
  const GraftValue *weights, *bias;
  int mixed = 1;

  if (order != NULL && graft_node_get_output (node, 0) != NULL)
    node = find_sole_reader (node->outputs[0]);
  weights = node != NULL ? graft_node_get_input (node, 1) : NULL;
  if (weights == NULL || graft_node_get_output (node, 0) == NULL || !graft_value_is_stored (weights)
      || self->taken->dtype != GRAFT_DTYPE_FLOAT32)
    return FALSE;

  if (graft_node_is (node, "Conv") && graft_node_get_int (node, "group", 1) == 1)
    *layer = (Layer){ node, 1, 0, !has_padding (node) };
  else if (graft_node_is (node, "Gemm") && graft_node_get_int (node, "transA", 0) == 0)
    *layer = (Layer){ node, graft_node_get_int (node, "transB", 0) != 0,
                      graft_node_get_int (node, "transB", 0) == 0,
                      graft_node_get_float (node, "alpha", 1) == 1
                          && graft_node_get_float (node, "beta", 1) == 1 };
  else if (graft_node_is (node, "MatMul") && graft_shapes_get (shapes, weights)->rank == 2)
    {
      *layer = (Layer){ node, 0, 1, FALSE };
      mixed = self->taken->rank - 1;
    }
  else
    return FALSE;
  if (graft_shapes_get (shapes, weights)->rank < 2)
    return FALSE;

  bias = graft_node_get_input (node, 2);
  if (bias != NULL)
    layer->takes_shift &= graft_value_is_stored (bias) && graft_shapes_get (shapes, bias)->rank == 1
                          && graft_dim_same (graft_shapes_get (shapes, bias)->dims[0],
                                             graft_shapes_get (shapes, weights)->dims[layer->output_axis]);
  if (order != NULL)
    mixed = order->type == GRAFT_ATTR_INTS && mixed >= 0 && (guint) mixed < order->count
                ? (int) order->ints[mixed]
                : -1;
  return self->n_channels == 1
         || (mixed == self->channel_axis
             && graft_dim_is (graft_shapes_get (shapes, weights)->dims[layer->input_axis], self->n_channels));
}

static gboolean
shift_bias (const Layer *layer, gint64 count, const double *shifts, GError **error)
{
  const GraftValue *value = graft_node_get_input (layer->node, 2);
  g_autoptr (GraftTensor) old = value != NULL ? graft_edit_load_constant (value, error) : NULL;
  g_autoptr (GraftTensor) bias =
      value == NULL || old != NULL ? graft_tensor_new (GRAFT_DTYPE_FLOAT32, 1, &count, error) : NULL;

  if (bias == NULL)
    return FALSE;
  for (gint64 i = 0; i < count; i++)
    graft_tensor_set_double (bias, i, shifts[i] + (old != NULL ? graft_tensor_get_double (old, i) : 0));
  graft_build_set_constant_input (layer->node, 2, bias);
  return TRUE;
}

gboolean
graft_preparation_fold (const GraftPreparation *self, GraftRewrite *rewrite, const GraftValue *input,
                        GraftFolded *folded, const GraftNode **into, GError **error)
{
  g_autoptr (GraftTensor) old = NULL;
  g_autoptr (GraftTensor) weights = NULL;
  g_autofree double *shifts = NULL;
  gboolean scales = self->swaps, has_mean = FALSE;
  gint64 input_stride, output_stride;
  Layer layer;

  for (guint c = 0; c < self->n_channels; c++)
    {
      scales |= self->scale != self->deviation[c];
      has_mean |= self->mean[c] != 0;
    }
  *folded = GRAFT_FOLDED_NOTHING;
  if (!find_layer (self, rewrite->shapes, input, &layer) || !(scales || (has_mean && layer.takes_shift)))
    return TRUE;

  old = graft_edit_load_constant (layer.node->inputs[1], error);
  if (old == NULL || (weights = graft_tensor_new (old->dtype, old->rank, old->shape, error)) == NULL)
    return FALSE;

  shifts = g_new0 (double, old->shape[layer.output_axis]);
  input_stride = graft_span_count (old, layer.input_axis + 1, old->rank);
  output_stride = graft_span_count (old, layer.output_axis + 1, old->rank);
  for (gint64 i = 0; i < old->count; i++)
    {
      gint64 c = i / input_stride % old->shape[layer.input_axis] % self->n_channels;
      double weight = graft_tensor_get_double (old, i) / self->deviation[c];

      graft_tensor_set_double (weights, i + (graft_preparation_swap (self, c) - c) * input_stride,
                               weight * self->scale);
      shifts[i / output_stride % old->shape[layer.output_axis]] -= weight * self->mean[c];
    }
  graft_build_set_constant_input (layer.node, 1, weights);
  *into = layer.node;

  *folded = layer.takes_shift || !has_mean ? GRAFT_FOLDED_ALL : GRAFT_FOLDED_FACTORS;
  graft_report_add_note (
      rewrite->report,
      *folded == GRAFT_FOLDED_ALL
          ? _ ("The weights of “%s” now do all the arithmetic.")
          : _ ("The weights of “%s” now do the scaling. The mean stays a node, since that layer cannot "
               "take it exactly."),
      graft_node_get_label (layer.node));
  return !has_mean || !layer.takes_shift || shift_bias (&layer, old->shape[layer.output_axis], shifts, error);
}
