/* Tells which well-known function a few operators compute, by trying them on numbers. Exporters spell each
 * function in many ways, and a look-alike with other constants must not get its name. */
#pragma once

#include "layout/grouping/grouping.h"

#define GRAFT_FORMULA_MAX_NODES 24

/** Whether @node can be a step of a formula. */
gboolean graft_formula_takes (const GraftNode *node);

/**
 * @nodes: each before those that it reads; the first gives the result
 * Returns: (nullable): the function of @argument that they compute
 */
const GraftIdiom *graft_formula_identify (const GraftShapes *shapes, const GraftNode *const *nodes,
                                          guint count, const GraftValue *argument);
