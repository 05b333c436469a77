/* Resizing, sampling and pooling. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/opset/older/older-forms.h"

static GraftValue *
sample_images_only (GraftPatch *p)
{
  g_autofree char *mode = g_strconcat ("bi", graft_patch_string (p, "mode", "linear"), NULL);

  if (graft_patch_rank (p, p->in[0]) != 4)
    return graft_write_out (p);
  if (!graft_patch_has_string (p, "mode", "nearest"))
    graft_node_set_string (p->node, "mode", mode);
  return NULL;
}

static GraftValue *
symmetric_resize (GraftPatch *p)
{
  return graft_patch_has_string (p, "coordinate_transformation_mode", "half_pixel_symmetric")
             ? graft_write_out (p)
             : NULL;
}

static GraftValue *
resize_every_axis (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const GraftAttr *axes = graft_patch_attr (p, "axes");
  guint input = graft_patch_is_given (p, 3) ? 3 : 2;
  int rank = axes != NULL && p->in[input] != NULL ? graft_patch_rank (p, p->in[0]) : -1;
  gint64 picks[GRAFT_MAX_RANK];
  GraftValue *unchanged;

  if (rank < 0 || graft_patch_is_given (p, 1)
      || !g_str_equal (graft_patch_string (p, "keep_aspect_ratio_policy", "stretch"), "stretch"))
    return NULL;
  unchanged =
      input == 3 ? graft_add_shape (b, p->in[0], 0, rank) : graft_add_floats (b, GRAFT_LIST (float, 1));
  for (int axis = 0; axis < rank; axis++)
    picks[axis] = axes->count + (input == 3 ? axis : 0);
  for (guint i = 0; i < axes->count; i++)
    picks[MAX (graft_patch_axis (p, p->in[0], axes->ints[i]), 0)] = i;
  graft_patch_take_int (p, "axes", 0);
  return graft_patch_set_input (
      p, input,
      graft_add_gather (b, GRAFT_CONCAT (b, 0, p->in[input], unchanged), graft_add_ints (b, rank, picks), 0));
}

static GraftValue *
fill_resize_inputs (GraftPatch *p)
{
  for (guint i = 1; i <= 2; i++)
    if (p->in[i] == NULL)
      graft_patch_set_input (p, i, graft_add_floats (p->b, 0, NULL));
  return NULL;
}

static gboolean
enlarges_by_whole_numbers (const GraftTensor *scales)
{
  for (gint64 i = 0; scales != NULL && i < scales->count; i++)
    if (graft_tensor_get_double (scales, i) < 1
        || graft_tensor_get_double (scales, i) != (double) graft_tensor_get_int (scales, i))
      return FALSE;
  return scales != NULL && scales->count > 0;
}

/* The first Resize agrees with later ones only where pixels are repeated, or start at the corner. */
static GraftValue *
first_resize (GraftPatch *p)
{
  const char *mode = graft_patch_string (p, "mode", "nearest");
  const char *coordinates = graft_patch_string (p, "coordinate_transformation_mode", "half_pixel");
  const char *rounding = graft_patch_string (p, "nearest_mode", "round_prefer_floor");
  gboolean at_corner = g_str_equal (coordinates, "asymmetric");
  gboolean is_same =
      !g_str_equal (mode, "nearest")
          ? at_corner && g_str_equal (mode, "linear") && graft_patch_int (p, "antialias", 0) == 0
      : at_corner ? g_str_equal (rounding, "floor")
                  : g_str_equal (coordinates, "half_pixel") && g_str_has_prefix (rounding, "round");

  if (is_same && graft_node_find_attr (p->node, "axes") == NULL
      && enlarges_by_whole_numbers (graft_patch_info (p, p->in[2])->tensor))
    return graft_add_resize (p->b, p->in[0], p->in[2], NULL, mode, "asymmetric");
  return graft_write_out (p);
}

static GraftValue *
resize_to_upsample (GraftPatch *p)
{
  const GraftTensor *scales = graft_patch_constant (p, p->in[1]);

  for (gint64 i = 0; scales != NULL && i < scales->count; i++)
    if (graft_tensor_get_double (scales, i) < 1)
      return graft_patch_refuse_setting (p, "scales");
  graft_node_set_op (p->node, p->node->domain, "Upsample");
  return NULL;
}

static GraftValue *
first_roi_align (GraftPatch *p)
{
  if (!graft_patch_has_string (p, "coordinate_transformation_mode", "output_half_pixel"))
    return graft_patch_refuse_setting (p, "coordinate_transformation_mode");
  graft_node_remove_attr (p->node, "coordinate_transformation_mode");
  return NULL;
}

/* Since opset 22, rounding up adds no window that would start in the padding. */
static GraftValue *
round_down_if_same (GraftPatch *p)
{
  const GraftInfo *in = graft_patch_info (p, p->in[0]), *out = graft_patch_info (p, p->node->outputs[0]);
  gboolean is_same = graft_patch_int (p, "ceil_mode", 0) != 0 && in->rank == out->rank && in->rank > 2;

  for (int i = 0, count = in->rank - 2; is_same && i < count; i++)
    {
      gint64 reach =
          (graft_patch_item (p, "kernel_shape", i, 1) - 1) * graft_patch_item (p, "dilations", i, 1) + 1;
      GraftDim room = graft_dim_add (in->dims[2 + i],
                                     graft_dim_int (graft_patch_item (p, "pads", i, 0)
                                                    + graft_patch_item (p, "pads", count + i, 0) - reach));
      GraftDim steps = graft_dim_floor_div (room, graft_dim_int (graft_patch_item (p, "strides", i, 1)));

      is_same = graft_dim_same (out->dims[2 + i], graft_dim_add (steps, graft_dim_int (1)));
    }
  if (is_same)
    graft_patch_take_int (p, "ceil_mode", 0);
  return NULL;
}

/* The last window of a maximum may as well hang over padding. */
static GraftValue *
pad_for_last_window (GraftPatch *p)
{
  const GraftAttr *kernel = graft_patch_attr (p, "kernel_shape");
  gint64 pads[2 * GRAFT_MAX_RANK];

  if (graft_patch_int (p, "ceil_mode", 0) == 0 || kernel == NULL
      || graft_patch_rank (p, p->in[0]) != (int) kernel->count + 2
      || !g_str_equal (graft_patch_string (p, "auto_pad", "NOTSET"), "NOTSET"))
    return NULL;
  for (guint i = 0; i < kernel->count; i++)
    {
      gint64 reach =
          (graft_patch_size (p, p->node->outputs[0], 2 + i) - 1) * graft_patch_item (p, "strides", i, 1)
          + (kernel->ints[i] - 1) * graft_patch_item (p, "dilations", i, 1) + 1;

      pads[i] = graft_patch_item (p, "pads", i, 0);
      pads[kernel->count + i] = MAX (reach - pads[i] - graft_patch_size (p, p->in[0], 2 + i), 0);
    }
  graft_node_set_ints (p->node, "pads", 2 * kernel->count, pads);
  graft_patch_take_int (p, "ceil_mode", 0);
  return NULL;
}

const GraftOlderForm graft_older_image[] = {
  { 22, "*Pool", round_down_if_same, "ceil_mode" },
  { 20, "GridSample", sample_images_only },
  { 19, "Resize", symmetric_resize },
  { 18, "Resize", resize_every_axis },
  { 16, "RoiAlign", first_roi_align },
  { 13, "Resize", fill_resize_inputs },
  { 11, "Resize", first_resize },
  { 10, "MaxPool", pad_for_last_window, "ceil_mode" },
  { 10, "Resize", resize_to_upsample },
  { 0 },
};
