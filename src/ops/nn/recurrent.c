/* RNN, GRU and LSTM. */
#include "ops/nn/recurrent.h"

#include "ops/cost.h"
#include "ops/nn/activation.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/product.h"

#include <math.h>

#define MAX_ACTIVATIONS 3

enum
{
  SEQUENCE,
  INPUT_WEIGHTS,
  STATE_WEIGHTS,
  BIASES,
  LENGTHS,
  INITIAL_HIDDEN,
  INITIAL_CELL,
  PEEPHOLES,
};

enum
{
  FORWARD,
  REVERSE,
  BOTH,
};

typedef struct _Layer Layer;

typedef struct
{
  gint64 gates;
  int n_activations;
  const char *activations[MAX_ACTIVATIONS];
  /* Turns layer->gates, which hold the input's share, into layer->next. */
  void (*step) (Layer *layer);
  gboolean quantizes; /* see graft_quantizing_lstm */
} Cell;

struct _Layer
{
  GraftWorkspace *work;
  const Cell *cell;
  GraftDType dtype;
  int direction;
  gint64 directions, steps, batch, size;
  gboolean batch_first;
  float clip;
  GraftActivation all_activations[2 * MAX_ACTIVATIONS];
  const gint32 *lengths;

  /* Of the direction being run. */
  const GraftActivation *activations;
  gconstpointer state_weights, state_bias, peepholes;

  /* With a row for each sample. */
  gpointer gates, spare;
  gpointer hidden, next, memory, next_memory;
};

static inline double
get (const Layer *layer, gconstpointer values, gint64 index)
{
  return graft_real_get (layer->dtype, values, index);
}

static inline void
set (const Layer *layer, gpointer values, gint64 index, double value)
{
  graft_real_set (layer->dtype, values, index, value);
}

static inline gpointer
at (const Layer *layer, gconstpointer values, gint64 index)
{
  return graft_element_at (layer->dtype, values, index);
}

static void
copy (const Layer *layer, gpointer to, gconstpointer from, gint64 count)
{
  memcpy (to, from, count * graft_dtype_size (layer->dtype));
}

/* Returns: @values, or for a cell that quantises, @scratch with them rounded to 256 levels of their range */
static gconstpointer
quantize (const Layer *layer, gconstpointer values, gint64 count, float *scratch)
{
  const float *in = values;
  float least = 0, most = 0, step, zero;

  if (!layer->cell->quantizes || scratch == NULL)
    return values;
  for (gint64 i = 0; i < count; i++)
    {
      least = MIN (least, in[i]);
      most = MAX (most, in[i]);
    }
  step = most > least ? (most - least) / G_MAXUINT8 : 1;
  zero = rintf (-least / step);
  for (gint64 i = 0; i < count; i++)
    scratch[i] = CLAMP (rintf (in[i] / step), -zero, G_MAXUINT8 - zero) * step;
  return scratch;
}

static void
multiply (const Layer *layer, GraftProduct *product, gconstpointer bias)
{
  /* Only float32 products have an epilogue. */
  gboolean fuses = layer->dtype == GRAFT_DTYPE_FLOAT32;

  product->epilogue.column_bias = fuses ? bias : NULL;
  if (!graft_multiply (layer->work, layer->dtype, product) || fuses || bias == NULL)
    return;
  for (gint64 row = 0; row < product->rows; row++)
    for (gint64 i = 0; i < product->columns; i++)
      ((double *) product->out)[row * product->out_step + i] += ((const double *) bias)[i];
}

static void
activate (const Layer *layer, int which, gpointer values, gint64 count)
{
  for (gint64 i = 0; layer->clip < INFINITY && i < count; i++)
    set (layer, values, i, CLAMP (get (layer, values, i), -layer->clip, layer->clip));
  graft_activation_apply (&layer->activations[which], layer->dtype, values, count);
}

/* The share of @state in @count gates from @first on: added to layer->gates, or else put in @out. */
static void
project_state (const Layer *layer, gconstpointer state, gint64 first, gint64 count, gpointer out)
{
  gint64 size = layer->size;
  GraftProduct product =
      graft_product (layer->batch, size, count * size, (GraftMatrix){ state, size, 1 },
                     (GraftMatrix){ at (layer, layer->state_weights, first * size * size), 1, size }, out);

  if (out == NULL)
    {
      product.out = at (layer, layer->gates, first * size);
      product.out_step = layer->cell->gates * size;
      product.accumulates = TRUE;
    }
  multiply (layer, &product, at (layer, layer->state_bias, first * size));
}

static void
step_rnn (Layer *layer)
{
  project_state (layer, layer->hidden, 0, 1, NULL);
  activate (layer, 0, layer->gates, layer->batch * layer->size);
  copy (layer, layer->next, layer->gates, layer->batch * layer->size);
}

static void
step_gru (Layer *layer)
{
  gboolean resets_late = graft_op_int (layer->work->ctx, "linear_before_reset", 0) != 0;
  gint64 size = layer->size;

  project_state (layer, layer->hidden, 0, 2, NULL);
  if (resets_late)
    project_state (layer, layer->hidden, 2, 1, layer->spare);
  for (gint64 row = 0; row < layer->batch * size; row += size)
    {
      gpointer update = at (layer, layer->gates, 3 * row), reset = at (layer, update, size),
               candidate = at (layer, reset, size);

      activate (layer, 0, update, 2 * size);
      for (gint64 i = 0; i < size; i++)
        if (resets_late)
          set (layer, candidate, i,
               get (layer, candidate, i) + get (layer, reset, i) * get (layer, layer->spare, row + i));
        else
          set (layer, layer->spare, row + i, get (layer, reset, i) * get (layer, layer->hidden, row + i));
    }
  if (!resets_late)
    project_state (layer, layer->spare, 2, 1, NULL);
  for (gint64 row = 0; row < layer->batch * size; row += size)
    {
      gpointer candidate = at (layer, layer->gates, 3 * row + 2 * size);

      activate (layer, 1, candidate, size);
      for (gint64 i = 0; i < size; i++)
        {
          double update = get (layer, layer->gates, 3 * row + i);

          set (layer, layer->next, row + i,
               (1 - update) * get (layer, candidate, i) + update * get (layer, layer->hidden, row + i));
        }
    }
}

enum
{
  INPUT_GATE,
  OUTPUT_GATE,
  FORGET_GATE,
  CANDIDATE,
};

/* Returns: that gate among the @gates of one sample */
static gconstpointer
open_lstm_gate (const Layer *layer, gpointer gates, gint64 which, gconstpointer memory)
{
  gint64 first = which * layer->size;
  gpointer gate = at (layer, gates, first);

  for (gint64 i = 0; layer->peepholes != NULL && i < layer->size; i++)
    set (layer, gate, i,
         get (layer, gate, i) + get (layer, layer->peepholes, first + i) * get (layer, memory, i));
  activate (layer, 0, gate, layer->size);
  return gate;
}

static void
step_lstm (Layer *layer)
{
  gboolean coupled = graft_op_int (layer->work->ctx, "input_forget", 0) != 0;
  gint64 size = layer->size;

  project_state (layer, quantize (layer, layer->hidden, layer->batch * size, layer->spare), 0, 4, NULL);
  for (gint64 row = 0; row < layer->batch * size; row += size)
    {
      gpointer gates = at (layer, layer->gates, 4 * row), candidate = at (layer, gates, CANDIDATE * size);
      gpointer memory = at (layer, layer->memory, row), next_memory = at (layer, layer->next_memory, row);
      gpointer next = at (layer, layer->next, row);
      gconstpointer input = open_lstm_gate (layer, gates, INPUT_GATE, memory);
      gconstpointer forget = open_lstm_gate (layer, gates, FORGET_GATE, memory), output;

      activate (layer, 1, candidate, size);
      for (gint64 i = 0; i < size; i++)
        {
          double kept = coupled ? 1 - get (layer, input, i) : get (layer, forget, i);

          set (layer, next_memory, i,
               kept * get (layer, memory, i) + get (layer, input, i) * get (layer, candidate, i));
        }
      output = open_lstm_gate (layer, gates, OUTPUT_GATE, next_memory);
      copy (layer, next, next_memory, size);
      graft_activation_apply (&layer->activations[2], layer->dtype, next, size);
      for (gint64 i = 0; i < size; i++)
        set (layer, next, i, get (layer, next, i) * get (layer, output, i));
    }
}

static const Cell rnn_cell = { 1, 1, { "Tanh" }, step_rnn };
static const Cell gru_cell = { 3, 2, { "Sigmoid", "Tanh" }, step_gru };
static const Cell lstm_cell = { 4, 3, { "Sigmoid", "Tanh", "Tanh" }, step_lstm };
static const Cell quantizing_cell = { 4, 3, { "Sigmoid", "Tanh", "Tanh" }, step_lstm, TRUE };

/* Each activation takes as many of the alphas and betas as it has parameters. */
static gboolean
read_activations (GraftOpContext *ctx, Layer *layer)
{
  const GraftAttr *names = graft_op_attr (ctx, "activations");
  guint n_alphas, n_betas, alpha = 0, beta = 0, needed = layer->directions * layer->cell->n_activations;
  const float *alphas = graft_op_floats (ctx, "activation_alpha", &n_alphas);
  const float *betas = graft_op_floats (ctx, "activation_beta", &n_betas);
  gboolean named = names != NULL && names->count > 0;

  if (named && names->count < needed)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute activations must have a length of %u"), needed);
  for (guint i = 0; i < needed; i++)
    {
      GraftActivation *activation = &layer->all_activations[i];
      int n_parameters;

      if (!graft_activation_find (
              ctx, named ? names->strings[i] : layer->cell->activations[i % layer->cell->n_activations],
              activation, &n_parameters))
        return FALSE;
      if (n_parameters > 0 && alpha < n_alphas)
        activation->alpha = alphas[alpha++];
      if (n_parameters > 1 && beta < n_betas)
        activation->beta = betas[beta++];
    }
  return TRUE;
}

static gboolean
read_settings (GraftOpContext *ctx, Layer *layer)
{
  static const char *const directions[] = { "forward", "reverse", "bidirectional", NULL };

  *layer = (Layer){ .cell = ctx->op->data,
                    .dtype = graft_real_dtype (ctx),
                    .batch_first = graft_op_int (ctx, "layout", 0) != 0,
                    .clip = graft_op_float (ctx, "clip", INFINITY) };
  if (!graft_read_choice (ctx, "direction", directions, &layer->direction))
    return FALSE;
  if (!(layer->clip > 0))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute clip must be above 0"));
  layer->directions = layer->direction == BOTH ? 2 : 1;
  return read_activations (ctx, layer);
}

static GraftDim
times (gint64 factor, GraftDim dim)
{
  return graft_dim_mul (graft_dim_int (factor), dim);
}

static gboolean
recurrent_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_op_input_dtype (ctx, SEQUENCE);
  GraftDim any = graft_dim_unknown (), in[] = { any, any, any }, state[3];
  GraftDim size = graft_op_input_dim (ctx, STATE_WEIGHTS, 2), directions, gates;
  gint64 stated_size;
  int batch_axis;
  Layer layer;

  if (!read_settings (ctx, &layer) || !graft_read_setting (ctx, "hidden_size", 1, 1, &stated_size)
      || !graft_expect_shape (ctx, SEQUENCE, 3, in))
    return FALSE;
  if (graft_op_attr (ctx, "hidden_size") != NULL)
    size = graft_dim_int (stated_size);
  directions = graft_dim_int (layer.directions);
  gates = times (layer.cell->gates, size);
  batch_axis = layer.batch_first ? 0 : 1;
  state[batch_axis] = in[batch_axis];
  state[1 - batch_axis] = directions;
  state[2] = size;

  return graft_expect_shape (ctx, INPUT_WEIGHTS, GRAFT_DIMS (directions, gates, in[2]))
         && graft_expect_shape (ctx, STATE_WEIGHTS, GRAFT_DIMS (directions, gates, size))
         && graft_expect_shape (ctx, BIASES, GRAFT_DIMS (directions, times (2, gates)))
         && graft_expect_shape (ctx, PEEPHOLES, GRAFT_DIMS (directions, times (3, size)))
         && graft_expect_batched_shape (ctx, LENGTHS, 0, 1, &state[batch_axis])
         && graft_expect_batched_shape (ctx, INITIAL_HIDDEN, batch_axis, 3, state)
         && graft_expect_batched_shape (ctx, INITIAL_CELL, batch_axis, 3, state)
         && (layer.batch_first
                 ? graft_op_set_shape (ctx, 0, dtype, GRAFT_DIMS (state[0], in[1], directions, size))
                 : graft_op_set_shape (ctx, 0, dtype, GRAFT_DIMS (in[0], directions, state[1], size)))
         && graft_op_set_shape (ctx, 1, dtype, 3, state) && graft_op_set_shape (ctx, 2, dtype, 3, state);
}

/* The data of all directions; whatever the node lacks is %NULL. */
typedef struct
{
  gconstpointer sequence, input_weights, state_weights, biases, peepholes, initial[2];
  gpointer outputs, final[2];
  gpointer projected; /* the input's share of the gates, at every step */
} Tensors;

static gint64
length_of (const Layer *layer, gint64 sample)
{
  return layer->lengths != NULL ? layer->lengths[sample] : layer->steps;
}

/* Returns: the time that @sample is at in step number @step, or -1 if it has ended */
static gint64
time_of (const Layer *layer, gint64 direction, gint64 sample, gint64 step)
{
  if (step >= length_of (layer, sample))
    return -1;
  return direction == 1 || layer->direction == REVERSE ? length_of (layer, sample) - 1 - step : step;
}

static gint64
state_offset (const Layer *layer, gint64 direction, gint64 sample)
{
  return (layer->batch_first ? sample * layer->directions + direction : direction * layer->batch + sample)
         * layer->size;
}

static void
start_direction (Layer *layer, const Tensors *tensors, gint64 direction)
{
  gint64 width = layer->cell->gates * layer->size,
         features = graft_op_tensor (layer->work->ctx, SEQUENCE)->shape[2];
  GraftProduct product = graft_product (
      layer->steps * layer->batch, features, width, (GraftMatrix){ tensors->sequence, features, 1 },
      (GraftMatrix){ at (layer, tensors->input_weights, direction * width * features), 1, features },
      tensors->projected);
  gpointer states[] = { layer->hidden, layer->memory };

  layer->activations = layer->all_activations + direction * layer->cell->n_activations;
  layer->state_weights = at (layer, tensors->state_weights, direction * width * layer->size);
  layer->state_bias = at (layer, tensors->biases, (2 * direction + 1) * width);
  layer->peepholes = at (layer, tensors->peepholes, direction * 3 * layer->size);
  multiply (layer, &product, at (layer, tensors->biases, 2 * direction * width));

  /* A sequence of no steps ends in zeros, as in ONNX Runtime. */
  for (int which = 0; which < 2; which++)
    for (gint64 n = 0; n < layer->batch; n++)
      for (gint64 i = 0; i < layer->size; i++)
        set (layer, states[which], n * layer->size + i,
             tensors->initial[which] != NULL && length_of (layer, n) > 0
                 ? get (layer, tensors->initial[which], state_offset (layer, direction, n) + i)
                 : 0);
}

static void
take_step (Layer *layer, const Tensors *tensors, gint64 direction, gint64 step)
{
  gint64 size = layer->size, width = layer->cell->gates * size;

  for (gint64 n = 0; n < layer->batch; n++)
    {
      gint64 time = MAX (time_of (layer, direction, n, step), 0);
      gint64 row = layer->batch_first ? n * layer->steps + time : time * layer->batch + n;

      copy (layer, at (layer, layer->gates, n * width), at (layer, tensors->projected, row * width), width);
    }
  layer->cell->step (layer);
  for (gint64 n = 0; n < layer->batch; n++)
    {
      gint64 time = time_of (layer, direction, n, step);
      gint64 row = layer->batch_first ? (n * layer->steps + time) * layer->directions + direction
                                      : (time * layer->directions + direction) * layer->batch + n;

      if (time < 0)
        continue;
      copy (layer, at (layer, layer->hidden, n * size), at (layer, layer->next, n * size), size);
      copy (layer, at (layer, layer->memory, n * size), at (layer, layer->next_memory, n * size), size);
      if (tensors->outputs != NULL)
        copy (layer, at (layer, tensors->outputs, row * size), at (layer, layer->next, n * size), size);
    }
}

static void
run_direction (Layer *layer, const Tensors *tensors, gint64 direction)
{
  gconstpointer states[] = { layer->hidden, layer->memory };

  start_direction (layer, tensors, direction);
  for (gint64 step = 0; step < layer->steps && !graft_workspace_failed (layer->work); step++)
    take_step (layer, tensors, direction, step);
  for (int which = 0; which < 2; which++)
    for (gint64 n = 0; tensors->final[which] != NULL && n < layer->batch; n++)
      copy (layer, at (layer, tensors->final[which], state_offset (layer, direction, n)),
            at (layer, states[which], n * layer->size), layer->size);
}

static gboolean
read_tensors (GraftWorkspace *work, Layer *layer, Tensors *tensors)
{
  const GraftDType real = layer->dtype;
  gint64 count = graft_op_tensor (work->ctx, SEQUENCE)->count;
  gpointer *rows[] = { &layer->spare, &layer->hidden, &layer->next, &layer->memory, &layer->next_memory };

  tensors->sequence = graft_workspace_input (work, SEQUENCE, real);
  if (layer->cell->quantizes)
    tensors->sequence =
        quantize (layer, tensors->sequence, count, graft_workspace_alloc (work, real, 1, count));
  tensors->input_weights = graft_workspace_input (work, INPUT_WEIGHTS, real);
  tensors->state_weights = graft_workspace_input (work, STATE_WEIGHTS, real);
  tensors->biases = graft_workspace_input (work, BIASES, real);
  tensors->peepholes = graft_workspace_input (work, PEEPHOLES, real);
  tensors->outputs = graft_workspace_output (work, 0, real);
  for (guint which = 0; which < 2; which++)
    {
      tensors->initial[which] = graft_workspace_input (work, INITIAL_HIDDEN + which, real);
      tensors->final[which] = graft_workspace_output (work, 1 + which, real);
    }
  tensors->projected =
      graft_workspace_alloc (work, real, layer->steps * layer->batch, layer->cell->gates * layer->size);
  layer->gates = graft_workspace_alloc (work, real, layer->batch, layer->cell->gates * layer->size);
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    *rows[i] = graft_workspace_zeros (work, real, layer->batch, layer->size);

  layer->lengths = graft_workspace_input (work, LENGTHS, GRAFT_DTYPE_INT32);
  for (gint64 n = 0; layer->lengths != NULL && n < layer->batch; n++)
    if (layer->lengths[n] < 0 || layer->lengths[n] > layer->steps)
      return graft_op_fail_input (work->ctx, LENGTHS, GRAFT_ERROR_RUNTIME,
                                  _ ("A sequence length is %d, but must be from 0 to %lld"),
                                  layer->lengths[n], (long long) layer->steps);
  if (layer->lengths != NULL && tensors->outputs != NULL)
    memset (tensors->outputs, 0, work->outputs[0]->count * graft_dtype_size (real));
  return !graft_workspace_failed (work);
}

static gboolean
recurrent_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const gint64 *shape = graft_op_tensor (ctx, SEQUENCE)->shape;
  Tensors tensors;
  Layer layer;

  if (!read_settings (ctx, &layer))
    return FALSE;
  layer.work = &work;
  layer.steps = shape[layer.batch_first ? 1 : 0];
  layer.batch = shape[layer.batch_first ? 0 : 1];
  layer.size = graft_op_tensor (ctx, STATE_WEIGHTS)->shape[2];
  if (!read_tensors (&work, &layer, &tensors))
    return FALSE;
  for (gint64 direction = 0; direction < layer.directions && layer.batch > 0 && layer.size > 0; direction++)
    run_direction (&layer, &tensors, direction);
  return graft_workspace_finish (&work);
}

const GraftOp graft_quantizing_lstm = { "LSTM", recurrent_rule, recurrent_kernel, &quantizing_cell };

static const GraftOp ops[] = {
  { "RNN", recurrent_rule, recurrent_kernel, &rnn_cell, .axes = GRAFT_AXES_RECURRENT,
    .cost = &graft_recurrent_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_LENGTH, .table = 0, .axis = 0 }, { GRAFT_INPUT_CACHE }) },
  { "GRU", recurrent_rule, recurrent_kernel, &gru_cell, .axes = GRAFT_AXES_RECURRENT,
    .cost = &graft_recurrent_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_LENGTH, .table = 0, .axis = 0 }, { GRAFT_INPUT_CACHE }) },
  { "LSTM", recurrent_rule, recurrent_kernel, &lstm_cell, .axes = GRAFT_AXES_RECURRENT,
    .cost = &graft_recurrent_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS },
                  { GRAFT_INPUT_LENGTH, .table = 0, .axis = 0 }, { GRAFT_INPUT_CACHE },
                  { GRAFT_INPUT_CACHE }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_recurrent_family, "", ops);
