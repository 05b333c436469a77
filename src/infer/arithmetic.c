/* Arithmetic on symbolic elements: what exporters compute between Shape and Reshape.
 *
 * A truth that depends on the sizes is an expression worth 0 or 1, so nothing is ever guessed. */
#include "infer/state.h"
#include "ops/operands.h"

typedef GraftFraction (*Function) (GraftOpContext *ctx, GraftFraction a, GraftFraction b);

static GraftFraction
whole (GraftDim dim)
{
  return (GraftFraction){ dim, 1 };
}

static GraftFraction
unknown (void)
{
  return whole (graft_dim_unknown ());
}

static GraftDim
scale (GraftDim dim, gint64 factor)
{
  return graft_dim_mul (dim, graft_dim_int (factor));
}

/* A third is rounded in floating point, and computing on with it may cross a whole number. */
static gboolean
is_exact (GraftFraction a)
{
  return (a.denominator & (a.denominator - 1)) == 0;
}

static GraftFraction
reduced (GraftDim numerator, gint64 denominator)
{
  GraftDim divisor = graft_dim_int (denominator);

  if (denominator > G_MAXINT32)
    return unknown ();
  if (denominator > 1 && graft_dim_is (graft_dim_mod (numerator, divisor), 0))
    return whole (graft_dim_floor_div (numerator, divisor));
  return (GraftFraction){ numerator, denominator };
}

static GraftDim
positive_part (GraftOpContext *ctx, GraftDim dim)
{
  if (graft_op_is_nonnegative (ctx, dim))
    return dim;
  return graft_op_is_nonnegative (ctx, graft_dim_negate (dim)) ? graft_dim_int (0)
                                                               : graft_dim_max (dim, graft_dim_int (0));
}

static GraftDim
is_positive (GraftOpContext *ctx, GraftDim dim)
{
  if (graft_op_is_nonnegative (ctx, graft_dim_sub (dim, graft_dim_int (1))))
    return graft_dim_int (1);
  return graft_dim_min (positive_part (ctx, dim), graft_dim_int (1));
}

/* Whether @a is from 0 to @b - 1, and so its own remainder. */
static gboolean
is_remainder (GraftOpContext *ctx, GraftDim a, GraftDim b)
{
  return graft_op_is_nonnegative (ctx, a) && graft_dim_is (is_positive (ctx, graft_dim_sub (b, a)), 1);
}

/* Rounds towards zero, as integer division and Cast do. */
static GraftDim
truncated_quotient (GraftOpContext *ctx, GraftDim a, GraftDim b)
{
  GraftDim floored = graft_dim_floor_div (a, b);

  if (graft_dim_same (graft_dim_mul (floored, b), a))
    return floored;
  if (is_remainder (ctx, a, b))
    return graft_dim_int (0);
  if (!graft_op_is_nonnegative (ctx, b))
    return graft_op_is_nonnegative (ctx, graft_dim_negate (b))
               ? truncated_quotient (ctx, graft_dim_negate (a), graft_dim_negate (b))
               : graft_dim_unknown ();
  return graft_dim_sub (graft_dim_floor_div (positive_part (ctx, a), b),
                        graft_dim_floor_div (positive_part (ctx, graft_dim_negate (a)), b));
}

static GraftFraction
add (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  if ((!is_exact (a) && b.denominator > 1) || (!is_exact (b) && a.denominator > 1))
    return unknown ();
  return reduced (graft_dim_add (scale (a.numerator, b.denominator), scale (b.numerator, a.denominator)),
                  a.denominator * b.denominator);
}

static GraftFraction
negate (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return (GraftFraction){ graft_dim_negate (a.numerator), a.denominator };
}

static GraftFraction
subtract (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return add (ctx, a, negate (ctx, b, b));
}

static GraftFraction
multiply (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  gboolean any_unknown = graft_dim_is_unknown (a.numerator) || graft_dim_is_unknown (b.numerator);

  /* Zero times an unknown float may be NaN. */
  if (!is_exact (a) || !is_exact (b) || (any_unknown && graft_dtype_is_float (ctx->outputs[0]->dtype)))
    return unknown ();
  return reduced (graft_dim_mul (a.numerator, b.numerator), a.denominator * b.denominator);
}

static GraftFraction
divide (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  GraftDim top = scale (a.numerator, b.denominator), bottom = scale (b.numerator, a.denominator);

  if (!graft_dtype_is_float (ctx->outputs[0]->dtype))
    return whole (truncated_quotient (ctx, top, bottom));
  if (!is_exact (a) || !is_exact (b) || graft_dim_is_unknown (bottom))
    return unknown ();
  if (graft_dim_is_int (bottom) && bottom.value != 0 && bottom.value != G_MININT64)
    return reduced (bottom.value < 0 ? graft_dim_negate (top) : top, ABS (bottom.value));
  return graft_dim_is (graft_dim_mod (top, bottom), 0) ? whole (graft_dim_floor_div (top, bottom))
                                                       : unknown ();
}

static GraftFraction
modulo (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  if (a.denominator > 1 || b.denominator > 1)
    return unknown ();
  if (is_remainder (ctx, a.numerator, b.numerator))
    return a;
  if (!graft_op_int (ctx, "fmod", 0))
    return whole (graft_dim_mod (a.numerator, b.numerator));
  return whole (graft_dim_sub (
      a.numerator, graft_dim_mul (b.numerator, truncated_quotient (ctx, a.numerator, b.numerator))));
}

static GraftFraction
power (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  GraftFraction product = whole (graft_dim_int (1));

  if (!graft_dim_is_int (b.numerator) || b.denominator > 1 || b.numerator.value < 0 || b.numerator.value > 4
      || (a.denominator > 1 && !graft_dtype_is_float (ctx->outputs[0]->dtype)))
    return unknown ();
  for (gint64 i = 0; i < b.numerator.value; i++)
    product = multiply (ctx, product, a);
  return product;
}

static GraftFraction
choose (GraftOpContext *ctx, GraftFraction a, GraftFraction b, gboolean least)
{
  GraftDim x = scale (a.numerator, b.denominator), y = scale (b.numerator, a.denominator);

  if (graft_op_is_nonnegative (ctx, graft_dim_sub (y, x)))
    return least ? a : b;
  if (graft_op_is_nonnegative (ctx, graft_dim_sub (x, y)))
    return least ? b : a;
  return reduced (least ? graft_dim_min (x, y) : graft_dim_max (x, y), a.denominator * b.denominator);
}

static GraftFraction
minimum (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return choose (ctx, a, b, TRUE);
}

static GraftFraction
maximum (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return choose (ctx, a, b, FALSE);
}

static GraftFraction
absolute (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return maximum (ctx, a, negate (ctx, a, a));
}

static GraftFraction
rectify (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return (GraftFraction){ positive_part (ctx, a.numerator), a.denominator };
}

static GraftFraction
sign (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return whole (
      graft_dim_sub (is_positive (ctx, a.numerator), is_positive (ctx, graft_dim_negate (a.numerator))));
}

static GraftFraction
round_down (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return whole (graft_dim_floor_div (a.numerator, graft_dim_int (a.denominator)));
}

static GraftFraction
round_up (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return whole (graft_dim_ceil_div (a.numerator, graft_dim_int (a.denominator)));
}

static GraftFraction
round_nearest (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return a.denominator == 1 ? a : unknown ();
}

static GraftFraction
invert (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  return whole (graft_dim_sub (graft_dim_int (1), a.numerator));
}

static GraftFraction
greater (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return whole (is_positive (ctx, subtract (ctx, a, b).numerator));
}

static GraftFraction
less (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return greater (ctx, b, a);
}

static GraftFraction
at_most (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return invert (ctx, greater (ctx, a, b), b);
}

static GraftFraction
at_least (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return at_most (ctx, b, a);
}

static GraftFraction
differ (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  GraftTruth same = graft_dim_equal (subtract (ctx, a, b).numerator, graft_dim_int (0));

  if (same != GRAFT_MAYBE)
    return whole (graft_dim_int (same == GRAFT_NO));
  return add (ctx, less (ctx, a, b), greater (ctx, a, b));
}

static GraftFraction
equal (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return invert (ctx, differ (ctx, a, b), b);
}

static GraftFraction
both (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  if (graft_dim_is (a.numerator, 0) || graft_dim_is (b.numerator, 0))
    return whole (graft_dim_int (0));
  return minimum (ctx, a, b);
}

static GraftFraction
either (GraftOpContext *ctx, GraftFraction a, GraftFraction b)
{
  return invert (ctx, both (ctx, invert (ctx, a, a), invert (ctx, b, b)), b);
}

static GraftFraction
cast (GraftOpContext *ctx, GraftFraction a, GraftFraction unused)
{
  GraftDType dtype = ctx->outputs[0]->dtype;

  if (dtype == GRAFT_DTYPE_BOOL && ctx->inputs[0]->dtype != GRAFT_DTYPE_BOOL)
    return differ (ctx, a, whole (graft_dim_int (0)));
  if (graft_dtype_is_float (dtype))
    return is_exact (a) && graft_dim_less (a.numerator, graft_dim_int (1 << 24)) != GRAFT_NO ? a : unknown ();
  return whole (truncated_quotient (ctx, a.numerator, graft_dim_int (a.denominator)));
}

/* How the function meets the inputs */

/* The element of input @index that broadcasting brings to @position of the output. */
static GraftFraction
get_operand (const GraftOpContext *ctx, guint index, gint64 position)
{
  const GraftInfo *input = ctx->inputs[index], *output = ctx->outputs[0];
  gint64 offset = 0, stride = 1;

  if (input == NULL || graft_infer_count_tracked (input) < 1 || input->rank > MAX (output->rank, 1))
    return unknown ();
  for (int back = 1; back <= MIN (input->rank, output->rank); back++)
    {
      gint64 size = input->dims[input->rank - back].value;

      offset += position % output->dims[output->rank - back].value % size * stride;
      position /= output->dims[output->rank - back].value;
      stride *= size;
    }
  return graft_infer_get_fraction (input, offset);
}

static GraftFraction
apply_unary (GraftOpContext *ctx, Function function, gint64 position)
{
  return function (ctx, get_operand (ctx, 0, position), unknown ());
}

static GraftFraction
apply_across (GraftOpContext *ctx, Function function, gint64 position)
{
  GraftFraction result = get_operand (ctx, 0, position);

  for (guint i = 1; i < ctx->n_inputs; i++)
    result = function (ctx, result, get_operand (ctx, i, position));
  return result;
}

/* Only a reduction to one element, whose axes then do not matter. */
static GraftFraction
apply_along (GraftOpContext *ctx, Function function, gint64 position)
{
  gint64 count = graft_infer_count_tracked (ctx->inputs[0]);
  GraftFraction result;

  if (count < 1 || graft_infer_count_tracked (ctx->outputs[0]) != 1)
    return unknown ();
  result = graft_infer_get_fraction (ctx->inputs[0], 0);
  for (gint64 i = 1; i < count; i++)
    result = function (ctx, result, graft_infer_get_fraction (ctx->inputs[0], i));
  return result;
}

static GraftFraction
apply_where (GraftOpContext *ctx, Function unused, gint64 position)
{
  GraftFraction condition = get_operand (ctx, 0, position), otherwise = get_operand (ctx, 2, position);

  if (graft_dim_is_int (condition.numerator))
    return condition.numerator.value ? get_operand (ctx, 1, position) : otherwise;
  return add (ctx, otherwise,
              multiply (ctx, condition, subtract (ctx, get_operand (ctx, 1, position), otherwise)));
}

static GraftFraction
apply_clip (GraftOpContext *ctx, Function unused, gint64 position)
{
  GraftFraction result = ctx->n_attrs == 0 ? get_operand (ctx, 0, position) : unknown ();

  for (guint i = 1; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] != NULL)
      result = choose (ctx, result, get_operand (ctx, i, 0), i == 2);
  return result;
}

static GraftFraction
apply_range (GraftOpContext *ctx, Function unused, gint64 position)
{
  return add (ctx, get_operand (ctx, 0, 0),
              multiply (ctx, get_operand (ctx, 2, 0), whole (graft_dim_int (position))));
}

typedef struct
{
  const char *name;
  GraftFraction (*apply) (GraftOpContext *ctx, Function function, gint64 position);
  Function function;
} Row;

static const Row rows[] = {
  { "Add", apply_across, add },
  { "Sum", apply_across, add },
  { "Sub", apply_across, subtract },
  { "Mul", apply_across, multiply },
  { "Div", apply_across, divide },
  { "Mod", apply_across, modulo },
  { "Pow", apply_across, power },
  { "Min", apply_across, minimum },
  { "Max", apply_across, maximum },
  { "Equal", apply_across, equal },
  { "Less", apply_across, less },
  { "Greater", apply_across, greater },
  { "LessOrEqual", apply_across, at_most },
  { "GreaterOrEqual", apply_across, at_least },
  { "And", apply_across, both },
  { "Or", apply_across, either },
  { "Xor", apply_across, differ },
  { "Not", apply_unary, invert },
  { "Neg", apply_unary, negate },
  { "Abs", apply_unary, absolute },
  { "Relu", apply_unary, rectify },
  { "Sign", apply_unary, sign },
  { "Floor", apply_unary, round_down },
  { "Ceil", apply_unary, round_up },
  { "Round", apply_unary, round_nearest },
  { "Cast", apply_unary, cast },
  { "CastLike", apply_unary, cast },
  { "ReduceSum", apply_along, add },
  { "ReduceProd", apply_along, multiply },
  { "ReduceMin", apply_along, minimum },
  { "ReduceMax", apply_along, maximum },
  { "Where", apply_where },
  { "Clip", apply_clip },
  { "Range", apply_range },
};

/* Floats are followed only where they come from a size. */
static gboolean
has_operands (const GraftOpContext *ctx)
{
  for (guint i = 0; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] != NULL
        && (ctx->inputs[i]->elements != NULL
            || (ctx->inputs[i]->tensor != NULL
                && (ctx->inputs[i]->dtype == GRAFT_DTYPE_BOOL || graft_node_is (ctx->node, "CastLike")))))
      return TRUE;
  return FALSE;
}

gboolean
graft_infer_arithmetic (GraftOpContext *ctx)
{
  gint64 count = graft_infer_count_tracked (ctx->outputs[0]);
  g_autofree GraftFraction *elements = NULL;
  const Row *row = rows, *end = rows + G_N_ELEMENTS (rows);

  if (!has_operands (ctx) || *graft_node_get_domain (ctx->node) != '\0')
    return FALSE;
  while (row < end && (row->name[0] != ctx->op->name[0] || !g_str_equal (row->name, ctx->op->name)))
    row++;
  if (row == end)
    return FALSE;
  elements = g_new (GraftFraction, count);
  for (gint64 i = 0; i < count; i++)
    elements[i] = row->apply (ctx, row->function, i);
  graft_infer_set_fractions (ctx, 0, elements);
  return TRUE;
}
