/* Completes a recipe line from its usage text, which is also its grammar. */
#pragma once

#include "app/editing/offers.h"

/** @cursor: in bytes. Returns: (transfer full): for the word that ends there, with the line's form as the
 * hint */
GraftOffers *graft_complete_line (const char *line, gsize cursor, const GraftModel *model,
                                  const GraftShapes *shapes);
