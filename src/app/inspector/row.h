/* One line of the inspector: a label, something to read or edit, and perhaps a button. */
#pragma once

#include "app/inspector/field.h"

#include <gtk/gtk.h>

typedef enum
{
  GRAFT_ROW_TEXT,
  GRAFT_ROW_FIGURE, /* a long label and a short text */
  GRAFT_ROW_ENTRY,
  GRAFT_ROW_CHOICE,
  GRAFT_ROW_LINK,
  GRAFT_ROW_PORT, /* a link above an entry */
  GRAFT_ROW_COUNT,
  GRAFT_ROW_COMMAND,
  GRAFT_ROW_NOTE,
} GraftRowKind;

#define GRAFT_TYPE_ROW (graft_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftRow, graft_row, GRAFT, ROW, GtkBox)

/** @label: (nullable) */
GraftRow *graft_row_new (GraftRowKind kind, const char *label);

/* Each fills in a row of the fitting kind, and may be called again. A `target` is floating, or %NULL. */

void graft_row_set_text (GraftRow *self, const char *text);
/** A tooltip for what the row gives in short. @text: (nullable) */
void graft_row_set_full_text (GraftRow *self, const char *text);
/** A quiet line below. @text: (nullable) */
void graft_row_set_help (GraftRow *self, const char *text);
/** @detail: (nullable) */
void graft_row_set_link (GraftRow *self, const char *title, const char *detail, const char *action,
                         GVariant *target);
void graft_row_set_count (GraftRow *self, guint count, guint largest);
void graft_row_set_field (GraftRow *self, const GraftField *field);

void graft_row_set_button (GraftRow *self, const char *icon, const char *tooltip, const char *action,
                           GVariant *target);

/** Takes the button away, unless it has been set since the last call. */
void graft_row_tidy (GraftRow *self);

/** Each is passed on to the row's GraftFieldEditor, if it has one. */
void graft_row_flush (GraftRow *self);
void graft_row_retire (GraftRow *self);
