#include "ops/movement/movement.h"
#include "ops/registry.h"

const GraftOpFamily *const graft_movement_families[] = {
  &graft_concat_ops,
  &graft_constant_ops,
  &graft_gather_ops,
  &graft_if_ops,
  &graft_loop_ops,
  &graft_optional_ops,
  &graft_pad_ops,
  &graft_repeat_ops,
  &graft_reshape_ops,
  &graft_scan_ops,
  &graft_scatter_ops,
  &graft_select_ops,
  &graft_sequence_ops,
  &graft_shape_ops,
  &graft_slice_ops,
  &graft_transpose_ops,
  NULL,
};
