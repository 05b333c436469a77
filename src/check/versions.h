/* Which IR versions a model's contents call for. */
#pragma once

#include "infer/infer.h"

/* The newest whose types Graft knows. */
#define GRAFT_NEWEST_IR_VERSION 14

/** @feature: (out) (optional): translated words for what needs that version */
gint64 graft_model_get_least_ir_version (const GraftModel *model, const GraftShapes *shapes,
                                         const char **feature);
