/* Brings the shapes that a model states in line with a plan. */
#pragma once

#include "batch/plan.h"

/** Declares the batch wherever the model states the shape of @value. @size: above 0 for a fixed batch */
void graft_batch_declare_value (const GraftBatchPlan *plan, const GraftValue *value, gint64 size);
