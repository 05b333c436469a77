/* A table whose columns sort. Choosing a row selects its value, node or group. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_MAX_COLUMNS 8

typedef enum
{
  GRAFT_COLUMN_WORD,
  GRAFT_COLUMN_NAME, /* takes the spare width, and is cut short */
  GRAFT_COLUMN_TEXT, /* takes the spare width, and wraps */
  GRAFT_COLUMN_FIGURE,
} GraftColumnKind;

typedef struct
{
  const char *title; /* marked with N_(); %NULL ends a list */
  GraftColumnKind kind;
  const char *unit; /* nullable: of the numbers, which an exported table has in place of the texts */
} GraftColumn;

#define GRAFT_TYPE_LISTING_ROW (graft_listing_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftListingRow, graft_listing_row, GRAFT, LISTING_ROW, GObject)

struct _GraftListingRow
{
  GObject parent_instance;

  char *cells[GRAFT_MAX_COLUMNS];    /* owned, nullable */
  double numbers[GRAFT_MAX_COLUMNS]; /* what figures sort by; NaN for none */
  const char *style;                 /* nullable: the CSS class of the first cell */
  GraftId node, value;
  char *group; /* owned, nullable: a key in the graph on show */
};

/** Returns: (transfer none): a new row at the end of @rows, a store of GRAFT_TYPE_LISTING_ROW */
GraftListingRow *graft_listing_add_row (GListStore *rows, GraftId node, GraftId value);
/** Leaves the cell empty if @number is NaN. @format: takes a double */
void graft_listing_row_set_figure (GraftListingRow *row, int column, const char *format, double number);
/** Each leaves the cell empty for 0 too. */
void graft_listing_row_set_count (GraftListingRow *row, int column, double count);
void graft_listing_row_set_size (GraftListingRow *row, int column, double bytes);

/** @columns: must outlive it. @sorted: the figure to start with, largest first, or -1. Returns: (transfer
 * floating) */
GtkWidget *graft_listing_new (const GraftColumn *columns, GListStore *rows, int sorted);
/** Returns: (transfer full): the rows of such a widget as they are sorted, as CSV */
char *graft_listing_to_csv (GtkWidget *listing);
