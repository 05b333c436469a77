#include "transform/opset/rewrites.h"

#include "edit/builder.h"
#include "edit/builder/settings.h"
#include "tensor/convert.h"

typedef struct
{
  GraftBuilder *b;
  GraftNode *node;
  int to;
  const GraftShapes *shapes;
  const GraftInfo *data; /* of the node's first input, as it was */
  gboolean changed;
  gboolean only_enlarges; /* a Resize that was an Upsample */
} Rewrite;

static gboolean
refuse (const Rewrite *rewrite, const char *reason, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” (%s) has no equal in opset %d. %s"),
                     graft_node_get_label (rewrite->node), rewrite->node->op_type, rewrite->to, reason);
}

/* For a rewrite that depends on the value of attribute @name. */
static gboolean
check_not_reference (const Rewrite *rewrite, const char *name, GError **error)
{
  const GraftAttr *attr = graft_node_find_attr (rewrite->node, name);

  return attr == NULL || attr->reference == NULL
         || refuse (rewrite,
                    _ ("Its form depends on an attribute that comes from its function’s caller. "
                       "Give that attribute a value."),
                    error);
}

static const GraftInfo *
get_input_info (const Rewrite *rewrite, guint index)
{
  return graft_shapes_get (rewrite->shapes, graft_node_get_input (rewrite->node, index));
}

static void
set_int (Rewrite *rewrite, const char *name, gint64 value)
{
  graft_node_set_int (rewrite->node, name, value);
  rewrite->changed = TRUE;
}

static void
set_string (Rewrite *rewrite, const char *name, const char *value)
{
  graft_node_set_string (rewrite->node, name, value);
  rewrite->changed = TRUE;
}

static void
set_input (Rewrite *rewrite, guint index, GraftValue *value)
{
  graft_builder_set_input (rewrite->b, rewrite->node, index, value);
  rewrite->changed = TRUE;
}

/* Returns: a new node that reads output @index and takes over its name and readers */
static GraftNode *
add_after (Rewrite *rewrite, guint index, const char *op_type)
{
  GraftValue *output = rewrite->node->outputs[index], *inner = graft_builder_detach (rewrite->b, output);

  graft_builder_replace (rewrite->b, output, GRAFT_OP (rewrite->b, op_type, inner));
  graft_builder_at (rewrite->b, rewrite->node);
  rewrite->changed = TRUE;
  return output->producer;
}

/* Makes the node work on its input flattened to a matrix. Returns: the Flatten */
static GraftNode *
wrap_in_flatten (Rewrite *rewrite)
{
  GraftValue *input = rewrite->node->inputs[0];
  GraftValue *flat = GRAFT_OP (rewrite->b, "Flatten", input);
  GraftValue *shape = GRAFT_OP (rewrite->b, "Shape", input);
  GraftNode *reshape = add_after (rewrite, 0, "Reshape");

  graft_node_set_input (reshape, 1, shape);
  if (rewrite->to >= 14)
    graft_node_set_int (reshape, "allowzero", 1);
  set_input (rewrite, 0, flat);
  return flat->producer;
}

static gboolean
is_last_long_axis (const GraftInfo *info, gint64 axis)
{
  if (axis == -1)
    return TRUE;
  if (axis < -info->rank || axis >= info->rank)
    return FALSE;
  for (gint64 later = (axis + info->rank) % info->rank + 1; later < info->rank; later++)
    if (!graft_dim_is (info->dims[later], 1))
      return FALSE;
  return TRUE;
}

/* It used to work on all axes from `axis` on, and now works on that one alone. */
static gboolean
raise_softmax (Rewrite *rewrite, GError **error)
{
  const GraftAttr *axis = graft_node_find_attr (rewrite->node, "axis");
  GraftNode *flatten;

  if ((axis == NULL || axis->reference == NULL)
      && is_last_long_axis (rewrite->data, graft_node_get_int (rewrite->node, "axis", 1)))
    {
      if (axis == NULL && rewrite->data->rank != 2)
        set_int (rewrite, "axis", 1);
      return TRUE;
    }
  flatten = wrap_in_flatten (rewrite);
  if (axis != NULL)
    graft_node_append_attr (flatten, axis);
  graft_node_remove_attr (rewrite->node, "axis");
  return TRUE;
}

static gboolean
has_later_outputs (const GraftNode *node, guint first, gboolean only_used)
{
  for (guint i = first; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && (!only_used || graft_value_is_used (node->outputs[i])))
      return TRUE;
  return FALSE;
}

/* Statistics for each position are statistics for each channel of the flattened input. */
static gboolean
drop_spatial (Rewrite *rewrite, GError **error)
{
  gboolean per_position = graft_node_get_int (rewrite->node, "spatial", 1) == 0;

  if (!check_not_reference (rewrite, "spatial", error))
    return FALSE;
  if (per_position && has_later_outputs (rewrite->node, 1, FALSE))
    return refuse (rewrite, _ ("It trains with spatial=0. Export the model for inference."), error);
  rewrite->changed |= graft_node_remove_attr (rewrite->node, "spatial");
  if (!per_position)
    return TRUE;
  wrap_in_flatten (rewrite);
  for (guint i = 1; i < rewrite->node->n_inputs; i++)
    set_input (rewrite, i,
               GRAFT_OP (rewrite->b, "Reshape", rewrite->node->inputs[i], GRAFT_INTS (rewrite->b, -1)));
  return TRUE;
}

/* Training used to follow from having more than one output. */
static gboolean
state_training_mode (Rewrite *rewrite, GError **error)
{
  GraftNode *node = rewrite->node;
  gboolean trains = has_later_outputs (node, 1, FALSE);

  if (has_later_outputs (node, 3, TRUE))
    return refuse (rewrite, _ ("Its saved mean and variance are read. Export the model for inference."),
                   error);
  for (guint i = 3; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      graft_build_remove_entries (node->outputs[i], GRAFT_ROLE_VALUE_INFO);
  graft_node_set_n_outputs (node, trains ? 3 : 1);
  if (trains)
    set_int (rewrite, "training_mode", 1);
  return TRUE;
}

/* The mask had the type of the data, and is now bool. */
static gboolean
cast_dropout_mask (Rewrite *rewrite, GError **error)
{
  GraftValue *mask = graft_node_get_output (rewrite->node, 1);

  if (mask == NULL)
    return TRUE;
  if (!graft_value_is_used (mask))
    graft_build_remove_entries (mask, GRAFT_ROLE_VALUE_INFO);
  else if (rewrite->data->dtype == GRAFT_DTYPE_UNKNOWN)
    return refuse (rewrite, _ ("The type of its mask is not known. Declare the type of its input."), error);
  else
    graft_node_set_int (add_after (rewrite, 1, "Cast"), "to", rewrite->data->dtype);
  return TRUE;
}

/* `bilinear` and `bicubic` lost their prefix when more than two axes were allowed. */
static gboolean
shorten_mode (Rewrite *rewrite, GError **error)
{
  const char *mode = graft_node_get_string (rewrite->node, "mode", "");

  if (g_str_has_prefix (mode, "bi"))
    set_string (rewrite, "mode", mode + strlen ("bi"));
  return check_not_reference (rewrite, "mode", error);
}

static gboolean
upsample_to_resize (Rewrite *rewrite, GError **error)
{
  graft_node_set_op (rewrite->node, rewrite->node->domain, "Resize");
  rewrite->changed = rewrite->only_enlarges = TRUE;
  return shorten_mode (rewrite, error);
}

static void
find_directions (const Rewrite *rewrite, gboolean *may_enlarge, gboolean *may_shrink)
{
  const GraftTensor *scales = get_input_info (rewrite, 1)->tensor;

  *may_enlarge = scales == NULL || rewrite->only_enlarges;
  *may_shrink = scales == NULL && !rewrite->only_enlarges;
  for (gint64 i = 0; scales != NULL && i < scales->count; i++)
    {
      *may_enlarge |= graft_tensor_get_double (scales, i) > 1;
      *may_shrink |= graft_tensor_get_double (scales, i) < 1;
    }
}

static void
set_resize_form (const Rewrite *rewrite, GraftNode *resize, GraftValue *scales, const char *nearest_mode)
{
  graft_node_set_input (resize, 2, scales);
  graft_node_set_input (resize, 1, rewrite->to < 13 ? graft_add_floats (rewrite->b, 0, NULL) : NULL);
  graft_node_set_string (resize, "coordinate_transformation_mode", "asymmetric");
  if (nearest_mode != NULL)
    graft_node_set_string (resize, "nearest_mode", nearest_mode);
}

/* The first Resize rounded down along axes that grow and up along those that shrink. */
static gboolean
state_resize_modes (Rewrite *rewrite, GError **error)
{
  GraftNode *node = rewrite->node;
  GraftValue *scales = graft_node_get_input (node, 1);
  gboolean may_enlarge, may_shrink;

  if (!check_not_reference (rewrite, "mode", error))
    return FALSE;
  if (scales == NULL)
    return refuse (rewrite, _ ("It has no scales."), error);
  rewrite->changed = TRUE;
  find_directions (rewrite, &may_enlarge, &may_shrink);
  if (!g_str_equal (graft_node_get_string (node, "mode", "nearest"), "nearest"))
    set_resize_form (rewrite, node, scales, NULL);
  else if (!may_enlarge || !may_shrink)
    set_resize_form (rewrite, node, scales, may_shrink ? "ceil" : "floor");
  else
    {
      GraftValue *one = graft_add_floats (rewrite->b, GRAFT_LIST (float, 1));

      set_resize_form (rewrite, add_after (rewrite, 0, "Resize"), GRAFT_OP (rewrite->b, "Max", scales, one),
                       "floor");
      set_resize_form (rewrite, node, GRAFT_OP (rewrite->b, "Min", scales, one), "ceil");
    }
  return TRUE;
}

/* TensorFlow's coordinates lie half a pixel above half_pixel's, which a different rounding makes up for. */
static gboolean
replace_tf_coordinates (Rewrite *rewrite, GError **error)
{
  const GraftNode *node = rewrite->node;
  const char *rounding = graft_node_get_string (node, "nearest_mode", "round_prefer_floor");

  if (!g_str_equal (graft_node_get_string (node, "coordinate_transformation_mode", ""),
                    "tf_half_pixel_for_nn"))
    return TRUE;
  if (!g_str_equal (graft_node_get_string (node, "mode", "nearest"), "nearest")
      || !g_str_has_suffix (rounding, "floor"))
    return refuse (rewrite, _ ("It uses tf_half_pixel_for_nn, which was dropped. Choose another mode."),
                   error);
  set_string (rewrite, "coordinate_transformation_mode", "half_pixel");
  set_string (rewrite, "nearest_mode", g_str_equal (rounding, "floor") ? "round_prefer_ceil" : "ceil");
  return TRUE;
}

/* An empty tensor used to stand for an omitted input. */
static gboolean
omit_empty_inputs (Rewrite *rewrite, GError **error)
{
  for (guint i = 1; i <= 2; i++)
    if (graft_dim_is (graft_info_count (get_input_info (rewrite, i)), 0))
      set_input (rewrite, i, NULL);
  return TRUE;
}

static gboolean
rename_scatter (Rewrite *rewrite, GError **error)
{
  graft_node_set_op (rewrite->node, rewrite->node->domain, "ScatterElements");
  rewrite->changed = TRUE;
  return TRUE;
}

static gboolean
state_roi_coordinates (Rewrite *rewrite, GError **error)
{
  set_string (rewrite, "coordinate_transformation_mode", "output_half_pixel");
  return TRUE;
}

static gboolean
state_split_count (Rewrite *rewrite, GError **error)
{
  if (graft_node_get_input (rewrite->node, 1) == NULL)
    set_int (rewrite, "num_outputs", rewrite->node->n_outputs);
  return TRUE;
}

/* The default axis moved from 1 to the last but one. */
static gboolean
state_dft_axis (Rewrite *rewrite, GError **error)
{
  if (graft_node_get_input (rewrite->node, 2) == NULL)
    set_input (rewrite, 2, graft_add_int (rewrite->b, 1));
  return TRUE;
}

/* Returns: a list of one number, the channels in each group */
static GraftValue *
add_group_size (const Rewrite *rewrite, gint64 n_groups)
{
  GraftValue *channels;

  if (rewrite->data->rank > 1 && graft_dim_is_int (rewrite->data->dims[1]))
    return GRAFT_INTS (rewrite->b, rewrite->data->dims[1].value / n_groups);
  channels = GRAFT_OP (rewrite->b, "Shape", rewrite->node->inputs[0]);
  graft_node_set_int (channels->producer, "start", 1);
  graft_node_set_int (channels->producer, "end", 2);
  return GRAFT_OP (rewrite->b, "Div", channels, GRAFT_INTS (rewrite->b, n_groups));
}

/* Scale and bias were for each group, and are now for each channel. */
static gboolean
spread_group_weights (Rewrite *rewrite, GError **error)
{
  gint64 n_groups = graft_node_get_int (rewrite->node, "num_groups", 0);
  GraftValue *group_size, *as_column, *as_list;

  if (!check_not_reference (rewrite, "num_groups", error))
    return FALSE;
  if (n_groups <= 0)
    return refuse (rewrite, _ ("Its number of groups is not positive."), error);
  group_size = add_group_size (rewrite, n_groups);
  as_column = GRAFT_INTS (rewrite->b, -1, 1);
  as_list = GRAFT_INTS (rewrite->b, -1);
  for (guint i = 1; i < rewrite->node->n_inputs; i++)
    {
      GraftValue *column = GRAFT_OP (rewrite->b, "Reshape", rewrite->node->inputs[i], as_column);

      set_input (
          rewrite, i,
          GRAFT_OP (rewrite->b, "Reshape", GRAFT_OP (rewrite->b, "Expand", column, group_size), as_list));
    }
  return TRUE;
}

void
graft_node_state_hamming_weights (GraftNode *node)
{
  graft_node_set_float (node, "alpha", 25.0F / 46);
  graft_node_set_float (node, "beta", 21.0F / 46);
}

static gboolean
keep_hamming_weights (Rewrite *rewrite, GError **error)
{
  graft_node_state_hamming_weights (rewrite->node);
  rewrite->changed = TRUE;
  return TRUE;
}

static gboolean
take_logarithm_of_floats (Rewrite *rewrite, GError **error)
{
  GraftDType dtype = rewrite->data->dtype;

  if (graft_dtype_is_integer (dtype))
    {
      set_input (rewrite, 0,
                 graft_with_int (GRAFT_OP (rewrite->b, "Cast", rewrite->node->inputs[0]), "to",
                                 GRAFT_DTYPE_FLOAT64));
      graft_node_set_int (add_after (rewrite, 0, "Cast"), "to", dtype);
    }
  return TRUE;
}

/* Returns: a new input or output of @body for one sample of @batched */
static GraftValue *
add_sample (const Rewrite *rewrite, GraftGraph *body, GraftRole role, const GraftValue *batched)
{
  g_autoptr (GraftInfo) type = graft_info_new (graft_shapes_get (rewrite->shapes, batched)->dtype, -1, NULL);
  g_autofree char *wish = g_strconcat (batched->name, "_sample", NULL);
  GraftValue *sample = graft_build_value (body, wish);

  graft_graph_add_entry (body, role, sample, type->dtype != GRAFT_DTYPE_UNKNOWN ? type : NULL);
  return sample;
}

static gboolean
omits_any (GraftValue *const *values, guint count)
{
  for (guint i = 0; i < count; i++)
    if (values[i] == NULL)
      return TRUE;
  return FALSE;
}

/* The first Scan had a batch axis on everything, which a second Scan around it now walks. */
static gboolean
scan_over_batch (Rewrite *rewrite, GError **error)
{
  GraftNode *inner = rewrite->node, *outer;
  const GraftAttr *directions = graft_node_find_attr (inner, "directions");
  g_autofree char *wish = g_strconcat (graft_node_get_label (inner), "_batch", NULL);
  g_autofree char *name = graft_model_dup_unique_node_name (inner->graph->model, wish);
  GraftGraph *body;

  if (inner->inputs[0] != NULL || omits_any (inner->inputs + 1, inner->n_inputs - 1)
      || omits_any (inner->outputs, inner->n_outputs))
    return refuse (rewrite, _ ("It has sequence lengths or leaves an output out. Rewrite it as a Loop."),
                   error);
  if (directions != NULL)
    {
      GraftAttr renamed = *directions;

      renamed.name = "scan_input_directions";
      graft_node_remove_attr (inner, "directions");
      graft_node_append_attr (inner, &renamed);
    }
  body = graft_model_add_graph (inner->graph->model, name);
  outer = graft_graph_add_node (inner->graph, inner, "", "Scan", name);
  graft_node_set_int (outer, "num_scan_inputs", inner->n_inputs - 1);
  graft_node_set_attr (outer, &(GraftAttr){ "body", GRAFT_ATTR_GRAPH, 1, .graphs = &body });
  for (guint i = 0; i < inner->n_outputs; i++)
    graft_node_set_output (outer, i, inner->outputs[i]);
  graft_node_move (inner, body, NULL);
  for (guint i = 0; i < inner->n_outputs; i++)
    graft_node_set_output (inner, i, add_sample (rewrite, body, GRAFT_ROLE_OUTPUT, outer->outputs[i]));
  for (guint i = 1; i < inner->n_inputs; i++)
    {
      graft_node_set_input (outer, i - 1, inner->inputs[i]);
      graft_node_set_input (inner, i - 1, add_sample (rewrite, body, GRAFT_ROLE_INPUT, inner->inputs[i]));
    }
  graft_node_set_n_inputs (inner, outer->n_inputs);
  rewrite->changed = TRUE;
  return TRUE;
}

/* In order of opset, since one rewrite may give the operator of a later one. */
static const struct
{
  int since;
  const char *op_type;
  gboolean (*apply) (Rewrite *rewrite, GError **error);
} changes[] = {
  { 9, "BatchNormalization", drop_spatial },
  { 9, "Scan", scan_over_batch },
  { 10, "Dropout", cast_dropout_mask },
  { 10, "Upsample", upsample_to_resize },
  { 11, "Resize", state_resize_modes },
  { 11, "Scatter", rename_scatter },
  { 13, "Hardmax", raise_softmax },
  { 13, "LogSoftmax", raise_softmax },
  { 13, "Softmax", raise_softmax },
  { 13, "Resize", replace_tf_coordinates },
  { 13, "Resize", omit_empty_inputs },
  { 14, "BatchNormalization", state_training_mode },
  { 16, "RoiAlign", state_roi_coordinates },
  { 18, "Split", state_split_count },
  { 20, "DFT", state_dft_axis },
  { 20, "GridSample", shorten_mode },
  { 21, "GroupNormalization", spread_group_weights },
  { 28, "ReduceLogSum", take_logarithm_of_floats },
  { 28, "ReduceLogSumExp", take_logarithm_of_floats },
  { GRAFT_OPSET_ROUNDED_HAMMING, "HammingWindow", keep_hamming_weights },
};

static gboolean
is_connected (const GraftNode *node)
{
  gboolean may_omit_first = graft_node_is (node, "Scan") && node->n_inputs > 1;

  return (may_omit_first || graft_node_get_input (node, 0) != NULL)
         && graft_node_get_output (node, 0) != NULL;
}

gboolean
graft_node_raise (GraftNode *node, int from, int to, const GraftShapes *shapes, gboolean *changed,
                  GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (node->graph->model, NULL);
  Rewrite rewrite = { b, node, to, shapes };

  graft_builder_at (b, node);
  rewrite.data = get_input_info (&rewrite, 0);
  if (!graft_node_raise_settings (node, from, to, rewrite.data->dtype, &rewrite.changed, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      if (changes[i].since <= from || changes[i].since > to || !graft_node_is (node, changes[i].op_type))
        continue;
      if (!is_connected (node))
        return refuse (&rewrite, _ ("It lacks an input or its output. Connect it first."), error);
      if (!changes[i].apply (&rewrite, error))
        return FALSE;
    }
  *changed = rewrite.changed;
  return graft_builder_done (b, error);
}
