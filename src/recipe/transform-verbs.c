/* The lines that run a transform over the whole model. */
#include "recipe/verbs.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/compose/compose.h"
#include "transform/dequantize/dequantize.h"
#include "transform/fix/fix.h"
#include "transform/opset/set-opset.h"
#include "transform/precision/precision.h"
#include "transform/retarget/retarget.h"
#include "transform/simplify/simplify.h"
#include "transform/size/change-size.h"

/* clang-format off */
const GraftTransform *const graft_transforms[] = {
  &graft_dynamic_batch,
  &graft_static_batch,
  &graft_change_size,
  &graft_simplify,
  &graft_set_opset,
  &graft_retarget,
  &graft_limit_rank,
  &graft_set_precision,
  &graft_dequantize,
  &graft_merge,
  &graft_preprocess,
  &graft_postprocess,
  &graft_fix,
  NULL,
};
/* clang-format on */
