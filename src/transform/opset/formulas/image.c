/* Resampling, as gathers of the neighbours and a weighted sum. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"

#define MOST_GRID_AXES 3
#define LONGEST_RESIZED_AXIS 4096

/* The one or two pixels along an axis that each point of a grid reads. */
typedef struct
{
  GraftValue *size;
  GraftValue *index[2], *weight[2]; /* weights are %NULL for the nearest pixel */
  GraftValue *inside[2];            /* nullable */
} Neighbours;

static GraftValue *
reflect (GraftPatch *p, GraftValue *place, double low, GraftValue *span)
{
  GraftBuilder *b = p->b;
  GraftValue *period = graft_patch_with (p, "Mul", graft_patch_with (p, "Max", span, 1), 2);
  GraftValue *from_low = graft_patch_with (p, "Sub", place, low);
  GraftValue *turns =
      GRAFT_OP (b, "Floor", graft_patch_with (p, "Add", GRAFT_OP (b, "Div", from_low, period), 0.5));

  return graft_patch_with (
      p, "Add", GRAFT_OP (b, "Abs", GRAFT_OP (b, "Sub", from_low, GRAFT_OP (b, "Mul", turns, period))), low);
}

static Neighbours
find_neighbours (GraftPatch *p, GraftValue *coordinate, int axis, gboolean nearest)
{
  GraftBuilder *b = p->b;
  const char *padding = graft_patch_string (p, "padding_mode", "zeros");
  gboolean on_corners = graft_patch_int (p, "align_corners", 0) != 0;
  Neighbours found = { graft_add_dim (b, p->in[0], axis) };
  GraftValue *size = GRAFT_OP (b, "CastLike", found.size, coordinate),
             *last = graft_patch_with (p, "Sub", size, 1);
  GraftValue *span = on_corners ? last : size, *pixels[2];
  GraftValue *place =
      graft_patch_with (p, "Mul", GRAFT_OP (b, "Add", GRAFT_OP (b, "Mul", coordinate, span), last), 0.5);

  if (g_str_equal (padding, "reflection"))
    place = reflect (p, place, on_corners ? 0 : -0.5, span);
  pixels[0] = GRAFT_OP (b, nearest ? "Round" : "Floor", place);
  pixels[1] = graft_patch_with (p, "Add", pixels[0], 1);
  for (int i = 0; i < (nearest ? 1 : 2); i++)
    {
      GraftValue *kept = GRAFT_OP (b, "Min", graft_patch_with (p, "Max", pixels[i], 0), last);

      found.index[i] = graft_add_cast (b, kept, GRAFT_DTYPE_INT64);
      if (!nearest)
        found.weight[i] =
            i == 0 ? GRAFT_OP (b, "Sub", pixels[1], place) : GRAFT_OP (b, "Sub", place, pixels[0]);
      if (g_str_equal (padding, "zeros"))
        found.inside[i] = GRAFT_OP (b, "Equal", kept, pixels[i]);
    }
  return found;
}

static GraftValue *
combine (GraftPatch *p, const char *op_type, GraftValue *so_far, GraftValue *next)
{
  return so_far != NULL && next != NULL ? GRAFT_OP (p->b, op_type, so_far, next)
         : so_far != NULL               ? so_far
                                        : next;
}

/* @corner: a bit for each axis */
static GraftValue *
read_corner (GraftPatch *p, GraftValue *pixels, const Neighbours *axes, int count, int corner)
{
  GraftBuilder *b = p->b;
  GraftValue *index = NULL, *weight = NULL, *inside = NULL, *read;

  for (int i = 0; i < count; i++)
    {
      int side = corner >> i & 1;

      index = combine (p, "Add", index != NULL ? GRAFT_OP (b, "Mul", index, axes[i].size) : NULL,
                       axes[i].index[side]);
      weight = combine (p, "Mul", weight, axes[i].weight[side]);
      inside = combine (p, "And", inside, axes[i].inside[side]);
    }
  index =
      GRAFT_OP (b, "Expand", index, GRAFT_CONCAT (b, 0, graft_add_dim (b, p->in[0], 1), GRAFT_INTS (b, 1)));
  read = graft_with_int (GRAFT_OP (b, "GatherElements", pixels, index), "axis", 2);
  if (inside != NULL)
    read = GRAFT_OP (b, "Where", inside, read, graft_add_like (b, read, 0));
  return weight != NULL ? GRAFT_OP (b, "Mul", read, GRAFT_OP (b, "CastLike", weight, read)) : read;
}

static GraftValue *
grid_sample (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const char *mode = graft_patch_string (p, "mode", "linear");
  gboolean nearest = g_str_equal (mode, "nearest");
  int count = graft_patch_rank (p, p->in[0]) - 2;
  Neighbours axes[MOST_GRID_AXES];
  GraftValue *points, *pixels, *sum = NULL;

  if (count < 1 || count > MOST_GRID_AXES || g_str_has_suffix (mode, "cubic")
      || (!nearest && !graft_dtype_is_float (graft_patch_info (p, p->in[0])->dtype)))
    return graft_patch_refuse (
        p, _ ("Only nearest and linear sampling of up to three axes can be written out."));
  points =
      graft_add_unsqueeze (b, graft_patch_merge_axes (p, graft_patch_widen (p, p->in[1]), 1, count + 1), 1);
  pixels = graft_patch_merge_axes (p, p->in[0], 2, count + 2);
  for (int i = 0; i < count; i++)
    axes[i] = find_neighbours (p, graft_add_gather (b, points, graft_add_int (b, count - 1 - i), 3), 2 + i,
                               nearest);
  for (int corner = 0; corner < (nearest ? 1 : 1 << count); corner++)
    sum = combine (p, "Add", sum, read_corner (p, pixels, axes, count, corner));
  return GRAFT_OP (
      b, "Reshape", sum,
      GRAFT_CONCAT (b, 0, graft_add_shape (b, p->in[0], 0, 2), graft_add_shape (b, p->in[1], 1, count + 1)));
}

/* Returns: (transfer full): [from, to], the share of each old pixel in each new one, found by resizing the
 * unit matrix */
static GraftTensor *
measure_shares (GraftPatch *p, gint64 from, const GraftTensor *wish, gint64 item, GError **error)
{
  g_autoptr (GraftTensor) unit =
      graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT32, 2, (gint64[]){ from, from }, error);
  g_autoptr (GraftTensor) goal = graft_tensor_new_zeros (wish->dtype, 1, &(gint64){ 2 }, NULL);
  g_autoptr (GraftTensor) empty = graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT32, 1, &(gint64){ 0 }, NULL);
  gboolean is_scale = graft_dtype_is_float (wish->dtype);
  GraftAttr attrs[GRAFT_PATCH_MAX_INPUTS];
  GraftNode like = { .name = p->node->name, .op_type = "Resize", .attrs = attrs };

  if (unit == NULL)
    return NULL;
  for (guint i = 0; i < MIN (p->node->n_attrs, G_N_ELEMENTS (attrs)); i++)
    if (!g_str_equal (p->node->attrs[i].name, "axes"))
      attrs[like.n_attrs++] = *graft_patch_attr (p, p->node->attrs[i].name);
  for (gint64 i = 0; i < from; i++)
    graft_tensor_set_double (unit, i * (from + 1), 1);
  graft_tensor_set_double (goal, 0, is_scale ? 1 : (double) from);
  graft_tensor_set_double (goal, 1, graft_tensor_get_double (wish, item));
  return graft_evaluate_like (&like, p->form, is_scale ? 3 : 4,
                              (GraftTensor *[]){ unit, empty, is_scale ? goal : empty, goal }, error);
}

/* Each round gathers the next old pixel of every new one. A pixel that has no more repeats its last, with no
 * weight. */
static GraftValue *
apply_shares (GraftPatch *p, GraftValue *x, int axis, const GraftTensor *shares)
{
  GraftBuilder *b = p->b;
  gint64 from = shares->shape[0], to = shares->shape[1];
  g_autofree gint64 *next = g_new0 (gint64, to + 1);
  g_autofree gint64 *indices = g_new0 (gint64, to + 1);
  g_autofree float *weights = g_new (float, to + 1);
  const float *share = shares->data;
  GraftValue *sum = NULL;

  for (;;)
    {
      gboolean any = FALSE, all_whole = TRUE;
      GraftValue *term;

      for (gint64 k = 0; k < to; k++)
        {
          while (next[k] < from && share[next[k] * to + k] == 0)
            next[k]++;
          weights[k] = next[k] < from ? share[(indices[k] = next[k]++) * to + k] : 0;
          any |= weights[k] != 0;
          all_whole &= weights[k] == 1;
        }
      if (!any && sum != NULL)
        return sum;
      term = graft_add_gather (b, x, graft_add_ints (b, to, indices), axis);
      if (!all_whole)
        term = GRAFT_OP (
            b, "Mul", term,
            graft_patch_as_column (p, GRAFT_OP (b, "CastLike", graft_add_floats (b, to, weights), x),
                                   graft_patch_rank (p, x) - axis - 1));
      sum = combine (p, "Add", sum, term);
    }
}

static GraftValue *
resize (GraftPatch *p)
{
  const GraftAttr *axes = graft_patch_attr (p, "axes");
  const GraftTensor *wish =
      p->form >= 11 ? graft_patch_constant (p, p->in[3] != NULL ? p->in[3] : p->in[2]) : NULL;
  GraftValue *x = p->in[0];

  if (wish == NULL
      || g_str_equal (graft_patch_string (p, "coordinate_transformation_mode", ""), "tf_crop_and_resize")
      || !g_str_equal (graft_patch_string (p, "keep_aspect_ratio_policy", "stretch"), "stretch")
      || (axes != NULL && axes->count != wish->count)
      || (!graft_dtype_is_float (graft_patch_info (p, x)->dtype)
          && !g_str_equal (graft_patch_string (p, "mode", "nearest"), "nearest")))
    return graft_patch_refuse (p, _ ("It resizes in a way that Graft cannot write out."));
  for (guint i = 0; i < p->node->n_attrs; i++)
    graft_patch_attr (p, p->node->attrs[i].name);
  for (gint64 i = 0; i < wish->count && !graft_builder_has_failed (p->b); i++)
    {
      int axis = graft_patch_axis (p, p->in[0], axes != NULL ? axes->ints[i] : i);
      gboolean is_scale = graft_dtype_is_float (wish->dtype);
      gint64 size =
          is_scale && graft_tensor_get_double (wish, i) == 1 ? -1 : graft_patch_size (p, p->in[0], axis);
      g_autoptr (GraftTensor) shares = NULL;
      g_autoptr (GError) error = NULL;

      if (size < 0 || (!is_scale && graft_tensor_get_int (wish, i) == size))
        continue;
      if (size > LONGEST_RESIZED_AXIS)
        return graft_patch_refuse (p, _ ("It is too long to write out."));
      if ((shares = measure_shares (p, size, wish, i, &error)) == NULL)
        return graft_patch_refuse (p, "%s", error->message);
      x = apply_shares (p, x, axis, shares);
    }
  return x;
}

const GraftFormula graft_image_formulas[] = {
  { "GridSample", grid_sample, 2, 2 },
  { "Resize", resize, 1, 4 },
  { "GridSample", grid_sample, 2, 2, GRAFT_MICROSOFT },
  { NULL },
};
