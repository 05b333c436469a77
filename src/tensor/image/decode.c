/* libvips does the decoding. It brings some ninety libraries along, so it is opened for the first image
 * rather than linked, and the few functions used are declared here. */
#include "tensor/image/pixels.h"

#include <gmodule.h>

#define LIBRARY "libvips.so.42"

/* Of VipsInterpretation. */
enum
{
  SPACE_LAB = 13,
  SPACE_CMYK = 15,
  SPACE_LABQ = 16,
  SPACE_LABS = 21,
  SPACE_SRGB = 22,
};

/* By VipsBandFormat. */
static const GraftDType dtypes[] = {
  GRAFT_DTYPE_UINT8, GRAFT_DTYPE_INT8,    GRAFT_DTYPE_UINT16,  GRAFT_DTYPE_INT16,   GRAFT_DTYPE_UINT32,
  GRAFT_DTYPE_INT32, GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_UNKNOWN, GRAFT_DTYPE_FLOAT64,
};

static struct
{
  int (*init) (const char *program);
  void (*cache_set_max) (int operations);
  void (*block_untrusted_set) (gboolean blocked);
  void (*operation_block_set) (const char *name, gboolean blocked);
  char *(*error_buffer_copy) (void);
  GObject *(*source_new_from_memory) (gconstpointer data, size_t size);
  GObject *(*image_new_from_source) (GObject *source, const char *options, ...);
  int (*autorot) (GObject *image, GObject **upright, ...);
  int (*colourspace) (GObject *image, GObject **converted, int space, ...);
  int (*image_get_interpretation) (GObject *image);
  int (*image_get_format) (GObject *image);
  int (*image_get_height) (GObject *image);
  int (*image_get_width) (GObject *image);
  int (*image_get_bands) (GObject *image);
  gpointer (*image_write_to_memory) (GObject *image, size_t *size);
} vips;

/* The library has one error buffer and one list of allowed formats. */
G_LOCK_DEFINE_STATIC (vips);

/* Whatever spoils pixels also fails the call. The rest is about tags that Graft does not read. */
static void
ignore_warning (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
}

#define FIND(name) g_module_symbol (module, "vips_" #name, (gpointer *) &vips.name)

static gboolean
open_library (GError **error)
{
  static gboolean is_open;
  GModule *module;

  if (is_open)
    return TRUE;
  module = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  is_open = module != NULL && FIND (init) && FIND (cache_set_max) && FIND (block_untrusted_set)
            && FIND (operation_block_set) && FIND (error_buffer_copy) && FIND (source_new_from_memory)
            && FIND (image_new_from_source) && FIND (autorot) && FIND (colourspace)
            && FIND (image_get_interpretation) && FIND (image_get_format) && FIND (image_get_height)
            && FIND (image_get_width) && FIND (image_get_bands) && FIND (image_write_to_memory)
            && vips.init ("graft") == 0;
  if (!is_open)
    return graft_fail (
        error, GRAFT_ERROR_UNSUPPORTED,
        _ ("Reading images needs libvips 8.13 or later. Install it; Debian calls it libvips42."));
  g_log_set_handler ("VIPS", G_LOG_LEVEL_WARNING | G_LOG_FLAG_FATAL, ignore_warning, NULL);
  vips.cache_set_max (0);
  vips.block_untrusted_set (TRUE);
  vips.operation_block_set ("VipsForeignLoadPpm", FALSE);
  vips.operation_block_set ("VipsForeignLoadJp2k", FALSE);
  return TRUE;
}

static gboolean
fail_decoding (const char *log, GError **error)
{
  g_autofree char *first = g_utf8_make_valid (log, (gssize) strcspn (log, "\n"));

  return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It is no image, or a damaged one (%s)"), first);
}

/* Returns: (transfer full) (nullable) */
static GObject *
open_image (GBytes *bytes, gboolean turn)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autoptr (GObject) source = vips.source_new_from_memory (size > 0 ? data : "", size);
  g_autoptr (GObject) stored = NULL, upright = NULL;
  GObject *converted = NULL;
  int space;

  /* BMP is read through ImageMagick, which a stranger's bytes should reach for nothing else. */
  vips.operation_block_set ("VipsForeignLoadMagick", size < 2 || memcmp (data, "BM", 2) != 0);
  if (source == NULL || (stored = vips.image_new_from_source (source, "fail_on=warning", NULL)) == NULL
      || (turn && vips.autorot (stored, &upright, NULL) != 0))
    return NULL;
  if (!turn)
    upright = g_object_ref (stored);
  space = vips.image_get_interpretation (upright);
  if (space != SPACE_CMYK && space != SPACE_LAB && space != SPACE_LABQ && space != SPACE_LABS)
    return g_steal_pointer (&upright);
  return vips.colourspace (upright, &converted, SPACE_SRGB, NULL) == 0 ? converted : NULL;
}

static GraftTensor *
read_pixels (GObject *image, GError **error)
{
  const gint64 shape[] = { vips.image_get_height (image), vips.image_get_width (image),
                           vips.image_get_bands (image) };
  guint format = (guint) vips.image_get_format (image);
  g_autoptr (GraftTensor) tensor = NULL;
  g_autofree gpointer pixels = NULL;
  g_autofree char *log = NULL;
  size_t size;

  if (format >= G_N_ELEMENTS (dtypes) || dtypes[format] == GRAFT_DTYPE_UNKNOWN || shape[2] > 4)
    {
      graft_fail (error, GRAFT_ERROR_FORMAT,
                  _ ("It has complex numbers or more than 4 channels. Save it as an .npy file instead."));
      return NULL;
    }
  if ((tensor = graft_tensor_new (dtypes[format], 3, shape, error)) == NULL)
    return NULL;
  g_free (vips.error_buffer_copy ());
  pixels = vips.image_write_to_memory (image, &size);
  /* In libvips 8.14 the error of one thread can lose a race, and then shows only in the log. */
  log = vips.error_buffer_copy ();
  if (pixels == NULL || *log != '\0' || size != graft_tensor_byte_size (tensor))
    {
      fail_decoding (log, error);
      return NULL;
    }
  memcpy (tensor->data, pixels, size);
  return g_steal_pointer (&tensor);
}

GraftTensor *
graft_image_decode (GBytes *bytes, gboolean upright, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&G_LOCK_NAME (vips));
  g_autoptr (GObject) image = NULL;
  g_autofree char *log = NULL;

  if (!open_library (error))
    return NULL;
  g_free (vips.error_buffer_copy ());
  if ((image = open_image (bytes, upright)) != NULL)
    return read_pixels (image, error);
  log = vips.error_buffer_copy ();
  fail_decoding (log, error);
  return NULL;
}
