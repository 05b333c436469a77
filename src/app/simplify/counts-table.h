/* The operators whose number a transform has changed. */
#pragma once

#include "transform/simplify/simplify.h"

#include <gtk/gtk.h>

/** Returns: (transfer floating) (nullable): %NULL if no count changed */
GtkWidget *graft_counts_table_new (const GraftSimplifyReport *report);
