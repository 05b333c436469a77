/* Operators whose attributes mean something else, or are missing, in older opsets. */
#include "edit/builder/private.h"
#include "tensor/convert.h"

GraftValue *
graft_add_op (GraftBuilder *b, const char *op_type, guint n_inputs, GraftValue *const *inputs)
{
  GraftValue *value = graft_add_stand_in (b, op_type, n_inputs, inputs);

  if (value != NULL)
    return value;
  value = graft_add_verbatim (b, op_type, n_inputs, inputs);
  graft_builder_settle (b, value->producer);
  return value;
}

GraftValue *
graft_with_int (GraftValue *value, const char *name, gint64 number)
{
  graft_node_set_int (value->producer, name, number);
  return value;
}

GraftValue *
graft_with_ints (GraftValue *value, const char *name, guint count, const gint64 *numbers)
{
  graft_node_set_ints (value->producer, name, count, numbers);
  return value;
}

GraftValue *
graft_with_float (GraftValue *value, const char *name, float number)
{
  graft_node_set_float (value->producer, name, number);
  return value;
}

GraftValue *
graft_with_string (GraftValue *value, const char *name, const char *text)
{
  graft_node_set_string (value->producer, name, text);
  return value;
}

static GraftValue *
add_along (GraftBuilder *b, const char *op_type, int axis, guint n_inputs, GraftValue *const *inputs)
{
  gint64 spelled = graft_builder_spell_axis (b, inputs[0], axis, 0);

  return graft_with_int (graft_add_op (b, op_type, n_inputs, inputs), "axis", spelled);
}

GraftValue *
graft_add_cast (GraftBuilder *b, GraftValue *x, GraftDType dtype)
{
  if (dtype == GRAFT_DTYPE_UNKNOWN)
    graft_builder_refuse (
        b, _ ("“%s” needs a cast, and the type is not known. Declare the types of its inputs."), b->wish);
  if (graft_builder_info (b, x)->dtype == dtype)
    return x;
  return graft_with_int (GRAFT_OP (b, "Cast", x), "to", dtype);
}

GraftValue *
graft_add_transpose (GraftBuilder *b, GraftValue *x, guint rank, const gint64 *order)
{
  for (guint i = 0; i < rank; i++)
    if (order[i] != i)
      return graft_with_ints (GRAFT_OP (b, "Transpose", x), "perm", rank, order);
  return x;
}

GraftValue *
graft_add_concat (GraftBuilder *b, int axis, guint count, GraftValue *const *parts)
{
  return count == 1 ? parts[0] : add_along (b, "Concat", axis, count, parts);
}

GraftValue *
graft_add_gather (GraftBuilder *b, GraftValue *x, GraftValue *indices, int axis)
{
  return add_along (b, "Gather", axis, GRAFT_LIST (GraftValue *, x, indices));
}

GraftValue *
graft_add_slice (GraftBuilder *b, GraftValue *x, int axis, gint64 start, gint64 end)
{
  return GRAFT_OP (b, "Slice", x, GRAFT_INTS (b, start), GRAFT_INTS (b, end),
                   GRAFT_INTS (b, graft_builder_spell_axis (b, x, axis, 0)));
}

GraftValue *
graft_add_unsqueeze (GraftBuilder *b, GraftValue *x, int axis)
{
  return GRAFT_OP (b, "Unsqueeze", x, GRAFT_INTS (b, axis));
}

GraftValue *
graft_add_squeeze (GraftBuilder *b, GraftValue *x, int axis)
{
  return GRAFT_OP (b, "Squeeze", x, GRAFT_INTS (b, axis));
}

GraftValue *
graft_add_reduce (GraftBuilder *b, const char *op_type, GraftValue *x, int axis, gboolean keep)
{
  return graft_with_int (GRAFT_OP (b, op_type, x, GRAFT_INTS (b, axis)), "keepdims", keep);
}

/* Before opset 13 it works on all axes from `axis` on, so that axis is moved to the end. */
GraftValue *
graft_add_softmax (GraftBuilder *b, const char *op_type, GraftValue *x, int axis)
{
  int rank = b->opset < 13 ? graft_builder_info (b, x)->rank : -1;
  gint64 order[GRAFT_MAX_RANK];

  if (b->opset >= 13 || axis == -1)
    return add_along (b, op_type, axis, 1, &x);
  if (axis < -rank || axis >= rank)
    {
      graft_builder_refuse (b, _ ("“%s” needs its input’s number of axes, which is not known"), b->wish);
      return x;
    }
  axis = (axis + rank) % rank;
  for (int i = 0; i < rank; i++)
    order[i] = i == axis ? rank - 1 : i == rank - 1 ? axis : i;
  x = graft_add_transpose (b, x, rank, order);
  return graft_add_transpose (b, add_along (b, op_type, rank - 1, 1, &x), rank, order);
}

static void
add_split_as_slices (GraftBuilder *b, GraftValue *x, int axis, GraftValue *lengths, guint count,
                     GraftValue **parts)
{
  GraftValue *start = GRAFT_INTS (b, 0);

  for (guint i = 0; i < count; i++)
    {
      GraftValue *length = graft_add_gather (b, lengths, GRAFT_INTS (b, i), 0);
      GraftValue *end = i == 0 ? length : GRAFT_OP (b, "Add", start, length);

      parts[i] =
          GRAFT_OP (b, "Slice", x, start, end, GRAFT_INTS (b, graft_builder_spell_axis (b, x, axis, 0)));
      start = end;
    }
}

void
graft_add_split (GraftBuilder *b, GraftValue *x, int axis, GraftValue *lengths, guint count,
                 GraftValue **parts)
{
  if (b->opset < 13 && lengths != NULL && graft_builder_info (b, lengths)->tensor == NULL)
    {
      add_split_as_slices (b, x, axis, lengths, count, parts);
      return;
    }
  parts[0] = add_along (b, "Split", axis, GRAFT_LIST (GraftValue *, x, lengths));
  if (lengths == NULL && b->opset >= 18)
    graft_with_int (parts[0], "num_outputs", count);
  for (guint i = 1; i < count; i++)
    parts[i] = graft_add_output (b, parts[0]);
}

GraftValue *
graft_add_top_k (GraftBuilder *b, GraftValue *x, GraftValue *k, int axis, GraftValue **indices)
{
  GraftValue *best = add_along (b, "TopK", axis, GRAFT_LIST (GraftValue *, x, k));

  *indices = graft_add_output (b, best);
  return best;
}

GraftValue *
graft_add_resize (GraftBuilder *b, GraftValue *x, GraftValue *scales, GraftValue *sizes, const char *mode,
                  const char *coordinates)
{
  GraftValue *omitted = b->opset < 13 ? graft_add_floats (b, 0, NULL) : NULL;

  if (b->opset < 11)
    {
      if (scales == NULL || !g_str_equal (coordinates, "asymmetric") || g_str_equal (mode, "cubic"))
        graft_builder_refuse (b, _ ("“%s” resizes in a way that needs opset 11"), b->wish);
      return graft_with_string (GRAFT_OP (b, b->opset < 10 ? "Upsample" : "Resize", x, scales), "mode", mode);
    }
  x = GRAFT_OP (b, "Resize", x, omitted, scales != NULL ? scales : omitted, sizes);
  if (g_str_equal (mode, "nearest") && g_str_equal (coordinates, "asymmetric"))
    graft_with_string (x, "nearest_mode", "floor");
  return graft_with_string (graft_with_string (x, "mode", mode), "coordinate_transformation_mode",
                            coordinates);
}

GraftValue *
graft_add_fill (GraftBuilder *b, GraftValue *shape, GraftDType dtype, double number)
{
  g_autoptr (GraftTensor) tensor = NULL;
  g_autoptr (GraftWeight) weight = NULL;
  GraftValue *filled;

  if (b->opset < 9 || dtype == GRAFT_DTYPE_UNKNOWN || dtype == GRAFT_DTYPE_STRING)
    return GRAFT_OP (b, "Expand", graft_add_scalar (b, dtype, number), shape);
  tensor = graft_tensor_new_zeros (dtype, 1, &(gint64){ 1 }, NULL);
  graft_tensor_set_double (tensor, 0, number);
  weight = graft_weight_new (tensor);
  filled = GRAFT_OP (b, "ConstantOfShape", shape);
  graft_node_set_weight (filled->producer, "value", weight);
  return filled;
}

GraftValue *
graft_add_positions (GraftBuilder *b, GraftValue *count)
{
  const GraftInfo *info = graft_builder_info (b, count);
  GraftDim length = graft_info_get_element (info, 0);

  if (graft_dim_is_int (length) && length.value <= GRAFT_MAX_TRACKED_ELEMENTS)
    {
      gint64 positions[GRAFT_MAX_TRACKED_ELEMENTS];

      for (gint64 i = 0; i < length.value; i++)
        positions[i] = i;
      return graft_add_ints (b, MAX (length.value, 0), positions);
    }
  if (b->opset >= 11)
    return GRAFT_OP (b, "Range", graft_add_int (b, 0),
                     info->rank == 0 ? count : GRAFT_OP (b, "Squeeze", count), graft_add_int (b, 1));

  /* The places of a row of ones. The Reshape keeps its length known, which NonZero's is not. */
  if (info->rank != 1)
    count = GRAFT_OP (b, "Reshape", count, GRAFT_INTS (b, 1));
  return GRAFT_OP (
      b, "Reshape",
      graft_add_squeeze (b, GRAFT_OP (b, "NonZero", graft_add_fill (b, count, GRAFT_DTYPE_INT64, 1)), 0),
      count);
}
