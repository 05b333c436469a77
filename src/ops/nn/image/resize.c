/* Resize and Upsample: their sizes and settings in every opset. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/image/resample.h"
#include "ops/operands.h"

#include <math.h>

#define ROI_INPUT 1
#define SIZES_INPUT 3

/* A scale is written as a fraction if one with such a denominator gives the same sizes up to this one. */
#define MAX_DENOMINATOR 64
#define MAX_CHECKED_SIZE 65536

typedef enum
{
  ASPECT_STRETCH,
  ASPECT_NOT_LARGER,
  ASPECT_NOT_SMALLER,
} Aspect;

typedef struct
{
  GraftResizing resampling; /* its axes are whole only when every input has data */
  int aspect;
  int rank;
  GraftDim dims[GRAFT_MAX_RANK];
  int n_chosen;
  int chosen[GRAFT_MAX_RANK];
} Resize;

static gboolean
is_legacy (const GraftOpContext *ctx)
{
  return ctx->opset < 11 || g_str_equal (ctx->op->name, "Upsample");
}

static guint
scales_input (const GraftOpContext *ctx)
{
  return is_legacy (ctx) ? 1 : 2;
}

static gboolean
read_settings (GraftOpContext *ctx, Resize *resize)
{
  static const char *const filters[] = { "nearest", "linear", "cubic", NULL };
  static const char *const roundings[] = { "round_prefer_floor", "round_prefer_ceil", "floor", "ceil", NULL };
  static const char *const aspects[] = { "stretch", "not_larger", "not_smaller", NULL };
  static const char *const mappings[] = {
    "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
    "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize", NULL,
  };
  GraftResizing *resampling = &resize->resampling;

  if (!graft_read_choice (ctx, "mode", filters, &resampling->filter)
      || !graft_read_choice (ctx, "coordinate_transformation_mode", mappings, &resampling->mapping)
      || !graft_read_choice (ctx, "nearest_mode", roundings, &resampling->rounding)
      || !graft_read_choice (ctx, "keep_aspect_ratio_policy", aspects, &resize->aspect))
    return FALSE;
  if (is_legacy (ctx))
    {
      resampling->mapping = GRAFT_MAPPING_ASYMMETRIC;
      resampling->rounding = GRAFT_ROUNDING_BY_SCALE;
    }
  resampling->antialias = graft_op_int (ctx, "antialias", 0) != 0;
  resampling->excludes_outside = graft_op_int (ctx, "exclude_outside", 0) != 0;
  resampling->cubic_a = graft_op_float (ctx, "cubic_coeff_a", -0.75F);
  resampling->outside_value = graft_op_float (ctx, "extrapolation_value", 0);
  return TRUE;
}

static gboolean
read_axes (GraftOpContext *ctx, Resize *resize)
{
  guint count;
  const gint64 *axes = graft_op_ints (ctx, "axes", &count);

  for (int i = 0; i < resize->rank; i++)
    {
      resize->resampling.axes[i] = (GraftResampledAxis){ resize->dims[i].value, 1, 0, 1 };
      resize->chosen[i] = i;
    }
  resize->n_chosen = count > 0 ? (int) count : resize->rank;
  return graft_op_resolve_axes (ctx, axes, (int) count, resize->rank, resize->chosen);
}

/* Exporters pass an empty tensor for an input that they do not use. */
static GraftTruth
is_given (const GraftOpContext *ctx, guint index)
{
  const GraftInfo *input = graft_op_input (ctx, index);
  GraftDim count;

  if (input == NULL)
    return GRAFT_NO;
  count = graft_info_count (input);
  return graft_dim_is_int (count) ? (count.value > 0 ? GRAFT_YES : GRAFT_NO) : GRAFT_MAYBE;
}

static gboolean
read_crop (GraftOpContext *ctx, Resize *resize)
{
  const GraftTensor *roi = graft_op_tensor (ctx, ROI_INPUT);

  if (resize->resampling.mapping != GRAFT_MAPPING_CROP)
    return TRUE;
  if (is_given (ctx, ROI_INPUT) == GRAFT_NO)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("tf_crop_and_resize needs the input roi"));
  if (!graft_expect_shape (ctx, ROI_INPUT, GRAFT_DIMS (graft_dim_int (2 * resize->n_chosen))))
    return FALSE;
  for (int i = 0; roi != NULL && i < resize->n_chosen; i++)
    {
      GraftResampledAxis *axis = &resize->resampling.axes[resize->chosen[i]];

      axis->crop_start = (float) graft_tensor_get_double (roi, i);
      axis->crop_end = (float) graft_tensor_get_double (roi, resize->n_chosen + i);
    }
  return TRUE;
}

static gboolean
scale_equals_fraction (float scale, gint64 numerator, gint64 denominator)
{
  if ((float) numerator / (float) denominator != scale)
    return FALSE;
  if ((double) scale * (double) denominator >= (double) numerator)
    return TRUE;
  for (gint64 multiple = 1; multiple * denominator <= MAX_CHECKED_SIZE; multiple++)
    if ((gint64) (scale * (float) (multiple * denominator)) != multiple * numerator)
      return FALSE;
  return TRUE;
}

static GraftDim
scale_size (GraftDim size, float scale)
{
  if (graft_dim_is_int (size))
    return scale == 1 ? size : graft_dim_int ((gint64) MIN (scale * (float) size.value, 0x1p62F));
  for (gint64 denominator = 1; denominator <= MAX_DENOMINATOR; denominator++)
    {
      gint64 numerator = llround ((double) scale * (double) denominator);

      if (scale_equals_fraction (scale, numerator, denominator))
        return graft_dim_floor_div (graft_dim_mul (size, graft_dim_int (numerator)),
                                    graft_dim_int (denominator));
    }
  return graft_dim_unknown ();
}

static void
set_axis (Resize *resize, int index, GraftDim size, float scale)
{
  GraftResampledAxis *axis = &resize->resampling.axes[index];

  axis->size = size.value;
  axis->scale = scale;
  resize->dims[index] = size;
}

static gboolean
apply_scales (GraftOpContext *ctx, Resize *resize)
{
  const GraftInfo *input = graft_op_input (ctx, scales_input (ctx));
  guint count;
  const float *scales = graft_op_floats (ctx, "scales", &count);

  if (input == NULL && count != (guint) resize->n_chosen)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute scales must have a length of %d"),
                          resize->n_chosen);
  if (!graft_expect_count (ctx, scales_input (ctx), graft_dim_int (resize->n_chosen)))
    return FALSE;
  for (int i = 0; i < resize->n_chosen; i++)
    {
      GraftDim *size = &resize->dims[resize->chosen[i]];
      float scale;

      if (input != NULL && input->tensor == NULL)
        {
          *size = input->elements == NULL ? graft_op_fresh_dim (ctx)
                                          : graft_dim_floor_div (graft_dim_mul (*size, input->elements[i]),
                                                                 graft_dim_int (input->denominator));
          continue;
        }
      scale = input != NULL ? (float) graft_tensor_get_double (input->tensor, i) : scales[i];
      if (!(scale > 0 && scale <= (float) GRAFT_MAX_SETTING))
        return graft_op_fail_input (ctx, input != NULL ? (int) scales_input (ctx) : -1, GRAFT_ERROR_SHAPE,
                                    _ ("An axis cannot be scaled by %g"), scale);
      set_axis (resize, resize->chosen[i], scale_size (*size, scale), scale);
    }
  return TRUE;
}

static void
keep_aspect (GraftOpContext *ctx, Resize *resize, const GraftDim *sizes)
{
  float scale = resize->aspect == ASPECT_NOT_LARGER ? INFINITY : 0;
  gboolean known = TRUE;

  for (int i = 0; i < resize->n_chosen; i++)
    {
      GraftDim size = resize->dims[resize->chosen[i]];
      float ratio = (float) sizes[i].value / (float) MAX (size.value, 1);

      known &= graft_dim_is_int (size) && graft_dim_is_int (sizes[i]);
      scale = resize->aspect == ASPECT_NOT_LARGER ? MIN (scale, ratio) : MAX (scale, ratio);
    }
  for (int i = 0; i < resize->n_chosen; i++)
    {
      float size = roundf (scale * (float) resize->dims[resize->chosen[i]].value);

      set_axis (resize, resize->chosen[i],
                known ? graft_dim_int ((gint64) CLAMP (size, -1, 0x1p62F)) : graft_op_fresh_dim (ctx), scale);
    }
}

/* Axis 0 is a batch in an image of four axes or more, and in a signal whose channels stay as they are. */
static gboolean
pins_batch (const Resize *resize, const GraftDim *sizes)
{
  if (resize->n_chosen != resize->rank || resize->rank < 3 || resize->chosen[0] != 0
      || graft_dim_is_int (resize->dims[0]) || graft_dim_is_unknown (resize->dims[0])
      || !graft_dim_is_int (sizes[0]))
    return FALSE;
  return !graft_dim_depends_on_data (resize->dims[0])
         && (resize->rank > 3 || graft_dim_same (sizes[1], resize->dims[1]));
}

static gboolean
apply_sizes (GraftOpContext *ctx, Resize *resize)
{
  GraftDim sizes[GRAFT_MAX_RANK];

  if (!graft_expect_count (ctx, SIZES_INPUT, graft_dim_int (resize->n_chosen)))
    return FALSE;
  for (int i = 0; i < resize->n_chosen; i++)
    {
      sizes[i] = graft_info_get_element (graft_op_input (ctx, SIZES_INPUT), i);
      if (graft_dim_is_unknown (sizes[i]))
        sizes[i] = graft_op_fresh_dim (ctx);
      if (graft_dim_is (resize->dims[resize->chosen[i]], 0) && sizes[i].value != 0)
        return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE, _ ("An empty axis cannot be resized"));
    }
  if (resize->aspect != ASPECT_STRETCH)
    {
      keep_aspect (ctx, resize, sizes);
      return TRUE;
    }
  if (pins_batch (resize, sizes))
    {
      g_autofree char *batch = graft_dim_to_string (resize->dims[0]);

      graft_op_note_frozen (ctx, SIZES_INPUT, _ ("The sizes fix axis 0 at %lld, but the input has %s there"),
                            (long long) sizes[0].value, batch);
      sizes[0] = resize->dims[0];
    }
  for (int i = 0; i < resize->n_chosen; i++)
    set_axis (resize, resize->chosen[i], sizes[i],
              (float) sizes[i].value / (float) MAX (resize->dims[resize->chosen[i]].value, 1));
  return TRUE;
}

/* Without `axes`, the scales or sizes tell the rank of an input that does not. */
static void
read_input (const GraftOpContext *ctx, guint target, Resize *resize)
{
  GraftDim count = graft_op_input (ctx, target) != NULL ? graft_info_count (graft_op_input (ctx, target))
                                                        : graft_dim_unknown ();

  resize->rank = graft_op_input_dims (ctx, 0, resize->dims);
  if (resize->rank >= 0 || graft_op_attr (ctx, "axes") != NULL || count.value < 1
      || count.value > GRAFT_MAX_RANK)
    return;
  resize->rank = (int) count.value;
  for (int i = 0; i < resize->rank; i++)
    resize->dims[i] = graft_dim_unknown ();
}

static gboolean
read_resize (GraftOpContext *ctx, Resize *resize)
{
  GraftTruth has_sizes = is_given (ctx, SIZES_INPUT);
  GraftTruth has_scales =
      graft_op_attr (ctx, "scales") != NULL ? GRAFT_YES : is_given (ctx, scales_input (ctx));
  gboolean by_sizes = has_sizes != GRAFT_NO && has_scales != GRAFT_YES;

  *resize = (Resize){ 0 };
  if (has_scales == has_sizes && has_scales != GRAFT_MAYBE)
    return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("Either scales or sizes must be given, and not both"));
  read_input (ctx, by_sizes ? SIZES_INPUT : scales_input (ctx), resize);
  if (!read_settings (ctx, resize))
    return FALSE;
  return resize->rank < 0
         || (read_axes (ctx, resize) && read_crop (ctx, resize)
             && (by_sizes ? apply_sizes (ctx, resize) : apply_scales (ctx, resize)));
}

static gboolean
resize_rule (GraftOpContext *ctx)
{
  Resize resize;

  return read_resize (ctx, &resize)
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), resize.rank, resize.dims);
}

static gboolean
resize_kernel (GraftOpContext *ctx)
{
  Resize resize;

  if (!read_resize (ctx, &resize))
    return FALSE;
  for (int axis = 0; axis < resize.rank; axis++)
    if (graft_dim_is (resize.dims[axis], 0))
      return graft_op_output (ctx, 0) != NULL;
  return graft_resample (ctx, &resize.resampling);
}

static const GraftOp ops[] = {
  { "Resize", resize_rule, resize_kernel, .axes = GRAFT_AXES_RESIZE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SETTING }, { GRAFT_INPUT_POSITIVE }, { GRAFT_INPUT_SIZES }) },
  { "Upsample", resize_rule, resize_kernel, .axes = GRAFT_AXES_RESIZE,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_POSITIVE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_resize_family, "", ops);
