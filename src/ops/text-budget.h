/* Strings are allocated one by one, where running out of memory cannot be caught. So a kernel that gives
 * strings is held to an estimate before it runs, and what it made is counted afterwards. */
#pragma once

#include "ops/op.h"

/** Fails unless the promised outputs would fit with each string as long as the longest that the node has. */
gboolean graft_op_check_text_fits (GraftOpContext *ctx);

/** Counts the outputs' strings towards the memory in use. */
void graft_op_count_text (const GraftOpContext *ctx);
