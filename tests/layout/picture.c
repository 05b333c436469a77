#include "layout/fixture.h"
#include "model/io.h"
#include "render/export.h"
#include "support/scratch.h"

#include <glib/gstdio.h>

#define SMALL "input x float32[n,8]; init w float32[8,4]=random; y = MatMul(x, w); output y"

static GraftColor
paint_pixel (const GraftScene *scene, const GraftMarks *marks, gboolean dark, double zoom, double x, double y)
{
  g_autoptr (GraftLettering) lettering = graft_lettering_new ();
  GraftPainting painting = { scene,
                             graft_theme_get (dark),
                             marks,
                             lettering,
                             zoom,
                             1,
                             { (gint64) (x * zoom), (gint64) (y * zoom), 1, 1 } };
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 1, 1);
  cairo_t *cr = cairo_create (surface);
  GraftColor color;

  graft_paint_scene (&painting, cr);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (cr);
  cairo_surface_flush (surface);
  color = *(const guint32 *) cairo_image_surface_get_data (surface) & 0xffffff;
  cairo_surface_destroy (surface);
  return color;
}

static void
test_colors (void)
{
  g_autoptr (Drawn) drawn = draw_text (SMALL, DRAW_EXPANDED);
  g_autoptr (GraftMarks) marks = graft_marks_new (drawn->scene);
  const GraftBox *box = drawn_box (drawn, "y");
  const GraftOutlet *outlet = &drawn->scene->outlets[box->first_outlet];
  double x = box->rect.x + 4, y = box->rect.y + 12;

  for (int dark = FALSE; dark <= TRUE; dark++)
    {
      const GraftTheme *theme = graft_theme_get (dark);

      g_assert_cmphex (paint_pixel (drawn->scene, NULL, dark, 1, 1, 1), ==, theme->background);
      g_assert_cmphex (paint_pixel (drawn->scene, NULL, dark, 1, x, y), ==,
                       graft_theme_get_category (theme, GRAFT_CATEGORY_LAYER).fill);
      g_assert_cmphex (paint_pixel (drawn->scene, NULL, dark, 1, outlet->x, outlet->label_y + 4), ==,
                       theme->wire);
    }
  marks->boxes[box - drawn->scene->boxes] = GRAFT_MARK_SELECTED | GRAFT_MARK_LEVEL;
  marks->values[outlet->value] = GRAFT_MARK_ERROR;
  g_assert_cmphex (paint_pixel (drawn->scene, marks, FALSE, 1, x, y), ==, graft_theme_get_level (0));
  g_assert_cmphex (paint_pixel (drawn->scene, marks, FALSE, 1, box->rect.x - 3, y), ==,
                   graft_theme_get (FALSE)->accent);
  g_assert_cmphex (paint_pixel (drawn->scene, marks, FALSE, 1, outlet->x, outlet->label_y + 8), ==,
                   graft_theme_get (FALSE)->error);
}

/* Past 8 million pixels, cairo's own coordinates wrap. */
static void
test_far_down (void)
{
  g_autofree char *text = write_decoder (100);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_EXPANDED);
  const GraftBox *box = drawn_box (drawn, "/layers.99/attention/q/MatMul");
  const GraftTheme *theme = graft_theme_get (FALSE);
  double zoom = 2e7 / box->rect.y;

  g_assert_cmphex (paint_pixel (drawn->scene, NULL, FALSE, zoom, box->rect.x + 4, box->rect.y + 12), ==,
                   graft_theme_get_category (theme, GRAFT_CATEGORY_LAYER).fill);
  g_assert_cmphex (paint_pixel (drawn->scene, NULL, FALSE, zoom, box->rect.x - 4, box->rect.y + 12), ==,
                   theme->frame[1]);
}

static void
test_measuring (void)
{
  double one = graft_fonts_measure (GRAFT_FONT_SMALL, "8×");

  g_assert_cmpfloat (one, >, 4);
  g_assert_cmpfloat_with_epsilon (graft_fonts_measure (GRAFT_FONT_SMALL, "8×8×8×"), 3 * one, 0.01);
  g_assert_cmpfloat (graft_fonts_measure (GRAFT_FONT_SMALL, "8×批"), >, one);
}

typedef struct
{
  const char *path, *file, *content; /* %NULL if it is to be refused */
} RenderCase;

static const RenderCase renders[] = {
  { "/render/svg", "out.svg", "<svg" },
  { "/render/png", "out.PNG", "\x89PNG" },
  { "/render/pdf", "out.pdf", "%PDF-" },
  { "/render/json", "out.json", "{\"name\":\"y\",\"kind\":\"operator\",\"op\":\"MatMul\",\"x\":" },
  { "/render/unknown-ending", "out.gif", NULL },
  { "/render/missing-folder", "nowhere/out.svg", NULL },
};

static void
test_render_command (gconstpointer data)
{
  const RenderCase *c = data;
  g_autoptr (GraftModel) model = test_model (SMALL);
  g_autofree char *content = NULL, *complaint = NULL;
  g_autofree char *source = test_path ("m.onnx"), *target = test_path (c->file);
  const char *argv[] = { g_getenv ("GRAFT_CLI"), "render", source, "-o", target, NULL };
  int status;

  g_assert_true (graft_model_save (model, source, NULL, NULL));
  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &complaint,
                               &status, NULL));
  g_assert_cmpint (status == 0, ==, c->content != NULL);
  g_assert_cmpint (complaint[0] == '\0', ==, c->content != NULL);
  g_assert_cmpint (g_file_get_contents (target, &content, NULL, NULL), ==, c->content != NULL);
  if (c->content != NULL)
    g_assert_nonnull (strstr (content, c->content));
  g_remove (target);
  g_remove (source);
  g_assert_cmpint (g_rmdir (test_folder ()), ==, 0);
}

static void
test_png_limit (void)
{
  g_assert_cmpfloat (graft_picture_fit_scale (&(GraftScene){ .width = 500, .height = 4000 }, 2), ==, 2);
  g_assert_cmpfloat (graft_picture_fit_scale (&(GraftScene){ .width = 500, .height = 64000 }, 2), ==, 0.5);
}

void
add_picture_tests (void)
{
  g_test_add_func ("/picture/colors", test_colors);
  g_test_add_func ("/picture/far-down", test_far_down);
  g_test_add_func ("/picture/measuring", test_measuring);
  g_test_add_func ("/picture/png-limit", test_png_limit);
  TEST_ADD_CASES (renders, test_render_command);
}
