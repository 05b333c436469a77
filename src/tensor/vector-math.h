/* float32 functions without branches or calls, so that a plain loop over them is vectorised.
 *
 * Mark the function that holds the loop GRAFT_VECTORIZED. Each result is within 4 parts in 10^7 of
 * the true one, and a NaN stays a NaN. */
#pragma once

#include "tensor/instruction-set.h"

#include <math.h>
#include <string.h>

GRAFT_LOOP_INLINE float
graft_float_from_bits (guint32 bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

GRAFT_LOOP_INLINE guint32
graft_float_to_bits (float value)
{
  guint32 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

/** Splits e^@x into the result times 2^@power, for |@x| below 200. */
GRAFT_LOOP_INLINE float
graft_exp_fraction (float x, gint32 *power)
{
  /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
  const float shifter = 12582912.0F;
  float shifted = x * (float) M_LOG2E + shifter;
  float n = shifted - shifter;
  /* ln 2 in two parts, of which the first multiplies exactly. */
  float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
  float tail = (((0.00139439996F * r + 0.00836807575F) * r + 0.0416663053F) * r + 0.166665274F) * r + 0.5F;

  *power = (gint32) (graft_float_to_bits (shifted) - graft_float_to_bits (shifter));
  return (tail * r + 1) * r + 1;
}

/** @power: -127, which gives 0, to 128, which gives infinity */
GRAFT_LOOP_INLINE float
graft_power_of_two (gint32 power)
{
  return graft_float_from_bits (((guint32) power + 127) << 23);
}

GRAFT_LOOP_INLINE float
graft_expf (float x)
{
  gint32 power;
  float fraction = graft_exp_fraction (x < -200 ? -200 : x > 89 ? 89 : x, &power);
  gint32 half = MAX (power >> 1, -127);

  /* Two factors reach the subnormal numbers and infinity. */
  return fraction * graft_power_of_two (half) * graft_power_of_two (MAX (power - half, -127));
}

/** A cheaper e^@x for @x of at most 0, as in a softmax. Results under 10^-38 become 0. */
GRAFT_LOOP_INLINE float
graft_exp_nonpositivef (float x)
{
  gint32 power;
  float fraction = graft_exp_fraction (x < -88 ? -88 : x, &power);

  return fraction * graft_power_of_two (power);
}

GRAFT_LOOP_INLINE float
graft_sigmoidf (float x)
{
  float e = graft_exp_nonpositivef (-fabsf (x));

  return (x < 0 ? e : 1) / (1 + e);
}

/** ln ((1 + @s) / (1 - @s)) by its series, for |@s| of at most 1/3. */
GRAFT_LOOP_INLINE float
graft_log_ratiof (float s)
{
  float t = s * s;
  float tail = ((((2.0F / 13 * t + 2.0F / 11) * t + 2.0F / 9) * t + 2.0F / 7) * t + 2.0F / 5) * t + 2.0F / 3;

  return s * (tail * t + 2);
}

GRAFT_LOOP_INLINE float
graft_logf (float x)
{
  gboolean subnormal = x < 0x1p-126F;
  guint32 bits = graft_float_to_bits (subnormal ? x * 0x1p23F : x);
  /* Leaves a fraction between the square roots of a half and of two. */
  gint32 power = (gint32) (bits - graft_float_to_bits ((float) M_SQRT1_2)) >> 23;
  float fraction = graft_float_from_bits (bits - ((guint32) power << 23));
  float y = graft_log_ratiof ((fraction - 1) / (fraction + 1))
            + (float) (power - (subnormal ? 23 : 0)) * (float) M_LN2;

  return x > 0 ? (x < INFINITY ? y : x) : x == 0 ? -INFINITY : NAN;
}

GRAFT_LOOP_INLINE float
graft_softplusf (float x)
{
  float e = graft_exp_nonpositivef (-fabsf (x));

  return (x < 0 ? 0 : x) + graft_log_ratiof (e / (2 + e));
}

/* The next two are minimax rational fits, up to where the function rounds to 1. */

GRAFT_LOOP_INLINE float
graft_tanhf (float x)
{
  float t = x * x;
  float p = (((1.33546913e-08F * t + 2.06091062e-05F) * t + 0.00349558968F) * t + 0.13381027F) * t + 1;
  float q = (((7.77657121e-07F * t + 0.000328563728F) * t + 0.0258769882F) * t + 0.467143426F) * t + 1;
  float y = x * p / q;

  return t > 7.9F * 7.9F ? copysignf (1, x) : y;
}

GRAFT_LOOP_INLINE float
graft_erff (float x)
{
  float t = x * x;
  float p = ((2.06646941e-06F * t + 0.000285062999F) * t + 0.00373837665F) * t + 0.0526681774F;
  float q = ((3.82700226e-05F * t + 0.00115738379F) * t + 0.0149143382F) * t + 0.113819249F;
  float y = x * ((p * t + 0.189667522F) * t + 1.12837915F) / ((q * t + 0.501421246F) * t + 1);

  return t > 3.6F * 3.6F ? copysignf (1, x) : y;
}

GRAFT_LOOP_INLINE float
graft_geluf (float x)
{
  return 0.5F * x * (1 + graft_erff (x * (float) M_SQRT1_2));
}

GRAFT_LOOP_INLINE float
graft_gelu_tanhf (float x)
{
  return 0.5F * x * (1 + graft_tanhf (x * (0.797884561F + 0.797884561F * 0.044715F * x * x)));
}
