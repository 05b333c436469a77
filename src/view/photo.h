/* An input tensor as the image that it was made from. */
#pragma once

#include "inputs/image.h"

/**
 * Takes the first sample. Without @options (nullable) the numbers are stretched to fill the range.
 *
 * Returns: (transfer full) (nullable): uint8 [height, width, 3], or %NULL if @input looks like no image
 */
GraftTensor *graft_tensor_restore_photo (const GraftTensor *input, const GraftImageOptions *options);
