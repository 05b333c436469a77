/* Folds BatchNormalization, and arithmetic with a constant for each channel, into the weights before it. */
#include "transform/simplify/reshapes.h"
#include "transform/simplify/rules.h"

#include <math.h>

#define MAX_DEPTH 8
#define NO_BIAS 0
#define BLOCK 1024

/* Masks multiply by huge numbers, and a product of those would overflow. */
#define LARGEST 1e12

/* A number for each channel, or one for all. */
typedef struct
{
  gint64 count;
  const double *values;
} Channels;

/* x * scale + shift */
typedef struct
{
  Channels scale, shift;
  int distance; /* of the channel axis from the end, from 1; 0 if all channels are alike */
} Affine;

/* Where a layer keeps what it does to each channel of its output. */
typedef struct
{
  int distance;
  int weight_axis; /* of input 1 */
  guint bias_input;
} Layer;

static const Channels ones = { 1, (const double[]){ 1 } };
static const Channels zeros = { 1, (const double[]){ 0 } };

static double
at (Channels channels, gint64 index)
{
  return channels.values[channels.count > 1 ? index : 0];
}

static gboolean
shifts (const Affine *affine)
{
  return affine->shift.values != zeros.values;
}

/* Returns: room that lasts until the rule returns */
static double *
borrow (GraftRewriter *self, Channels *channels, gint64 count)
{
  g_autofree double *blank = g_new0 (double, count);
  GraftTensor *tensor = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT64, 1, &count, blank);

  g_ptr_array_add (self->loaded, tensor);
  *channels = (Channels){ count, tensor->data };
  return tensor->data;
}

/* Reads a constant of moderate numbers that varies along at most one axis. */
static gboolean
read_channels (GraftRewriter *self, const GraftValue *value, Channels *channels, int *distance)
{
  const GraftInfo *info = graft_rewriter_info (self, value);
  const GraftTensor *tensor;
  double *values;

  *distance = 0;
  for (int axis = 0; axis < info->rank; axis++)
    if (!graft_dim_is (info->dims[axis], 1))
      {
        if (*distance != 0)
          return FALSE;
        *distance = info->rank - axis;
      }
  tensor = graft_rewriter_constant (self, value);
  if (tensor == NULL || tensor->count == 0)
    return FALSE;
  values = borrow (self, channels, tensor->count);
  graft_tensor_read_doubles (tensor, 0, tensor->count, values);
  for (gint64 i = 0; i < tensor->count; i++)
    if (!(fabs (values[i]) < LARGEST))
      return FALSE;
  return TRUE;
}

static gboolean
is_inference_norm (const GraftNode *node)
{
  return node->n_outputs == 1 && graft_node_get_int (node, "training_mode", 0) == 0
         && graft_node_get_int (node, "spatial", 1) == 1;
}

static gboolean
read_batch_norm (GraftRewriter *self, const GraftNode *node, Affine *affine)
{
  Channels gain, bias, mean, variance;
  double *scale, *shift;
  int distance;

  affine->distance = graft_rewriter_info (self, node->inputs[0])->rank - 1;
  if (affine->distance < 1 || !is_inference_norm (node)
      || !read_channels (self, node->inputs[1], &gain, &distance)
      || !read_channels (self, node->inputs[2], &bias, &distance)
      || !read_channels (self, node->inputs[3], &mean, &distance)
      || !read_channels (self, node->inputs[4], &variance, &distance))
    return FALSE;

  scale = borrow (self, &affine->scale, gain.count);
  shift = borrow (self, &affine->shift, gain.count);
  for (gint64 i = 0; i < gain.count; i++)
    {
      scale[i] = at (gain, i) / sqrt (at (variance, i) + graft_node_get_float (node, "epsilon", 1e-5F));
      shift[i] = at (bias, i) - at (mean, i) * scale[i];
      if (!isfinite (shift[i]))
        return FALSE;
    }
  return TRUE;
}

/* Reads an Add, Sub, Mul or Div with a constant. Returns: the index of its other input, or -1 */
static int
read_arithmetic (GraftRewriter *self, const GraftNode *node, Affine *affine)
{
  int data = graft_node_is_any (node, GRAFT_OPS ("Add", "Mul")) && graft_value_is_stored (node->inputs[0]);
  Channels *operand = graft_node_is_any (node, GRAFT_OPS ("Add", "Sub")) ? &affine->shift : &affine->scale;
  double *values;

  *affine = (Affine){ ones, zeros };
  if (!graft_value_is_stored (node->inputs[1 - data])
      || !graft_rewriter_same_shape (self, node->inputs[data], node->outputs[0])
      || !read_channels (self, node->inputs[1 - data], operand, &affine->distance))
    return -1;

  values = (double *) operand->values;
  for (gint64 i = 0; i < operand->count; i++)
    if (graft_node_is (node, "Div") && fabs (values[i]) < 1 / LARGEST)
      return -1;
    else if (graft_node_is_any (node, GRAFT_OPS ("Sub", "Div")))
      values[i] = graft_node_is (node, "Sub") ? -values[i] : 1 / values[i];
  return data;
}

static gboolean
describe_layer (const GraftRewriter *self, const GraftNode *node, Layer *layer)
{
  int rank = graft_rewriter_info (self, node->outputs[0])->rank;
  int weight_rank = graft_rewriter_info (self, graft_node_get_input (node, 1))->rank;

  if (graft_node_is (node, "Conv")
      || (graft_node_is (node, "BatchNormalization") && is_inference_norm (node)))
    *layer = (Layer){ rank - 1, 0, 2 };
  else if (graft_node_is (node, "ConvTranspose") && graft_node_get_int (node, "group", 1) == 1)
    *layer = (Layer){ rank - 1, 1, 2 };
  else if (graft_node_is (node, "Gemm") && graft_node_get_float (node, "beta", 1) == 1)
    *layer = (Layer){ 1, graft_node_get_int (node, "transB", 0) == 0, 2 };
  else if (graft_node_is (node, "MatMul") && weight_rank >= 2)
    *layer = (Layer){ 1, weight_rank - 1, NO_BIAS };
  else if (graft_node_is_any (node, GRAFT_OPS ("LayerNormalization", "RMSNormalization")) && weight_rank == 1)
    *layer = (Layer){ 1, 0, graft_node_is (node, "LayerNormalization") ? 2 : NO_BIAS };
  else
    return FALSE;
  return layer->distance >= 1 && layer->distance <= rank && layer->weight_axis < weight_rank;
}

static void
scale_weight (GraftTensor *scaled, const GraftTensor *weight, int axis, Channels scale)
{
  gint64 inner = 1;
  double block[BLOCK];

  for (int i = axis + 1; i < weight->rank; i++)
    inner *= weight->shape[i];
  for (gint64 start = 0, channel = 0, left = inner; start < weight->count; start += BLOCK)
    {
      gint64 count = MIN (BLOCK, weight->count - start);

      graft_tensor_read_doubles (weight, start, count, block);
      for (gint64 i = 0; i < count; i++)
        {
          block[i] *= at (scale, channel);
          if (--left == 0)
            {
              left = inner;
              channel = channel + 1 < weight->shape[axis] ? channel + 1 : 0;
            }
        }
      graft_tensor_write_doubles (scaled, start, count, block);
    }
}

/* Gives input @index of @node @affine applied to @former, as a list followed by @n_ones axes of 1. */
static void
set_channels (GraftRewriter *self, GraftNode *node, guint index, const char *role, Channels former,
              const Affine *affine, gint64 count, int n_ones)
{
  GraftDType dtype = graft_rewriter_info (self, node->outputs[0])->dtype;
  gint64 shape[GRAFT_MAX_RANK + 1] = { count };
  g_autoptr (GraftTensor) tensor = NULL;
  Channels room;

  for (int i = 1; i <= n_ones; i++)
    shape[i] = 1;
  tensor = graft_tensor_new_from_data (dtype, n_ones + 1, shape, borrow (self, &room, count));
  for (gint64 i = 0; i < count; i++)
    graft_tensor_set_double (tensor, i, at (former, i) * at (affine->scale, i) + at (affine->shift, i));
  graft_rewriter_set_input (node, index, graft_rewriter_add_weight (self, node, role, tensor));
}

static gboolean
rescale_layer (GraftRewriter *self, GraftNode *node, const Layer *layer, Channels scale)
{
  const GraftTensor *weight = graft_rewriter_constant (self, node->inputs[1]);
  g_autoptr (GraftTensor) scaled =
      weight != NULL ? graft_tensor_new (weight->dtype, weight->rank, weight->shape, NULL) : NULL;

  if (scaled == NULL)
    return FALSE;
  if (node->inputs[1]->n_uses > 1)
    self->spare_bytes -= (gint64) graft_tensor_byte_size (scaled);
  scale_weight (scaled, weight, layer->weight_axis, scale);
  graft_rewriter_set_input (node, 1, graft_rewriter_add_weight (self, node, "weight", scaled));
  return TRUE;
}

static gboolean
absorb_in_layer (GraftRewriter *self, GraftNode *node, const Layer *layer, const Affine *affine)
{
  const GraftValue *bias_input =
      layer->bias_input != NO_BIAS ? graft_node_get_input (node, layer->bias_input) : NULL;
  const GraftInfo *weight = graft_rewriter_info (self, node->inputs[1]);
  const GraftInfo *output = graft_rewriter_info (self, node->outputs[0]);
  GraftDim width = output->dims[output->rank - layer->distance];
  gboolean scales = affine->scale.values != ones.values;
  Channels bias = zeros;
  int distance;

  if ((affine->distance != 0 && affine->distance != layer->distance)
      || (layer->bias_input == NO_BIAS && shifts (affine)) || weight->dtype != output->dtype
      || !graft_dim_is_int (width) || !graft_dim_same (width, weight->dims[layer->weight_axis])
      || (bias_input != NULL && (!read_channels (self, bias_input, &bias, &distance) || distance > 1)))
    return FALSE;
  /* A weight that others read too has to be copied. */
  if (scales
      && ((node->inputs[1]->n_uses > 1 && graft_rewriter_count_bytes (weight) > self->spare_bytes)
          || !rescale_layer (self, node, layer, affine->scale)))
    return FALSE;
  if (bias_input != NULL || shifts (affine))
    set_channels (self, node, layer->bias_input, "bias", bias, affine, width.value, 0);
  return TRUE;
}

static gboolean absorb (GraftRewriter *self, GraftValue *value, const Affine *affine, int depth);

/* A factor takes in another factor; the bias of a MatMul takes a shift and hands the factor on. */
static gboolean
absorb_in_arithmetic (GraftRewriter *self, GraftNode *node, const Affine *affine, int depth)
{
  gboolean is_bias = graft_node_is (node, "Add");
  Affine own, factor = { affine->scale, zeros, affine->distance };
  int data = read_arithmetic (self, node, &own);
  Channels former = is_bias ? own.shift : own.scale;

  if (data < 0 || (own.distance != 0 && affine->distance != 0 && own.distance != affine->distance))
    return FALSE;
  if (!is_bias ? shifts (affine)
               : !graft_node_is (node->inputs[data]->producer, "MatMul")
                     || (affine->scale.values != ones.values
                         && !absorb (self, node->inputs[data], &factor, depth + 1)))
    return FALSE;

  set_channels (self, node, 1 - data, is_bias ? "bias" : "factor", former, affine,
                MAX (former.count, MAX (affine->scale.count, affine->shift.count)),
                MAX (MAX (own.distance, affine->distance), 1) - 1);
  if (!is_bias)
    graft_node_set_op (node, node->domain, "Mul");
  return TRUE;
}

static gboolean
absorb_in_node (GraftRewriter *self, GraftNode *node, const Affine *affine, int depth)
{
  gint64 order[2 * GRAFT_MAX_RANK];
  Affine moved = *affine;
  Layer layer;
  int rank;

  if (describe_layer (self, node, &layer) && absorb_in_layer (self, node, &layer, affine))
    return TRUE;
  if (graft_node_is_any (node, GRAFT_OPS ("Add", "Mul", "Div")))
    return graft_rewriter_info (self, node->outputs[0])->rank > 0
           && absorb_in_arithmetic (self, node, affine, depth);
  if (graft_node_is (node, "Transpose")
      && (rank = graft_rewriter_read_permutation (self, node, order)) >= affine->distance)
    {
      moved.distance = affine->distance != 0 ? rank - (int) order[rank - affine->distance] : 0;
      return absorb (self, node->inputs[0], &moved, depth + 1);
    }

  if (affine->distance != 0 || shifts (affine))
    return FALSE;
  if (graft_node_is (node, "MatMul"))
    return absorb (self, node->inputs[0], affine, depth + 1)
           || absorb (self, node->inputs[1], affine, depth + 1);
  return graft_node_only_reshapes (self, node) && !graft_node_has_axes (node, GRAFT_AXES_REDUCE)
         && absorb (self, node->inputs[0], affine, depth + 1);
}

/* Changes what gives @value so that its one reader gets @affine of it. */
static gboolean
absorb (GraftRewriter *self, GraftValue *value, const Affine *affine, int depth)
{
  GraftNode *node = depth < MAX_DEPTH ? graft_rewriter_sole_producer (self, value, NULL) : NULL;
  g_autoptr (GraftInfo) type = NULL;
  g_autofree char *wish = NULL;
  g_autofree char *name = NULL;

  if (node == NULL || !absorb_in_node (self, node, affine, depth))
    return FALSE;

  type = graft_info_dup_type (graft_rewriter_info (self, value));
  graft_shapes_set (self->shapes, value, type);

  /* Under its old name it would be compared with reference tensors that it no longer matches. */
  wish = g_str_has_suffix (value->name, "_scaled") ? NULL : g_strconcat (value->name, "_scaled", NULL);
  if (wish != NULL)
    graft_value_set_name (value, name = graft_model_dup_unique_value_name (self->model, wish));
  return TRUE;
}

/* A factor on one side of a matrix product can as well stand on the other. */
static gboolean
move_across_product (GraftRewriter *self, GraftNode *node, guint data, const Affine *affine)
{
  GraftNode *product = graft_rewriter_sole_reader (self, node->outputs[0]);
  guint side = product != NULL ? node->outputs[0]->uses[0].index : 0;

  if (!graft_node_is (product, "MatMul") || affine->distance != 0 || shifts (affine)
      || !absorb (self, product->inputs[1 - side], affine, 0))
    return FALSE;
  graft_rewriter_set_input (product, side, node->inputs[data]);
  return TRUE;
}

gboolean
graft_fold_affine_into_weights (GraftRewriter *self, GraftNode *node)
{
  GraftDType dtype = graft_rewriter_info (self, node->outputs[0])->dtype;
  Affine affine;
  int data;

  /* Narrower floats are scaled where they are in order to stay in range. */
  if (dtype != GRAFT_DTYPE_FLOAT32 && dtype != GRAFT_DTYPE_FLOAT64)
    return FALSE;
  if (graft_node_is (node, "BatchNormalization"))
    data = read_batch_norm (self, node, &affine) ? 0 : -1;
  else
    data = read_arithmetic (self, node, &affine);
  if (data < 0)
    return FALSE;
  if (!absorb (self, node->inputs[data], &affine, 0))
    return move_across_product (self, node, data, &affine);
  graft_rewriter_hand_over (node, node->inputs[data]);
  return TRUE;
}
