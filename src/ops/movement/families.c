#include "ops/registry.h"

const GraftOpFamily *const graft_movement_families[] = {
  NULL,
};
