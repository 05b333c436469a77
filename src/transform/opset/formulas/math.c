/* Activations and other operators of one element at a time. */
#include "transform/opset/formulas/formulas.h"

#include <float.h>
#include <math.h>

/* In the order that runtimes know how to fuse again. */
static GraftValue *
write_gelu (GraftPatch *p, GraftValue *narrow, gboolean with_tanh)
{
  GraftBuilder *b = p->b;
  GraftValue *x = graft_patch_widen (p, narrow), *step;

  if (with_tanh)
    {
      GraftValue *cube = GRAFT_OP (b, "Mul", x, GRAFT_OP (b, "Mul", x, x));
      GraftValue *sum = GRAFT_OP (b, "Add", x, graft_patch_with (p, "Mul", cube, 0.044715));

      step = GRAFT_OP (b, "Tanh", graft_patch_with (p, "Mul", sum, sqrt (2 / G_PI)));
    }
  else
    step = GRAFT_OP (b, "Erf", graft_patch_with (p, "Div", x, G_SQRT2));
  x = GRAFT_OP (b, "Mul", x, graft_patch_with (p, "Add", step, 1));
  return GRAFT_OP (b, "CastLike", graft_patch_with (p, "Mul", x, 0.5), narrow);
}

static GraftValue *
gelu (GraftPatch *p)
{
  GraftValue *y =
      write_gelu (p, p->in[0], g_str_equal (graft_patch_string (p, "approximate", "none"), "tanh"));

  return p->in[1] != NULL ? GRAFT_OP (p->b, "Mul", y, p->in[1]) : y;
}

static GraftValue *
biased_gelu (GraftPatch *p)
{
  return write_gelu (p, p->in[1] != NULL ? GRAFT_OP (p->b, "Add", p->in[0], p->in[1]) : p->in[0],
                     g_str_equal (p->node->op_type, "FastGelu"));
}

static GraftValue *
quick_gelu (GraftPatch *p)
{
  GraftValue *gate = graft_patch_with (p, "Mul", p->in[0], graft_patch_float (p, "alpha", 1.702));

  return GRAFT_OP (p->b, "Mul", p->in[0], GRAFT_OP (p->b, "Sigmoid", gate));
}

/* Halves go to the even neighbour. Large numbers are whole already, or not finite. */
static GraftValue *
round_to_even (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = p->in[0], *low = GRAFT_OP (b, "Floor", x), *rest = GRAFT_OP (b, "Sub", x, low);
  GraftValue *even =
      graft_patch_with (p, "Mul", GRAFT_OP (b, "Ceil", graft_patch_with (p, "Mul", low, 0.5)), 2);

  return GRAFT_OP (b, "Where", graft_patch_with (p, "Greater", rest, 0.5),
                   graft_patch_with (p, "Add", low, 1),
                   GRAFT_OP (b, "Where", graft_patch_with (p, "Less", rest, 0.5), low, even));
}

GraftValue *
graft_write_floor_remainder (GraftPatch *p, GraftValue *remainder, GraftValue *divisor)
{
  GraftBuilder *b = p->b;
  GraftValue *signs_differ = GRAFT_OP (b, "Xor", graft_patch_with (p, "Less", remainder, 0),
                                       graft_patch_with (p, "Less", divisor, 0));
  GraftValue *is_off =
      GRAFT_OP (b, "And", signs_differ, GRAFT_OP (b, "Not", graft_patch_with (p, "Equal", remainder, 0)));

  return GRAFT_OP (b, "Where", is_off, GRAFT_OP (b, "Add", remainder, divisor), remainder);
}

static GraftValue *
modulo (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *whole = GRAFT_OP (b, "Mul", GRAFT_OP (b, "Div", p->in[0], p->in[1]), p->in[1]);
  GraftValue *remainder = GRAFT_OP (b, "Sub", p->in[0], whole);
  GraftDType dtype = graft_patch_info (p, p->in[0])->dtype;

  if (!graft_dtype_is_integer (dtype))
    return graft_patch_refuse (p, _ ("No other operators give the exact remainder of floats."));
  if (graft_patch_int (p, "fmod", 0) != 0 || graft_dtype_is_unsigned (dtype))
    return remainder;
  return graft_write_floor_remainder (p, remainder, p->in[1]);
}

static GraftValue *
is_infinite (GraftPatch *p)
{
  GraftValue *x = graft_patch_widen (p, p->in[0]);
  double most = graft_patch_info (p, x)->dtype == GRAFT_DTYPE_FLOAT64 ? DBL_MAX : FLT_MAX;

  return GRAFT_OP (
      p->b, "Or",
      graft_patch_with (p, "Greater", x, graft_patch_int (p, "detect_positive", 1) ? most : INFINITY),
      graft_patch_with (p, "Less", x, graft_patch_int (p, "detect_negative", 1) ? -most : -INFINITY));
}

static GraftValue *
is_not_a_number (GraftPatch *p)
{
  return GRAFT_OP (p->b, "Not",
                   GRAFT_OP (p->b, "Or", graft_patch_with (p, "Less", p->in[0], 1),
                             graft_patch_with (p, "Greater", p->in[0], 0)));
}

static GraftValue *
choose_near_zero (GraftPatch *p, GraftValue *x, GraftValue *near, GraftValue *far)
{
  GraftValue *is_near = graft_patch_with (p, "Less", GRAFT_OP (p->b, "Abs", x), 0.5);

  return GRAFT_OP (p->b, "CastLike", GRAFT_OP (p->b, "Where", is_near, near, far), p->in[0]);
}

/* The ratio of x to what was left of it in 1 + x makes up for the rounding of that sum. */
static GraftValue *
log_of_one_plus (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = graft_patch_widen (p, p->in[0]), *sum = graft_patch_with (p, "Add", x, 1);
  GraftValue *plain = GRAFT_OP (b, "Log", sum), *left = graft_patch_with (p, "Sub", sum, 1);
  GraftValue *exact = GRAFT_OP (b, "Mul", plain, GRAFT_OP (b, "Div", x, left));

  return choose_near_zero (p, x, GRAFT_OP (b, "Where", graft_patch_with (p, "Equal", left, 0), x, exact),
                           plain);
}

static GraftValue *
exp_minus_one (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = graft_patch_widen (p, p->in[0]), *power = GRAFT_OP (b, "Exp", x);
  GraftValue *near = GRAFT_OP (b, "Mul", GRAFT_OP (b, "Tanh", graft_patch_with (p, "Mul", x, 0.5)),
                               graft_patch_with (p, "Add", power, 1));

  return choose_near_zero (p, x, near, graft_patch_with (p, "Sub", power, 1));
}

static GraftValue *
cast_like (GraftPatch *p)
{
  GraftValue *y =
      graft_with_int (GRAFT_OP (p->b, "Cast", p->in[0]), "to", graft_patch_info (p, p->in[1])->dtype);

  if (graft_patch_info (p, p->in[1])->dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_patch_refuse (p, _ ("The type of “%s” is not known. Declare it."), p->in[1]->name);
  for (guint i = 0; i < p->node->n_attrs; i++)
    graft_node_set_attr (y->producer, graft_patch_attr (p, p->node->attrs[i].name));
  return y;
}

static GraftValue *
reciprocal (GraftPatch *p)
{
  return GRAFT_OP (p->b, "Div", graft_add_like (p->b, p->in[0], 1), p->in[0]);
}

static GraftValue *
negate (GraftPatch *p)
{
  return graft_patch_with (p, "Mul", p->in[0], -1);
}

static GraftValue *
sum (GraftPatch *p)
{
  GraftValue *total = p->in[0];

  for (guint i = 1; i < p->node->n_inputs; i++)
    total = GRAFT_OP (p->b, "Add", total, p->node->inputs[i]);
  return g_str_equal (p->node->op_type, "Mean") ? graft_patch_with (p, "Div", total, p->node->n_inputs)
                                                : total;
}

const GraftFormula graft_math_formulas[] = {
  { "CastLike", cast_like, 2, 2 },
  { "Expm1", exp_minus_one, 1, 1 },
  { "GeGLU", gelu, 2, 2 },
  { "Gelu", gelu, 1, 1 },
  { "IsInf", is_infinite, 1, 1 },
  { "IsNaN", is_not_a_number, 1, 1 },
  { "Log1p", log_of_one_plus, 1, 1 },
  { "Mean", sum, 1, G_MAXUINT },
  { "Mod", modulo, 2, 2 },
  { "Neg", negate, 1, 1 },
  { "Reciprocal", reciprocal, 1, 1 },
  { "Round", round_to_even, 1, 1 },
  { "Sum", sum, 1, G_MAXUINT },
  { "BiasGelu", biased_gelu, 2, 2, GRAFT_MICROSOFT },
  { "FastGelu", biased_gelu, 1, 2, GRAFT_MICROSOFT },
  { "Gelu", biased_gelu, 1, 1, GRAFT_MICROSOFT },
  { "QuickGelu", quick_gelu, 1, 1, GRAFT_MICROSOFT },
  { NULL },
};
