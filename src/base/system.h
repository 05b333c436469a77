/* Calls that differ between operating systems. With base/file and base/program.c, this is what a port
 * rewrites. */
#pragma once

#include <glib.h>

#define GRAFT_HUGE_PAGE (2 << 20)

/** The bytes of memory that this process can hope for. */
gsize graft_system_get_memory (void);
/** Memory of GRAFT_HUGE_PAGE or more gets large pages. Returns: (nullable): for free() */
gpointer graft_system_allocate (gsize size, gsize alignment);
/** Gives back to the system what has been freed. */
void graft_system_return_memory (void);

#ifdef __aarch64__
/** On Arm only the system can tell what the processor has. */
gboolean graft_system_has_arm_dot_product (void);
#endif

/** Calls @handler on the first Ctrl+C; a second one ends the program. */
void graft_system_catch_interrupt (void (*handler) (int));
gboolean graft_system_errors_go_to_terminal (void);

/** Returns: (transfer full) (nullable): @path without links or dots, if it exists */
char *graft_system_resolve_path (const char *path);
/** Whether the file has more than one name. */
gboolean graft_system_has_hard_links (const char *path);
/** Gives a file a second name, unless that is taken. */
gboolean graft_system_link (const char *path, const char *new_path);
/** Returns: a descriptor that holds the lock until it is closed; -1, with errno set, if it cannot be had */
int graft_system_lock_folder (const char *path);
