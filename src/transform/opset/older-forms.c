#include "transform/opset/older-forms.h"

#include "edit/builder/settings.h"
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"

static gboolean
has_string (GraftPatch *p, const char *name, const char *text)
{
  return g_str_equal (graft_patch_string (p, name, ""), text);
}

/* Returns: the value of an attribute that the older form lacks, which is removed */
static gint64
take_int (GraftPatch *p, const char *name, gint64 fallback)
{
  gint64 value = graft_patch_int (p, name, fallback);

  graft_node_remove_attr (p->node, name);
  p->read_attrs = 0;
  return value;
}

static GraftValue *
set_input (GraftPatch *p, guint index, GraftValue *value)
{
  graft_builder_set_input (p->b, p->node, index, p->in[index] = value);
  return NULL;
}

static GraftValue *
refuse_setting (GraftPatch *p, const char *name)
{
  return graft_patch_refuse (p, _ ("That opset lacks its setting of “%s”."), name);
}

/* The builder knows what stands in for it, if anything must. */
static GraftValue *
rebuild (GraftPatch *p)
{
  return graft_add_op (p->b, p->node->op_type, p->node->n_inputs, p->node->inputs);
}

static GraftValue *
rebuild_unless_float (GraftPatch *p)
{
  return graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype) ? NULL : rebuild (p);
}

static GraftValue *
integer_relu (GraftPatch *p)
{
  return graft_dtype_is_integer (graft_patch_info (p, p->in[0])->dtype)
             ? graft_patch_with (p, "Max", p->in[0], 0)
             : NULL;
}

static GraftValue *
gemm_of_any_rank (GraftPatch *p)
{
  return graft_patch_info (p, p->in[0])->rank != 2 ? graft_write_out (p) : NULL;
}

/* Its defaults were rounded in opset 29. */
static GraftValue *
hamming_window (GraftPatch *p)
{
  if (graft_patch_float (p, "alpha", 0) != 25.0F / 46 || graft_patch_float (p, "beta", 0) != 21.0F / 46)
    return graft_write_out (p);
  take_int (p, "alpha", 0);
  take_int (p, "beta", 0);
  return NULL;
}

/* ONNX's checker cannot expand the older form without them. */
static GraftValue *
state_default_axes (GraftPatch *p)
{
  if (graft_patch_attr (p, "axes") == NULL)
    graft_node_set_ints (p->node, "axes", GRAFT_LIST (gint64, 0, 2, 3));
  return NULL;
}

static GraftValue *
optionals_only (GraftPatch *p)
{
  if (graft_patch_info (p, p->in[0])->kind == GRAFT_KIND_OPTIONAL)
    return NULL;
  return graft_node_is (p->node, "OptionalGetElement")
             ? p->in[0]
             : graft_add_scalar (p->b, GRAFT_DTYPE_BOOL, p->in[0] != NULL);
}

static GraftValue *
scatter_without_mean (GraftPatch *p)
{
  return has_string (p, "reduction", "mean") ? refuse_setting (p, "reduction") : NULL;
}

static GraftValue *
float_modulo (GraftPatch *p)
{
  if (graft_patch_int (p, "fmod", 0) != 0 || !graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype))
    return NULL;
  return graft_write_floor_remainder (p, graft_with_int (rebuild (p), "fmod", 1), p->in[1]);
}

static GraftValue *
short_mask (GraftPatch *p)
{
  return p->in[3] != NULL || p->in[6] != NULL ? graft_write_out (p) : NULL;
}

/* Both matter to the floats of 8 bits and under only. */
static GraftValue *
drop_rounding (GraftPatch *p)
{
  GraftDType dtype = graft_patch_info (p, p->node->outputs[0])->dtype;

  if (dtype != GRAFT_DTYPE_FLOAT8_E8M0)
    graft_node_remove_attr (p->node, "round_mode");
  if (!graft_dtype_is_float (dtype) || graft_dtype_bits (dtype) > 8)
    graft_node_remove_attr (p->node, "saturate");
  return NULL;
}

static GraftValue *
state_zero_point (GraftPatch *p)
{
  GraftDType dtype = graft_dtype_from_code (take_int (p, "output_dtype", 0));

  if (dtype == GRAFT_DTYPE_UNKNOWN || p->in[2] != NULL)
    return NULL;
  return set_input (p, 2, graft_add_fill (p->b, graft_add_shape (p->b, p->in[1], 0, G_MAXINT), dtype, 0));
}

static GraftValue *
one_scale (GraftPatch *p)
{
  if (!graft_dim_is (graft_info_count (graft_patch_info (p, p->in[1])), 1))
    return graft_write_out (p);
  graft_node_remove_attr (p->node, "axis");
  return NULL;
}

static GraftValue *
sample_images_only (GraftPatch *p)
{
  g_autofree char *mode = g_strconcat ("bi", graft_patch_string (p, "mode", "linear"), NULL);

  if (graft_patch_rank (p, p->in[0]) != 4)
    return graft_write_out (p);
  if (!has_string (p, "mode", "nearest"))
    graft_node_set_string (p->node, "mode", mode);
  return NULL;
}

static GraftValue *
state_transform_axis (GraftPatch *p)
{
  return p->in[2] == NULL ? set_input (p, 2, graft_add_int (p->b, graft_patch_axis (p, p->in[0], -2))) : NULL;
}

/* Returns: the pads for every axis, from those for the axes that the node lists */
static GraftValue *
pad_every_axis (GraftPatch *p)
{
  const GraftTensor *axes = p->in[3] != NULL ? graft_patch_constant (p, p->in[3]) : NULL;
  int rank = axes != NULL ? graft_patch_rank (p, p->in[0]) : -1;
  gint64 picks[2 * GRAFT_MAX_RANK];

  if (rank < 0)
    return NULL;
  for (int i = 0; i < 2 * rank; i++)
    picks[i] = 2 * axes->count;
  for (gint64 i = 0; i < 2 * axes->count; i++)
    picks[MAX (graft_patch_axis (p, p->in[0], graft_tensor_get_int (axes, i % axes->count)), 0)
          + i / axes->count * rank] = i;
  set_input (p, 1,
             graft_add_gather (p->b, GRAFT_CONCAT (p->b, 0, p->in[1], GRAFT_INTS (p->b, 0)),
                               graft_add_ints (p->b, 2 * rank, picks), 0));
  return set_input (p, 3, NULL);
}

static GraftValue *
wrap_around (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const GraftTensor *pads;
  GraftValue *x = p->in[0];

  if (!has_string (p, "mode", "wrap"))
    return NULL;
  pad_every_axis (p);
  pads = graft_patch_constant (p, p->in[1]);
  for (int axis = 0; pads != NULL && axis < pads->count / 2; axis++)
    {
      gint64 before = graft_tensor_get_int (pads, axis),
             after = graft_tensor_get_int (pads, axis + pads->count / 2);
      GraftValue *size = graft_add_dim (b, x, axis), *places;

      if (before < 0 || after < 0)
        return refuse_setting (p, "mode");
      if (before + after == 0)
        continue;
      places = graft_add_positions (b, GRAFT_OP (b, "Add", size, GRAFT_INTS (b, before + after)));
      x = graft_add_gather (
          b, x, GRAFT_OP (b, "Mod", GRAFT_OP (b, "Sub", places, GRAFT_INTS (b, before)), size), axis);
    }
  return x;
}

static GraftValue *
symmetric_resize (GraftPatch *p)
{
  return has_string (p, "coordinate_transformation_mode", "half_pixel_symmetric") ? graft_write_out (p)
                                                                                  : NULL;
}

static gboolean
is_given (GraftPatch *p, guint input)
{
  return p->in[input] != NULL && !graft_dim_is (graft_info_count (graft_patch_info (p, p->in[input])), 0);
}

static GraftValue *
resize_every_axis (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const GraftAttr *axes = graft_patch_attr (p, "axes");
  guint input = is_given (p, 3) ? 3 : 2;
  int rank = axes != NULL && p->in[input] != NULL ? graft_patch_rank (p, p->in[0]) : -1;
  gint64 picks[GRAFT_MAX_RANK];
  GraftValue *unchanged;

  if (rank < 0 || is_given (p, 1)
      || !g_str_equal (graft_patch_string (p, "keep_aspect_ratio_policy", "stretch"), "stretch"))
    return NULL;
  unchanged =
      input == 3 ? graft_add_shape (b, p->in[0], 0, rank) : graft_add_floats (b, GRAFT_LIST (float, 1));
  for (int axis = 0; axis < rank; axis++)
    picks[axis] = axes->count + (input == 3 ? axis : 0);
  for (guint i = 0; i < axes->count; i++)
    picks[MAX (graft_patch_axis (p, p->in[0], axes->ints[i]), 0)] = i;
  take_int (p, "axes", 0);
  return set_input (
      p, input,
      graft_add_gather (b, GRAFT_CONCAT (b, 0, p->in[input], unchanged), graft_add_ints (b, rank, picks), 0));
}

static GraftValue *
fill_resize_inputs (GraftPatch *p)
{
  for (guint i = 1; i <= 2; i++)
    if (p->in[i] == NULL)
      set_input (p, i, graft_add_floats (p->b, 0, NULL));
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
      return refuse_setting (p, "scales");
  graft_node_set_op (p->node, p->node->domain, "Upsample");
  return NULL;
}

static GraftValue *
list_lengths (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 count = take_int (p, "num_outputs", 0);
  int axis = (int) graft_patch_int (p, "axis", 0);
  GraftValue *size = graft_add_dim (b, p->in[0], axis), *length, *all_but_last;
  GraftDim known = graft_info_get_element (graft_patch_info (p, size), 0);

  if (count < 2 || p->in[1] != NULL || graft_dim_is (graft_dim_mod (known, graft_dim_int (count)), 0))
    return NULL;
  length = GRAFT_OP (b, "Div", GRAFT_OP (b, "Add", size, GRAFT_INTS (b, count - 1)), GRAFT_INTS (b, count));
  all_but_last = GRAFT_INTS (b, count - 1);
  return set_input (p, 1,
                    GRAFT_CONCAT (b, 0, GRAFT_OP (b, "Tile", length, all_but_last),
                                  GRAFT_OP (b, "Sub", size, GRAFT_OP (b, "Mul", length, all_but_last))));
}

static GraftValue *
split_by_computed_lengths (GraftPatch *p)
{
  g_autofree GraftValue **parts = g_new (GraftValue *, p->node->n_outputs);

  if (p->in[1] == NULL || graft_patch_info (p, p->in[1])->tensor != NULL)
    return NULL;
  graft_add_split (p->b, p->in[0], (int) graft_patch_int (p, "axis", 0), p->in[1], p->node->n_outputs, parts);
  if (!graft_builder_has_failed (p->b))
    graft_builder_replace_node (p->b, p->node, parts);
  return NULL;
}

/* A reduction over no axes is one over a new axis of one. */
static GraftValue *
reduce_nothing (GraftPatch *p)
{
  if (graft_schema_find_attr (graft_schema_for_node (p->node), "noop_with_empty_axes") != NULL)
    return NULL;
  if (take_int (p, "noop_with_empty_axes", 0) == 0 || is_given (p, 1))
    return NULL;
  return graft_add_reduce (p->b, p->node->op_type, graft_add_unsqueeze (p->b, p->in[0], 0), 0, FALSE);
}

static GraftValue *
scatter_by_sum_or_product (GraftPatch *p)
{
  return has_string (p, "reduction", "max") || has_string (p, "reduction", "min")
             ? refuse_setting (p, "reduction")
             : NULL;
}

static GraftValue *
first_roi_align (GraftPatch *p)
{
  if (!has_string (p, "coordinate_transformation_mode", "output_half_pixel"))
    return refuse_setting (p, "coordinate_transformation_mode");
  graft_node_remove_attr (p->node, "coordinate_transformation_mode");
  return NULL;
}

static GraftValue *
whole_shape (GraftPatch *p)
{
  gint64 start = graft_patch_int (p, "start", 0), end = graft_patch_int (p, "end", G_MAXINT);

  if (start == 0 && graft_node_find_attr (p->node, "end") == NULL)
    return NULL;
  return graft_add_shape (p->b, p->in[0], (int) CLAMP (start, G_MININT, G_MAXINT),
                          (int) CLAMP (end, G_MININT, G_MAXINT));
}

/* A zero in the target copies the input's size. So an empty input is given zeros to copy, on every axis. */
static GraftValue *
reshape_to_zeros (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *flat = GRAFT_OP (b, "Reshape", p->in[0], GRAFT_INTS (b, -1));
  GraftValue *has_any = GRAFT_OP (b, "Min", graft_add_dim (b, flat, 0), GRAFT_INTS (b, 1));
  GraftValue *sizes = GRAFT_OP (b, "Expand", has_any, graft_add_shape (b, p->in[1], 0, 1));

  return GRAFT_OP (b, "Reshape", GRAFT_OP (b, "Expand", flat, sizes), p->in[1]);
}

static GraftValue *
drop_allow_zero (GraftPatch *p)
{
  const GraftInfo *result = graft_patch_info (p, p->node->outputs[0]);
  const GraftInfo *target = graft_patch_info (p, p->in[1]);
  gint64 sizes[GRAFT_MAX_RANK];
  int n_open = 0;

  if (take_int (p, "allowzero", 0) == 0)
    return NULL;
  for (int axis = 0; axis < result->rank; axis++)
    {
      GraftDim size = graft_info_get_element (target, axis);

      /* Beside a -1, a zero is an error. */
      if (graft_dim_is (size, -1))
        return NULL;
      sizes[axis] = graft_dim_is_int (size) && size.value > 0 ? size.value : -1;
      n_open += sizes[axis] < 0;
    }
  /* An open size may share its name with the input's, and still be zero where that is not. */
  if (result->rank >= 0 && n_open == 0)
    return NULL;
  if (n_open == 1)
    return set_input (p, 1, graft_add_ints (p->b, result->rank, sizes));
  return reshape_to_zeros (p);
}

static GraftValue *
batch_second (GraftPatch *p)
{
  GraftBuilder *b = p->b;

  if (take_int (p, "layout", 0) == 0)
    return NULL;
  for (guint i = 0; i <= 6; i++)
    if (p->in[i] != NULL && (i == 0 || i >= 5))
      set_input (p, i, graft_add_transpose (b, p->in[i], GRAFT_LIST (gint64, 1, 0, 2)));
  for (guint i = 0; i < p->node->n_outputs; i++)
    if (p->node->outputs[i] != NULL)
      {
        GraftValue *output = p->node->outputs[i], *inner = graft_builder_detach (b, output);

        graft_builder_replace (b, output,
                               i == 0 ? graft_add_transpose (b, inner, GRAFT_LIST (gint64, 2, 0, 1, 3))
                                      : graft_add_transpose (b, inner, GRAFT_LIST (gint64, 1, 0, 2)));
      }
  b->before = p->node;
  return NULL;
}

static GraftValue *
pass_on_sequence (GraftPatch *p)
{
  GraftValue *output = p->node->outputs[0];

  if (graft_patch_info (p, p->in[0])->kind == GRAFT_KIND_SEQUENCE && !graft_value_is_output (output))
    {
      graft_value_replace_uses (output, p->in[0]);
      graft_build_remove_node (p->node);
    }
  return NULL;
}

static GraftValue *
softmax_of_one_axis (GraftPatch *p)
{
  gint64 axis = graft_patch_int (p, "axis", -1);

  return graft_add_softmax (p->b, p->node->op_type, p->in[0],
                            axis == -1 ? -1 : graft_patch_axis (p, p->in[0], axis));
}

static GraftValue *
first_of_equals (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  int axis = (int) graft_patch_int (p, "axis", 0);
  GraftValue *last, *reversed, *found;

  if (take_int (p, "select_last_index", 0) == 0)
    return NULL;
  axis = graft_patch_axis (p, p->in[0], axis);
  last = graft_add_gather (b, graft_patch_with (p, "Sub", graft_add_dim (b, p->in[0], axis), 1),
                           graft_add_int (b, 0), 0);
  reversed = GRAFT_OP (b, "Sub", last, graft_add_positions (b, graft_add_dim (b, p->in[0], axis)));
  found = graft_with_int (GRAFT_OP (b, p->node->op_type, graft_add_gather (b, p->in[0], reversed, axis)),
                          "axis", axis);
  return GRAFT_OP (b, "Sub", last, graft_with_int (found, "keepdims", graft_patch_int (p, "keepdims", 1)));
}

static GraftValue *
constant_as_tensor (GraftPatch *p)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (p->node->outputs[0]);
  g_autoptr (GraftTensor) tensor = NULL;

  if (weight != NULL && graft_node_find_attr (p->node, "value") == NULL
      && (tensor = graft_weight_load (weight, NULL)) != NULL)
    graft_build_replace_constant (p->node->outputs[0], tensor);
  return NULL;
}

static GraftValue *
never_train (GraftPatch *p)
{
  const GraftTensor *trains = p->in[2] != NULL ? graft_patch_constant (p, p->in[2]) : NULL;

  if (trains != NULL && trains->count > 0 && graft_tensor_get_int (trains, 0) != 0)
    return refuse_setting (p, "training_mode");
  if (graft_patch_wants (p, 1))
    p->out[1] = graft_add_fill (p->b, graft_add_shape (p->b, p->in[0], 0, G_MAXINT), GRAFT_DTYPE_BOOL, 1);
  return p->in[0];
}

static GraftValue *
power_of_one_type (GraftPatch *p)
{
  GraftValue *base = p->in[0];

  if (graft_patch_info (p, base)->dtype == graft_patch_info (p, p->in[1])->dtype
      && graft_dtype_is_float (graft_patch_info (p, base)->dtype))
    return NULL;
  if (graft_dtype_is_integer (graft_patch_info (p, base)->dtype))
    base = graft_add_cast (p->b, base, GRAFT_DTYPE_FLOAT64);
  return GRAFT_OP (p->b, "CastLike",
                   GRAFT_OP (p->b, "Pow", base, GRAFT_OP (p->b, "CastLike", p->in[1], base)), p->in[0]);
}

static GraftValue *
state_bias (GraftPatch *p)
{
  return p->in[2] == NULL
             ? set_input (p, 2, graft_add_unsqueeze (p->b, graft_add_like (p->b, p->in[0], 0), 0))
             : NULL;
}

static GraftValue *
largest_only (GraftPatch *p)
{
  GraftBuilder *b = p->b;

  take_int (p, "sorted", 1);
  if (take_int (p, "largest", 1) != 0)
    return NULL;
  if (!graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype))
    return refuse_setting (p, "largest");
  return GRAFT_OP (b, "Neg",
                   graft_add_top_k (b, GRAFT_OP (b, "Neg", p->in[0]), p->in[1],
                                    (int) graft_patch_int (p, "axis", -1), &p->out[1]));
}

static GraftValue *
first_scatter (GraftPatch *p)
{
  if (!g_str_equal (graft_patch_string (p, "reduction", "none"), "none"))
    return refuse_setting (p, "reduction");
  graft_node_remove_attr (p->node, "reduction");
  graft_node_set_op (p->node, p->node->domain, "Scatter");
  return NULL;
}

/* Slicing the positions along each axis tells which to gather. */
static GraftValue *
slice_without_steps (GraftPatch *p)
{
  const GraftTensor *lists[5] = { NULL };
  gboolean has_steps = FALSE;
  GraftValue *x = p->in[0];

  for (guint i = 1; i < G_N_ELEMENTS (lists); i++)
    if (p->in[i] != NULL
        && ((lists[i] = graft_patch_constant (p, p->in[i])) == NULL || lists[1] == NULL
            || lists[i]->count != lists[1]->count))
      return NULL;
  for (gint64 i = 0; lists[4] != NULL && i < lists[4]->count; i++)
    has_steps |= graft_tensor_get_int (lists[4], i) != 1;
  for (gint64 i = 0; has_steps && lists[2] != NULL && i < lists[4]->count; i++)
    {
      int axis = graft_patch_axis (p, p->in[0], lists[3] != NULL ? graft_tensor_get_int (lists[3], i) : i);
      gint64 size = graft_patch_size (p, p->in[0], axis),
             step = CLAMP (graft_tensor_get_int (lists[4], i), -size - 1, size + 1);
      gint64 start = graft_tensor_get_int (lists[1], i), end = graft_tensor_get_int (lists[2], i);
      g_autoptr (GArray) picks = g_array_new (FALSE, FALSE, sizeof (gint64));

      start = CLAMP (start < 0 ? start + size : start, 0, size - (step < 0));
      end = CLAMP (end < 0 ? end + size : end, -(step < 0), size);
      for (gint64 at = start; size > 0 && step != 0 && (step > 0 ? at < end : at > end); at += step)
        g_array_append_val (picks, at);
      x = graft_add_gather (p->b, x, graft_add_ints (p->b, picks->len, (gint64 *) picks->data), axis);
    }
  return has_steps ? x : NULL;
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
    take_int (p, "ceil_mode", 0);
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
  take_int (p, "ceil_mode", 0);
  return NULL;
}

/* Newest first. Each applies on the way from its opset to the one before. A star stands for any letters. */
static const struct
{
  int since;
  const char *op_type;
  GraftPatchRule rule;
  const char *attribute; /* nullable: one that the rule does away with */
} changes[] = {
  { 29, "Gemm", gemm_of_any_rank },
  { 29, "HammingWindow", hamming_window },
  { 29, "MeanVarianceNormalization", state_default_axes },
  { 29, "Scatter*", scatter_without_mean },
  { 28, "Mod", float_modulo },
  { 24, "Attention", short_mask },
  { 24, "Cast*", drop_rounding },
  { 22, "*Pool", round_down_if_same, "ceil_mode" },
  { 21, "GroupNormalization", graft_write_out },
  { 21, "QuantizeLinear", state_zero_point },
  { 20, "DFT", state_transform_axis },
  { 20, "GridSample", sample_images_only },
  { 19, "Cast*", drop_rounding },
  { 19, "Pad", wrap_around, "mode" },
  { 19, "QuantizeLinear", drop_rounding },
  { 19, "Resize", symmetric_resize },
  { 18, "Optional*Element", optionals_only },
  { 18, "Pad", pad_every_axis },
  { 18, "Reduce*", reduce_nothing },
  { 18, "Resize", resize_every_axis },
  { 18, "Scatter*", scatter_by_sum_or_product },
  { 18, "Split", list_lengths },
  { 16, "RoiAlign", first_roi_align },
  { 15, "Shape", whole_shape },
  { 14, "GRU", batch_second, "layout" },
  { 14, "Identity", pass_on_sequence },
  { 14, "LSTM", batch_second, "layout" },
  { 14, "RNN", batch_second, "layout" },
  { 14, "Relu", integer_relu },
  { 14, "Reshape", drop_allow_zero, "allowzero" },
  { 13, "DequantizeLinear", one_scale },
  { 13, "Hardmax", softmax_of_one_axis },
  { 13, "LogSoftmax", softmax_of_one_axis },
  { 13, "QuantizeLinear", one_scale },
  { 13, "ReduceSum", reduce_nothing },
  { 13, "Resize", fill_resize_inputs },
  { 13, "Softmax", softmax_of_one_axis },
  { 13, "Split", split_by_computed_lengths },
  { 12, "ArgM*", first_of_equals, "select_last_index" },
  { 12, "Clip", rebuild_unless_float },
  { 12, "Constant", constant_as_tensor },
  { 12, "Dropout", never_train },
  { 12, "GreaterOrEqual", rebuild },
  { 12, "LessOrEqual", rebuild },
  { 12, "Max", rebuild_unless_float },
  { 12, "Min", rebuild_unless_float },
  { 12, "Pow", power_of_one_type },
  { 11, "Clip", rebuild },
  { 11, "Constant", constant_as_tensor },
  { 11, "Equal", rebuild },
  { 11, "Gemm", state_bias },
  { 11, "Range", rebuild },
  { 11, "Resize", first_resize },
  { 11, "ScatterElements", first_scatter },
  { 11, "TopK", largest_only, "largest" },
  { 10, "Dropout", never_train },
  { 10, "MaxPool", pad_for_last_window, "ceil_mode" },
  { 10, "Resize", resize_to_upsample },
  { 10, "Slice", slice_without_steps },
};

static gboolean
applies (gsize row, const GraftNode *node, int form, int opset)
{
  return changes[row].since <= form && changes[row].since > opset
         && g_pattern_match_simple (changes[row].op_type, node->op_type);
}

gboolean
graft_has_older_form (const GraftNode *node, int form, int opset)
{
  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    if (applies (i, node, form, opset))
      return TRUE;
  return FALSE;
}

GraftValue *
graft_write_without_attribute (GraftPatch *p, const char *name)
{
  GraftValue *result = NULL;
  gboolean was_stated = graft_node_find_attr (p->node, name) != NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (changes) && result == NULL; i++)
    if (g_strcmp0 (changes[i].attribute, name) == 0 && applies (i, p->node, p->form, 0))
      result = changes[i].rule (p);
  if (result != NULL || (was_stated && graft_node_find_attr (p->node, name) == NULL))
    return result;
  return graft_write_out (p);
}

/* Returns: (nullable): an attribute that the older form lacks, and that cannot be left out */
static const GraftAttr *
find_newer_attribute (GraftPatch *p, const GraftSchema *schema)
{
  for (guint i = 0; i < p->node->n_attrs; i++)
    if (graft_schema_find_attr (schema, p->node->attrs[i].name) == NULL
        && !graft_patch_is_default (p, &p->node->attrs[i]))
      return &p->node->attrs[i];
  return NULL;
}

static void
count_axis_from_front (GraftPatch *p)
{
  gint64 axis = graft_patch_int (p, "axis", 0);

  if (axis < 0 && !graft_node_is (p->node, "OneHot"))
    graft_node_set_int (p->node, "axis", graft_patch_axis (p, p->in[0], axis));
}

GraftValue *
graft_write_older_form (GraftPatch *p)
{
  GraftNode *node = p->node;
  const GraftSchema *schema;
  const GraftAttr *newer;
  GraftValue *result;

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    if (applies (i, node, p->form, p->b->opset)
        && ((result = changes[i].rule (p)) != NULL || graft_builder_has_failed (p->b) || node->graph == NULL))
      return result;
  if ((schema = graft_schema_for_node (node)) == NULL)
    return graft_write_out (p);
  if ((newer = find_newer_attribute (p, schema)) != NULL)
    return graft_has_formula (node) ? graft_write_out (p) : refuse_setting (p, newer->name);
  for (guint i = node->n_attrs; i-- > 0;)
    if (graft_schema_find_attr (schema, node->attrs[i].name) == NULL)
      graft_node_remove_attr (node, node->attrs[i].name);
  if (p->b->opset < GRAFT_OPSET_NEGATIVE_AXES)
    count_axis_from_front (p);
  graft_builder_settle (p->b, node);
  return NULL;
}
