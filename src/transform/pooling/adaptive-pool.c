/* One pool does it where the bins are evenly spaced and of one length. Along any other axis a Gather
 * first lays the bins end to end, each filled up to the longest: for a maximum with one of its own
 * elements, for an average with a zero, which a factor then makes up for. A matrix product would need
 * fewer nodes, but would spread a NaN or an infinity to every bin. */
#include "transform/pooling/adaptive-pool.h"

#include "edit/build.h"
#include "edit/builder/settings.h"
#include "tensor/convert.h"

#define LARGEST_SIZE (1 << 20)
#define MOST_FACTORS (1 << 24)

/* Steps are built in the form of this opset and then raised. */
#define PLAIN_OPSET 7

typedef struct
{
  gint64 in, out;
  gint64 longest, stride;
  gboolean reduced; /* of unknown size, and so brought to 1 beforehand */
  gboolean gathered;
  gboolean uneven;
} Axis;

typedef struct
{
  GraftGraph *graph;
  GraftNode *before;
  const char *wish;
  GraftValue *value; /* the result so far */
  GraftDType dtype;
  gboolean is_average;
  guint rank; /* with a batch axis */
  Axis axes[GRAFT_MAX_RANK + 1];
} Builder;

static gint64
get_bin_start (const Axis *axis, gint64 bin)
{
  return bin * axis->in / axis->out;
}

static gint64
get_bin_length (const Axis *axis, gint64 bin)
{
  return ((bin + 1) * axis->in + axis->out - 1) / axis->out - get_bin_start (axis, bin);
}

static Axis
plan_axis (gint64 in, gint64 out)
{
  Axis axis = { in, out, .stride = out > 1 ? in / out : 1 };

  for (gint64 bin = 0; bin < out; bin++)
    {
      axis.longest = MAX (axis.longest, get_bin_length (&axis, bin));
      axis.uneven |= get_bin_length (&axis, bin) != get_bin_length (&axis, 0);
      axis.gathered |= get_bin_start (&axis, bin) != bin * axis.stride;
    }
  axis.gathered |= axis.uneven || axis.stride == 0;
  if (axis.gathered)
    axis.stride = axis.longest;
  return axis;
}

static gboolean
plan_axes (Builder *builder, const GraftInfo *type, const GraftAdaptivePool *pool, GError **error)
{
  gint64 n_factors = 1;

  for (guint i = 0; i < builder->rank; i++)
    builder->axes[i] = plan_axis (1, 1);
  for (guint i = 0; i < pool->n_axes; i++)
    {
      int position = type->rank - (int) (pool->n_axes - i);
      Axis *axis = &builder->axes[builder->rank - pool->n_axes + i];
      GraftDim in = type->dims[position];
      gint64 out = pool->sizes[i];

      if (out == -1)
        continue;
      if (out < 1 || out > LARGEST_SIZE)
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” cannot pool to a size of %lld"),
                           builder->wish, (long long) out);
      if (graft_dim_is_int (in) && in.value >= 1 && in.value <= LARGEST_SIZE)
        *axis = plan_axis (in.value, out);
      else if (out == 1)
        axis->reduced = TRUE;
      else
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("The bins of “%s” depend on axis %d of its input, which has no fixed size. "
                              "Give the model’s input a fixed size first."),
                           builder->wish, position);
      if (axis->uneven && (n_factors *= out) > MOST_FACTORS)
        return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("“%s” would have too many uneven bins"),
                           builder->wish);
    }
  return TRUE;
}

/* @operand: (nullable): a constant second input */
static GraftNode *
add_step (Builder *builder, const char *op_type, const GraftTensor *operand)
{
  g_autofree char *wish = g_strdup_printf ("%s_%s", builder->wish, op_type);
  GraftNode *node = graft_build_node (builder->graph, builder->before, op_type, wish, 1, &builder->value);

  if (operand != NULL)
    graft_build_set_constant_input (node, 1, operand);
  builder->value = node->outputs[0];
  return node;
}

/* For an operator that takes a list as an attribute or as an input, depending on the opset. */
static void
add_step_with_list (Builder *builder, const char *op_type, const char *name, guint count, const gint64 *list)
{
  GraftNode *node = add_step (builder, op_type, NULL);
  gboolean moved;

  graft_node_set_ints (node, name, count, list);
  graft_node_raise_settings (node, PLAIN_OPSET, graft_graph_get_opset (builder->graph, ""), builder->dtype,
                             &moved, NULL);
}

static void
reduce_unknown_axes (Builder *builder)
{
  gint64 axes[GRAFT_MAX_RANK];
  guint count = 0;

  for (guint i = 0; i < builder->rank; i++)
    if (builder->axes[i].reduced)
      axes[count++] = i;
  if (count > 0)
    add_step_with_list (builder, builder->is_average ? "ReduceMean" : "ReduceMax", "axes", count, axes);
}

static gboolean
needs_filling (const Builder *builder)
{
  for (guint i = 0; i < builder->rank; i++)
    if (builder->axes[i].uneven)
      return builder->is_average;
  return FALSE;
}

static void
append_zeros (Builder *builder)
{
  gint64 pads[2 * (GRAFT_MAX_RANK + 1)] = { 0 };

  for (guint i = 0; i < builder->rank; i++)
    pads[builder->rank + i] = builder->axes[i].uneven;
  add_step_with_list (builder, "Pad", "pads", 2 * builder->rank, pads);
}

static void
gather_bins (Builder *builder, guint position)
{
  const Axis *axis = &builder->axes[position];
  g_autofree gint64 *indices = g_new (gint64, axis->out * axis->longest);
  g_autoptr (GraftTensor) tensor = NULL;

  for (gint64 bin = 0; bin < axis->out; bin++)
    {
      gint64 start = get_bin_start (axis, bin);
      gint64 filler = builder->is_average ? axis->in : start;

      for (gint64 k = 0; k < axis->longest; k++)
        indices[bin * axis->longest + k] = k < get_bin_length (axis, bin) ? start + k : filler;
    }
  tensor = graft_tensor_new_ints (axis->out * axis->longest, indices);
  graft_node_set_int (add_step (builder, "Gather", tensor), "axis", position);
}

static void
pool_bins (Builder *builder)
{
  gint64 kernel[GRAFT_MAX_RANK], strides[GRAFT_MAX_RANK];
  guint count = builder->rank - 2;
  gboolean needed = FALSE;
  GraftNode *node;

  for (guint i = 0; i < count; i++)
    {
      kernel[i] = builder->axes[i + 2].longest;
      strides[i] = builder->axes[i + 2].stride;
      needed |= kernel[i] > 1;
    }
  if (!needed)
    return;
  node = add_step (builder, builder->is_average ? "AveragePool" : "MaxPool", NULL);
  graft_node_set_ints (node, "kernel_shape", count, kernel);
  graft_node_set_ints (node, "strides", count, strides);
}

/* Returns: (transfer full): for each bin, its filled length over its true one */
static GraftTensor *
make_factors (const Builder *builder, GError **error)
{
  const Axis *axes = builder->axes + 2;
  int rank = (int) builder->rank - 2;
  gint64 shape[GRAFT_MAX_RANK];
  GraftTensor *factors;

  for (int i = 0; i < rank; i++)
    shape[i] = axes[i].uneven ? axes[i].out : 1;
  factors = graft_tensor_new (builder->dtype, rank, shape, error);
  for (gint64 index = 0; factors != NULL && index < factors->count; index++)
    {
      gint64 rest = index;
      double factor = 1;

      for (int i = rank - 1; i >= 0; rest /= shape[i], i--)
        factor *= (double) axes[i].longest / (double) get_bin_length (&axes[i], rest % shape[i]);
      graft_tensor_set_double (factors, index, factor);
    }
  return factors;
}

/* @factors: (nullable) */
static void
add_binned_pool (Builder *builder, const GraftTensor *factors)
{
  reduce_unknown_axes (builder);
  if (factors != NULL)
    append_zeros (builder);
  for (guint i = 0; i < builder->rank; i++)
    if (builder->axes[i].gathered)
      gather_bins (builder, i);
  pool_bins (builder);
  if (factors != NULL)
    add_step (builder, "Mul", factors);
}

static gboolean
is_global (const Builder *builder, const GraftAdaptivePool *pool)
{
  for (guint i = 0; i < pool->n_axes; i++)
    if (pool->sizes[i] != 1)
      return FALSE;
  return builder->rank == pool->n_axes + 2;
}

GraftNode *
graft_build_adaptive_pool (GraftGraph *graph, GraftNode *before, const char *wish, GraftValue *input,
                           const GraftInfo *type, const GraftAdaptivePool *pool, GError **error)
{
  Builder builder = { graph, before, wish, input, type->dtype, pool->kind == GRAFT_ADAPTIVE_AVERAGE };
  gboolean lacks_batch = type->rank == (int) pool->n_axes + 1;
  g_autoptr (GraftTensor) factors = NULL;

  g_return_val_if_fail (pool->n_axes >= 1 && pool->n_axes <= G_N_ELEMENTS (pool->sizes), NULL);

  if (type->rank <= (int) pool->n_axes)
    {
      g_autofree char *text = graft_info_to_string (type);

      graft_fail (error, GRAFT_ERROR_REFUSED,
                  _ ("“%s” needs an input that is known to have more than %u axes, not %s"), wish,
                  pool->n_axes, text);
      return NULL;
    }
  builder.rank = (guint) type->rank + lacks_batch;
  if (!plan_axes (&builder, type, pool, error)
      || (needs_filling (&builder) && (factors = make_factors (&builder, error)) == NULL))
    return NULL;
  if (lacks_batch)
    add_step_with_list (&builder, "Unsqueeze", "axes", 1, &(gint64){ 0 });
  if (is_global (&builder, pool))
    add_step (&builder, builder.is_average ? "GlobalAveragePool" : "GlobalMaxPool", NULL);
  else
    add_binned_pool (&builder, factors);
  if (lacks_batch)
    add_step_with_list (&builder, "Squeeze", "axes", 1, &(gint64){ 0 });
  if (builder.value == input)
    add_step (&builder, "Identity", NULL);
  return builder.value->producer;
}
