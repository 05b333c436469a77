#include "inputs/image.h"

#include "base/file/input-file.h"
#include "inputs/image-fit.h"
#include "tensor/convert.h"
#include "tensor/image/pixels.h"
#include "tensor/literal.h"
#include "tensor/stats.h"

#include <math.h>
#include <string.h>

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

/* Scaling */

static gboolean
fail_range (const GraftTensor *tensor, const GraftTensor *image, double value, GError **error)
{
  const char *advice = _ ("Change the scale, the mean or the deviation.");

  if (image->dtype == GRAFT_DTYPE_UINT16)
    advice = _ ("The image has 16 bits; a scale of 1/257 makes them 8.");
  else if (tensor->dtype == GRAFT_DTYPE_INT8)
    advice = _ ("A mean of 128 moves 8-bit pixels into that range.");
  return graft_fail (error, GRAFT_ERROR_TYPE, _ ("A pixel comes to %g, which the input’s %s cannot hold. %s"),
                     value, graft_dtype_name (tensor->dtype), advice);
}

static gboolean
fill_tensor (GraftTensor *tensor, const Axes *axes, const GraftTensor *image,
             const GraftImageOptions *options, GError **error)
{
  gboolean is_float = graft_dtype_is_float (tensor->dtype), interleaved = axes->channels > axes->width;
  double scale = options->scale != 0 ? options->scale
                 : is_float          ? 1 / graft_image_get_white (image->dtype)
                                     : 1;
  gint64 n_channels = image->shape[2], n_pixels = image->count / n_channels;

  for (gint64 i = 0; i < MIN (image->count, tensor->count); i++)
    {
      gint64 channel = i % n_channels, place = interleaved ? i : channel * n_pixels + i / n_channels;
      double value = graft_tensor_get_double (image, i) * scale, held;

      if (channel < 3)
        value = (value - options->mean[channel]) / options->deviation[channel];
      value = is_float ? value : round (value);
      graft_tensor_set_double (tensor, place, value);
      held = graft_tensor_get_double (tensor, place);
      if (is_float ? isfinite (value) && !isfinite (held) : held != value)
        return fail_range (tensor, image, value, error);
    }
  for (gint64 start = image->count; start < tensor->count; start += image->count)
    graft_tensor_copy_elements (tensor, start, tensor, 0, image->count);
  return TRUE;
}

static char *
describe_stored (const GraftTensor *stored)
{
  /* Translators: an image's width, height and depth */
  return g_strdup_printf (_ ("%d × %d, %u bits"), (int) stored->shape[1], (int) stored->shape[0],
                          graft_dtype_bits (stored->dtype));
}

static char *
summarize (const GraftTensor *tensor, const Axes *axes, const GraftTensor *stored,
           const GraftImageOptions *options)
{
  GraftStats stats = graft_tensor_get_stats (tensor);
  gint64 height = tensor->shape[axes->height], width = tensor->shape[axes->width];
  gboolean grey = axes->channels < 0 || tensor->shape[axes->channels] == 1;
  const char *colours = options->bgr ? "BGR" : "RGB";
  g_autofree char *original = describe_stored (stored);
  GString *text = g_string_new (NULL);

  /* Translators: the order of axes, the colours, the width and height, and the range of the numbers. */
  g_string_printf (text, _ ("%s, %s, %d × %d, from %.3g to %.3g"),
                   axes->channels > axes->width ? "NHWC" : "NCHW", grey ? _ ("grey") : colours, (int) width,
                   (int) height, stats.min, stats.max);
  if (height != stored->shape[0] || width != stored->shape[1] || options->fit == GRAFT_FIT_IMAGENET)
    /* Translators: such as "640 × 480, 8 bits", then such as "Pillow’s bilinear" */
    g_string_append_printf (text, _ (" (the file has %s, and was resized by %s method)"), original,
                            graft_image_name_resizer (options));
  else if (stored->dtype != GRAFT_DTYPE_UINT8)
    g_string_append_printf (text, _ (" (the file has %s)"), original);
  return g_string_free (text, FALSE);
}

/* Loading */

static GraftTensor *
read_image (const char *path, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);
  g_autoptr (GraftTensor) encoded =
      file != NULL ? graft_tensor_new (GRAFT_DTYPE_UINT8, 1, (gint64[]){ (gint64) file->size }, error) : NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *name = g_filename_display_name (path);
  GraftTensor *image;

  if (encoded == NULL || !graft_input_file_read (file, 0, file->size, encoded->data, error))
    return NULL;
  bytes = g_bytes_new_static (encoded->data, file->size);
  image = graft_image_decode (bytes, TRUE, error);
  if (image == NULL)
    g_prefix_error (error, _ ("Cannot read “%s” as an image. "), name);
  return image;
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
  g_autoptr (GraftTensor) stored = read_image (path, error), fitted = NULL, tensor = NULL;
  gint64 shape[GRAFT_MAX_RANK];
  Axes axes = { 0 };

  if (stored == NULL || !check_request (type, options, &axes, error))
    return NULL;
  for (int axis = 0; axis < type->rank; axis++)
    shape[axis] = size_or (type->dims[axis], axis == axes.channels ? 3 : 1);
  shape[axes.height] = size_or (type->dims[axes.height], stored->shape[0]);
  shape[axes.width] = size_or (type->dims[axes.width], stored->shape[1]);
  fitted = graft_image_fit (stored, shape[axes.height], shape[axes.width],
                            axes.channels >= 0 ? (int) shape[axes.channels] : 1, options, error);
  if (fitted == NULL || (tensor = graft_tensor_new (type->dtype, type->rank, shape, error)) == NULL
      || !fill_tensor (tensor, &axes, fitted, options, error))
    return NULL;
  *summary = summarize (tensor, &axes, stored, options);
  return g_steal_pointer (&tensor);
}

/* A depth map or a scan uses little of its range, so deeper images are shown from their least to their most.
 */
static GraftTensor *
make_visible (const GraftTensor *image, GError **error)
{
  GraftStats stats = graft_tensor_get_stats (image);
  GraftTensor *shown;

  if (image->dtype == GRAFT_DTYPE_UINT8)
    return graft_tensor_ref (image);
  shown = graft_tensor_new (GRAFT_DTYPE_UINT8, 3, image->shape, error);
  for (gint64 i = 0; shown != NULL && i < image->count; i++)
    graft_tensor_set_double (
        shown, i,
        fmin (fmax (255 * (graft_tensor_get_double (image, i) - stats.min) / (stats.max - stats.min), 0),
              255));
  return shown;
}

GraftTensor *
graft_image_load_thumbnail (const char *path, const GraftInfo *type, const GraftImageOptions *options,
                            int side, char **summary, GError **error)
{
  const GraftImageOptions smooth = { .fit = options->fit, .resizer = GRAFT_RESIZER_PILLOW };
  g_autoptr (GraftTensor) stored = read_image (path, error), coloured = NULL, visible = NULL;
  gint64 height, width, longest;
  Axes axes = { 0 };

  if (stored == NULL || !check_request (type, options, &axes, error)
      || (coloured = graft_image_convert_channels (stored, 3, FALSE, error)) == NULL
      || (visible = make_visible (coloured, error)) == NULL)
    return NULL;
  height = CLAMP (size_or (type->dims[axes.height], stored->shape[0]), 1, GRAFT_MAX_IMAGE_SIDE);
  width = CLAMP (size_or (type->dims[axes.width], stored->shape[1]), 1, GRAFT_MAX_IMAGE_SIDE);
  longest = MAX (height, width);
  *summary = describe_stored (stored);
  return graft_image_fit (visible, MAX (height * side / longest, 1), MAX (width * side / longest, 1), 3,
                          &smooth, error);
}
