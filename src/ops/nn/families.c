#include "ops/registry.h"

const GraftOpFamily *const graft_nn_families[] = {
  NULL,
};
