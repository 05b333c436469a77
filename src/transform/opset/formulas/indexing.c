/* Operators that pick or rearrange elements. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"

/* A running sum takes the square of its length in memory. */
#define LONGEST_RUNNING_SUM 4096

/* Returns: the positions along @axis of @x, broadcasting against @rank axes */
static GraftValue *
number_axis (GraftPatch *p, GraftValue *x, int axis, int rank)
{
  return graft_patch_as_column (p, graft_add_positions (p->b, graft_add_dim (p->b, x, axis)),
                                rank - axis - 1);
}

/* Returns: @index, into the axes before @axis, extended by @position on that axis */
static GraftValue *
extend_index (GraftPatch *p, GraftValue *index, int axis, GraftValue *position, gboolean may_be_negative)
{
  GraftBuilder *b = p->b;
  GraftValue *size = graft_add_gather (b, graft_add_dim (b, p->in[0], axis), graft_add_int (b, 0), 0);

  position = graft_add_cast (b, position, GRAFT_DTYPE_INT64);
  if (may_be_negative)
    position = GRAFT_OP (b, "Where", graft_patch_with (p, "Less", position, 0),
                         GRAFT_OP (b, "Add", position, size), position);
  return index != NULL ? GRAFT_OP (b, "Add", GRAFT_OP (b, "Mul", index, size), position) : position;
}

static GraftValue *
gather_elements (GraftPatch *p)
{
  int rank = graft_patch_rank (p, p->in[0]),
      along = graft_patch_axis (p, p->in[0], graft_patch_int (p, "axis", 0));
  GraftValue *index = NULL;

  if (along < 0)
    return NULL;
  for (int axis = 0; axis < rank; axis++)
    index = extend_index (p, index, axis, axis == along ? p->in[1] : number_axis (p, p->in[1], axis, rank),
                          axis == along);
  return graft_add_gather (p->b, GRAFT_OP (p->b, "Reshape", p->in[0], GRAFT_INTS (p->b, -1)), index, 0);
}

static GraftValue *
gather_nd (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 shared = graft_patch_int (p, "batch_dims", 0), depth = graft_patch_size (p, p->in[1], -1);
  int last = graft_patch_rank (p, p->in[1]) - 1;
  GraftValue *index = NULL;

  if (depth < 1 || shared < 0 || shared > last || shared + depth > graft_patch_rank (p, p->in[0]))
    return graft_patch_refuse (p, _ ("Its indices do not fit its data."));
  for (int axis = 0; axis < shared + depth; axis++)
    index =
        extend_index (p, index, axis,
                      axis < shared ? number_axis (p, p->in[1], axis, last)
                                    : graft_add_gather (b, p->in[1], graft_add_int (b, axis - shared), last),
                      axis >= shared);
  return graft_add_gather (b, graft_patch_merge_axes (p, p->in[0], 0, (int) (shared + depth)), index, 0);
}

static GraftValue *
keep_where (GraftPatch *p, GraftValue *keeps, GraftValue *x)
{
  if (graft_patch_info (p, x)->dtype == GRAFT_DTYPE_BOOL)
    return GRAFT_OP (p->b, "And", keeps, x);
  return GRAFT_OP (p->b, "Where", keeps, x, graft_add_like (p->b, x, 0));
}

static GraftValue *
triangle (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *rows = graft_patch_as_column (p, graft_add_positions (b, graft_add_dim (b, p->in[0], -2)), 1);
  GraftValue *columns = graft_add_positions (b, graft_add_dim (b, p->in[0], -1));

  if (p->in[1] != NULL)
    rows = GRAFT_OP (b, "Add", rows, p->in[1]);
  return keep_where (
      p,
      GRAFT_OP (b, "Not",
                GRAFT_OP (b, graft_patch_int (p, "upper", 1) != 0 ? "Less" : "Greater", columns, rows)),
      p->in[0]);
}

/* A product with a triangle of ones would spread a NaN to the sums before it. */
static GraftValue *
running_sum (GraftPatch *p)
{
  static const char *const orders[2][2] = { { "LessOrEqual", "Less" }, { "GreaterOrEqual", "Greater" } };
  GraftBuilder *b = p->b;
  const GraftTensor *given = graft_patch_constant (p, p->in[1]);
  int axis = given != NULL && given->count == 1
                 ? graft_patch_axis (p, p->in[0], graft_tensor_get_int (given, 0))
                 : -1;
  int rank = graft_patch_rank (p, p->in[0]);
  GraftValue *terms, *keeps;

  if (axis < 0 || graft_patch_info (p, p->in[0])->dims[axis].value > LONGEST_RUNNING_SUM)
    return graft_patch_refuse (p, _ ("It is too long to write out."));
  terms = number_axis (p, p->in[0], axis, rank);
  keeps =
      GRAFT_OP (b, orders[graft_patch_int (p, "reverse", 0) != 0][graft_patch_int (p, "exclusive", 0) != 0],
                terms, graft_add_unsqueeze (b, terms, 1));
  return graft_add_reduce (b, graft_node_is (p->node, "CumSum") ? "ReduceSum" : "ReduceProd",
                           GRAFT_OP (b, "Where", keeps, graft_add_unsqueeze (b, p->in[0], axis),
                                     graft_add_like (b, p->in[0], graft_node_is (p->node, "CumProd"))),
                           axis + 1, FALSE);
}

static GraftValue *
regroup (GraftPatch *p, GraftValue *apart, const gint64 *order, GraftValue *together)
{
  return GRAFT_OP (p->b, "Reshape",
                   graft_add_transpose (p->b, GRAFT_OP (p->b, "Reshape", p->in[0], apart), 6, order),
                   together);
}

static GraftValue *
depth_to_space (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 block = CLAMP (graft_patch_int (p, "blocksize", 1), 1, G_MAXINT32);
  GraftValue *batch = graft_add_dim (b, p->in[0], 0), *plane = graft_add_shape (b, p->in[0], 2, 4);
  GraftValue *depth = GRAFT_OP (b, "Div", graft_add_dim (b, p->in[0], 1), GRAFT_INTS (b, block * block));
  GraftValue *blocks = GRAFT_INTS (b, block, block);
  GraftValue *shape = GRAFT_CONCAT (b, 0, batch, depth, GRAFT_OP (b, "Mul", plane, blocks));

  if (g_str_equal (graft_patch_string (p, "mode", "DCR"), "CRD"))
    return regroup (p, GRAFT_CONCAT (b, 0, batch, depth, blocks, plane), (gint64[]){ 0, 1, 4, 2, 5, 3 },
                    shape);
  return regroup (p, GRAFT_CONCAT (b, 0, batch, blocks, depth, plane), (gint64[]){ 0, 3, 4, 1, 5, 2 }, shape);
}

static GraftValue *
space_to_depth (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *block = GRAFT_INTS (b, MAX (graft_patch_int (p, "blocksize", 1), 1));
  GraftValue *batch = graft_add_dim (b, p->in[0], 0), *depth = graft_add_dim (b, p->in[0], 1);
  GraftValue *height = GRAFT_OP (b, "Div", graft_add_dim (b, p->in[0], 2), block);
  GraftValue *width = GRAFT_OP (b, "Div", graft_add_dim (b, p->in[0], 3), block);

  return regroup (p, GRAFT_CONCAT (b, 0, batch, depth, height, block, width, block),
                  g_str_equal (graft_patch_string (p, "mode", "DCR"), "CRD") ? (gint64[]){ 0, 1, 3, 5, 2, 4 }
                                                                             : (gint64[]){ 0, 3, 5, 1, 2, 4 },
                  GRAFT_CONCAT (b, 0, batch, GRAFT_OP (b, "Mul", depth, GRAFT_OP (b, "Mul", block, block)),
                                height, width));
}

/* Each slot of the cache takes the token that is written there, if one is. */
static GraftValue *
scatter_into_cache (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  int rank = graft_patch_rank (p, p->in[0]),
      axis = graft_patch_axis (p, p->in[0], graft_patch_int (p, "axis", -2));
  GraftValue *length = graft_add_dim (b, p->in[0], axis), *token, *rows;

  if (axis < 0)
    return NULL;
  rows = token = number_axis (p, p->in[0], axis, rank);
  if (p->in[2] != NULL)
    token = GRAFT_OP (b, "Sub", token, graft_patch_as_column (p, p->in[2], rank - 1));
  if (g_str_equal (graft_patch_string (p, "mode", "linear"), "circular"))
    token = GRAFT_OP (b, "Mod", token, length);
  rows = GRAFT_OP (b, "Where",
                   GRAFT_OP (b, "And", graft_patch_with (p, "Greater", token, -1),
                             GRAFT_OP (b, "Less", token, graft_add_dim (b, p->in[1], axis))),
                   GRAFT_OP (b, "Add", token, length), rows);
  return graft_with_int (GRAFT_OP (b, "GatherElements", GRAFT_CONCAT (b, axis, p->in[0], p->in[1]),
                                   GRAFT_OP (b, "Expand", rows, graft_add_shape (b, p->in[0], 0, G_MAXINT))),
                         "axis", axis);
}

/* Returns: the place along an axis of @size that gives the padding at @place, which may lie outside it */
static gint64
fold_place (const char *mode, gint64 place, gint64 size)
{
  gint64 period = g_str_equal (mode, "wrap") ? size : MAX (2 * size - 2, 1),
         within = (place % period + period) % period;

  return g_str_equal (mode, "edge") ? CLAMP (place, 0, size - 1) : within < size ? within : period - within;
}

static GraftValue *
pad (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const char *mode = graft_patch_string (p, "mode", "constant");
  const GraftTensor *pads = graft_patch_constant (p, p->in[1]);
  GraftValue *x = p->in[0], *filler = p->in[2] != NULL ? p->in[2] : graft_add_like (b, x, 0);
  int rank = graft_patch_rank (p, x);

  for (int axis = 0; pads != NULL && pads->count == 2 * rank && axis < rank; axis++)
    {
      gint64 before = graft_tensor_get_int (pads, axis), after = graft_tensor_get_int (pads, rank + axis),
             size;
      g_autofree gint64 *places = NULL;

      if (before == 0 && after == 0)
        continue;
      if ((size = graft_patch_size (p, x, axis)) < 1 || MIN (before, after) < 0
          || MAX (size, MAX (before, after)) > G_MAXUINT16)
        return graft_patch_refuse (p, _ ("It is too long to write out."));
      places = g_new (gint64, before + size + after);
      for (gint64 at = -before; at < size + after; at++)
        places[before + at] = !g_str_equal (mode, "constant") ? fold_place (mode, at, size)
                              : at < 0 || at >= size          ? 0
                                                              : at + 1;
      if (g_str_equal (mode, "constant"))
        {
          GraftValue *slab = GRAFT_CONCAT (b, 0, graft_add_shape (b, x, 0, axis), GRAFT_INTS (b, 1),
                                           graft_add_shape (b, x, axis + 1, rank));

          x = GRAFT_CONCAT (b, axis, GRAFT_OP (b, "Expand", filler, slab), x);
        }
      x = graft_add_gather (b, x, graft_add_ints (b, before + size + after, places), axis);
    }
  return x;
}

static GraftValue *
split (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  const GraftAttr *listed = graft_patch_attr (p, "split");
  const GraftTensor *given = p->in[1] != NULL ? graft_patch_constant (p, p->in[1]) : NULL;
  int axis = graft_patch_axis (p, p->in[0], graft_patch_int (p, "axis", 0));
  guint count = p->node->n_outputs;
  gint64 start = 0;

  graft_patch_attr (p, "num_outputs");
  if (count > GRAFT_PATCH_MAX_OUTPUTS || (listed != NULL && listed->count != count)
      || (given != NULL && given->count != count))
    return graft_patch_refuse (p, _ ("It is too long to write out."));
  for (guint i = 0; i < count; i++)
    {
      gint64 length = listed != NULL  ? listed->ints[i]
                      : given != NULL ? graft_tensor_get_int (given, i)
                                      : (graft_patch_size (p, p->in[0], axis) + count - 1) / count;

      p->out[i] = graft_add_slice (b, p->in[0], axis, start, start + length);
      start += length;
    }
  return p->out[0];
}

const GraftFormula graft_indexing_formulas[] = {
  { "CumProd", running_sum, 2, 2 },
  { "CumSum", running_sum, 2, 2 },
  { "DepthToSpace", depth_to_space, 1, 1 },
  { "GatherElements", gather_elements, 2, 2 },
  { "GatherND", gather_nd, 2, 2 },
  { "Pad", pad, 2, 3 },
  { "SpaceToDepth", space_to_depth, 1, 1 },
  { "Split", split, 1, 2 },
  { "TensorScatter", scatter_into_cache, 2, 3 },
  { "Trilu", triangle, 1, 2 },
  { NULL },
};
