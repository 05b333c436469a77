/* Sampling an image at given coordinates, and making such coordinates. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/image/resample.h"
#include "ops/nn/image/sampling.h"
#include "ops/nn/workspace.h"

#include <math.h>

enum
{
  LINEAR,
  BILINEAR,
  CUBIC,
  BICUBIC,
  NEAREST,
};

enum
{
  PAD_ZEROS,
  PAD_BORDER,
  PAD_REFLECTION,
};

typedef struct
{
  int mode, padding;
  gboolean aligns_corners, single_precision;
  int n_axes;
  const gint64 *sizes;
  gint64 channels, points;
  const double *image, *grid;
  double *out;
} Sampler;

static gboolean
read_settings (GraftOpContext *ctx, Sampler *sampler)
{
  static const char *const modes[] = { "linear", "bilinear", "cubic", "bicubic", "nearest", NULL };
  static const char *const paddings[] = { "zeros", "border", "reflection", NULL };

  sampler->aligns_corners = graft_op_int (ctx, "align_corners", 0) != 0;
  return graft_read_choice (ctx, "mode", modes, &sampler->mode)
         && graft_read_choice (ctx, "padding_mode", paddings, &sampler->padding);
}

static gboolean
grid_sample_rule (GraftOpContext *ctx)
{
  int rank = graft_op_input_rank (ctx, 0) >= 0 ? graft_op_input_rank (ctx, 0) : graft_op_input_rank (ctx, 1);
  GraftDim grid[GRAFT_MAX_RANK], dims[GRAFT_MAX_RANK];
  Sampler sampler;

  if (!read_settings (ctx, &sampler) || !graft_op_require_rank (ctx, 0, 3, GRAFT_MAX_RANK)
      || !graft_op_require_rank (ctx, 1, 3, GRAFT_MAX_RANK))
    return FALSE;
  grid[0] = graft_op_input_dim (ctx, 0, 0);
  for (int axis = 1; axis < rank; axis++)
    grid[axis] = axis == rank - 1 ? graft_dim_int (rank - 2) : graft_dim_unknown ();
  if (!graft_expect_batched_shape (ctx, 1, 0, rank, grid))
    return FALSE;
  dims[0] = grid[0];
  dims[1] = graft_op_input_dim (ctx, 0, 1);
  for (int axis = 2; axis < rank; axis++)
    dims[axis] = grid[axis - 1];
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), rank, dims);
}

/* Brings a position onto the image as the padding says. */
static double
pad_position (const Sampler *sampler, double position, gint64 size)
{
  double last = (double) size - 1, margin = sampler->aligns_corners ? 0 : 0.5, span = last + 2 * margin;

  if (sampler->padding == PAD_ZEROS)
    return position;
  if (sampler->padding == PAD_REFLECTION && span > 0)
    position = span - fabs (fmod (fabs (position + margin), 2 * span) - span) - margin;
  return CLAMP (position, 0, last);
}

static GraftTaps
find_taps (const Sampler *sampler, double coordinate, gint64 size)
{
  double shifted = sampler->single_precision ? (float) (coordinate + 1) : coordinate + 1;
  double scaled = shifted * (double) (sampler->aligns_corners ? size - 1 : size);
  double position =
      ((sampler->single_precision ? (float) scaled : scaled) - (sampler->aligns_corners ? 0 : 1)) / 2;
  int reach = sampler->mode == CUBIC || sampler->mode == BICUBIC ? 2 : 1;
  GraftTaps taps = { 0 };

  if (isnan (position))
    graft_taps_add (&taps, 0, NAN, size);
  else if (sampler->mode == NEAREST)
    graft_taps_add (&taps, nearbyint (pad_position (sampler, position, size)), 1, size);
  else
    {
      if (reach == 1 || isinf (position))
        position = pad_position (sampler, position, size);
      for (int i = 1 - reach; i <= reach; i++)
        {
          double index = floor (position) + i, distance = fabs (index - position);

          graft_taps_add (&taps, pad_position (sampler, index, size),
                          reach == 1 ? 1 - distance : graft_cubic_weight (distance, -0.75), size);
        }
    }
  return taps;
}

static void
sample_points (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Sampler *sampler = data;
  int n_axes = sampler->n_axes;

  for (gint64 point = start; point < end; point++)
    {
      gint64 first_plane = point / sampler->points * sampler->channels;
      GraftTaps taps[GRAFT_MAX_RANK];

      /* Coordinates name the innermost axis first. */
      for (int i = 0; i < n_axes; i++)
        taps[i] = find_taps (sampler, sampler->grid[(point + 1) * n_axes - 1 - i], sampler->sizes[i]);
      for (gint64 plane = first_plane; plane < first_plane + sampler->channels; plane++)
        sampler->out[plane * sampler->points + point % sampler->points] =
            graft_taps_blend (taps, n_axes, sampler->sizes, sampler->image, plane);
    }
}

static gboolean
grid_sample_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *image = graft_op_tensor (ctx, 0), *grid = graft_op_tensor (ctx, 1);
  Sampler sampler = { .single_precision = grid->dtype != GRAFT_DTYPE_FLOAT64,
                      .n_axes = image->rank - 2,
                      .sizes = image->shape + 2,
                      .channels = image->shape[1],
                      .points = graft_span_count (grid, 1, grid->rank - 1) };

  if (!graft_dtype_is_float (image->dtype) && !graft_dtype_is_integer (image->dtype))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED,
                                _ ("Elements of type %s cannot be interpolated"),
                                graft_dtype_name (image->dtype));
  if (!read_settings (ctx, &sampler))
    return FALSE;
  sampler.image = graft_workspace_input (&work, 0, GRAFT_DTYPE_FLOAT64);
  sampler.grid = graft_workspace_input (&work, 1, GRAFT_DTYPE_FLOAT64);
  sampler.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT64);
  graft_workspace_for (&work, image->shape[0] * sampler.points,
                       100 + ldexp ((double) sampler.channels, 2 * sampler.n_axes), sample_points, &sampler);
  return graft_workspace_finish (&work);
}

static gboolean
affine_grid_rule (GraftOpContext *ctx)
{
  GraftDim rows = graft_op_input_dim (ctx, 0, 1), dims[5];
  GraftOpList size;
  gint64 n_axes;

  if (!graft_op_read_list (ctx, NULL, 1, &size))
    return FALSE;
  if (size.count < 0 && !graft_dim_is_int (rows))
    return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), -1, NULL);
  n_axes = size.count >= 0 ? size.count - 2 : rows.value;
  if (n_axes != 2 && n_axes != 3)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("An affine grid has two or three spatial axes"));
  dims[0] = graft_op_input_dim (ctx, 0, 0);
  if (size.count > 0 && !graft_op_unify_dim (ctx, &dims[0], size.dims[0], 1))
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE, _ ("The size must start with the batch of theta"));
  for (int i = 0; i < n_axes; i++)
    dims[i + 1] = size.count < 0 || graft_dim_is_unknown (size.dims[i + 2]) ? graft_op_fresh_dim (ctx)
                                                                            : size.dims[i + 2];
  dims[n_axes + 1] = graft_dim_int (n_axes);
  return graft_expect_shape (ctx, 0, GRAFT_DIMS (dims[0], graft_dim_int (n_axes), graft_dim_int (n_axes + 1)))
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), (int) n_axes + 2, dims);
}

static void
transform_points (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Sampler *sampler = data;
  int n_axes = sampler->n_axes;

  for (gint64 point = start; point < end; point++)
    {
      double coordinates[4] = { 1, 1, 1, 1 };
      gint64 rest = point;

      for (int i = 0; i < n_axes; i++)
        {
          gint64 size = sampler->sizes[n_axes - 1 - i];
          double index = (double) (rest % size);

          coordinates[i] = (sampler->aligns_corners ? 2 * index / (double) MAX (size - 1, 1)
                                                    : (2 * index + 1) / (double) size)
                           - 1;
          rest /= size;
        }
      for (int row = 0; row < n_axes; row++)
        {
          double sum = 0;

          for (int i = 0; i <= n_axes; i++)
            sum += sampler->grid[(rest * n_axes + row) * (n_axes + 1) + i] * coordinates[i];
          sampler->out[point * n_axes + row] = sum;
        }
    }
}

static gboolean
affine_grid_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  Sampler sampler = { .aligns_corners = graft_op_int (ctx, "align_corners", 0) != 0 };

  sampler.grid = graft_workspace_input (&work, 0, GRAFT_DTYPE_FLOAT64);
  sampler.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT64);
  if (sampler.out == NULL)
    return FALSE;
  sampler.n_axes = work.outputs[0]->rank - 2;
  sampler.sizes = work.outputs[0]->shape + 1;
  graft_workspace_for (&work, work.outputs[0]->count / sampler.n_axes, 50, transform_points, &sampler);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "GridSample", grid_sample_rule, grid_sample_kernel, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE) },
  { "AffineGrid", affine_grid_rule, affine_grid_kernel, .axes = GRAFT_AXES_AFFINE_GRID,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SIZES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_grid_family, "", ops);
