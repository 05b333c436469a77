/* Operators that pick or rearrange elements. */
#include "tensor/convert.h"
#include "transform/opset/older/older-forms.h"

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
  return graft_patch_has_string (p, "reduction", "mean") ? graft_patch_refuse_setting (p, "reduction") : NULL;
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
  graft_patch_set_input (p, 1,
                         graft_add_gather (p->b, GRAFT_CONCAT (p->b, 0, p->in[1], GRAFT_INTS (p->b, 0)),
                                           graft_add_ints (p->b, 2 * rank, picks), 0));
  return graft_patch_set_input (p, 3, NULL);
}

static GraftValue *
wrap_around (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const GraftTensor *pads;
  GraftValue *x = p->in[0];

  if (!graft_patch_has_string (p, "mode", "wrap"))
    return NULL;
  pad_every_axis (p);
  pads = graft_patch_constant (p, p->in[1]);
  for (int axis = 0; pads != NULL && axis < pads->count / 2; axis++)
    {
      gint64 before = graft_tensor_get_int (pads, axis),
             after = graft_tensor_get_int (pads, axis + pads->count / 2);
      GraftValue *size = graft_add_dim (b, x, axis), *places;

      if (before < 0 || after < 0)
        return graft_patch_refuse_setting (p, "mode");
      if (before + after == 0)
        continue;
      places = graft_add_positions (b, GRAFT_OP (b, "Add", size, GRAFT_INTS (b, before + after)));
      x = graft_add_gather (
          b, x, GRAFT_OP (b, "Mod", GRAFT_OP (b, "Sub", places, GRAFT_INTS (b, before)), size), axis);
    }
  return x;
}

static GraftValue *
list_lengths (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 count = graft_patch_take_int (p, "num_outputs", 0);
  int axis = (int) graft_patch_int (p, "axis", 0);
  GraftValue *size = graft_add_dim (b, p->in[0], axis), *length, *all_but_last;
  GraftDim known = graft_info_get_element (graft_patch_info (p, size), 0);

  if (count < 2 || p->in[1] != NULL || graft_dim_is (graft_dim_mod (known, graft_dim_int (count)), 0))
    return NULL;
  length = GRAFT_OP (b, "Div", GRAFT_OP (b, "Add", size, GRAFT_INTS (b, count - 1)), GRAFT_INTS (b, count));
  all_but_last = GRAFT_INTS (b, count - 1);
  return graft_patch_set_input (
      p, 1,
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

static GraftValue *
scatter_by_sum_or_product (GraftPatch *p)
{
  return graft_patch_has_string (p, "reduction", "max") || graft_patch_has_string (p, "reduction", "min")
             ? graft_patch_refuse_setting (p, "reduction")
             : NULL;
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

  if (graft_patch_take_int (p, "allowzero", 0) == 0)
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

  if (result->rank >= 0 && n_open == 0)
    return NULL;
  if (n_open == 1)
    return graft_patch_set_input (p, 1, graft_add_ints (p->b, result->rank, sizes));
  return reshape_to_zeros (p);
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
first_scatter (GraftPatch *p)
{
  if (!g_str_equal (graft_patch_string (p, "reduction", "none"), "none"))
    return graft_patch_refuse_setting (p, "reduction");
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

const GraftOlderForm graft_older_movement[] = {
  { 29, "Scatter*", scatter_without_mean },
  { 19, "Pad", wrap_around, "mode" },
  { 18, "Optional*Element", optionals_only },
  { 18, "Pad", pad_every_axis },
  { 18, "Scatter*", scatter_by_sum_or_product },
  { 18, "Split", list_lengths },
  { 15, "Shape", whole_shape },
  { 14, "Identity", pass_on_sequence },
  { 14, "Reshape", drop_allow_zero, "allowzero" },
  { 13, "Split", split_by_computed_lengths },
  { 11, "ScatterElements", first_scatter },
  { 10, "Slice", slice_without_steps, "steps" },
  { 0 },
};
