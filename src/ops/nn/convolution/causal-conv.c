/* CausalConvWithState: each channel convolved with its own past, which a state carries from run to run. */
#include "ops/cost.h"
#include "ops/nn/activation.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/workspace.h"

enum
{
  SIGNAL,
  WEIGHTS,
  BIAS,
  PAST,
};

typedef struct
{
  gboolean channels_last;
  int time_axis, activation;
  gint64 dilation;

  gint64 channels, length, taps, history;
  const float *signal, *weights, *bias, *past;
  float *out, *present, *scratch;
} Conv;

static gboolean
read_settings (GraftOpContext *ctx, Conv *conv)
{
  static const char *const activations[] = { "none", "silu", "swish", NULL };

  *conv = (Conv){ .channels_last = graft_op_int (ctx, "channels_last", 0) != 0 };
  conv->time_axis = conv->channels_last ? 1 : 2;
  return graft_require_default (ctx, "ndim", 1) && graft_require_default (ctx, "state_window", 0)
         && graft_require_default (ctx, "state_length", 0)
         && graft_require_default (ctx, "state_channels_last", -1)
         && graft_require_default (ctx, "state_update_capacity", 0)
         && graft_require_default (ctx, "input_channels", 0)
         && graft_require_default (ctx, "input_channel_offset", 0)
         && graft_read_setting (ctx, "dilation", 1, 1, &conv->dilation)
         && graft_read_choice (ctx, "activation", activations, &conv->activation);
}

static gboolean
causal_conv_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK], any = graft_dim_unknown (), one = graft_dim_int (1),
                                 weights[] = { any, one, any };
  int rank = graft_op_input_dims (ctx, SIGNAL, dims);
  Conv conv;

  if (!read_settings (ctx, &conv)
      || !graft_op_require_rank (ctx, SIGNAL, 3, conv.channels_last ? GRAFT_MAX_RANK : 3))
    return FALSE;
  if (rank >= 0)
    weights[0] = conv.channels_last ? graft_dim_product (dims + 2, rank - 2) : dims[1];
  if (!graft_expect_shape (ctx, WEIGHTS, 3, weights) || !graft_expect_shape (ctx, BIAS, 1, weights))
    return FALSE;
  dims[conv.time_axis] = graft_dim_mul (graft_dim_sub (weights[2], one), graft_dim_int (conv.dilation));
  return (rank < 0 || graft_expect_batched_shape (ctx, PAST, 0, rank, dims))
         && graft_op_shape_like_input (ctx)
         && graft_op_set_shape (ctx, 1, graft_op_input_dtype (ctx, SIGNAL), rank, dims);
}

/* Where @time of a line is in a tensor whose lines have @length. A line is one channel of one sample. */
static gint64
locate (const Conv *conv, gint64 line, gint64 length, gint64 time)
{
  if (conv->channels_last)
    return (line / conv->channels * length + time) * conv->channels + line % conv->channels;
  return line * length + time;
}

static void
convolve_lines (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Conv *conv = data;
  float *joined = conv->scratch + worker * (conv->history + conv->length);

  for (gint64 line = start; line < end; line++)
    {
      const float *weights = conv->weights + line % conv->channels * conv->taps;

      for (gint64 time = 0; time < conv->history; time++)
        joined[time] = conv->past != NULL ? conv->past[locate (conv, line, conv->history, time)] : 0;
      for (gint64 time = 0; time < conv->length; time++)
        {
          float sum = conv->bias != NULL ? conv->bias[line % conv->channels] : 0;

          joined[conv->history + time] = conv->signal[locate (conv, line, conv->length, time)];
          for (gint64 tap = 0; tap < conv->taps; tap++)
            sum += weights[tap] * joined[time + tap * conv->dilation];
          conv->out[locate (conv, line, conv->length, time)] = sum;
        }
      for (gint64 time = 0; time < conv->history; time++)
        conv->present[locate (conv, line, conv->history, time)] = joined[conv->length + time];
    }
}

static gboolean
causal_conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *signal = graft_op_tensor (ctx, SIGNAL), *weights = graft_op_tensor (ctx, WEIGHTS);
  Conv conv;

  if (!read_settings (ctx, &conv))
    return FALSE;
  conv.channels = weights->shape[0];
  conv.taps = weights->shape[2];
  conv.length = signal->shape[conv.time_axis];
  conv.signal = graft_workspace_input (&work, SIGNAL, GRAFT_DTYPE_FLOAT32);
  conv.weights = graft_workspace_input (&work, WEIGHTS, GRAFT_DTYPE_FLOAT32);
  conv.bias = graft_workspace_input (&work, BIAS, GRAFT_DTYPE_FLOAT32);
  conv.past = graft_workspace_input (&work, PAST, GRAFT_DTYPE_FLOAT32);
  conv.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  conv.present = graft_workspace_output (&work, 1, GRAFT_DTYPE_FLOAT32);
  if (conv.present == NULL)
    return FALSE;
  conv.history = work.outputs[1]->shape[conv.time_axis];
  conv.scratch = graft_workspace_per_thread (&work, GRAFT_DTYPE_FLOAT32, conv.history + conv.length);
  if (graft_workspace_for (&work, signal->shape[0] * conv.channels,
                           (double) conv.length * conv.taps + conv.history, convolve_lines, &conv)
      && conv.activation != 0)
    graft_activation_apply (&graft_silu, GRAFT_DTYPE_FLOAT32, conv.out, signal->count);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "CausalConvWithState", causal_conv_rule, causal_conv_kernel, .axes = GRAFT_AXES_LEADING,
    .cost = &graft_conv_cost,
    GRAFT_INPUTS ([WEIGHTS] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_CACHE, .per_sample = TRUE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_causal_conv_family, "", ops);
GRAFT_DEFINE_OP_FAMILY (graft_microsoft_causal_conv_family, GRAFT_MICROSOFT_DOMAIN, ops);
