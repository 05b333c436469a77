/* Recognises functions that an exporter has spelled out, where the opset has an operator for them. */
#include "transform/simplify/rules.h"

#include <math.h>

#define MAX_FACTORS 3
#define MAX_DEPTH 4

/* A number times a few values. */
typedef struct
{
  double coefficient;
  int count;
  GraftValue *factors[MAX_FACTORS];
} Product;

/* Ask last, since the answer no is reported as a formula that a newer opset would fuse. */
static gboolean
opset_has (GraftRewriter *self, const char *op_type, const GraftNode *node)
{
  if (self->opset >= graft_schema_first_opset ("", op_type))
    return TRUE;
  g_hash_table_insert (self->awaiting_opset, GUINT_TO_POINTER (node->id), (gpointer) op_type);
  return FALSE;
}

static gboolean
is_close (double got, double want)
{
  return fabs (got - want) <= 1e-5 * fabs (want);
}

static gboolean
read_scalar (const GraftRewriter *self, const GraftValue *value, double *number)
{
  return graft_dim_is (graft_info_count (graft_rewriter_info (self, value)), 1)
         && graft_rewriter_uniform (self, value, number);
}

static gboolean
is_scalar (const GraftRewriter *self, const GraftValue *value, double want)
{
  double number;

  return read_scalar (self, value, &number) && number == want;
}

static gboolean
add_factor (Product *product, GraftValue *value, int times)
{
  for (; times > 0 && product->count < MAX_FACTORS; times--)
    product->factors[product->count++] = value;
  return times == 0;
}

/* Multiplies @product by @value, opening up the multiplications that serve nothing else. */
static gboolean
multiply_by (const GraftRewriter *self, Product *product, GraftValue *value, int depth)
{
  const GraftNode *node = (depth == 0 ? graft_rewriter_producer : graft_rewriter_sole_producer) (
      self, value, GRAFT_OPS ("Mul", "Div", "Pow"));
  double number;

  if (read_scalar (self, value, &number))
    {
      product->coefficient *= number;
      return TRUE;
    }
  if (node == NULL || depth == MAX_DEPTH)
    return add_factor (product, value, 1);
  if (graft_node_is (node, "Mul"))
    return multiply_by (self, product, node->inputs[0], depth + 1)
           && multiply_by (self, product, node->inputs[1], depth + 1);
  if (!read_scalar (self, node->inputs[1], &number))
    return add_factor (product, value, 1);
  if (graft_node_is (node, "Pow"))
    return number == 2 || number == 3 ? add_factor (product, node->inputs[0], (int) number)
                                      : add_factor (product, value, 1);
  product->coefficient /= number;
  return multiply_by (self, product, node->inputs[0], depth + 1);
}

/* Whether @value is @coefficient times @count factors, which are left in @product. */
static gboolean
read_product (const GraftRewriter *self, GraftValue *value, double coefficient, int count, Product *product)
{
  *product = (Product){ 1 };
  return multiply_by (self, product, value, 0) && product->count == count
         && is_close (product->coefficient, coefficient);
}

static gboolean
is_power_of (const GraftRewriter *self, GraftValue *value, double coefficient, const GraftValue *x,
             int exponent)
{
  Product product;
  gboolean same = read_product (self, value, coefficient, exponent, &product);

  for (int i = 0; same && i < exponent; i++)
    same = product.factors[i] == x;
  return same;
}

/* Returns: (nullable): the value that a single @number is added to, to give @value */
static GraftValue *
split_sum (const GraftRewriter *self, const GraftValue *value, double *number)
{
  const GraftNode *sum = graft_rewriter_producer (self, value, GRAFT_OPS ("Add"));

  for (guint side = 0; sum != NULL && side < 2; side++)
    if (read_scalar (self, sum->inputs[side], number))
      return sum->inputs[1 - side];
  return NULL;
}

/* sqrt (2 / pi) * (x + 0.044715 * x^3) */
static gboolean
is_tanh_argument (const GraftRewriter *self, GraftValue *value, const GraftValue *x)
{
  Product product;
  const GraftNode *sum = read_product (self, value, sqrt (M_2_PI), 1, &product)
                             ? graft_rewriter_producer (self, product.factors[0], GRAFT_OPS ("Add"))
                             : NULL;

  for (guint side = 0; sum != NULL && side < 2; side++)
    if (sum->inputs[side] == x && is_power_of (self, sum->inputs[1 - side], 0.044715, x, 3))
      return TRUE;
  return FALSE;
}

/* x * (1 + erf (x / sqrt (2))) / 2, or the same with tanh. */
gboolean
graft_recognize_gelu (GraftRewriter *self, GraftNode *node)
{
  Product product;

  /* Runtimes have the parts in float64, but not the whole. */
  if (graft_rewriter_info (self, node->outputs[0])->dtype == GRAFT_DTYPE_FLOAT64)
    return FALSE;
  if (!read_product (self, node->outputs[0], 0.5, 2, &product))
    return FALSE;
  for (int side = 0; side < 2; side++)
    {
      GraftValue *x = product.factors[side];
      double one = 0;
      const GraftNode *curve = graft_rewriter_producer (
          self, split_sum (self, product.factors[1 - side], &one), GRAFT_OPS ("Erf", "Tanh"));
      gboolean exact = graft_node_is (curve, "Erf");

      if (curve == NULL || one != 1 || !graft_rewriter_same_shape (self, x, node->outputs[0])
          || !(exact ? is_power_of (self, curve->inputs[0], M_SQRT1_2, x, 1)
                     : is_tanh_argument (self, curve->inputs[0], x)))
        continue;
      if (!opset_has (self, "Gelu", node))
        return FALSE;
      graft_rewriter_become (node, "Gelu", GRAFT_VALUES (x));
      if (!exact)
        graft_node_set_string (node, "approximate", "tanh");
      return TRUE;
    }
  return FALSE;
}

gboolean
graft_recognize_hard_swish (GraftRewriter *self, GraftNode *node)
{
  for (guint side = 0; side < 2; side++)
    {
      const GraftNode *gate =
          graft_rewriter_sole_producer (self, node->inputs[side], GRAFT_OPS ("HardSigmoid"));

      if (gate != NULL && gate->inputs[0] == node->inputs[1 - side]
          && is_close (graft_node_get_float (gate, "alpha", 0), 1.0 / 6)
          && graft_node_get_float (gate, "beta", 0.5F) == 0.5F && opset_has (self, "HardSwish", node))
        return graft_rewriter_become (node, "HardSwish", GRAFT_VALUES (gate->inputs[0]));
    }
  return FALSE;
}

/* x * (1 / y) */
gboolean
graft_recognize_division (GraftRewriter *self, GraftNode *node)
{
  if (!graft_dtype_is_float (graft_rewriter_info (self, node->outputs[0])->dtype))
    return FALSE;
  for (guint side = 0; side < 2; side++)
    {
      const GraftNode *inverse =
          graft_rewriter_sole_producer (self, node->inputs[side], GRAFT_OPS ("Reciprocal", "Div"));
      GraftValue *divisor = inverse != NULL ? inverse->inputs[inverse->n_inputs - 1] : NULL;

      if (inverse != NULL
          && (inverse->n_inputs == 1
              || (is_scalar (self, inverse->inputs[0], 1)
                  && graft_rewriter_same_shape (self, divisor, node->inputs[side]))))
        return graft_rewriter_become (node, "Div", GRAFT_VALUES (node->inputs[1 - side], divisor));
    }
  return FALSE;
}

/* Returns: (nullable): what @value is the mean of over its last axes, from *@axis on */
static GraftValue *
split_mean (const GraftRewriter *self, const GraftValue *value, int *axis)
{
  const GraftNode *mean = graft_rewriter_producer (self, value, GRAFT_OPS ("ReduceMean"));
  guint32 axes = mean != NULL ? graft_rewriter_reduced_axes (self, mean) : 0;

  *axis = g_bit_nth_lsf (axes, -1);
  if (axes == 0 || graft_node_get_int (mean, "keepdims", 1) == 0
      || axes + (1U << *axis) != 1U << graft_rewriter_info (self, mean->inputs[0])->rank)
    return NULL;
  return mean->inputs[0];
}

/* Returns: (transfer full) (nullable): a weight of ones for the axes of @info from @axis on */
static GraftTensor *
new_unit_weight (const GraftInfo *info, int axis)
{
  g_autoptr (GraftInfo) tail = graft_info_new (info->dtype, info->rank - axis, info->dims + axis);
  gint64 shape[GRAFT_MAX_RANK];
  GraftTensor *weight = graft_info_get_fixed_shape (tail, shape)
                            ? graft_tensor_new (info->dtype, tail->rank, shape, NULL)
                            : NULL;

  for (gint64 i = 0; weight != NULL && i < weight->count; i++)
    graft_tensor_set_int (weight, i, 1);
  return weight;
}

/* d / sqrt (mean (d^2) + epsilon), where d may be x - mean (x). The weight and bias are folded in later. */
gboolean
graft_recognize_normalization (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *root = graft_rewriter_producer (self, node->inputs[1], GRAFT_OPS ("Sqrt"));
  const GraftNode *centering = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("Sub"));
  const GraftInfo *info = graft_rewriter_info (self, node->outputs[0]);
  g_autoptr (GraftTensor) weight = NULL;
  GraftValue *squares;
  const char *op_type;
  int axis, mean_axis;
  gboolean centered;
  double epsilon;

  if (root == NULL || info->dtype != GRAFT_DTYPE_FLOAT32
      || !graft_rewriter_same_shape (self, node->inputs[0], node->outputs[0]))
    return FALSE;
  squares = split_mean (self, split_sum (self, root->inputs[0], &epsilon), &axis);
  if (squares == NULL || !is_power_of (self, squares, 1, node->inputs[0], 2)
      || !graft_rewriter_same_shape (self, squares, node->inputs[0]))
    return FALSE;

  centered = centering != NULL && split_mean (self, centering->inputs[1], &mean_axis) == centering->inputs[0]
             && mean_axis == axis;
  op_type = centered ? "LayerNormalization" : "RMSNormalization";
  if ((weight = new_unit_weight (info, axis)) == NULL
      || (gint64) graft_tensor_byte_size (weight) > self->spare_bytes || !opset_has (self, op_type, node))
    return FALSE;
  graft_rewriter_become (node, op_type,
                         GRAFT_VALUES ((centered ? centering : node)->inputs[0],
                                       graft_rewriter_add_weight (self, node, "weight", weight)));
  graft_node_set_int (node, "axis", axis - info->rank);
  graft_node_set_float (node, "epsilon", (float) epsilon);
  return TRUE;
}
