#include "ops/nn/image/resample.h"

#include "ops/nn/workspace.h"
#include "tensor/convert.h"

#include <math.h>

/* One axis, with the tensor seen as [outer, size, inner]. */
typedef struct
{
  const GraftTensor *in;
  GraftTensor *out;
  gint64 in_size, out_size, inner;
  gint64 n_taps;
  gint64 *sources; /* for each output position and tap */
  double *weights;
} Pass;

/* In float32 like ONNX Runtime, since the last bit decides which neighbour is the nearest. */
static float
source_position (const GraftResizing *resampling, const GraftResampledAxis *axis, gint64 in_size,
                 gint64 index)
{
  float x = (float) index, last = (float) (in_size - 1), centred = (x + 0.5F) / axis->scale - 0.5F;

  switch (resampling->mapping)
    {
    case GRAFT_MAPPING_HALF_PIXEL_SYMMETRIC:
      return (float) in_size / 2 * (1 - (float) axis->size / (axis->scale * (float) in_size)) + centred;
    case GRAFT_MAPPING_PYTORCH_HALF_PIXEL:
      return axis->size > 1 ? centred : 0;
    case GRAFT_MAPPING_ALIGN_CORNERS:
      return axis->size > 1 ? x * last / (float) (axis->size - 1) : 0;
    case GRAFT_MAPPING_ASYMMETRIC:
      return x / axis->scale;
    case GRAFT_MAPPING_HALF_PIXEL_FOR_NEAREST:
      return (x + 0.5F) / axis->scale;
    case GRAFT_MAPPING_CROP:
      if (axis->size == 1)
        return 0.5F * (axis->crop_start + axis->crop_end) * last;
      return axis->crop_start * last
             + x * (axis->crop_end - axis->crop_start) * last / (float) (axis->size - 1);
    default:
      return centred;
    }
}

static double
round_position (int rounding, double position, float scale)
{
  switch (rounding)
    {
    case GRAFT_ROUNDING_HALF_DOWN:
      return ceil (position - 0.5);
    case GRAFT_ROUNDING_HALF_UP:
      return floor (position + 0.5);
    default:
      return rounding == GRAFT_ROUNDING_UP || (rounding == GRAFT_ROUNDING_BY_SCALE && scale < 1)
                 ? ceil (position)
                 : floor (position);
    }
}

static gint64
clamp_index (double position, gint64 size)
{
  return position > 0 ? (gint64) MIN (position, (double) (size - 1)) : 0;
}

double
graft_cubic_weight (double distance, double a)
{
  double x = fabs (distance);

  if (x <= 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

/* @squeeze is below 1 where the filter is widened against aliasing. */
static void
weigh_taps (const GraftResizing *resampling, const Pass *pass, gint64 index, double position, double squeeze)
{
  gint64 *sources = pass->sources + index * pass->n_taps, half = pass->n_taps / 2;
  double *weights = pass->weights + index * pass->n_taps, total = 0;

  for (gint64 t = 0; t < pass->n_taps; t++)
    {
      double source = floor (position) + (double) (t + 1 - half), distance = (source - position) * squeeze;

      sources[t] = clamp_index (source, pass->in_size);
      if (resampling->excludes_outside && source != (double) sources[t])
        weights[t] = 0;
      else if (resampling->filter == GRAFT_FILTER_CUBIC)
        weights[t] = graft_cubic_weight (distance, resampling->cubic_a);
      else
        weights[t] = MAX (1 - fabs (distance), 0);
      total += weights[t];
    }
  for (gint64 t = 0; t < pass->n_taps; t++)
    weights[t] /= total;
}

static gboolean
plan_taps (GraftWorkspace *work, const GraftResizing *resampling, const GraftResampledAxis *axis, Pass *pass)
{
  gboolean nearest = resampling->filter == GRAFT_FILTER_NEAREST;
  double squeeze = resampling->antialias ? MIN (axis->scale, 1) : 1;

  pass->n_taps =
      nearest ? 1 : 2 * (gint64) ceil ((resampling->filter == GRAFT_FILTER_CUBIC ? 2 : 1) / squeeze);
  pass->sources = graft_workspace_alloc (work, GRAFT_DTYPE_INT64, axis->size, pass->n_taps);
  pass->weights = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT64, axis->size, pass->n_taps);
  for (gint64 i = 0; pass->weights != NULL && i < axis->size; i++)
    {
      double position = source_position (resampling, axis, pass->in_size, i);

      if (nearest)
        pass->sources[i] =
            clamp_index (round_position (resampling->rounding, position, axis->scale), pass->in_size);
      else
        weigh_taps (resampling, pass, i, position, squeeze);
    }
  return pass->weights != NULL;
}

static void
pick_nearest (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Pass *pass = data;
  gboolean single_words = pass->inner == 1 && graft_dtype_size (pass->in->dtype) == sizeof (guint32);

  for (gint64 outer = start; outer < end; outer++)
    for (gint64 i = 0; i < pass->out_size; i++)
      {
        gint64 from = outer * pass->in_size + pass->sources[i], to = outer * pass->out_size + i;

        if (single_words)
          memcpy ((guint32 *) pass->out->data + to, (const guint32 *) pass->in->data + from,
                  sizeof (guint32));
        else
          graft_tensor_copy_elements (pass->out, to * pass->inner, pass->in, from * pass->inner, pass->inner);
      }
}

static void
interpolate (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Pass *pass = data;
  GraftDType dtype = pass->in->dtype;
  gint64 inner = pass->inner;

  for (gint64 outer = start; outer < end; outer++)
    for (gint64 i = 0; i < pass->out_size; i++)
      {
        gconstpointer in = graft_element_at (dtype, pass->in->data, outer * pass->in_size * inner);
        gpointer out = graft_element_at (dtype, pass->out->data, (outer * pass->out_size + i) * inner);
        const gint64 *sources = pass->sources + i * pass->n_taps;
        const double *weights = pass->weights + i * pass->n_taps;

        for (gint64 j = 0; j < inner; j++)
          {
            double sum = 0;

            for (gint64 t = 0; t < pass->n_taps; t++)
              sum += weights[t] * graft_real_get (dtype, in, sources[t] * inner + j);
            graft_real_set (dtype, out, j, sum);
          }
      }
}

/* Returns: (transfer full) */
static GraftTensor *
resample_axis (GraftOpContext *ctx, const GraftResizing *resampling, const GraftTensor *in, int index)
{
  g_auto (GraftWorkspace) work = { ctx };
  g_autoptr (GraftTensor) out = NULL;
  const GraftResampledAxis *axis = &resampling->axes[index];
  Pass pass = { in, NULL, in->shape[index], axis->size, graft_span_count (in, index + 1, in->rank) };
  gint64 shape[GRAFT_MAX_RANK];

  if (axis->size == pass.in_size && axis->scale == 1 && axis->crop_start == 0 && axis->crop_end == 1)
    return graft_tensor_ref (in);
  memcpy (shape, in->shape, sizeof shape);
  shape[index] = axis->size;
  pass.out = out = graft_tensor_new (in->dtype, in->rank, shape, &ctx->error);
  if (!plan_taps (&work, resampling, axis, &pass)
      || !graft_workspace_for (
          &work, graft_span_count (in, 0, index), (double) axis->size * pass.inner * pass.n_taps,
          resampling->filter == GRAFT_FILTER_NEAREST ? pick_nearest : interpolate, &pass))
    return NULL;
  return g_steal_pointer (&out);
}

static void
fill_outside_crop (const GraftResizing *resampling, const GraftTensor *input, GraftTensor *result, int index)
{
  const GraftResampledAxis *axis = &resampling->axes[index];
  gint64 inner = graft_span_count (result, index + 1, result->rank);

  for (gint64 i = 0; i < axis->size; i++)
    {
      float position = source_position (resampling, axis, input->shape[index], i);

      if ((axis->crop_start == 0 && axis->crop_end == 1)
          || (position >= 0 && position <= (float) (input->shape[index] - 1)))
        continue;
      for (gint64 first = i * inner; first < result->count; first += axis->size * inner)
        for (gint64 j = 0; j < inner; j++)
          graft_tensor_set_double (result, first + j, resampling->outside_value);
    }
}

static void
round_to_range (GraftTensor *result, GraftDType dtype)
{
  double *values = result->data, low, high;

  graft_dtype_get_range (dtype, &low, &high);
  for (gint64 i = 0; i < result->count; i++)
    values[i] = CLAMP (nearbyint (values[i]), low, high);
}

gboolean
graft_resample (GraftOpContext *ctx, const GraftResizing *resampling)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  gboolean blends = resampling->filter != GRAFT_FILTER_NEAREST;
  gboolean blends_integers = blends && graft_dtype_is_integer (input->dtype);
  GraftDType dtype = blends_integers ? GRAFT_DTYPE_FLOAT64 : blends ? graft_real_dtype (ctx) : input->dtype;
  g_autoptr (GraftTensor) result = NULL;

  if ((blends || resampling->mapping == GRAFT_MAPPING_CROP) && !graft_dtype_is_float (input->dtype)
      && !graft_dtype_is_integer (input->dtype))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED,
                                _ ("Elements of type %s cannot be interpolated"),
                                graft_dtype_name (input->dtype));
  result = graft_tensor_convert (input, dtype, &ctx->error);
  for (int axis = input->rank - 1; axis >= 0 && result != NULL; axis--)
    {
      g_autoptr (GraftTensor) previous = result;

      result = resample_axis (ctx, resampling, previous, axis);
    }
  if (result == NULL)
    return FALSE;
  for (int axis = 0; resampling->mapping == GRAFT_MAPPING_CROP && axis < input->rank; axis++)
    fill_outside_crop (resampling, input, result, axis);
  if (blends_integers)
    round_to_range (result, input->dtype);
  return graft_op_set_tensor (ctx, 0, graft_tensor_convert (result, input->dtype, &ctx->error));
}
