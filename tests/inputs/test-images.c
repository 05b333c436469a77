/* Images as inputs. The files are in base64, and the resized numbers are Pillow's and OpenCV's. */
#include "inputs/image.h"
#include "support/feeds.h"

/* One row: (255, 0, 51), then (0, 102, 0). */
static const char two_png[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVR4nGP4z2DMkMYAAAeZAZkLYtznAAAAAElFTkSuQmCC";
static const char two_webp[] = "UklGRiAAAABXRUJQVlA4TBQAAAAvAQAAAA8wZvv/meb5Dy1UIKL/AQ==";
/* The same, with an EXIF note to turn it a quarter clockwise. */
static const char turned_png[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAGmVYSWZNTQAqAAAACAABARIAAwAAAAEABgAAAAAAANZnS2kAAAAP"
    "SURBVHicY/jPYMyQxgAAB5kBmQti3OcAAAAASUVORK5CYII=";
/* Two pixels of (200, 100, 50), the first transparent. */
static const char clear_png[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAAEUlEQVR4nGM8kWLEwMDA8B8ACzkCXzkT5QIAAAAASUVORK5CYII=";
/* One row of grey in 16 bits: 1, 300, 65535. */
static const char deep_png[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAABEAAAAABuG5crAAAAD0lEQVR4nGNgYGTU+f8fAAORAi17SC9+AAAAAElFTkSuQmCC";
static const char deep_tiff[] =
    "SUkqAAgAAAAJAAABBAABAAAAAwAAAAEBBAABAAAAAQAAAAIBAwABAAAAEAAAAAMBAwABAAAAAQAAAAYBAwABAAAAAQAAABEBBAAB"
    "AAAAegAAABYBBAABAAAAAQAAABcBBAABAAAABgAAABwBAwABAAAAAQAAAAAAAAABACwB//8=";
/* Noise, without its last 20 bytes. */
static const char cut_jpeg[] =
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAKBueIx4ZKCMgoy0qqC+8P//8Nzc8P//////////////////////////////////////"
    "////////////////////wAALCAAQABABAREA/8QAFQABAQAAAAAAAAAAAAAAAAAAAAH/xAAgEAABAgUFAAAAAAAAAAAAAAABABEh"
    "MUFh8HGhsdHh/9oACAEBAAA/AKQS";
/* One row of grey: 0, 10, 250, 30, 140, 255, 7, 90. */
static const char ramp_png[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAABCAAAAADGa7CfAAAAEUlEQVR4nGNg4Pol1/OfPQoADFYDD9PSrKgAAAAASUVORK5CYII=";

#define PLAIN .deviation = { 1, 1, 1 }

typedef struct
{
  const char *path, *file, *type;
  GraftImageOptions options;
  const char *want; /* a tensor, or `!` and a part of the refusal */
} ImageCase;

static const ImageCase cases[] = {
  { "/image/nchw", two_png, "float32[n,3,h,w]", { PLAIN }, "float32[1,3,1,2]=1,0,0,0.4,0.2,0" },
  { "/image/nhwc-batch",
    two_png,
    "uint8[2,h,w,3]",
    { PLAIN },
    "uint8[2,1,2,3]=255,0,51,0,102,0,255,0,51,0,102,0" },
  { "/image/grey", two_png, "uint8[1,1,h,w]", { PLAIN }, "uint8[1,1,1,2]=82,60" },
  { "/image/bgr-normalised",
    two_png,
    "float32[3,h,w]",
    { .bgr = TRUE, .scale = 1, .mean = { 1, 2, 5 }, .deviation = { 10, 2, 5 } },
    "float32[3,1,2]=5,-0.1,-1,50,50,-1" },
  { "/image/unfit", two_png, "float32[1,7,8,8]", { PLAIN }, "!1, 3 or 4 channels" },
  { "/image/webp", two_webp, "uint8[h,w,3]", { PLAIN }, "uint8[1,2,3]=255,0,51,0,102,0" },
  { "/image/turned", turned_png, "uint8[h,w,3]", { PLAIN }, "uint8[2,1,3]=255,0,51,0,102,0" },
  { "/image/cut-off", cut_jpeg, "uint8[h,w]", { PLAIN }, "!damaged" },
  { "/image/no-image", "aGVsbG8K", "uint8[h,w]", { PLAIN }, "!no image" },
  { "/image/empty", "", "uint8[h,w]", { PLAIN }, "!no image" },
  { "/image/transparent/as-it-is",
    clear_png,
    "uint8[h,w,3]",
    { PLAIN },
    "uint8[1,2,3]=200,100,50,200,100,50" },
  { "/image/transparent/resized",
    clear_png,
    "uint8[n,1,1,3]",
    { GRAFT_CHANNELS_LAST, PLAIN },
    "uint8[1,1,1,3]=200,100,50" },
  { "/image/transparent/kept",
    clear_png,
    "uint8[h,w,4]",
    { PLAIN },
    "uint8[1,2,4]=200,100,50,0,200,100,50,255" },
  { "/image/16-bits/png", deep_png, "uint16[h,w]", { PLAIN }, "uint16[1,3]=1,300,65535" },
  { "/image/16-bits/tiff", deep_tiff, "uint16[h,w]", { PLAIN }, "uint16[1,3]=1,300,65535" },
  { "/image/16-bits/white-is-1",
    deep_png,
    "float32[h,w]",
    { PLAIN },
    "float32[1,3]=0.0000152590219,0.00457770657,1" },
  { "/image/16-bits/into-8", deep_png, "uint8[h,w]", { PLAIN }, "!a scale of 1/257" },
  { "/image/16-bits/into-half", deep_png, "float16[h,w]", { .scale = 1, PLAIN }, "!float16 cannot hold" },
  { "/image/int8/refused", two_png, "int8[h,w,3]", { PLAIN }, "!comes to 255" },
  { "/image/int8/shifted",
    two_png,
    "int8[h,w,3]",
    { .mean = { 128, 128, 128 }, PLAIN },
    "int8[1,2,3]=127,-128,-77,-128,-26,-128" },
  { "/image/resize/pillow", ramp_png, "uint8[1,3]", { PLAIN }, "uint8[1,3]=66,137,100" },
  { "/image/resize/bicubic",
    ramp_png,
    "uint8[1,3]",
    { .resizer = GRAFT_RESIZER_PILLOW_BICUBIC, PLAIN },
    "uint8[1,3]=62,143,101" },
  { "/image/resize/opencv",
    ramp_png,
    "uint8[1,3]",
    { .resizer = GRAFT_RESIZER_OPENCV, PLAIN },
    "uint8[1,3]=8,85,21" },
  { "/image/fit/crop", ramp_png, "uint8[1,3]", { .fit = GRAFT_FIT_CROP, PLAIN }, "uint8[1,3]=250,30,140" },
  { "/image/fit/letterbox",
    two_png,
    "uint8[4,2]",
    { .fit = GRAFT_FIT_LETTERBOX, PLAIN },
    "uint8[4,2]=114,114,82,60,114,114,114,114" },
};

static gboolean
is_fatal (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  return g_strcmp0 (domain, "VIPS") != 0;
}

static void
test_image (gconstpointer data)
{
  const ImageCase *c = data;
  gsize size;
  g_autofree guchar *bytes = g_base64_decode (c->file, &size);
  g_autofree char *path = test_path ("picture"), *summary = NULL;
  g_autoptr (GraftInfo) type = test_info (c->type);
  g_autoptr (GraftTensor) tensor = NULL;
  g_autoptr (GError) error = NULL;

  g_test_log_set_fatal_handler (is_fatal, NULL);
  g_assert_true (g_file_set_contents (path, (char *) bytes, (gssize) size, NULL));
  tensor = graft_image_load (path, type, &c->options, &summary, &error);
  if (c->want[0] == '!')
    {
      g_assert_null (tensor);
      test_assert_contains (error->message, c->want + 1);
      return;
    }
  g_assert_no_error (error);
  test_assert_tensor (tensor, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_image);
  return g_test_run ();
}
