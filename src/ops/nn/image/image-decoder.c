/* ImageDecoder, for the formats that gdk-pixbuf reads. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

enum
{
  RGB,
  BGR,
  GREY,
};

static const char *const pixel_formats[] = { "RGB", "BGR", "Grayscale", NULL };

static gboolean
image_decoder_rule (GraftOpContext *ctx)
{
  GraftDim height = graft_op_fresh_dim (ctx), width = graft_op_fresh_dim (ctx);
  int format;

  return graft_read_choice (ctx, "pixel_format", pixel_formats, &format)
         && graft_op_require_rank (ctx, 0, 1, 1)
         && graft_op_set_shape (ctx, 0, GRAFT_DTYPE_UINT8,
                                GRAFT_DIMS (height, width, graft_dim_int (format == GREY ? 1 : 3)));
}

/* Grey is ITU-R BT.601's luma, in 16-bit fixed point. */
static void
convert_pixel (const guint8 *rgb, int format, guint8 *out)
{
  if (format == GREY)
    *out = (guint8) ((rgb[0] * 19595 + rgb[1] * 38470 + rgb[2] * 7471 + 0x8000) >> 16);
  else
    for (int i = 0; i < 3; i++)
      out[i] = rgb[format == BGR ? 2 - i : i];
}

static gboolean
image_decoder_kernel (GraftOpContext *ctx)
{
  const GraftTensor *bytes = graft_op_tensor (ctx, 0);
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (bytes->data, bytes->count, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkPixbuf) image = gdk_pixbuf_new_from_stream (stream, ctx->cancellable, &error);
  GraftTensor *out;
  int format;

  if (!graft_op_keep_going (ctx) || !graft_read_choice (ctx, "pixel_format", pixel_formats, &format))
    return FALSE;
  if (image == NULL)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED, _ ("The image cannot be decoded: %s"),
                                error->message);
  out = graft_op_output_shaped (
      ctx, 0, 3,
      (gint64[]){ gdk_pixbuf_get_height (image), gdk_pixbuf_get_width (image), format == GREY ? 1 : 3 });
  for (gint64 y = 0; out != NULL && y < out->shape[0]; y++)
    {
      const guint8 *row = gdk_pixbuf_read_pixels (image) + y * gdk_pixbuf_get_rowstride (image);
      int step = gdk_pixbuf_get_n_channels (image);

      for (gint64 x = 0; x < out->shape[1]; x++)
        convert_pixel (row + x * step, format,
                       (guint8 *) out->data + (y * out->shape[1] + x) * out->shape[2]);
    }
  return out != NULL;
}

static const GraftOp ops[] = {
  { "ImageDecoder", image_decoder_rule, image_decoder_kernel, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_image_decoder_family, "", ops);
