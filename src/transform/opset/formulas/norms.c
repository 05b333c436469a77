/* Normalisations. Their statistics are taken in float32 at least, since squares overflow a float16. */
#include "transform/opset/formulas/formulas.h"

typedef struct
{
  GraftValue *axes;
  gboolean centres;
  double epsilon;
  GraftValue *scale, *bias;     /* nullable */
  GraftValue *mean, *deviation; /* results */
} Norm;

static GraftValue *
list_axes_from (GraftPatch *p, const GraftValue *x, gint64 first)
{
  gint64 axes[GRAFT_MAX_RANK];
  int rank = graft_patch_info (p, x)->rank, count = 0;

  if (rank >= 0 || first >= 0)
    first = graft_patch_axis (p, x, first);
  for (; first < MAX (rank, 0) && count < GRAFT_MAX_RANK; first++)
    axes[count++] = first;
  return graft_add_ints (p->b, count, axes);
}

static GraftValue *
apply_weights (GraftPatch *p, GraftValue *y, const Norm *norm)
{
  if (norm->scale != NULL)
    y = GRAFT_OP (p->b, "Mul", GRAFT_OP (p->b, "CastLike", y, norm->scale), norm->scale);
  return norm->bias != NULL ? GRAFT_OP (p->b, "Add", y, norm->bias) : y;
}

static GraftValue *
normalize (GraftPatch *p, GraftValue *x, Norm *norm)
{
  GraftBuilder *b = p->b;
  GraftValue *variance;

  graft_patch_attr (p, "stash_type");
  x = graft_patch_widen (p, x);
  if (norm->centres)
    x = GRAFT_OP (b, "Sub", x, norm->mean = GRAFT_OP (b, "ReduceMean", x, norm->axes));
  variance = GRAFT_OP (b, "ReduceMean", graft_patch_with (p, "Pow", x, 2), norm->axes);
  norm->deviation = GRAFT_OP (b, "Sqrt", graft_patch_with (p, "Add", variance, norm->epsilon));
  return apply_weights (p, GRAFT_OP (b, "Div", x, norm->deviation), norm);
}

static GraftValue *
layer_norm (GraftPatch *p)
{
  Norm norm = { list_axes_from (p, p->in[0], graft_patch_int (p, "axis", -1)),
                graft_node_is (p->node, "LayerNormalization"), graft_patch_float (p, "epsilon", 1e-5),
                p->in[1], p->in[2] };
  GraftValue *y = normalize (p, p->in[0], &norm);
  GraftDType stash = graft_dtype_from_code (graft_patch_int (p, "stash_type", GRAFT_DTYPE_FLOAT32));

  if (norm.centres && graft_patch_wants (p, 1))
    p->out[1] = graft_add_cast (p->b, norm.mean, stash);
  if (graft_patch_wants (p, 1 + norm.centres))
    p->out[1 + norm.centres] = graft_add_cast (p->b, GRAFT_OP (p->b, "Reciprocal", norm.deviation), stash);
  return y;
}

static GraftValue *
skip_layer_norm (GraftPatch *p)
{
  gboolean centres = g_str_equal (p->node->op_type, "SkipLayerNormalization");
  GraftValue *bias = p->in[centres ? 4 : 3], *sum = GRAFT_OP (p->b, "Add", p->in[0], p->in[1]);

  p->out[3] = bias != NULL ? GRAFT_OP (p->b, "Add", sum, bias) : sum;
  return normalize (p, p->out[3],
                    &(Norm){ list_axes_from (p, sum, -1), centres, graft_patch_float (p, "epsilon", 1e-12),
                             p->in[2], centres ? p->in[3] : NULL });
}

static GraftValue *
embed_layer_norm (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *positions =
      p->in[8] != NULL ? p->in[8] : graft_add_positions (b, graft_add_dim (b, p->in[0], 1));

  if (p->in[2] == NULL || p->in[3] == NULL || (p->in[1] == NULL) != (p->in[4] == NULL))
    return graft_patch_refuse (p, _ ("It lacks a table of embeddings."));
  p->out[2] = GRAFT_OP (b, "Add", graft_add_gather (b, p->in[2], p->in[0], 0),
                        graft_add_gather (b, p->in[3], positions, 0));
  if (p->in[1] != NULL)
    p->out[2] = GRAFT_OP (b, "Add", p->out[2], graft_add_gather (b, p->in[4], p->in[1], 0));
  graft_patch_attr (p, "mask_index_type");
  p->out[1] = p->in[7] != NULL ? graft_add_reduce (b, "ReduceSum", p->in[7], 1, FALSE)
                               : graft_add_fill (b, graft_add_dim (b, p->in[0], 0), GRAFT_DTYPE_INT32, 0);
  return normalize (
      p, p->out[2],
      &(Norm){ GRAFT_INTS (b, 2), TRUE, graft_patch_float (p, "epsilon", 1e-12), p->in[5], p->in[6] });
}

/* Until opset 21 its weights are for each group, and then for each channel. */
static GraftValue *
group_norm (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = p->in[0], *y;
  gint64 groups = graft_patch_int (p, "num_groups", 1);
  int rank = graft_patch_rank (p, x), spread = p->form < 21 ? 1 : rank - 2;
  Norm weights = { .scale = graft_patch_as_column (p, p->in[1], spread),
                   .bias = graft_patch_as_column (p, p->in[2], spread) };
  GraftValue *length = GRAFT_OP (b, "Div", graft_add_dim (b, x, 1), GRAFT_INTS (b, MAX (groups, 1)));

  for (int axis = 2; axis < rank; axis++)
    length = GRAFT_OP (b, "Mul", length, graft_add_dim (b, x, axis));
  y = GRAFT_OP (b, "Reshape", x, GRAFT_CONCAT (b, 0, GRAFT_INTS (b, 0, groups), length));
  y = normalize (p, y, &(Norm){ GRAFT_INTS (b, 2), TRUE, graft_patch_float (p, "epsilon", 1e-5) });
  if (p->form < 21)
    y = apply_weights (p, y, &weights);
  y = GRAFT_OP (b, "Reshape", y, graft_add_shape (b, x, 0, G_MAXINT));
  return p->form < 21 ? y : apply_weights (p, y, &weights);
}

static GraftValue *
instance_norm (GraftPatch *p)
{
  int spread = graft_patch_rank (p, p->in[0]) - 2;

  return normalize (p, p->in[0],
                    &(Norm){ list_axes_from (p, p->in[0], 2), TRUE, graft_patch_float (p, "epsilon", 1e-5),
                             graft_patch_as_column (p, p->in[1], spread),
                             graft_patch_as_column (p, p->in[2], spread) });
}

static GraftValue *
mean_variance_norm (GraftPatch *p)
{
  const GraftAttr *axes = graft_patch_attr (p, "axes");
  Norm norm = { axes != NULL && axes->type == GRAFT_ATTR_INTS ? graft_add_ints (p->b, axes->count, axes->ints)
                                                              : GRAFT_INTS (p->b, 0, 2, 3),
                TRUE };
  GraftValue *centred = normalize (p, p->in[0], &norm)->producer->inputs[0];
  GraftValue *divisor = graft_patch_with (p, "Add", norm.deviation, graft_patch_float (p, "epsilon", 1e-9));

  return GRAFT_OP (p->b, "CastLike", GRAFT_OP (p->b, "Div", centred, divisor), p->in[0]);
}

/* A sum of magnitudes, of squares, or the root of those. */
static GraftValue *
reduce_norm (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = graft_patch_widen (p, p->in[0]);
  const GraftAttr *axes = graft_patch_attr (p, "axes");

  x = graft_node_is (p->node, "ReduceL1") ? GRAFT_OP (b, "Abs", x) : GRAFT_OP (b, "Mul", x, x);
  x = GRAFT_OP (b, "ReduceSum", x,
                axes != NULL && axes->type == GRAFT_ATTR_INTS ? graft_add_ints (b, axes->count, axes->ints)
                                                              : p->in[1]);
  graft_with_int (x, "keepdims", graft_patch_int (p, "keepdims", 1));
  return GRAFT_OP (b, "CastLike", graft_node_is (p->node, "ReduceL2") ? GRAFT_OP (b, "Sqrt", x) : x,
                   p->in[0]);
}

const GraftFormula graft_norm_formulas[] = {
  { "GroupNormalization", group_norm, 3, 3 },
  { "InstanceNormalization", instance_norm, 3, 3 },
  { "LayerNormalization", layer_norm, 2, 3 },
  { "MeanVarianceNormalization", mean_variance_norm, 1, 1 },
  { "RMSNormalization", layer_norm, 2, 2 },
  { "ReduceL1", reduce_norm, 1, 2 },
  { "ReduceL2", reduce_norm, 1, 2 },
  { "ReduceSumSquare", reduce_norm, 1, 2 },
  { "SimplifiedLayerNormalization", layer_norm, 2, 2 },
  { "EmbedLayerNormalization", embed_layer_norm, 1, 9, GRAFT_MICROSOFT },
  { "SkipLayerNormalization", skip_layer_norm, 3, 5, GRAFT_MICROSOFT },
  { "SkipSimplifiedLayerNormalization", skip_layer_norm, 3, 4, GRAFT_MICROSOFT },
  { NULL },
};
