/* Text in a table of tabs and newlines, as the clipboard carries it to a spreadsheet. */
#pragma once

#include <glib.h>

/** Appends @text as one cell that stays text: quoted, and behind an apostrophe if it starts as a formula. */
void graft_table_append_text (GString *table, const char *text);
