#include "app/preview/path-entry.h"

#include "app/shell/workspace.h"
#include "inputs/value-files.h"

#define PATH_KEY "graft-path"

void
graft_path_entry_set (GtkEditable *entry, const char *path)
{
  g_autofree char *text = g_utf8_make_valid (path, -1);

  g_object_set_data_full (G_OBJECT (entry), PATH_KEY, g_strdup (path), g_free);
  gtk_editable_set_text (entry, text);
  gtk_editable_set_position (entry, -1);
}

char *
graft_path_entry_dup (GtkEditable *entry)
{
  const char *path = g_object_get_data (G_OBJECT (entry), PATH_KEY);
  g_autofree char *text = path != NULL ? g_utf8_make_valid (path, -1) : NULL;
  const char *typed = gtk_editable_get_text (entry);

  return g_strcmp0 (text, typed) == 0 ? g_strdup (path) : graft_path_expand_home (typed);
}

static void
path_chosen (GraftWorkspace *workspace, const char *path, gpointer entry)
{
  graft_path_entry_set (entry, path);
}

void
graft_path_entry_browse (GtkEditable *entry, const char *title, const char *patterns)
{
  graft_workspace_choose_file (graft_workspace_of (GTK_WIDGET (entry)), title, NULL, patterns, path_chosen,
                               g_object_ref (entry), g_object_unref);
}

char *
graft_dup_value_set_path (const char *path)
{
  return graft_path_has_extension (path, "pb") ? g_path_get_dirname (path) : g_strdup (path);
}
