/* What the operators built on linear attention share. */
#pragma once

#include "ops/op.h"

/** Reads the attribute update_rule: whether the state decays, and whether a token corrects what it holds. */
gboolean graft_read_update_rule (GraftOpContext *ctx, gboolean *decays, gboolean *corrects);
