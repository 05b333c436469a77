/* ImageDecoder. It gives the pixels as they are stored, whatever orientation the file states. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "tensor/convert.h"
#include "tensor/image/pixels.h"

#include <math.h>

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

static gboolean
image_decoder_kernel (GraftOpContext *ctx)
{
  const GraftTensor *file = graft_op_tensor (ctx, 0);
  g_autoptr (GBytes) bytes = g_bytes_new (file->data, file->count);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) stored = graft_image_decode (bytes, FALSE, &error);
  g_autoptr (GraftTensor) image = NULL;
  GraftTensor *out;
  double factor;
  int format;

  if (!graft_read_choice (ctx, "pixel_format", pixel_formats, &format))
    return FALSE;
  if (stored == NULL)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED, _ ("The image cannot be decoded: %s"),
                                error->message);
  image = graft_image_convert_channels (stored, format == GREY ? 1 : 3, format == BGR, &ctx->error);
  if (image == NULL || image->dtype == GRAFT_DTYPE_UINT8)
    return graft_op_set_tensor (ctx, 0, g_steal_pointer (&image));
  factor = G_MAXUINT8 / graft_image_get_white (image->dtype);
  out = graft_op_output_shaped (ctx, 0, image->rank, image->shape);
  for (gint64 i = 0; out != NULL && i < out->count; i++)
    graft_tensor_set_double (out, i, rint (graft_tensor_get_double (image, i) * factor));
  return out != NULL;
}

static const GraftOp ops[] = {
  { "ImageDecoder", image_decoder_rule, image_decoder_kernel, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_image_decoder_family, "", ops);
