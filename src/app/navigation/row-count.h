/* A list model that only counts; rows are looked up by their position. */
#pragma once

#include <gio/gio.h>

#define GRAFT_TYPE_ROW_COUNT (graft_row_count_get_type ())
G_DECLARE_FINAL_TYPE (GraftRowCount, graft_row_count, GRAFT, ROW_COUNT, GObject)

/** Replaces @n_removed rows from @position on by @n_added new ones. */
void graft_row_count_splice (GraftRowCount *self, guint position, guint n_removed, guint n_added);
