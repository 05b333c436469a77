/* The tables of a comparison. Choosing a row selects its value or node. */
#pragma once

#include "app/shell/workspace.h"
#include "compare/reference.h"

/** Each returns (transfer floating) a widget that keeps nothing of its argument. */
GtkWidget *graft_match_listing_new (const GraftReference *reference);
GtkWidget *graft_change_listing_new (const GraftDiff *diff);
