/* A desktop of the test's own: an X server and a scratch HOME, both gone when the test ends. */
#pragma once

#include <gio/gio.h>

/** Call before anything reads the environment or starts a thread. */
void desktop_start (void);
void desktop_stop (void);

/** Starts a program that ends with this one, and reads the first line it prints. Returns: (transfer full) */
char *desktop_start_server (const char *const *argv);
/** Runs a program to its successful end, with the main loop running. Returns: (transfer full): its output */
char *desktop_run (const char *program, ...) G_GNUC_NULL_TERMINATED;
/** The same for xdotool, with arguments that are split at spaces. */
void desktop_xdotool (const char *format, ...) G_GNUC_PRINTF (1, 2);
