/* Einsum, and layers that have something fused into them. */
#include "ops/nn/linear/equation.h"
#include "transform/opset/formulas/formulas.h"

#define HAS(set, label) (((set) >> (label) &1) != 0)

typedef struct
{
  GraftValue *value;
  GraftTerm term;
} Operand;

static int
find_label (const GraftTerm *term, int label)
{
  for (int axis = 0; axis < term->rank; axis++)
    if (term->labels[axis] == label)
      return axis;
  return -1;
}

/* Returns: how many */
static int
append_labels (GraftTerm *term, const GraftTerm *from, guint64 labels)
{
  int start = term->rank;

  for (int axis = 0; axis < from->rank && term->rank < GRAFT_MAX_RANK; axis++)
    if (HAS (labels, from->labels[axis]) && find_label (term, from->labels[axis]) < 0)
      term->labels[term->rank++] = from->labels[axis];
  return term->rank - start;
}

static void
remove_label (GraftTerm *term, int axis)
{
  memmove (term->labels + axis, term->labels + axis + 1, --term->rank - axis);
}

static GraftValue *
arrange (GraftPatch *p, const Operand *x, const GraftTerm *wanted)
{
  gint64 order[GRAFT_MAX_RANK];

  for (int axis = 0; axis < wanted->rank; axis++)
    order[axis] = find_label (&x->term, wanted->labels[axis]);
  return graft_add_transpose (p->b, x->value, wanted->rank, order);
}

/* Takes the diagonal of a repeated label, and sums over those that are not @needed. */
static void
drop_labels (GraftPatch *p, Operand *x, guint64 needed)
{
  GraftBuilder *b = p->b;

  for (int axis = x->term.rank - 1; axis >= 0; axis--)
    {
      int first = find_label (&x->term, x->term.labels[axis]);

      if (first < axis)
        {
          GraftValue *size = graft_add_dim (b, x->value, axis);
          GraftValue *diagonal =
              GRAFT_OP (b, "Mul", graft_add_positions (b, size), graft_patch_with (p, "Add", size, 1));

          x->value = graft_patch_merge_axes (p, graft_patch_move_axis (p, x->value, axis, first + 1), first,
                                             first + 2);
          x->value = graft_add_gather (b, x->value, diagonal, first);
        }
      else if (!HAS (needed, x->term.labels[axis]))
        x->value = graft_add_reduce (b, "ReduceSum", x->value, axis, FALSE);
      else
        continue;
      remove_label (&x->term, axis);
    }
}

/* A label of size 1 broadcasts even where it is summed over, which a MatMul does not allow.
 * Returns: @x, whose @count axes from @start on are at least those of @other from @other_start on */
static GraftValue *
match_summed (GraftPatch *p, GraftValue *x, int start, GraftValue *other, int other_start, int count)
{
  const GraftInfo *own = graft_patch_info (p, x), *wanted = graft_patch_info (p, other);
  gboolean may_grow = FALSE;

  if (own->rank < start + count || wanted->rank < other_start + count)
    return x;
  for (int i = 0; i < count; i++)
    may_grow |= graft_dim_equal (own->dims[start + i], graft_dim_int (1)) != GRAFT_NO
                && !graft_dim_same (own->dims[start + i], wanted->dims[other_start + i]);
  if (!may_grow)
    return x;

  int n_after = own->rank - start - count;
  GraftValue *sizes = graft_add_shape (p->b, other, other_start, other_start + count);

  if (n_after > 0)
    sizes = GRAFT_CONCAT (p->b, 0, sizes,
                          graft_add_fill (p->b, GRAFT_INTS (p->b, n_after), GRAFT_DTYPE_INT64, 1));
  return GRAFT_OP (p->b, "Expand", x, sizes);
}

static Operand
contract (GraftPatch *p, const Operand *x, const Operand *y, guint64 needed)
{
  GraftBuilder *b = p->b;
  guint64 shared = graft_term_get_labels (&x->term) & graft_term_get_labels (&y->term);
  GraftTerm left = { 0 }, right = { 0 };
  int n_batch = append_labels (&left, &x->term, shared & needed),
      n_rows = append_labels (&left, &x->term, ~shared);
  Operand product = { .term = left };
  int n_summed = append_labels (&left, &x->term, shared), n_columns;
  GraftValue *first, *second, *rows, *columns;

  append_labels (&right, &left, shared);
  append_labels (&right, &y->term, ~shared);
  n_columns = append_labels (&product.term, &y->term, ~shared);
  first = arrange (p, x, &left);
  second = arrange (p, y, &right);
  first = match_summed (p, first, n_batch + n_rows, second, n_batch, n_summed);
  second = match_summed (p, second, n_batch, first, n_batch + n_rows, n_summed);
  rows = graft_patch_merge_axes (p, graft_patch_merge_axes (p, first, n_batch + n_rows, left.rank), n_batch,
                                 n_batch + n_rows);
  columns = graft_patch_merge_axes (p, graft_patch_merge_axes (p, second, n_batch + n_summed, right.rank),
                                    n_batch, n_batch + n_summed);
  product.value = GRAFT_OP (b, "MatMul", rows, columns);
  if (n_rows != 1 || n_columns != 1)
    product.value = GRAFT_OP (b, "Reshape", product.value,
                              GRAFT_CONCAT (b, 0, graft_add_shape (b, product.value, 0, n_batch),
                                            graft_add_shape (b, first, n_batch, n_batch + n_rows),
                                            graft_add_shape (b, second, n_batch + n_summed, right.rank)));
  return product;
}

static GraftValue *
einsum (GraftPatch *p)
{
  g_auto (GraftEquation) equation = { 0 };
  guint count = p->node->n_inputs;
  int ranks[GRAFT_PATCH_MAX_INPUTS];
  Operand result = { 0 };

  graft_patch_attr (p, "equation");
  for (guint i = 0; i < count; i++)
    ranks[i] = p->in[i] != NULL ? graft_patch_rank (p, p->in[i]) : -1;
  if (graft_builder_has_failed (p->b) || !graft_equation_read_node (p->node, ranks, &equation))
    return graft_patch_refuse (p, _ ("Its equation does not fit its inputs."));
  for (guint i = 0; i < count; i++)
    {
      Operand next = { p->in[i], equation.inputs[i] };
      guint64 needed = graft_term_get_labels (&equation.output);

      for (guint later = i + 1; later < count; later++)
        needed |= graft_term_get_labels (&equation.inputs[later]);
      drop_labels (p, &next, needed | graft_term_get_labels (&result.term));
      result = i == 0 ? next : contract (p, &result, &next, needed);
    }
  return arrange (p, &result, &equation.output);
}

static GraftValue *
transpose_matrices (GraftPatch *p, GraftValue *x, const char *attribute)
{
  int rank = graft_patch_int (p, attribute, 0) != 0 ? graft_patch_rank (p, x) : 0;

  return rank >= 2 ? graft_patch_move_axis (p, x, rank - 1, rank - 2) : x;
}

static GraftValue *
scale_by (GraftPatch *p, GraftValue *x, const char *attribute)
{
  double factor = graft_patch_float (p, attribute, 1);

  return factor != 1 ? graft_patch_with (p, "Mul", x, factor) : x;
}

static GraftValue *
gemm (GraftPatch *p)
{
  GraftValue *y = scale_by (p,
                            GRAFT_OP (p->b, "MatMul", transpose_matrices (p, p->in[0], "transA"),
                                      transpose_matrices (p, p->in[1], "transB")),
                            "alpha");

  return graft_patch_float (p, "beta", 1) != 0 && p->in[2] != NULL
             ? GRAFT_OP (p->b, "Add", y, scale_by (p, p->in[2], "beta"))
             : y;
}

static GraftValue *
activate (GraftPatch *p, GraftValue *x, guint count, const float *settings)
{
  static const char *const names[] = { "alpha", "beta" };
  const char *activation = graft_patch_string (p, "activation", "");

  if (g_str_equal (activation, "Clip") && count == 2)
    return GRAFT_OP (p->b, "Clip", x, graft_add_like (p->b, x, settings[0]),
                     graft_add_like (p->b, x, settings[1]));
  if (*activation == '\0')
    return x;
  x = GRAFT_OP (p->b, activation, x);
  for (guint i = 0; i < MIN (count, G_N_ELEMENTS (names)); i++)
    graft_with_float (x, names[i], settings[i]);
  return x;
}

static GraftValue *
fused_gemm (GraftPatch *p)
{
  gboolean has_alpha = graft_patch_attr (p, "activation_alpha") != NULL;

  return activate (p, gemm (p), has_alpha + (has_alpha && graft_patch_attr (p, "activation_beta") != NULL),
                   (float[]){ (float) graft_patch_float (p, "activation_alpha", 0),
                              graft_node_get_float (p->node, "activation_beta", 0) });
}

static GraftValue *
fused_conv (GraftPatch *p)
{
  GraftValue *y = graft_add_op (p->b, "Conv", 3, p->in);
  const GraftAttr *settings = graft_patch_attr (p, "activation_params");
  gboolean has_settings = settings != NULL && settings->type == GRAFT_ATTR_FLOATS;

  for (guint i = 0; i < p->node->n_attrs; i++)
    if (!g_str_has_prefix (p->node->attrs[i].name, "activation"))
      graft_node_set_attr (y->producer, graft_patch_attr (p, p->node->attrs[i].name));
  return activate (p, p->in[3] != NULL ? GRAFT_OP (p->b, "Add", y, p->in[3]) : y,
                   has_settings ? settings->count : 0, has_settings ? settings->floats : NULL);
}

static GraftValue *
causal_conv (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 channels = graft_patch_size (p, p->in[1], 0), taps = graft_patch_size (p, p->in[1], 2);
  gint64 dilation = graft_patch_int (p, "dilation", 1), kept = (taps - 1) * CLAMP (dilation, 1, G_MAXUINT16);
  GraftValue *all = p->in[3] != NULL ? GRAFT_CONCAT (b, 2, p->in[3], p->in[0])
                                     : GRAFT_OP (b, "Pad", p->in[0], GRAFT_INTS (b, 0, 0, kept, 0, 0, 0));
  GraftValue *y = graft_with_int (GRAFT_OP (b, "Conv", all, p->in[1], p->in[2]), "group", channels);

  graft_with_ints (graft_with_ints (y, "dilations", 1, &dilation), "kernel_shape", 1, &taps);
  p->out[1] = graft_add_slice (b, all, 2, -kept, kept > 0 ? G_MAXINT32 : 0);
  return g_str_equal (graft_patch_string (p, "activation", "none"), "none")
             ? y
             : GRAFT_OP (b, "Mul", y, GRAFT_OP (b, "Sigmoid", y));
}

static GraftValue *
grouped_matmul (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *weights = graft_add_gather (b, transpose_matrices (p, p->in[1], "transB"), p->in[2], 0);
  GraftValue *y = graft_add_squeeze (
      b, GRAFT_OP (b, "MatMul", GRAFT_OP (b, "Unsqueeze", p->in[0], GRAFT_INTS (b, 1, 2)), weights), 2);

  return p->in[3] != NULL ? GRAFT_OP (b, "Add", y, graft_add_gather (b, p->in[3], p->in[2], 0)) : y;
}

const GraftFormula graft_product_formulas[] = {
  { "CausalConvWithState", causal_conv, 2, 4 },
  { "Einsum", einsum, 1, GRAFT_PATCH_MAX_INPUTS },
  { "Gemm", gemm, 2, 3 },
  { "GroupedMatMul", grouped_matmul, 3, 4 },
  { "CausalConvWithState", causal_conv, 2, 4, GRAFT_MICROSOFT },
  { "FusedConv", fused_conv, 2, 4, GRAFT_MICROSOFT },
  { "FusedGemm", fused_gemm, 2, 3, GRAFT_MICROSOFT },
  { "FusedMatMul", gemm, 2, 2, GRAFT_MICROSOFT },
  { NULL },
};
