/* A field with a button beside it that lists what fits there. */
#pragma once

#include "app/editing/offer-list.h"

/** Returns: (transfer full) */
typedef GraftOffers *(*GraftOfferFunc) (GtkEditable *field, const char *query, gpointer user_data);

/** Down in @field opens the list too. @user_data must outlive it. Returns: (transfer floating): holds @field
 */
GtkWidget *graft_value_picker_new (GtkEditable *field, const char *name, GraftOfferFunc list,
                                   gpointer user_data);
