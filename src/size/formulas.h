/* Each fills in @table, which has its axes, if the formula gives @values back. Tensors are float64. */
#pragma once

#include "size/table.h"

gboolean graft_table_fit_ramp (GraftTable *table, const GraftTensor *values, GraftTableFlags flags);
gboolean graft_table_fit_band (GraftTable *table, const GraftTensor *values);
/** @partner: (nullable): %NULL looks for the cosines among @values themselves */
gboolean graft_table_fit_wave (GraftTable *table, const GraftTensor *values, const GraftTensor *partner,
                               GraftTableFlags flags);
