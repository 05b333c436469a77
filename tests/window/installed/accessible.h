/* Another process's widgets, as a screen reader sees them. */
#pragma once

#include <glib.h>

/** Starts a session bus of the test's own, and connects to its accessibility service. */
void accessible_start (void);

/** Whether the name of a widget on screen contains @text. */
gboolean accessible_shows (const char *text);
/** Waits for the widget whose name begins with @name, and clicks it with the real pointer. */
void accessible_click (const char *name);
