/* Sizes written for people, such as `⌈H/2⌉`. Programs read graft_dim_to_string(). */
#pragma once

#include "dim/dim.h"

/**
 * Gives a capital letter to each of @symbols that can have one to itself.
 *
 * Returns: (transfer full): for graft_dim_to_label()
 */
GHashTable *graft_dim_choose_initials (const GPtrArray *symbols);

/**
 * A symbol by itself keeps its name; within an expression it has its letter.
 *
 * @initials: (nullable)
 * @enclose: brackets a sum or product, which would otherwise run into a `×` beside it
 * Returns: (transfer full)
 */
char *graft_dim_to_label (GraftDim dim, GHashTable *initials, gboolean enclose);
