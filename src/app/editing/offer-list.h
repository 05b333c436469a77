/* The list of what a field could hold. It emits `chosen` after it has put an offer in the field. */
#pragma once

#include <adwaita.h>

#include "app/editing/offers.h"

#define GRAFT_TYPE_OFFER_LIST (graft_offer_list_get_type ())
G_DECLARE_FINAL_TYPE (GraftOfferList, graft_offer_list, GRAFT, OFFER_LIST, AdwBin)

/** @offers: (transfer full). @field: what they are for */
void graft_offer_list_set (GraftOfferList *self, GraftOffers *offers, GtkEditable *field);
/** Moves the selection by @steps rows. */
void graft_offer_list_step (GraftOfferList *self, int steps);
/** Takes the selected offer, or with @or_first the first. Returns: whether there was one */
gboolean graft_offer_list_choose (GraftOfferList *self, gboolean or_first);
