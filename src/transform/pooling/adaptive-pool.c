/* One pool does it where the bins are evenly spaced and of one length. Along any other axis a Gather
 * first lays the bins end to end, each filled up to the longest: for a maximum with one of its own
 * elements, for an average with a zero, which a factor then makes up for. A matrix product would need
 * fewer nodes, but would spread a NaN or an infinity to every bin. */
#include "transform/pooling/adaptive-pool.h"

#include "edit/builder.h"
#include "tensor/convert.h"

#define LARGEST_SIZE (1 << 20)
#define MOST_FACTORS (1 << 24)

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
  GraftBuilder *b;
  const char *wish;
  GraftValue *value; /* the result so far */
  GraftDType dtype;
  gboolean is_average;
  guint rank; /* with a batch axis */
  Axis axes[GRAFT_MAX_RANK + 1];
} Pooling;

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
plan_axes (Pooling *self, const GraftInfo *type, const GraftAdaptivePool *pool, GError **error)
{
  gint64 n_factors = 1;

  for (guint i = 0; i < self->rank; i++)
    self->axes[i] = plan_axis (1, 1);
  for (guint i = 0; i < pool->n_axes; i++)
    {
      int position = type->rank - (int) (pool->n_axes - i);
      Axis *axis = &self->axes[self->rank - pool->n_axes + i];
      GraftDim in = type->dims[position];
      gint64 out = pool->sizes[i];

      if (out == -1)
        continue;
      if (out < 1 || out > LARGEST_SIZE)
        return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” cannot pool to a size of %lld"), self->wish,
                           (long long) out);
      if (graft_dim_is_int (in) && in.value >= 1 && in.value <= LARGEST_SIZE)
        *axis = plan_axis (in.value, out);
      else if (out == 1)
        axis->reduced = TRUE;
      else
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("The bins of “%s” depend on axis %d of its input, which has no fixed size. "
                              "Give the model’s input a fixed size first."),
                           self->wish, position);
      if (axis->uneven && (n_factors *= out) > MOST_FACTORS)
        return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("“%s” would have too many uneven bins"), self->wish);
    }
  return TRUE;
}

static void
reduce_unknown_axes (Pooling *self)
{
  gint64 axes[GRAFT_MAX_RANK];
  guint count = 0;

  for (guint i = 0; i < self->rank; i++)
    if (self->axes[i].reduced)
      axes[count++] = i;
  if (count > 0)
    self->value = GRAFT_OP (self->b, self->is_average ? "ReduceMean" : "ReduceMax", self->value,
                            graft_add_ints (self->b, count, axes));
}

static gboolean
needs_filling (const Pooling *self)
{
  for (guint i = 0; i < self->rank; i++)
    if (self->axes[i].uneven)
      return self->is_average;
  return FALSE;
}

static void
append_zeros (Pooling *self)
{
  gint64 pads[2 * (GRAFT_MAX_RANK + 1)] = { 0 };

  for (guint i = 0; i < self->rank; i++)
    pads[self->rank + i] = self->axes[i].uneven;
  self->value =
      GRAFT_OP (self->b, "Pad", self->value, graft_add_ints (self->b, 2 * (gint64) self->rank, pads));
}

static void
gather_bins (Pooling *self, guint position)
{
  const Axis *axis = &self->axes[position];
  g_autofree gint64 *indices = g_new (gint64, axis->out * axis->longest);

  for (gint64 bin = 0; bin < axis->out; bin++)
    {
      gint64 start = get_bin_start (axis, bin);
      gint64 filler = self->is_average ? axis->in : start;

      for (gint64 k = 0; k < axis->longest; k++)
        indices[bin * axis->longest + k] = k < get_bin_length (axis, bin) ? start + k : filler;
    }
  self->value = graft_add_gather (
      self->b, self->value, graft_add_ints (self->b, axis->out * axis->longest, indices), (int) position);
}

static void
pool_bins (Pooling *self)
{
  gint64 kernel[GRAFT_MAX_RANK], strides[GRAFT_MAX_RANK];
  guint count = self->rank - 2;
  gboolean needed = FALSE;

  for (guint i = 0; i < count; i++)
    {
      kernel[i] = self->axes[i + 2].longest;
      strides[i] = self->axes[i + 2].stride;
      needed |= kernel[i] > 1;
    }
  if (!needed)
    return;
  self->value = GRAFT_OP (self->b, self->is_average ? "AveragePool" : "MaxPool", self->value);
  graft_with_ints (self->value, "kernel_shape", count, kernel);
  graft_with_ints (self->value, "strides", count, strides);
}

/* Returns: (transfer full): for each bin, its filled length over its true one */
static GraftTensor *
make_factors (const Pooling *self, GError **error)
{
  const Axis *axes = self->axes + 2;
  int rank = (int) self->rank - 2;
  gint64 shape[GRAFT_MAX_RANK];
  GraftTensor *factors;

  for (int i = 0; i < rank; i++)
    shape[i] = axes[i].uneven ? axes[i].out : 1;
  factors = graft_tensor_new (self->dtype, rank, shape, error);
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
add_binned_pool (Pooling *self, const GraftTensor *factors)
{
  reduce_unknown_axes (self);
  if (factors != NULL)
    append_zeros (self);
  for (guint i = 0; i < self->rank; i++)
    if (self->axes[i].gathered)
      gather_bins (self, i);
  pool_bins (self);
  if (factors != NULL)
    self->value = GRAFT_OP (self->b, "Mul", self->value, graft_add_tensor (self->b, factors));
}

static gboolean
is_global (const Pooling *self, const GraftAdaptivePool *pool)
{
  for (guint i = 0; i < pool->n_axes; i++)
    if (pool->sizes[i] != 1)
      return FALSE;
  return self->rank == pool->n_axes + 2;
}

GraftNode *
graft_build_adaptive_pool (GraftGraph *graph, GraftNode *before, const char *wish, GraftValue *input,
                           const GraftInfo *type, const GraftAdaptivePool *pool, GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (graph->model, NULL);
  Pooling self = { b, wish, input, type->dtype, pool->kind == GRAFT_ADAPTIVE_AVERAGE };
  gboolean lacks_batch = type->rank == (int) pool->n_axes + 1;
  g_autoptr (GraftTensor) factors = NULL;
  GraftEntry *claim;
  gboolean done;

  g_return_val_if_fail (pool->n_axes >= 1 && pool->n_axes <= G_N_ELEMENTS (pool->sizes), NULL);

  if (type->rank <= (int) pool->n_axes)
    {
      g_autofree char *text = graft_info_to_string (type);

      graft_fail (error, GRAFT_ERROR_REFUSED,
                  _ ("“%s” needs an input that is known to have more than %u axes, not %s"), wish,
                  pool->n_axes, text);
      return NULL;
    }
  self.rank = (guint) type->rank + lacks_batch;
  if (!plan_axes (&self, type, pool, error)
      || (needs_filling (&self) && (factors = make_factors (&self, error)) == NULL))
    return NULL;
  graft_builder_in (b, graph, before, wish);
  if (lacks_batch)
    self.value = graft_add_unsqueeze (b, self.value, 0);
  if (is_global (&self, pool))
    self.value = GRAFT_OP (b, self.is_average ? "GlobalAveragePool" : "GlobalMaxPool", self.value);
  else
    add_binned_pool (&self, factors);
  if (lacks_batch)
    self.value = graft_add_squeeze (b, self.value, 0);
  if (self.value == input)
    self.value = GRAFT_OP (b, "Identity", input);

  /* The caller has yet to connect the result, which must not be removed as unused. */
  claim = graft_graph_add_entry (graph, GRAFT_ROLE_OUTPUT, self.value, NULL);
  done = graft_builder_done (b, error);
  graft_entry_remove (claim);
  return done ? self.value->producer : NULL;
}
