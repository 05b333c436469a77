/* An entry for the path of a file, whose name need not be text. */
#pragma once

#include <gtk/gtk.h>

void graft_path_entry_set (GtkEditable *entry, const char *path);
/** Returns: (transfer full): the path that was set, or what has been typed since */
char *graft_path_entry_dup (GtkEditable *entry);
/** Asks for a file and sets its path. @patterns: (nullable) */
void graft_path_entry_browse (GtkEditable *entry, const char *title, const char *patterns);

/** Returns: (transfer full): @path, or the folder of a .pb file, since a file chooser picks no folders */
char *graft_dup_value_set_path (const char *path);
