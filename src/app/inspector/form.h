/* Sections of rows, described anew after every change.
 *
 * A row that is described again is kept, and with it the focus, half-typed text and scroll position.
 * The signal `outdated`, `void (GraftForm *)`, asks for a new description. */
#pragma once

#include "app/inspector/row.h"

#define GRAFT_TYPE_FORM (graft_form_get_type ())
G_DECLARE_FINAL_TYPE (GraftForm, graft_form, GRAFT, FORM, GtkBox)

/** Applies whatever is still being typed and removes every row, before describing something else. */
void graft_form_clear (GraftForm *self);
void graft_form_begin (GraftForm *self);
/** Removes the rows that were not described since graft_form_begin(). */
void graft_form_end (GraftForm *self);

/** A section appears with its first row. @name: unique. @title: (nullable) */
void graft_form_add_section (GraftForm *self, const char *name, const char *title);
/** Returns: how many of @count rows to add; the section ends in a button if that is not all */
guint graft_form_limit (GraftForm *self, guint count);
/** The same for a section that starts with only that button. */
guint graft_form_fold (GraftForm *self, guint count);

/* Each returns (transfer none) the row. */

/** @label: (nullable). @key: tells it from others of its kind in the section */
GraftRow *graft_form_add_row (GraftForm *self, GraftRowKind kind, const char *label, const char *key);
GraftRow *graft_form_add_text (GraftForm *self, const char *label, const char *text);
/** A warning across the whole row. */
GraftRow *graft_form_add_note (GraftForm *self, const char *text);
/** Text that an entry would garble is shown read-only. */
GraftRow *graft_form_add_field (GraftForm *self, const GraftField *field);
GraftRow *graft_form_add_command (GraftForm *self, const char *title, const char *action, GVariant *target);
