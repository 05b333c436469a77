#include "app/shell/recent.h"

#include "app/document/text.h"

#define APP_NAME "Graft"
#define MIME_TYPE "application/x-onnx"

static gboolean
add_now (gpointer uri)
{
  GtkRecentData data = { .mime_type = MIME_TYPE, .app_name = APP_NAME, .app_exec = "graft %f" };

  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
  return G_SOURCE_REMOVE;
}

void
graft_recent_add (const char *path)
{
  char *uri = g_filename_to_uri (path, NULL, NULL);

  /* Reading the desktop's list can take longer than opening the model. */
  if (uri != NULL)
    g_idle_add_full (G_PRIORITY_LOW, add_now, uri, g_free);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static GtkWidget *
new_row (const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *folder = graft_display_folder (path);
  GtkWidget *row = gtk_list_box_row_new ();
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);

  gtk_box_append (GTK_BOX (box), graft_name_label_new (name, NULL));
  gtk_box_append (GTK_BOX (box), graft_name_label_new (folder, "detail"));
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (row), box);
  graft_set_accessible_name (row, name);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (row), g_variant_new_bytestring (path));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  return row;
}

GtkWidget *
graft_recent_list_new (guint max_rows)
{
  g_autolist (GtkRecentInfo) items =
      g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_newest_first);
  GtkWidget *list = NULL;
  guint n_rows = 0;

  for (GList *item = items; item != NULL && n_rows < max_rows; item = item->next)
    {
      g_autofree char *path = g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL);

      /* The file chooser lists whatever was picked in it under our name, tensors too. */
      if (path == NULL || !g_str_equal (gtk_recent_info_get_mime_type (item->data), MIME_TYPE)
          || !gtk_recent_info_has_application (item->data, APP_NAME)
          || !g_file_test (path, G_FILE_TEST_EXISTS))
        continue;
      if (list == NULL)
        list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "name", "recent-files",
                             NULL);
      gtk_list_box_append (GTK_LIST_BOX (list), new_row (path));
      n_rows++;
    }
  return list;
}
