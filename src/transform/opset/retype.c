#include "transform/opset/retype.h"

#include "ops/op.h"
#include "ops/registry.h"
#include "tensor/convert.h"

#include <math.h>

static const GraftSchema *
get_schema (const GraftPatch *p)
{
  return graft_schema_find (graft_node_get_domain (p->node), p->node->op_type, p->form);
}

static gboolean
are_tied (const GraftParamSchema *a, const GraftParamSchema *b)
{
  return a != NULL && b != NULL && g_str_equal (a->type_name, b->type_name);
}

/* The ends of a slice are often the largest int64, for "all the rest". */
static GraftValue *
convert_constant (GraftPatch *p, const GraftWeight *weight, guint index, GraftDType dtype)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) old = graft_weight_load (weight, &error);
  g_autoptr (GraftTensor) new = old != NULL ? graft_tensor_convert (old, dtype, &error) : NULL;
  gboolean is_offset =
      graft_op_get_input_trait (graft_op_for_node (p->node), index)->role == GRAFT_INPUT_OFFSETS;

  if (new == NULL)
    return graft_patch_refuse (p, "%s", error->message);
  for (gint64 i = 0; graft_dtype_bits (old->dtype) >= 32 && i < old->count; i++)
    {
      double was = graft_tensor_get_double (old, i), is = graft_tensor_get_double (new, i);
      gboolean fits = graft_dtype_is_float (old->dtype)
                          ? !isfinite (was) || (isfinite (is) && (is != 0 || was == 0))
                          : graft_tensor_get_int (old, i) == graft_tensor_get_int (new, i);

      if (!fits && is_offset && dtype == GRAFT_DTYPE_INT32)
        graft_tensor_set_int (new, i, was < 0 ? G_MININT32 : G_MAXINT32);
      else if (!fits)
        return graft_patch_refuse (p, _ ("Its input “%s” holds %g, which does not fit in %s."),
                                   p->node->inputs[index]->name, was, graft_dtype_name (dtype));
    }
  return graft_add_tensor (p->b, new);
}

static gboolean
holds_all_of (GraftDType wide, GraftDType narrow)
{
  guint bits = graft_dtype_bits (narrow);

  if (wide == GRAFT_DTYPE_FLOAT32 || wide == GRAFT_DTYPE_FLOAT64)
    return bits < graft_dtype_bits (wide);
  return graft_dtype_is_integer (wide) && !graft_dtype_is_float (narrow)
         && (narrow == GRAFT_DTYPE_BOOL
             || (bits < graft_dtype_bits (wide)
                 && (!graft_dtype_is_unsigned (wide) || graft_dtype_is_unsigned (narrow))));
}

static GraftValue *
convert_input (GraftPatch *p, guint index, GraftDType dtype)
{
  GraftValue *value = p->node->inputs[index];
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);
  GraftDType own = graft_patch_info (p, value)->dtype;
  g_autofree char *condition = NULL;

  if (weight != NULL)
    return convert_constant (p, weight, index, dtype);

  /* A cast there and back loses nothing, so a run of such nodes needs none in between. */
  if (graft_node_is (value->producer, "Cast")
      && graft_patch_info (p, value->producer->inputs[0])->dtype == dtype && holds_all_of (own, dtype))
    return value->producer->inputs[0];
  if (!holds_all_of (dtype, own))
    graft_patch_add_condition (
        p, condition = g_strdup_printf (_ ("Some %s values are computed in %s, and must fit in it."),
                                        graft_dtype_name (own), graft_dtype_name (dtype)));
  return graft_add_cast (p->b, value, dtype);
}

void
graft_patch_retype (GraftPatch *p, guint index, GraftDType dtype)
{
  GraftNode *node = p->node;
  const GraftSchema *schema = get_schema (p);
  const GraftParamSchema *param = graft_schema_get_input (schema, index);
  GraftDType own = graft_patch_info (p, node->inputs[index])->dtype;

  for (guint i = 0; i < node->n_inputs && !graft_builder_has_failed (p->b); i++)
    if (are_tied (param, graft_schema_get_input (schema, i))
        && graft_patch_info (p, node->inputs[i])->dtype == own)
      graft_builder_set_input (p->b, node, i, convert_input (p, i, dtype));
  for (guint i = 0; i < node->n_outputs && !graft_builder_has_failed (p->b); i++)
    if (node->outputs[i] != NULL && are_tied (param, graft_schema_get_output (schema, i)))
      {
        GraftValue *output = node->outputs[i], *inner = graft_builder_detach (p->b, output);

        graft_builder_replace (p->b, output, graft_with_int (GRAFT_OP (p->b, "Cast", inner), "to", own));
      }
  p->b->before = node;
}

/* Whether whole numbers come out the same when they are held in a float. */
static gboolean
works_in_floats (const GraftPatch *p)
{
  const GraftOp *op = graft_op_for_node (p->node);

  return !graft_node_is (p->node, "Div") && !graft_node_is (p->node, "Mod") && op != NULL
         && op->axes != GRAFT_AXES_QUANTIZE;
}

/* The type of a zero point is where a quantiser stops, and a BitCast reads the type's bits. */
static gboolean
is_bound_to_type (GraftPatch *p, guint index)
{
  const GraftSchema *schema = get_schema (p);

  return schema == NULL || graft_node_has_graphs (p->node) || graft_node_is (p->node, "BitCast")
         || (graft_node_is (p->node, "Cast") && !graft_value_is_stored (p->in[0]))
         || graft_patch_info (p, p->node->inputs[index])->kind != GRAFT_KIND_TENSOR
         || graft_patch_info (p, graft_node_get_output (p->node, 0))->kind != GRAFT_KIND_TENSOR
         || (graft_op_get_input_trait (graft_op_for_node (p->node), index)->role == GRAFT_INPUT_ZERO_POINT
             && are_tied (graft_schema_get_input (schema, index), graft_schema_get_output (schema, 0)));
}

GraftDType
graft_patch_pick_type (GraftPatch *p, guint index, guint32 allowed, gboolean may_lose)
{
  static const GraftDType choices[] = { GRAFT_DTYPE_UINT8, GRAFT_DTYPE_INT8,    GRAFT_DTYPE_INT32,
                                        GRAFT_DTYPE_INT64, GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_FLOAT64 };
  GraftDType own = graft_patch_info (p, p->node->inputs[index])->dtype;
  gboolean is_float = graft_dtype_is_float (own);

  if (is_bound_to_type (p, index) || !(is_float || graft_dtype_is_integer (own) || own == GRAFT_DTYPE_BOOL))
    return GRAFT_DTYPE_UNKNOWN;
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    if ((allowed >> choices[i] & 1) != 0 && holds_all_of (choices[i], own)
        && (is_float || !graft_dtype_is_float (choices[i]) || works_in_floats (p)))
      return choices[i];
  if (!is_float && (allowed >> GRAFT_DTYPE_INT64 & 1) != 0 && may_lose)
    return GRAFT_DTYPE_INT64;
  if (!is_float && (allowed >> GRAFT_DTYPE_FLOAT64 & 1) != 0 && works_in_floats (p)
      && !(may_lose && (allowed >> GRAFT_DTYPE_INT32 & 1) != 0))
    return GRAFT_DTYPE_FLOAT64;
  if (!is_float && (allowed >> GRAFT_DTYPE_INT32 & 1) != 0 && may_lose)
    return GRAFT_DTYPE_INT32;
  return (allowed >> GRAFT_DTYPE_FLOAT32 & 1) != 0 && may_lose && (is_float || works_in_floats (p))
             ? GRAFT_DTYPE_FLOAT32
             : GRAFT_DTYPE_UNKNOWN;
}
