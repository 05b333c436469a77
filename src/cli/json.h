/* JSON output. Names and strings may be invalid UTF-8; a %NULL @name adds to an array. */
#pragma once

#include <json-glib/json-glib.h>

void graft_json_add_member (JsonBuilder *json, const char *name);
/** @text: (nullable) */
void graft_json_add_string (JsonBuilder *json, const char *name, const char *text);
void graft_json_add_int (JsonBuilder *json, const char *name, gint64 value);
/** Writes null for NaN and infinity, which JSON lacks. */
void graft_json_add_double (JsonBuilder *json, const char *name, double value);
/** Returns: (transfer full) */
char *graft_json_to_text (JsonBuilder *json);
void graft_json_print (JsonBuilder *json);
