#include "window/preview/steps.h"

#include "support/model-text.h"

void
wait_for_text (const char *text)
{
  UI_WAIT_UNTIL (ui_shows (ui_find ("tensor-panel"), text));
}

void
press (GraftWorkspace *workspace, const char *keys)
{
  ui_key (keys);
  ui_wait_idle (workspace);
}

void
select_value (GraftWorkspace *workspace, const char *name)
{
  graft_document_select_value (ui_document (), test_value (ui_model (), name)->id);
  ui_wait_idle (workspace);
}

void
assert_selected_node (const char *name)
{
  g_assert_cmpstr (ui_get_selected_name (ui_document ()), ==, name);
}

void
fill_input (GraftWorkspace *workspace, const char *numbers)
{
  ui_key ("shift+F5");
  ui_click ("Constant");
  ui_fill ("numbers_row", numbers);
  UI_WAIT_UNTIL (ui_lookup (NULL, "confirm_button") == NULL);
  ui_wait_idle (workspace);
}

char *
write_image (void)
{
  g_autoptr (GdkPixbuf) image = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, 64, 64);
  g_autoptr (GdkPixbuf) right = gdk_pixbuf_new_subpixbuf (image, 32, 0, 32, 64);
  char *path = ui_path ("halves.png");

  gdk_pixbuf_fill (image, 0xff0000ff);
  gdk_pixbuf_fill (right, 0x00ff00ff);
  g_assert_true (gdk_pixbuf_save (image, path, "png", NULL, NULL));
  return path;
}
