/* Products and convolutions of 8-bit codes less their zero points. Sums are exact, and wrap at 32 bits. */
#pragma once

#include "ops/nn/convolution/convolve.h"
#include "ops/nn/linear/matmul.h"

/* A zero point or scale, read as values[index / run % count]. */
typedef struct
{
  const float *values;
  gint64 count, run;
} GraftCodeParameter;

static inline const float *
graft_code_parameter_at (const GraftCodeParameter *parameter, gint64 index)
{
  return parameter->values + (parameter->count > 1 ? index / parameter->run % parameter->count : 0);
}

typedef struct
{
  const GraftTensor *codes; /* int8 or uint8 */
  GraftCodeParameter zero;
} GraftCodes;

/** @left has at most a zero point for each row, and @right one for each column. */
gboolean graft_multiply_codes (GraftWorkspace *work, const GraftMatMul *matmul, const GraftCodes *left,
                               const GraftCodes *right, gint32 *sums);

static inline GraftCodeRange
graft_code_range (GraftDType dtype, float zero)
{
  return dtype == GRAFT_DTYPE_INT8 ? (GraftCodeRange){ zero, G_MININT8, G_MAXINT8 }
                                   : (GraftCodeRange){ zero, 0, G_MAXUINT8 };
}

/* out = round ((sum * left * right + bias) / scale), in rows of @length. @left may not change along one. */
typedef struct
{
  const gint32 *sums;
  GraftTensor *out;
  gint64 length;
  GraftCodeParameter left, right;
  GraftCodeParameter bias; /* its values are nullable */
  float scale;
  GraftCodeRange range;
} GraftRequantizing;

gboolean graft_requantize (GraftWorkspace *work, const GraftRequantizing *rows);

/**
 * Of @conv, only the sizes and the cache count. @image has one zero point.
 *
 * @bias: (nullable)
 * @then: (nullable): is applied to @sums, which are then left undefined
 */
gboolean graft_convolve_codes (GraftWorkspace *work, const GraftConvolution *conv, const GraftCodes *image,
                               const GraftCodes *weights, const gint32 *bias, gint32 *sums,
                               const GraftRequantizing *then);
