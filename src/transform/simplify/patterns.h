/* Runs of nodes that runtimes recognise and replace with one kernel. A rewrite that saves a node or two in
 * one would cost far more than it gains. */
#pragma once

#include "transform/simplify/rewriter.h"

/** Fills self->patterns. */
void graft_rewriter_find_patterns (GraftRewriter *self);
