/* JSON output. Names and strings may be invalid UTF-8; a %NULL @name adds to an array. */
#pragma once

#include <json-glib/json-glib.h>

void graft_json_add_member (JsonBuilder *json, const char *name);
/** @text: (nullable) */
void graft_json_add_string (JsonBuilder *json, const char *name, const char *text);
void graft_json_add_int (JsonBuilder *json, const char *name, gint64 value);
/** Writes null for NaN and infinity, which JSON lacks. */
void graft_json_add_double (JsonBuilder *json, const char *name, double value);
void graft_json_print (JsonBuilder *json);

/** Appends @string with its quotes, for output that is too long for a builder. */
void graft_json_append_string (GString *text, const char *string);
