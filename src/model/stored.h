/* The data of a constant, for callers to whom an unreadable one is as good as none. */
#pragma once

#include "model/model.h"

/** Returns: (transfer full) (nullable): the data of @value (nullable), if it is stored and can be read */
static inline GraftTensor *
graft_value_load_stored (const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

  return weight != NULL ? graft_weight_load (weight, NULL) : NULL;
}
