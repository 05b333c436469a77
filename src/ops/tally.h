/* What watchers ask of every value, remembered where asking again would be slow. */
#pragma once

#include "dim/info.h"

typedef struct
{
  gint64 n_nan, n_inf;
  gint64 size; /* in bytes */
} GraftTally;

/** Counts over all the tensors in @data. */
GraftTally graft_info_tally (const GraftInfo *data);

/* For the maker of @data, before it is shared. */

/** It holds a tensor that cannot be other than finite. */
void graft_info_note_finite (GraftInfo *data);
/** It is @before with @item added so many @times, which may be -1. */
void graft_info_note_change (GraftInfo *data, const GraftInfo *before, const GraftInfo *item, int times);
