#include "tensor/narrow-float.h"

#include "tensor/vector-math.h"

#define NO_CODE G_MAXUINT
#define POWER_NAN 0xff
#define POWER_BIAS 127

/* The codes are those of positive values. */
typedef struct
{
  int fraction_bits;
  int bias;
  guint sign;
  guint largest;
  guint infinity;
  guint nan; /* equal to @sign in a type without a negative zero */
} Format;

static const Format formats[GRAFT_N_DTYPES] = {
  [GRAFT_DTYPE_FLOAT16] = { 10, 15, 0x8000, 0x7bff, 0x7c00, 0x7e00 },
  [GRAFT_DTYPE_BFLOAT16] = { 7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fc0 },
  [GRAFT_DTYPE_FLOAT8_E4M3FN] = { 3, 7, 0x80, 0x7e, NO_CODE, 0x7f },
  [GRAFT_DTYPE_FLOAT8_E4M3FNUZ] = { 3, 8, 0x80, 0x7f, NO_CODE, 0x80 },
  [GRAFT_DTYPE_FLOAT8_E5M2] = { 2, 15, 0x80, 0x7b, 0x7c, 0x7e },
  [GRAFT_DTYPE_FLOAT8_E5M2FNUZ] = { 2, 16, 0x80, 0x7f, NO_CODE, 0x80 },
  [GRAFT_DTYPE_FLOAT4_E2M1] = { 1, 1, 0x8, 0x7, NO_CODE, NO_CODE },
  [GRAFT_DTYPE_FLOAT6_E2M3] = { 3, 1, 0x20, 0x1f, NO_CODE, NO_CODE },
  [GRAFT_DTYPE_FLOAT6_E3M2] = { 2, 3, 0x20, 0x1f, NO_CODE, NO_CODE },
};

float
graft_narrow_decode (GraftDType dtype, guint code)
{
  const Format *format = &formats[dtype];
  guint magnitude = code & (format->sign - 1);
  guint unit = 1U << format->fraction_bits;
  int exponent = (int) (magnitude / unit);
  float value;

  if (dtype == GRAFT_DTYPE_FLOAT8_E8M0)
    return code == POWER_NAN ? NAN : ldexpf (1, (int) code - POWER_BIAS);

  if (code == format->nan)
    return NAN;
  if (magnitude > format->largest)
    value = magnitude == format->infinity ? INFINITY : NAN;
  else
    value = ldexpf ((float) (magnitude % unit + (exponent > 0 ? unit : 0)),
                    MAX (exponent, 1) - format->bias - format->fraction_bits);
  return code & format->sign ? -value : value;
}

static guint
encode_power (double value, GraftRounding rounding)
{
  int exponent;
  double fraction;
  int code;

  if (isnan (value))
    return POWER_NAN;
  if (value == 0 || isinf (value))
    return rounding.overflow ? POWER_NAN : value == 0 ? 0 : POWER_NAN - 1;

  fraction = 2 * frexp (fabs (value), &exponent);
  code = exponent - 1 + POWER_BIAS;
  if (rounding.power == GRAFT_ROUND_UP)
    code += fraction > 1;
  else if (rounding.power == GRAFT_ROUND_NEAREST)
    code += fraction >= 1.5;
  if (rounding.overflow && (code < 0 || code >= POWER_NAN))
    return POWER_NAN;
  return CLAMP (code, 0, POWER_NAN - 1);
}

/* The nearest code if the exponent had no upper bound. A carry out of the fraction raises the exponent. */
static guint
encode_magnitude (const Format *format, double value)
{
  int exponent;

  if (value == 0)
    return 0;
  if (isinf (value))
    return NO_CODE;
  exponent = MAX (ilogb (value), 1 - format->bias);
  return ((guint) (exponent + format->bias - 1) << format->fraction_bits)
         + (guint) rint (ldexp (value, format->fraction_bits - exponent));
}

guint
graft_narrow_encode (GraftDType dtype, double value, GraftRounding rounding)
{
  const Format *format = &formats[dtype];
  guint sign = signbit (value) ? format->sign : 0;
  guint magnitude;

  if (dtype == GRAFT_DTYPE_FLOAT8_E8M0)
    return encode_power (value, rounding);
  if (isnan (value))
    return format->nan == NO_CODE ? format->sign : sign | format->nan;

  magnitude = encode_magnitude (format, fabs (value));
  if (magnitude == 0 && format->nan == format->sign)
    return 0;
  if (magnitude <= format->largest)
    return sign | magnitude;
  if (format->nan == NO_CODE || (graft_dtype_bits (dtype) == 8 && !rounding.overflow))
    return sign | format->largest;
  return sign | (format->infinity != NO_CODE ? format->infinity : format->nan);
}

gboolean
graft_narrow_holds (GraftDType dtype, double value)
{
  const Format *format = &formats[dtype];

  if (isnan (value))
    return format->nan != NO_CODE;
  if (dtype == GRAFT_DTYPE_FLOAT8_E8M0)
    return value > 0 && encode_power (value, (GraftRounding){ .overflow = TRUE }) != POWER_NAN;
  if (isinf (value))
    return format->infinity != NO_CODE;
  return encode_magnitude (format, fabs (value)) <= format->largest;
}

GRAFT_VECTORIZED (void, decode_halves, (const guint16 *codes, gint64 count, float *values),
                  (codes, count, values))
{
  for (gint64 i = 0; i < count; i++)
    {
      guint32 magnitude = codes[i] & 0x7fffU;
      guint32 rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
      guint32 normal = (magnitude << 13) + (rebias << 23);
      guint32 subnormal = graft_float_to_bits ((float) (gint32) magnitude * 0x1p-24F);

      values[i] =
          graft_float_from_bits ((magnitude < 0x400 ? subnormal : normal) | (codes[i] & 0x8000U) << 16);
    }
}

GRAFT_VECTORIZED (void, encode_halves, (const float *values, gint64 count, guint16 *codes),
                  (values, count, codes))
{
  for (gint64 i = 0; i < count; i++)
    {
      float size = fabsf (values[i]);
      guint32 bits = graft_float_to_bits (size);
      guint32 normal = (bits - ((127U - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
      /* The last bit of 0.5 is worth that of a subnormal half, so the sum does the rounding. */
      guint32 subnormal = graft_float_to_bits (size + 0.5F) - graft_float_to_bits (0.5F);
      guint32 code = size < 0x1p-14F ? subnormal : MIN (normal, 0x7c00);

      codes[i] = (isnan (size) ? 0x7e00 : code) | (graft_float_to_bits (values[i]) >> 16 & 0x8000);
    }
}

GRAFT_VECTORIZED (void, decode_brain_floats, (const guint16 *codes, gint64 count, float *values),
                  (codes, count, values))
{
  for (gint64 i = 0; i < count; i++)
    values[i] = graft_float_from_bits ((guint32) codes[i] << 16);
}

GRAFT_VECTORIZED (void, encode_brain_floats, (const float *values, gint64 count, guint16 *codes),
                  (values, count, codes))
{
  for (gint64 i = 0; i < count; i++)
    {
      guint32 bits = graft_float_to_bits (values[i]);

      codes[i] =
          isnan (values[i]) ? (bits >> 16 & 0x8000) | 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
}

GRAFT_VECTORIZED (void, decode_bytes, (Format format, const guint8 *codes, gint64 count, float *values),
                  (format, codes, count, values))
{
  guint32 unit = 1U << format.fraction_bits, rebias = (guint32) (127 - format.bias) << 23;
  float least = graft_power_of_two (1 - format.bias - format.fraction_bits);

  for (gint64 i = 0; i < count; i++)
    {
      guint32 code = codes[i], magnitude = code & (format.sign - 1);
      float normal = graft_float_from_bits ((magnitude << (23 - format.fraction_bits)) + rebias);
      float finite = magnitude < unit ? (float) (gint32) magnitude * least : normal;
      float size = magnitude <= format.largest ? finite : magnitude == format.infinity ? INFINITY : NAN;

      values[i] = code == format.nan ? NAN : (code & format.sign) != 0 ? -size : size;
    }
}

void
graft_narrow_decode_floats (GraftDType dtype, gconstpointer codes, gint64 count, float *values)
{
  if (dtype == GRAFT_DTYPE_FLOAT16)
    decode_halves (codes, count, values);
  else if (dtype == GRAFT_DTYPE_BFLOAT16)
    decode_brain_floats (codes, count, values);
  else if (dtype != GRAFT_DTYPE_FLOAT8_E8M0)
    decode_bytes (formats[dtype], codes, count, values);
  else
    for (gint64 i = 0; i < count; i++)
      values[i] = graft_narrow_decode (dtype, ((const guint8 *) codes)[i]);
}

void
graft_narrow_encode_floats (GraftDType dtype, const float *values, gint64 count, GraftRounding rounding,
                            gpointer codes)
{
  if (dtype == GRAFT_DTYPE_FLOAT16)
    encode_halves (values, count, codes);
  else if (dtype == GRAFT_DTYPE_BFLOAT16)
    encode_brain_floats (values, count, codes);
  else
    for (gint64 i = 0; i < count; i++)
      ((guint8 *) codes)[i] = graft_narrow_encode (dtype, values[i], rounding);
}
