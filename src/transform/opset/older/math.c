/* Arithmetic, casts, quantisers and reductions. */
#include "model/stored.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/opset/older/older-forms.h"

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

/* Its defaults were rounded in opset 29. */
static GraftValue *
hamming_window (GraftPatch *p)
{
  if (graft_patch_float (p, "alpha", 0) != 25.0F / 46 || graft_patch_float (p, "beta", 0) != 21.0F / 46)
    return graft_write_out (p);
  graft_patch_take_int (p, "alpha", 0);
  graft_patch_take_int (p, "beta", 0);
  return NULL;
}

static GraftValue *
float_modulo (GraftPatch *p)
{
  if (graft_patch_int (p, "fmod", 0) != 0 || !graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype))
    return NULL;
  return graft_write_floor_remainder (p, graft_with_int (rebuild (p), "fmod", 1), p->in[1]);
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
  GraftDType dtype = graft_dtype_from_code (graft_patch_take_int (p, "output_dtype", 0));

  if (dtype == GRAFT_DTYPE_UNKNOWN || p->in[2] != NULL)
    return NULL;
  return graft_patch_set_input (
      p, 2, graft_add_fill (p->b, graft_add_shape (p->b, p->in[1], 0, G_MAXINT), dtype, 0));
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
state_transform_axis (GraftPatch *p)
{
  return p->in[2] == NULL
             ? graft_patch_set_input (p, 2, graft_add_int (p->b, graft_patch_axis (p, p->in[0], -2)))
             : NULL;
}

/* A reduction over no axes is one over a new axis of one. */
static GraftValue *
reduce_nothing (GraftPatch *p)
{
  if (graft_schema_find_attr (graft_schema_for_node (p->node), "noop_with_empty_axes") != NULL)
    return NULL;
  if (graft_patch_take_int (p, "noop_with_empty_axes", 0) == 0 || graft_patch_is_given (p, 1))
    return NULL;
  return graft_add_reduce (p->b, p->node->op_type, graft_add_unsqueeze (p->b, p->in[0], 0), 0, FALSE);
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

  if (graft_patch_take_int (p, "select_last_index", 0) == 0)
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
  g_autoptr (GraftTensor) tensor =
      graft_node_find_attr (p->node, "value") == NULL ? graft_value_load_stored (p->node->outputs[0]) : NULL;

  if (tensor != NULL)
    graft_build_replace_constant (p->node->outputs[0], tensor);
  return NULL;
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
largest_only (GraftPatch *p)
{
  GraftBuilder *b = p->b;

  graft_patch_take_int (p, "sorted", 1);
  if (graft_patch_take_int (p, "largest", 1) != 0)
    return NULL;
  if (!graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype))
    return graft_patch_refuse_setting (p, "largest");
  return GRAFT_OP (b, "Neg",
                   graft_add_top_k (b, GRAFT_OP (b, "Neg", p->in[0]), p->in[1],
                                    (int) graft_patch_int (p, "axis", -1), &p->out[1]));
}

const GraftOlderForm graft_older_math[] = {
  { 29, "HammingWindow", hamming_window },
  { 28, "Mod", float_modulo },
  { 24, "Cast*", drop_rounding },
  { 21, "QuantizeLinear", state_zero_point },
  { 20, "DFT", state_transform_axis },
  { 19, "Cast*", drop_rounding },
  { 19, "QuantizeLinear", drop_rounding },
  { 18, "Reduce*", reduce_nothing },
  { 14, "Relu", integer_relu },
  { 13, "DequantizeLinear", one_scale },
  { 13, "Hardmax", softmax_of_one_axis },
  { 13, "LogSoftmax", softmax_of_one_axis },
  { 13, "QuantizeLinear", one_scale },
  { 13, "ReduceSum", reduce_nothing },
  { 13, "Softmax", softmax_of_one_axis },
  { 12, "ArgM*", first_of_equals, "select_last_index" },
  { 12, "Clip", rebuild_unless_float },
  { 12, "Constant", constant_as_tensor },
  { 12, "GreaterOrEqual", rebuild },
  { 12, "LessOrEqual", rebuild },
  { 12, "Max", rebuild_unless_float },
  { 12, "Min", rebuild_unless_float },
  { 12, "Pow", power_of_one_type },
  { 11, "Clip", rebuild },
  { 11, "Constant", constant_as_tensor },
  { 11, "Equal", rebuild },
  { 11, "Range", rebuild },
  { 11, "TopK", largest_only, "largest" },
  { 0 },
};
