/* The running program and the files installed with it, wherever its folder has been put. */
#pragma once

#include <glib.h>

/** Call first in main(). Sets up the language, and lets libraries find the installed fonts and settings. */
void graft_program_start (void);

/** Returns: (transfer full): the path of @name in Graft's own data folder */
char *graft_program_dup_data_path (const char *name);
