#include "inputs/image.h"

#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/stats.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>
#include <string.h>

#define MAX_SIDE 16384

/* Which axis is which; -1 for channels that have none. */
typedef struct
{
  int channels, height, width;
} Axes;

static gboolean
is_channel_count (GraftDim dim)
{
  return graft_dim_is (dim, 1) || graft_dim_is (dim, 3) || graft_dim_is (dim, 4);
}

static gint64
size_or (GraftDim dim, gint64 fallback)
{
  return graft_dim_is_int (dim) && dim.value >= 0 ? dim.value : fallback;
}

static gboolean
find_axes (const GraftInfo *type, GraftChannelPlace place, Axes *axes)
{
  int rank = type->rank;
  gboolean first, last;

  if (type->kind != GRAFT_KIND_TENSOR || rank < 2
      || !(graft_dtype_is_float (type->dtype) || graft_dtype_is_integer (type->dtype)))
    return FALSE;
  if (rank == 2)
    {
      *axes = (Axes){ -1, 0, 1 };
      return TRUE;
    }
  first = is_channel_count (type->dims[rank - 3]);
  last = is_channel_count (type->dims[rank - 1]);
  if (place == GRAFT_CHANNELS_DETECT)
    place = last && (!first || (rank == 3 && graft_dim_is (type->dims[0], 1))) ? GRAFT_CHANNELS_LAST
                                                                               : GRAFT_CHANNELS_FIRST;
  *axes = place == GRAFT_CHANNELS_LAST ? (Axes){ rank - 1, rank - 3, rank - 2 }
                                       : (Axes){ rank - 3, rank - 2, rank - 1 };
  return is_channel_count (graft_dim_int (size_or (type->dims[axes->channels], 3)));
}

static gboolean
parse_factor (const char *text, double *factor)
{
  char *end;

  *factor = g_ascii_strtod (text, &end);
  if (end != text && *end == '/')
    *factor /= g_ascii_strtod (end + 1, &end);
  return end != text && *end == '\0' && isfinite (*factor);
}

gboolean
graft_parse_factors (const char *text, guint count, double *factors, GError **error)
{
  g_auto (GStrv) items = graft_split_list (text, NULL);
  guint n_items = items != NULL ? g_strv_length (items) : 0;
  gboolean read = n_items == 1 || n_items == count;

  for (guint i = 0; read && i < count; i++)
    read = parse_factor (items[i % n_items], &factors[i]);
  return read
         || graft_fail (error, GRAFT_ERROR_SYNTAX,
                        count == 1 ? _ ("“%s” is not a number or a fraction such as 1/255")
                                   : _ ("“%s” is not one number, or three apart by commas"),
                        text);
}

static GdkPixbuf *
resize (GdkPixbuf *picture, int width, int height, gboolean crop)
{
  int own_width = gdk_pixbuf_get_width (picture), own_height = gdk_pixbuf_get_height (picture);
  g_autoptr (GdkPixbuf) middle = NULL;

  if (crop)
    {
      double zoom = MAX ((double) width / own_width, (double) height / own_height);
      int kept_width = CLAMP ((int) lround (width / zoom), 1, own_width);
      int kept_height = CLAMP ((int) lround (height / zoom), 1, own_height);

      middle = gdk_pixbuf_new_subpixbuf (picture, (own_width - kept_width) / 2,
                                         (own_height - kept_height) / 2, kept_width, kept_height);
    }
  return gdk_pixbuf_scale_simple (crop ? middle : picture, width, height, GDK_INTERP_BILINEAR);
}

static double
read_channel (const guint8 *pixel, gboolean has_alpha, gint64 channel, gint64 n_channels, gboolean bgr)
{
  if (n_channels == 1)
    return round (0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
  if (channel == 3)
    return has_alpha ? pixel[3] : 255;
  return pixel[bgr ? 2 - channel : channel];
}

static void
fill_tensor (GraftTensor *tensor, const Axes *axes, GdkPixbuf *picture, const GraftImageOptions *options)
{
  gboolean is_float = graft_dtype_is_float (tensor->dtype), has_alpha = gdk_pixbuf_get_has_alpha (picture);
  double scale = options->scale != 0 ? options->scale : is_float ? 1 / 255.0 : 1;
  gint64 height = tensor->shape[axes->height], width = tensor->shape[axes->width];
  gint64 n_channels = axes->channels >= 0 ? tensor->shape[axes->channels] : 1;
  gint64 size = height * width * n_channels;
  const guint8 *pixels = gdk_pixbuf_read_pixels (picture);
  gint64 row_stride = gdk_pixbuf_get_rowstride (picture);

  for (gint64 i = 0; i < MIN (size, tensor->count); i++)
    {
      gboolean interleaved = axes->channels > axes->width;
      gint64 channel = interleaved ? i % n_channels : i / (height * width);
      gint64 place = interleaved ? i / n_channels : i % (height * width);
      const guint8 *pixel = pixels + place / width * row_stride + place % width * (3 + has_alpha);
      double value = read_channel (pixel, has_alpha, channel, n_channels, options->bgr) * scale;

      if (channel < 3)
        value = (value - options->mean[channel]) / options->deviation[channel];
      graft_tensor_set_double (tensor, i, is_float ? value : round (value));
    }
  for (gint64 start = size; start < tensor->count; start += size)
    graft_tensor_copy_elements (tensor, start, tensor, 0, size);
}

static char *
summarize (const GraftTensor *tensor, const Axes *axes, gboolean bgr)
{
  GraftStats stats = graft_tensor_get_stats (tensor);
  gboolean grey = axes->channels < 0 || tensor->shape[axes->channels] == 1;
  const char *colours = bgr ? "BGR" : "RGB";

  /* Translators: the order of axes, the colours, the width and height, and the range of the numbers. */
  return g_strdup_printf (_ ("%s, %s, %d × %d, from %.3g to %.3g"),
                          axes->channels > axes->width ? "NHWC" : "NCHW", grey ? _ ("grey") : colours,
                          (int) tensor->shape[axes->width], (int) tensor->shape[axes->height], stats.min,
                          stats.max);
}

/* gdk-pixbuf tells formats apart through the MIME database, which a bare container lacks. */
static GdkPixbuf *
read_by_extension (const char *path)
{
  const char *dot = strrchr (path, '.');
  g_autofree char *extension = g_ascii_strdown (dot != NULL ? dot + 1 : "", -1), *bytes = NULL;
  g_autoptr (GdkPixbufLoader) loader =
      gdk_pixbuf_loader_new_with_type (g_str_equal (extension, "jpg") ? "jpeg" : extension, NULL);
  gboolean written;
  gsize size;

  if (loader == NULL)
    return NULL;
  written = g_file_get_contents (path, &bytes, &size, NULL)
            && gdk_pixbuf_loader_write (loader, (guchar *) bytes, size, NULL);
  if (!gdk_pixbuf_loader_close (loader, NULL) || !written || gdk_pixbuf_loader_get_pixbuf (loader) == NULL)
    return NULL;
  return g_object_ref (gdk_pixbuf_loader_get_pixbuf (loader));
}

static GdkPixbuf *
read_upright (const char *path, GError **error)
{
  g_autoptr (GError) reason = NULL;
  g_autoptr (GdkPixbuf) stored = gdk_pixbuf_new_from_file (path, &reason);

  if (g_error_matches (reason, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE))
    stored = read_by_extension (path);
  if (stored != NULL)
    return gdk_pixbuf_apply_embedded_orientation (stored);
  graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” is not an .npy, .npz or .pb file, or a readable image: %s"),
              path, reason->message);
  return NULL;
}

static gboolean
check_request (const GraftInfo *type, const GraftImageOptions *options, Axes *axes, GError **error)
{
  g_autofree char *text = graft_info_to_string (type);

  if (!find_axes (type, options->channels, axes))
    return graft_fail (error, GRAFT_ERROR_SHAPE,
                       _ ("An image needs a height, a width and 1, 3 or 4 channels, but the input takes %s"),
                       text);
  if (options->deviation[0] == 0 || options->deviation[1] == 0 || options->deviation[2] == 0)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("An image cannot be divided by a deviation of 0"));
  return TRUE;
}

GraftTensor *
graft_image_load (const char *path, const GraftInfo *type, const GraftImageOptions *options, char **summary,
                  GError **error)
{
  g_autoptr (GdkPixbuf) picture = read_upright (path, error);
  g_autoptr (GdkPixbuf) resized = NULL;
  gint64 shape[GRAFT_MAX_RANK], height, width;
  GraftTensor *tensor;
  Axes axes = { 0 };

  if (picture == NULL || !check_request (type, options, &axes, error))
    return NULL;
  for (int axis = 0; axis < type->rank; axis++)
    shape[axis] = size_or (type->dims[axis], axis == axes.channels ? 3 : 1);
  height = shape[axes.height] = size_or (type->dims[axes.height], gdk_pixbuf_get_height (picture));
  width = shape[axes.width] = size_or (type->dims[axes.width], gdk_pixbuf_get_width (picture));
  if (height > 0 && height <= MAX_SIDE && width > 0 && width <= MAX_SIDE)
    resized = resize (picture, (int) width, (int) height, options->crop);
  if (resized == NULL)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("An image must be 1 to %d pixels high and wide"), MAX_SIDE);
      return NULL;
    }

  tensor = graft_tensor_new (type->dtype, type->rank, shape, error);
  if (tensor == NULL)
    return NULL;
  fill_tensor (tensor, &axes, resized, options);
  *summary = summarize (tensor, &axes, options->bgr);
  return tensor;
}
