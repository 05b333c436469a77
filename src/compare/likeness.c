#include "compare/likeness.h"

#include "ops/copy.h"
#include "tensor/convert.h"

#include <math.h>

/* A step that falls in with no axis. */
#define GOLDEN_FRACTION 0.6180339887498949

static GraftWalk
walk_through (const GraftTensor *tensor, GraftLayoutChange change)
{
  GraftWalk walk = graft_walk_dense (tensor->rank, tensor->shape);
  int order[GRAFT_MAX_RANK], last = tensor->rank - 1;

  for (int axis = 0; axis <= last; axis++)
    if (change == GRAFT_LAYOUT_CHANNELS_FIRST && axis > 0)
      order[axis] = axis == 1 ? last : axis - 1;
    else if (change == GRAFT_LAYOUT_CHANNELS_LAST && axis > 0)
      order[axis] = axis == last ? 1 : axis + 1;
    else
      order[axis] = change == GRAFT_LAYOUT_FIRST_AXES_SWAPPED && axis < 2 ? 1 - axis : axis;
  return graft_walk_permute (&walk, order);
}

gboolean
graft_sketch_init (GraftSketch *sketch, const GraftInfo *data, GraftLayoutChange change)
{
  const GraftTensor *tensor = data->tensor;
  GraftWalk walk;

  if (tensor == NULL || tensor->count == 0 || tensor->dtype == GRAFT_DTYPE_STRING
      || (change != GRAFT_LAYOUT_SAME && tensor->rank < 3))
    return FALSE;
  walk = walk_through (tensor, change);
  *sketch = (GraftSketch){ tensor->rank, .count = tensor->count, graft_dtype_is_float (tensor->dtype) };
  memcpy (sketch->shape, walk.sizes, (gsize) tensor->rank * sizeof (gint64));
  for (int i = 0; i < GRAFT_SKETCH_SIZE; i++)
    {
      gint64 place = (gint64) (fmod (i * GOLDEN_FRACTION, 1) * (double) tensor->count), element = 0;
      float sample;

      for (int axis = walk.rank - 1; axis >= 0; place /= walk.sizes[axis--])
        element += place % walk.sizes[axis] * walk.strides[axis];
      sample = (float) graft_tensor_get_double (tensor, element);
      sketch->samples[i] = isfinite (sample) ? sample : 0;
    }
  return TRUE;
}

gboolean
graft_sketch_same_shape (const GraftSketch *a, const GraftSketch *b)
{
  return a->rank == b->rank && memcmp (a->shape, b->shape, (gsize) a->rank * sizeof (gint64)) == 0;
}

double
graft_sketch_get_distance (const GraftSketch *got, const GraftSketch *want)
{
  double error = 0, length = 0;

  for (int i = 0; i < GRAFT_SKETCH_SIZE; i++)
    {
      double step = (double) got->samples[i] - want->samples[i];

      error += step * step;
      length += (double) want->samples[i] * want->samples[i];
    }
  return error > 0 ? sqrt (error / length) : 0;
}

double
graft_sketch_get_correlation (const GraftSketch *a, const GraftSketch *b)
{
  double mean_a = 0, mean_b = 0, squares_a = 0, squares_b = 0, dot = 0;

  for (int i = 0; i < GRAFT_SKETCH_SIZE; i++)
    {
      mean_a += (double) a->samples[i] / GRAFT_SKETCH_SIZE;
      mean_b += (double) b->samples[i] / GRAFT_SKETCH_SIZE;
    }
  for (int i = 0; i < GRAFT_SKETCH_SIZE; i++)
    {
      double x = a->samples[i] - mean_a, y = b->samples[i] - mean_b;

      squares_a += x * x;
      squares_b += y * y;
      dot += x * y;
    }
  return squares_a > 0 && squares_b > 0 ? dot / sqrt (squares_a * squares_b) : 0;
}

GraftInfo *
graft_info_lay_out_like (const GraftInfo *want, GraftLayoutChange change, const GraftInfo *got,
                         GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;
  GraftWalk walk;

  if (want->tensor == NULL || got->tensor == NULL || want->tensor->count != got->tensor->count)
    return graft_info_ref (want);
  walk = walk_through (want->tensor, change);
  tensor = graft_tensor_walk (want->tensor, &walk, got->tensor->rank, got->tensor->shape, NULL, error);
  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}
