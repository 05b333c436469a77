/* Mathematical functions and tests of one element. */
#include "ops/elementwise/kernels.h"
#include "ops/families.h"

/* Beyond it, a double no longer tells an angle's place in its turn. */
#define LARGEST_PLAIN_ANGLE 1e6F

#define WAVE_KERNELS(name, lead)                                                                             \
  LIBRARY_KERNELS (name##_anywhere, name (x))                                                                \
  FAST_KERNEL (name##_plain, float, float, wave (x, lead))                                                   \
  static gboolean name##_f32 (const GraftMapBlock *block)                                                    \
  {                                                                                                          \
    return (has_plain_angles (block) ? name##_plain : name##_anywhere_f32) (block);                          \
  }

/* sin (@x + @lead * pi), from its series around the nearest zero. */
GRAFT_LOOP_INLINE float
wave (float x, double lead)
{
  double half_turns = rint (x * M_1_PI + lead);
  float r = (float) (x - (half_turns - lead) * M_PI);
  float t = r * r;
  float y =
      r
      + r * t
            * (((((t * (1 / 6227020800.0F) - 1 / 39916800.0F) * t + 1 / 362880.0F) * t - 1 / 5040.0F) * t
                + 1 / 120.0F)
                   * t
               - 1 / 6.0F);

  return ((gint32) half_turns & 1) != 0 ? -y : y;
}

GRAFT_VECTORIZED (gboolean, has_plain_angles, (const GraftMapBlock *block), (block))
{
  const float *angles = block->inputs[0];
  int plain = TRUE;

  for (gint64 i = 0; i < block->count; i++)
    plain &= fabs (angles[i]) < LARGEST_PLAIN_ANGLE;
  return plain;
}

FLOAT_KERNELS (abs, fabs (x))
DEFINE_KERNEL (abs_i64, gint64, guint64, x < 0 ? -(guint64) x : (guint64) x)
DEFINE_KERNEL (abs_u64, guint64, guint64, x)
FLOAT_KERNELS (neg, -x)
WRAPPING_KERNEL (neg, -x)
FLOAT_KERNELS (sign, x > 0 ? 1 : x < 0 ? -1 : x)
FLOAT_KERNELS (ceil, ceil (x))
FLOAT_KERNELS (floor, floor (x))
FLOAT_KERNELS (round, rint (x))
FLOAT_KERNELS (reciprocal, 1 / x)
FLOAT_KERNELS (sqrt, sqrt (x))
FLOAT_KERNELS (exp, EXP (x))
FLOAT_KERNELS (log, LOG (x))
FLOAT_KERNELS (erf, ERF (x))
FLOAT_KERNELS (tanh, TANH (x))
WAVE_KERNELS (sin, 0)
WAVE_KERNELS (cos, 0.5)
LIBRARY_KERNELS (tan, tan (x))
LIBRARY_KERNELS (asin, asin (x))
LIBRARY_KERNELS (acos, acos (x))
LIBRARY_KERNELS (atan, atan (x))
LIBRARY_KERNELS (sinh, sinh (x))
LIBRARY_KERNELS (cosh, cosh (x))
LIBRARY_KERNELS (asinh, asinh (x))
LIBRARY_KERNELS (acosh, acosh (x))
LIBRARY_KERNELS (atanh, atanh (x))
WRAPPING_KERNEL (invert, ~x)
FAST_KERNEL (not_bools, guint8, guint8, !x)
FAST_KERNEL (is_nan_f32, float, guint8, isnan (x) != 0)
DEFINE_KERNEL (is_nan_f64, double, guint8, isnan (x) != 0)
DEFINE_KERNEL (is_inf_f32, float, guint8, isinf (x) && (x < 0 ? alpha : beta) != 0)
DEFINE_KERNEL (is_inf_f64, double, guint8, isinf (x) && (x < 0 ? alpha : beta) != 0)
LIBRARY_KERNELS (expm1, expm1 (x))
LIBRARY_KERNELS (log1p, log1p (x))

static const GraftOp ops[] = {
  { "Abs", GRAFT_UNARY (FLOATS (abs), INTEGERS (abs)) },
  { "Neg", GRAFT_UNARY (FLOATS (neg), WRAPPING (neg)) },
  { "Sign", GRAFT_UNARY (FLOATS (sign)), .flags = GRAFT_OP_STEPS },
  { "Ceil", GRAFT_UNARY (FLOATS (ceil)), .flags = GRAFT_OP_STEPS },
  { "Floor", GRAFT_UNARY (FLOATS (floor)), .flags = GRAFT_OP_STEPS },
  { "Round", GRAFT_UNARY (FLOATS (round)), .flags = GRAFT_OP_STEPS },
  { "Reciprocal", GRAFT_UNARY (FLOATS (reciprocal)), GRAFT_INPUTS ({ GRAFT_INPUT_POSITIVE }) },
  { "Sqrt", GRAFT_UNARY (FLOATS (sqrt)), GRAFT_INPUTS ({ GRAFT_INPUT_POSITIVE }) },
  { "Exp", GRAFT_UNARY (FLOATS (exp)) },
  { "Log", GRAFT_UNARY (FLOATS (log)), GRAFT_INPUTS ({ GRAFT_INPUT_POSITIVE }) },
  { "Erf", GRAFT_UNARY (FLOATS (erf)) },
  { "Tanh", GRAFT_UNARY (FLOATS (tanh)) },
  { "Sin", GRAFT_UNARY (.f32 = sin_f32, .f64 = sin_anywhere_f64) },
  { "Cos", GRAFT_UNARY (.f32 = cos_f32, .f64 = cos_anywhere_f64) },
  { "Tan", GRAFT_UNARY (FLOATS (tan)) },
  { "Asin", GRAFT_UNARY (FLOATS (asin)) },
  { "Acos", GRAFT_UNARY (FLOATS (acos)) },
  { "Atan", GRAFT_UNARY (FLOATS (atan)) },
  { "Sinh", GRAFT_UNARY (FLOATS (sinh)) },
  { "Cosh", GRAFT_UNARY (FLOATS (cosh)) },
  { "Asinh", GRAFT_UNARY (FLOATS (asinh)) },
  { "Acosh", GRAFT_UNARY (FLOATS (acosh)) },
  { "Atanh", GRAFT_UNARY (FLOATS (atanh)) },
  { "BitwiseNot", GRAFT_UNARY (WRAPPING (invert)) },
  { "Not", GRAFT_UNARY (.bools = not_bools) },
  { "IsNaN", GRAFT_UNARY (FLOATS (is_nan), .gives_bool = TRUE) },
  { "IsInf", GRAFT_UNARY (FLOATS (is_inf), .gives_bool = TRUE,
                          .attrs = { { "detect_negative", 1 }, { "detect_positive", 1 } }) },
  { "Expm1", GRAFT_UNARY (FLOATS (expm1)) },
  { "Log1p", GRAFT_UNARY (FLOATS (log1p)), GRAFT_INPUTS ({ GRAFT_INPUT_POSITIVE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_unary_ops, "", ops);
