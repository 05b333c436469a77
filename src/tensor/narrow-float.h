/* Floats of under 32 bits, between their stored codes and the floats that C computes with. */
#pragma once

#include "tensor/dtype.h"

/* How float8e8m0, which holds only powers of two, rounds. Every other type rounds to nearest even. */
typedef enum
{
  GRAFT_ROUND_UP,
  GRAFT_ROUND_DOWN,
  GRAFT_ROUND_NEAREST,
} GraftPowerRounding;

/* Zeroed, these are the defaults of ONNX's Cast. */
typedef struct
{
  gboolean overflow; /* an 8-bit float out of range becomes infinite or NaN, not its largest value */
  GraftPowerRounding power;
} GraftRounding;

float graft_narrow_decode (GraftDType dtype, guint code);
guint graft_narrow_encode (GraftDType dtype, double value, GraftRounding rounding);

/** Whether @value is within what @dtype holds, so that encoding it does no more than round. */
gboolean graft_narrow_holds (GraftDType dtype, double value);

/** Block forms of the above; @codes is the data of a tensor of @dtype. */
void graft_narrow_decode_floats (GraftDType dtype, gconstpointer codes, gint64 count, float *values);
void graft_narrow_encode_floats (GraftDType dtype, const float *values, gint64 count, GraftRounding rounding,
                                 gpointer codes);
