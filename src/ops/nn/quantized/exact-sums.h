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

/** Of @conv, only the sizes and weights_are_constant count. @image has one zero point. @bias: (nullable) */
gboolean graft_convolve_codes (GraftWorkspace *work, const GraftConvolution *conv, const GraftCodes *image,
                               const GraftCodes *weights, const gint32 *bias, gint32 *sums);
