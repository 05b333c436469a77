/* What is remembered between runs. Without an installed schema, as in a build folder, nothing is. */
#pragma once

#include <gio/gio.h>

/** Reads one value in g_variant_get()'s @format, leaving the destination alone if nothing is remembered. */
void graft_settings_read (const char *key, const char *format, gpointer destination);
/** @value: (transfer floating) */
void graft_settings_write (const char *key, GVariant *value);
