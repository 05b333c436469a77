/* Sequences that share their items, so that a loop which changes one in each trip takes linear time.
 *
 * A change at either end takes constant time on average. Any other moves the pointers, and no more. */
#pragma once

#include "dim/info.h"

/* @sequence has items, and @position is within them. Each returns a new reference. */

GraftInfo *graft_items_insert (const GraftInfo *sequence, guint position, const GraftInfo *added);
/** @dtype: of the items, for when none is left */
GraftInfo *graft_items_erase (const GraftInfo *sequence, guint position, GraftDType dtype);
