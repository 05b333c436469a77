/* A list of nodes, values and groups, of any length, for the outline and for search results.
 *
 * Signals, both `void (GraftPlaceList *, guint position)`:
 *   chosen   the user has moved the selection to a row
 *   opened   Enter or a double click, or a click on a group's arrow */
#pragma once

#include "app/shell/workspace.h"
#include "layout/groups.h"

/* One of the first three is set. */
typedef struct
{
  GraftId node, value;
  const GraftGroup *group;
  guint depth;
  gboolean expanded;
} GraftPlace;

#define GRAFT_TYPE_PLACE_LIST (graft_place_list_get_type ())
G_DECLARE_FINAL_TYPE (GraftPlaceList, graft_place_list, GRAFT, PLACE_LIST, AdwBin)

/** @with_names: gives each row a second line with its full name */
GraftPlaceList *graft_place_list_new (GraftDocument *document, const char *title, gboolean with_names);

/** Rows that stay the same keep their place on screen. The old groups must still be alive.
 * @places: (transfer full): of GraftPlace */
void graft_place_list_set_places (GraftPlaceList *self, GArray *places);
guint graft_place_list_count (GraftPlaceList *self);
/** Returns: (nullable) */
const GraftPlace *graft_place_list_get (GraftPlaceList *self, guint position);
/** Each gives or takes GTK_INVALID_LIST_POSITION for none. */
guint graft_place_list_find (GraftPlaceList *self, const GraftPlace *place);
guint graft_place_list_get_selected (GraftPlaceList *self);
/** Scrolls to the row too, and does not emit `chosen`. */
void graft_place_list_select (GraftPlaceList *self, guint position);
/** Gives the keyboard to the selected row, or else to the first. */
void graft_place_list_focus (GraftPlaceList *self);

/** Selects the node, value or group in the window and brings it into sight. */
void graft_place_go (const GraftPlace *place, GraftWorkspace *workspace);
