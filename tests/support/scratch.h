/* A folder for the running test's files, removed when it ends.
 * G_TEST_OPTION_ISOLATE_DIRS would do, but leaks in GLib 2.74 and so fails under LeakSanitizer. */
#pragma once

#include <glib.h>

const char *test_folder (void);
/** Returns: (transfer full): @name in that folder */
char *test_path (const char *name);
