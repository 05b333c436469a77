/* DFT and STFT. A last axis of 1 holds real numbers, and one of 2 complex numbers. */
#include "ops/families.h"
#include "ops/operands.h"
#include "ops/signal/fft.h"

static double complex
read_number (const GraftTensor *tensor, gint64 width, gint64 index)
{
  double parts[2] = { 0 };

  graft_tensor_read_doubles (tensor, index * width, width, parts);
  return parts[0] + I * parts[1];
}

static void
write_number (GraftTensor *tensor, gint64 index, double complex value)
{
  gint64 width = tensor->shape[tensor->rank - 1];

  graft_tensor_write_doubles (tensor, index * width, width, (double[]){ creal (value), cimag (value) });
}

static gboolean
check_width (GraftOpContext *ctx, GraftDim width, gboolean must_be_real)
{
  if (!graft_dim_is_int (width) || width.value == 1 || (width.value == 2 && !must_be_real))
    return TRUE;
  if (width.value == 2)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("Only a real signal has a one-sided spectrum. Set “onesided” to 0."));
  return graft_op_fail_input (
      ctx, 0, GRAFT_ERROR_SHAPE,
      _ ("The last axis must be 1 for real or 2 for complex numbers, but it is %lld."),
      (long long) width.value);
}

static gboolean
check_positive (GraftOpContext *ctx, guint index, GraftDim size)
{
  if (graft_dim_is_int (size) && size.value < 1)
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE, _ ("“%s” comes to %lld, but it must be at least 1."),
                          graft_op_input_name (ctx, index), (long long) size.value);
  return graft_op_require_single (ctx, index);
}

static GraftDim
count_bins (GraftDim length, gboolean one_sided)
{
  return one_sided ? graft_dim_add (graft_dim_floor_div (length, graft_dim_int (2)), graft_dim_int (1))
                   : length;
}

typedef struct
{
  gboolean inverse, one_sided;
  int axis; /* -1 if unknown */
  GraftDim length;
} Transform;

static gboolean
read_transform (GraftOpContext *ctx, Transform *transform)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim axis =
      graft_op_single_dim (ctx, 2, graft_dim_int (graft_op_int (ctx, "axis", ctx->opset < 20 ? 1 : -2)));
  GraftDim length;

  *transform =
      (Transform){ graft_op_int (ctx, "inverse", 0) != 0, graft_op_int (ctx, "onesided", 0) != 0, -1 };
  if (input->rank < 0 || !graft_dim_is_int (axis))
    return TRUE;
  if (!graft_op_resolve_axis (ctx, axis.value, input->rank, &transform->axis))
    return FALSE;
  if (transform->axis == input->rank - 1)
    return graft_op_fail (ctx, GRAFT_ERROR_SHAPE,
                          _ ("The last axis holds the parts of each number. Transform another axis."));

  length = input->dims[transform->axis];
  if (transform->inverse && transform->one_sided)
    length = graft_dim_mul (graft_dim_sub (length, graft_dim_int (1)), graft_dim_int (2));
  transform->length = graft_op_single_dim (ctx, 1, length);
  return check_positive (ctx, 1, transform->length);
}

static gboolean
shape_dft (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK];
  Transform transform;
  gboolean halved;

  if (!graft_op_require_rank (ctx, 0, 2, GRAFT_MAX_RANK) || !graft_op_require_single (ctx, 2)
      || !read_transform (ctx, &transform))
    return FALSE;
  if (transform.axis < 0)
    return graft_op_set_shape (ctx, 0, input->dtype, input->rank, NULL);

  halved = transform.one_sided && !transform.inverse;
  memcpy (dims, input->dims, input->rank * sizeof *dims);
  dims[transform.axis] = count_bins (transform.length, halved);
  dims[input->rank - 1] = graft_dim_int (transform.one_sided && transform.inverse ? 1 : 2);
  return check_width (ctx, input->dims[input->rank - 1], halved)
         && graft_op_set_shape (ctx, 0, input->dtype, input->rank, dims);
}

static gboolean
run_dft (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  gint64 width = input->shape[input->rank - 1];
  GraftTensor *output = graft_op_output (ctx, 0);
  g_autoptr (GraftFft) fft = NULL;
  GraftAxisSplit split;
  Transform transform;
  gint64 length, n_bins, inner;

  if (output == NULL || !read_transform (ctx, &transform)
      || (fft = graft_fft_new (transform.length.value, &ctx->error)) == NULL)
    return FALSE;
  split = graft_split_at_axis (input, transform.axis);
  length = transform.length.value;
  n_bins = output->shape[transform.axis];
  inner = split.inner / width;

  for (gint64 line = 0; line < split.outer * inner && graft_op_keep_going (ctx); line++)
    {
      double complex *values = graft_fft_get_values (fft);
      gint64 from = line / inner * split.length * inner + line % inner;
      gint64 to = line / inner * n_bins * inner + line % inner;

      for (gint64 i = 0; i < length; i++)
        if (transform.inverse && transform.one_sided && i > length / 2)
          values[i] = conj (values[length - i]);
        else
          values[i] = i < split.length ? read_number (input, width, from + i * inner) : 0;
      graft_fft_run (fft, transform.inverse);
      for (gint64 i = 0; i < n_bins; i++)
        write_number (output, to + i * inner, values[i]);
    }
  return ctx->error == NULL;
}

static GraftDim
read_frame_length (const GraftOpContext *ctx)
{
  return graft_op_single_dim (ctx, 3,
                              graft_op_input (ctx, 2) != NULL ? graft_op_input_dim (ctx, 2, 0)
                                                              : graft_op_input_dim (ctx, 0, 1));
}

static gboolean
shape_stft (GraftOpContext *ctx)
{
  gboolean one_sided = graft_op_int (ctx, "onesided", 1) != 0;
  GraftDim step = graft_op_single_dim (ctx, 1, graft_dim_unknown ());
  GraftDim length = read_frame_length (ctx);
  GraftDim samples = graft_op_input_dim (ctx, 0, 1);
  const GraftDim dims[] = {
    graft_op_input_dim (ctx, 0, 0),
    graft_dim_add (graft_dim_floor_div (graft_dim_sub (samples, length), step), graft_dim_int (1)),
    count_bins (length, one_sided),
    graft_dim_int (2),
  };

  /* PyTorch leaves out the last axis of a real signal. */
  if (!graft_op_require_rank (ctx, 0, 2, 3) || !graft_op_require_rank (ctx, 2, 1, 1)
      || !check_positive (ctx, 1, step) || !check_positive (ctx, 3, length)
      || !check_width (ctx, graft_op_input_dim (ctx, 0, 2), one_sided))
    return FALSE;
  if (graft_dim_equal (graft_op_input_dim (ctx, 2, 0), length) == GRAFT_NO)
    return graft_op_fail_input (ctx, 2, GRAFT_ERROR_SHAPE,
                                _ ("The window's length differs from “frame_length”. Make them equal."));
  if (graft_dim_less (samples, length) == GRAFT_YES)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("The signal is shorter than one frame. Pad it."));
  return graft_op_set_shape (ctx, 0, graft_op_input (ctx, 0)->dtype, G_N_ELEMENTS (dims), dims);
}

static gboolean
run_stft (GraftOpContext *ctx)
{
  const GraftTensor *signal = graft_op_tensor (ctx, 0);
  const GraftTensor *window = graft_op_tensor (ctx, 2);
  gint64 step = graft_tensor_get_int (graft_op_tensor (ctx, 1), 0);
  gint64 length = read_frame_length (ctx).value;
  gint64 width = signal->rank == 3 ? signal->shape[2] : 1;
  GraftTensor *output = graft_op_output (ctx, 0);
  g_autoptr (GraftFft) fft = output != NULL ? graft_fft_new (length, &ctx->error) : NULL;

  if (fft == NULL)
    return FALSE;
  for (gint64 frame = 0; frame < output->shape[0] * output->shape[1] && graft_op_keep_going (ctx); frame++)
    {
      double complex *values = graft_fft_get_values (fft);
      gint64 from = frame / output->shape[1] * signal->shape[1] + frame % output->shape[1] * step;

      for (gint64 i = 0; i < length; i++)
        values[i] = read_number (signal, width, from + i)
                    * (window != NULL ? graft_tensor_get_double (window, i) : 1);
      graft_fft_run (fft, FALSE);
      for (gint64 i = 0; i < output->shape[2]; i++)
        write_number (output, frame * output->shape[2] + i, values[i]);
    }
  return ctx->error == NULL;
}

static const GraftOp ops[] = {
  { "DFT", shape_dft, run_dft, .axes = GRAFT_AXES_ALONG_AXIS,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SIZES }, { GRAFT_INPUT_AXES }) },
  { "STFT", shape_stft, run_stft, .axes = GRAFT_AXES_LEADING,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_COUNT }, [3] = { GRAFT_INPUT_COUNT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_spectrum_ops, "", ops);
