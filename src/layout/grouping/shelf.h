/* The members of one group in a row, for wrapping any run of them in a new group in time linear in the run.
 */
#pragma once

#include "layout/grouping/grouping.h"

typedef struct
{
  GraftGrouping *grouping;
  GraftStretch *parent;

  /* By position, from the parent's start. */
  GraftStretch **groups; /* the outermost one that starts there */
  guint8 *within;        /* a cut before it would split a group */
} GraftShelf;

GraftShelf graft_shelf_open (GraftGrouping *grouping, GraftStretch *parent);
/** Makes what stands on the shelf the parent's children. */
void graft_shelf_close (GraftShelf *shelf);

/** Returns: (nullable): the member that starts at @position, if it is a group */
GraftStretch *graft_shelf_get (const GraftShelf *shelf, guint position);
/** Returns: the end of the member that starts at @position */
guint graft_shelf_skip (const GraftShelf *shelf, guint position);
/** Returns: where the next group of more than @most boxes starts, or the parent's end; an idiom is one box */
guint graft_shelf_find_gap_end (const GraftShelf *shelf, guint position, guint most);
gboolean graft_shelf_can_cut (const GraftShelf *shelf, guint position);

/** Both ends must be places to cut. @tag: sets its key apart from that of a group that ends with it */
GraftStretch *graft_shelf_wrap (GraftShelf *shelf, GraftGroupKind kind, const char *name, const char *tag,
                                guint start, guint end);
