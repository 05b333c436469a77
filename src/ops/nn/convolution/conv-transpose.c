/* ConvTranspose and Col2Im, which spread each position of a window back over an image. */
#include "ops/cost.h"
#include "ops/nn/convolution/padding.h"
#include "ops/nn/families.h"
#include "ops/nn/product.h"

/* The patches that a transposed convolution holds at one time, in elements. */
#define PATCH_BUDGET (1 << 20)

/* Patches are laid out as [plane][tap][position]. */
typedef struct
{
  GraftDType dtype;
  GraftPadding padding;
  gint64 taps, positions, pixels;
  const gint64 *tap_offsets, *position_offsets;
  gpointer scratch;

  gconstpointer patches;
  gconstpointer bias; /* nullable */
  gpointer out;
} Spreader;

static gboolean
spreader_init (GraftWorkspace *work, const GraftWindow *window, GraftDType dtype, Spreader *spreader)
{
  *spreader = (Spreader){ dtype, .taps = graft_window_count_taps (window),
                          .positions = graft_window_count_positions (window),
                          .pixels = graft_window_count_pixels (window) };
  if (!graft_padding_init (work, window, 1, &spreader->padding))
    return FALSE;
  spreader->tap_offsets = graft_padding_list_taps (work, &spreader->padding, 1);
  spreader->position_offsets = graft_padding_list_positions (work, &spreader->padding);
  spreader->scratch = graft_workspace_per_thread (work, dtype, spreader->padding.size);
  return spreader->scratch != NULL;
}

#define SPREAD(Type, spreader, patch, image)                                                                 \
  for (gint64 t = 0; t < (spreader)->taps; t++)                                                              \
    for (gint64 p = 0, count = (spreader)->positions; p < count; p++)                                        \
  ((Type *) (image))[(spreader)->tap_offsets[t] + (spreader)->position_offsets[p]] +=                        \
      ((const Type *) (patch))[t * count + p]

static void
spread_planes (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Spreader *spreader = data;
  GraftDType dtype = spreader->dtype;
  gpointer image = graft_element_at (dtype, spreader->scratch, worker * spreader->padding.size);

  for (gint64 plane = start; plane < end; plane++)
    {
      gconstpointer patch =
          graft_element_at (dtype, spreader->patches, plane * spreader->taps * spreader->positions);
      double bias = spreader->bias != NULL ? graft_real_get (dtype, spreader->bias, plane) : 0;

      for (gint64 i = 0; i < spreader->padding.size; i++)
        graft_real_set (dtype, image, i, bias);
      if (dtype == GRAFT_DTYPE_FLOAT32)
        SPREAD (float, spreader, patch, image);
      else if (dtype == GRAFT_DTYPE_FLOAT64)
        SPREAD (double, spreader, patch, image);
      else
        SPREAD (guint64, spreader, patch, image);
      graft_padding_remove (&spreader->padding, dtype, image,
                            graft_element_at (dtype, spreader->out, plane * spreader->pixels));
    }
}

static gboolean
spread (GraftWorkspace *work, Spreader *spreader, gint64 planes)
{
  return graft_workspace_for (work, planes,
                              (double) spreader->taps * spreader->positions + spreader->padding.size,
                              spread_planes, spreader);
}

/* ConvTranspose */

static gboolean
conv_transpose_rule (GraftOpContext *ctx)
{
  GraftDim channels = graft_op_input_dim (ctx, 0, 1), dims[GRAFT_MAX_RANK], filters;
  int rank = graft_op_input_dims (ctx, 1, dims);
  GraftWindow window;
  gint64 groups;

  if (!graft_read_setting (ctx, "group", 1, 1, &groups) || !graft_window_read_transposed (ctx, 1, &window))
    return FALSE;
  dims[0] = channels;
  filters = graft_dim_mul (graft_op_input_dim (ctx, 1, 1), graft_dim_int (groups));
  return graft_expect_shape (ctx, 1, rank, dims) && graft_expect_multiple (ctx, 1, dims[0], groups)
         && graft_expect_shape (ctx, 2, 1, &filters)
         && graft_window_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), &window,
                                    graft_op_input_dim (ctx, 0, 0), filters);
}

static gboolean
conv_transpose_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftDType dtype = graft_real_dtype (ctx);
  const gint64 *shape = graft_op_tensor (ctx, 1)->shape;
  gint64 groups = graft_op_int (ctx, "group", 1), channels = shape[0] / groups, filters = shape[1], chunk;
  gconstpointer in = graft_workspace_input (&work, 0, dtype),
                weights = graft_workspace_input (&work, 1, dtype);
  gconstpointer bias = graft_workspace_input (&work, 2, dtype);
  gpointer out = graft_workspace_output (&work, 0, dtype), patches;
  GraftWindow window;
  Spreader s;

  if (out == NULL || work.outputs[0]->count == 0 || !graft_window_read_transposed (ctx, 1, &window)
      || !spreader_init (&work, &window, dtype, &s))
    return graft_workspace_finish (&work);
  chunk = CLAMP (PATCH_BUDGET / s.taps / MAX (s.positions, 1), MIN (filters, 8), filters);
  s.patches = patches = graft_workspace_alloc (&work, dtype, chunk * s.taps, s.positions);

  for (gint64 slice = 0; slice < graft_op_tensor (ctx, 0)->shape[0] * groups; slice++)
    for (gint64 first = 0, group = slice % groups; first < filters; first += chunk)
      {
        gint64 count = MIN (chunk, filters - first);
        GraftProduct product = graft_product (count * s.taps, channels, s.positions,
                                              (GraftMatrix){ weights, 1, filters * s.taps },
                                              (GraftMatrix){ in, s.positions, 1 }, patches);

        graft_product_advance (&product, dtype, (group * channels * filters + first) * s.taps,
                               slice * channels * s.positions, 0);
        s.bias = graft_element_at (dtype, bias, group * filters + first);
        s.out = graft_element_at (dtype, out, (slice * filters + first) * s.pixels);
        if (!graft_multiply (&work, dtype, &product) || !spread (&work, &s, count))
          return FALSE;
      }
  return graft_workspace_finish (&work);
}

/* Col2Im */

static gboolean
read_columns_window (GraftOpContext *ctx, GraftOpList *image, GraftWindow *window)
{
  GraftOpList block;

  if (!graft_op_read_list (ctx, NULL, 1, image) || !graft_op_read_list (ctx, NULL, 2, &block))
    return FALSE;
  if (image->count < 0 || block.count < 0)
    return graft_window_read_for (ctx, -1, NULL, NULL, window);
  if (image->count != block.count || block.count < 1 || block.count > GRAFT_MAX_RANK - 2)
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_SHAPE,
                                _ ("image_shape and block_shape must have the same length, from 1 to %d"),
                                GRAFT_MAX_RANK - 2);
  return graft_window_read_for (ctx, block.count, image->dims, block.dims, window);
}

static gboolean
col2im_rule (GraftOpContext *ctx)
{
  GraftDim any = graft_dim_unknown (), dims[] = { any, any, any }, taps = any;
  GraftOpList image;
  GraftWindow window;

  if (!read_columns_window (ctx, &image, &window))
    return FALSE;
  if (window.n_axes > 0)
    {
      dims[2] = graft_dim_product (window.result, window.n_axes);
      taps = graft_dim_product (window.kernel, window.n_axes);
      if (image.constant && graft_dim_is_unknown (dims[2]) && graft_op_tensor (ctx, 2) != NULL)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_LIMIT, _ ("The image would not fit in memory"));
    }
  for (int i = 0; i < window.n_axes; i++)
    window.result[i] = graft_dim_is_unknown (image.dims[i]) ? graft_op_fresh_dim (ctx) : image.dims[i];
  return graft_expect_shape (ctx, 0, 3, dims) && graft_expect_multiple (ctx, 0, dims[1], MAX (taps.value, 1))
         && graft_window_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), &window, dims[0],
                                    graft_dim_floor_div (dims[1], taps));
}

static gboolean
col2im_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftDType given = graft_op_input_dtype (ctx, 0), dtype = graft_product_dtype (given);
  GraftOpList image;
  GraftWindow window;
  Spreader spreader;
  gpointer out;

  if (!graft_dtype_is_float (given) && !graft_dtype_is_integer (given))
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_UNSUPPORTED, _ ("Elements of type %s cannot be added up"),
                                graft_dtype_name (given));
  out = graft_workspace_output (&work, 0, dtype);
  if (out != NULL && work.outputs[0]->count > 0 && read_columns_window (ctx, &image, &window)
      && spreader_init (&work, &window, dtype, &spreader))
    {
      spreader.patches = graft_workspace_input (&work, 0, dtype);
      spreader.out = out;
      spread (&work, &spreader, graft_span_count (work.outputs[0], 0, 2));
    }
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "ConvTranspose", conv_transpose_rule, conv_transpose_kernel, .axes = GRAFT_AXES_LEADING,
    .cost = &graft_conv_transpose_cost, GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
  { "Col2Im", col2im_rule, col2im_kernel, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SIZES }, { GRAFT_INPUT_SIZES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_conv_transpose_family, "", ops);
