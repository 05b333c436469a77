#include "window/shell/suites.h"

/* Twice as wide as high: red on the left, and a green ramp on the right. */
static char *
write_image (const char *name, gsize missing)
{
  g_autoptr (GString) bytes = g_string_new ("P6 64 32 255\n");
  char *path = ui_path (name);

  for (int i = 0; i < 64 * 32; i++)
    {
      const char red[] = { -1, 0, 0 }, green[] = { 0, (char) (i / 8), 0 };

      g_string_append_len (bytes, i % 64 < 32 ? red : green, 3);
    }
  g_assert_true (g_file_set_contents (path, bytes->str, (gssize) (bytes->len - missing), NULL));
  return path;
}

static GtkImage *
find_thumbnail (GtkWidget *widget)
{
  GtkImage *found = NULL;

  if (GTK_IS_IMAGE (widget) && gtk_image_get_paintable (GTK_IMAGE (widget)) != NULL)
    return GTK_IMAGE (widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find_thumbnail (child);
  return found;
}

/* Returns: the top left pixel, as 0xAARRGGBB */
static guint32
get_corner (void)
{
  GdkTexture *texture = GDK_TEXTURE (gtk_image_get_paintable (find_thumbnail (ui_find ("thumbnail_row"))));
  gsize width = (gsize) gdk_texture_get_width (texture);
  g_autofree guint32 *pixels = g_new (guint32, width * gdk_texture_get_height (texture));

  gdk_texture_download (texture, (guchar *) pixels, width * sizeof *pixels);
  return pixels[0];
}

static void
choose_image (const char *path)
{
  ui_click ("Choose a File");
  ui_choose_file (path);
}

static void
test_thumbnail (void)
{
  GraftWorkspace *workspace = ui_open_text ("input image float32[1,3,16,16]; y = Neg(image); output y");
  g_autofree char *whole = write_image ("whole.ppm", 0), *cut = write_image ("cut.ppm", 100);

  ui_key ("shift+F5");
  ui_click ("File");
  choose_image (cut);
  ui_find ("The Image Cannot Be Used");
  ui_screenshot ("image-unusable");
  choose_image (whole);
  ui_find ("64 × 32, 8 bits");
  g_assert_cmphex (get_corner (), ==, 0xffff0000);

  ui_click ("Fit");
  ui_click ("Letterbox");
  UI_WAIT_UNTIL (get_corner () == 0xff727272);
  ui_screenshot ("image-thumbnail");
  ui_click ("confirm_button");
  UI_WAIT_UNTIL (ui_shows (NULL, "OpenCV’s linear"));
  ui_close (workspace);
}

void
add_image_input_tests (void)
{
  g_test_add_func ("/image-input/thumbnail", test_thumbnail);
}
