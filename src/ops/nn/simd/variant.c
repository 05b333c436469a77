#include "ops/nn/simd/variant.h"

#include "ops/nn/simd/narrow.h"

const GraftKernels VARIANT (kernels) = {
  .tile_rows = TILE_ROWS,
  .panel_columns = PANEL,
  .block_floats = BLOCK_FLOATS,
  .multiply = VARIANT (multiply),
  .word_codes = WORD_CODES,
  .left_is_signed = LEFT_IS_SIGNED,
  .pack_codes = VARIANT (pack_codes),
  .sum_codes = VARIANT (sum_codes),
  .multiply_codes = VARIANT (multiply_codes),
  .requantize = VARIANT (requantize),
  .add_codes = VARIANT (add_codes),
  .dot_nibbles = VARIANT (dot_nibbles),
  .expand_nibbles = VARIANT (expand_nibbles),
  .load_plane = VARIANT (load_plane),
  .convolve_plane = VARIANT (convolve_plane),
  .max_pool_plane = VARIANT (max_pool_plane),
  .winograd_weights = VARIANT (winograd_weights),
  .winograd_input = VARIANT (winograd_input),
  .winograd_output = VARIANT (winograd_output),
  .softmax = VARIANT (softmax),
  .sum = VARIANT (sum),
  .sum_squares = VARIANT (sum_squares),
  .rescale = VARIANT (rescale),
  .rescale_each = VARIANT (rescale_each),
};
