/* The lines that run a transform over the whole model. */
#include "recipe/verbs.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/fix.h"
#include "transform/opset/set-opset.h"
#include "transform/simplify/simplify.h"

const GraftTransform *const graft_transforms[] = {
  &graft_dynamic_batch, &graft_static_batch, &graft_simplify, &graft_set_opset, &graft_fix, NULL,
};
