/* The steps between floats and quantised numbers that ONNX Runtime's quantised operators are composed of. */
#pragma once

#include "ops/compose.h"

/* The traits of a scale and its zero point, within GRAFT_INPUTS(). */
#define GRAFT_SCALE_AND_ZERO                                                                                 \
  { GRAFT_INPUT_SCALE }, { GRAFT_INPUT_ZERO_POINT }

/** Input @data as floats, or %NULL if it is omitted. The other two are inputs too, along its last axis. */
const GraftInfo *graft_composer_dequantize (GraftComposer *c, guint data, guint scale, guint zero);
/** @value as @dtype, by the one scale in input @scale and the zero point after it. */
const GraftInfo *graft_composer_quantize (GraftComposer *c, const GraftInfo *value, guint scale,
                                          GraftDType dtype);
