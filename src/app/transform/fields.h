/* A list of labelled fields that a function describes anew whenever something changes.
 *
 * Each call below adds the field, or keeps the one of that @key, and returns what it holds. What the user
 * has entered outlives the field. Titles are plain text. Signals, `void (GraftFields *)`:
 *   changed    by the user
 *   activated  Enter was pressed in a text field */
#pragma once

#include <adwaita.h>

#define GRAFT_TYPE_FIELDS (graft_fields_get_type ())
G_DECLARE_FINAL_TYPE (GraftFields, graft_fields, GRAFT, FIELDS, AdwBin)

/** Returns: (transfer none): without spaces at its ends; valid until the next graft_fields_begin() */
const char *graft_fields_text (GraftFields *self, const char *key, const char *title, const char *fallback);
/** The same for a file, with a button to choose it. @patterns: (nullable): such as `*.onnx` */
const char *graft_fields_file (GraftFields *self, const char *key, const char *title, const char *patterns);
/** @labels: ends with %NULL, and has at least one. Returns: an index into it */
guint graft_fields_choice (GraftFields *self, const char *key, const char *title, const char *const *labels,
                           guint fallback);
gboolean graft_fields_switch (GraftFields *self, const char *key, const char *title, gboolean fallback);

/** Whether the user has set the field. */
gboolean graft_fields_is_set (GraftFields *self, const char *key);
/** Sets a field as the user would: to a text, the label of an answer, or "1" or "0". %NULL unsets it. */
void graft_fields_set (GraftFields *self, const char *key, const char *value);
void graft_fields_reset (GraftFields *self);

/** Fields that are not asked for between these two are removed. */
void graft_fields_begin (GraftFields *self);
void graft_fields_end (GraftFields *self);
