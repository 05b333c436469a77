#include "ops/registry.h"

const GraftOpFamily *const graft_elementwise_families[] = {
  NULL,
};
