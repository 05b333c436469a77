#include "compare/quantizers.h"

#include "model/stored.h"
#include "ops/copy.h"
#include "ops/op.h"
#include "run/order.h"
#include "run/results-reader.h"
#include "tensor/convert.h"
#include "tensor/instruction-set.h"

#include <math.h>

/* Sound 8-bit quantisers give 25 to 45 dB. A part of a tensor may well be coarser than the whole. */
#define RUINED_DB 12
#define RUINED_PART_DB 3
#define MAX_SAMPLES 32768
#define LANES 8
#define BLOCK (32 * LANES)
/* How far a value is followed through nodes that only move its elements. */
#define MAX_MOVES 4
#define RELU6_TOP 6

/* The numbers that a quantised tensor can stand for. */
typedef struct
{
  GraftTensor *scale, *zero; /* the latter is nullable */
  gint64 axis;
} Grid;

static void
grid_clear (Grid *grid)
{
  g_clear_pointer (&grid->scale, graft_tensor_unref);
  g_clear_pointer (&grid->zero, graft_tensor_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grid, grid_clear)

static GraftAxesClass
get_axes (const GraftNode *node)
{
  const GraftOp *op = node != NULL ? graft_op_for_node (node) : NULL;

  return op != NULL ? op->axes : GRAFT_AXES_UNSET;
}

static GraftInputRole
get_role (const GraftNode *node, guint input)
{
  return graft_op_get_input_trait (graft_op_for_node (node), input)->role;
}

gboolean
graft_node_quantizes (const GraftNode *node)
{
  return get_axes (node) == GRAFT_AXES_QUANTIZE
         && graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_STEPS);
}

gboolean
graft_node_dequantizes (const GraftNode *node)
{
  return get_axes (node) == GRAFT_AXES_QUANTIZE && !graft_node_quantizes (node);
}

gboolean
graft_node_is_integer_layer (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && get_role (node, i) == GRAFT_INPUT_SCALE)
      return op->axes != GRAFT_AXES_QUANTIZE;
  return graft_op_find_input (op, GRAFT_INPUT_WEIGHTS) >= 0
         && graft_op_find_input (op, GRAFT_INPUT_ZERO_POINT) >= 0;
}

gboolean
graft_node_is_quantized (const GraftNode *node)
{
  const GraftValue *result = graft_node_get_output (node, 0);

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && graft_node_dequantizes (node->inputs[i]->producer))
      return TRUE;
  for (guint i = 0; result != NULL && i < result->n_uses; i++)
    if (result->uses[i].index == 0 && graft_node_quantizes (result->uses[i].node))
      return TRUE;
  return get_axes (node) == GRAFT_AXES_QUANTIZE || get_axes (node) == GRAFT_AXES_DYNAMIC_QUANTIZE
         || graft_node_is_integer_layer (node);
}

gboolean
graft_model_is_quantized (const GraftModel *model)
{
  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      const GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL && (get_axes (node) == GRAFT_AXES_QUANTIZE || graft_node_is_integer_layer (node)))
        return TRUE;
    }
  return FALSE;
}

/* Grids */

/* Reads the scale and the zero point that follow input @index. */
static gboolean
grid_init (Grid *grid, const GraftNode *node, guint index)
{
  grid_clear (grid);
  if (get_role (node, index + 1) != GRAFT_INPUT_SCALE || graft_node_get_int (node, "block_size", 0) != 0)
    return FALSE;
  *grid = (Grid){ graft_value_load_stored (graft_node_get_input (node, index + 1)),
                  graft_value_load_stored (graft_node_get_input (node, index + 2)),
                  graft_node_get_int (node, "axis", 1) };
  if (grid->scale == NULL || grid->scale->count == 0)
    return FALSE;
  return grid->zero != NULL ? grid->zero->count == grid->scale->count
                            : graft_node_get_input (node, index + 2) == NULL;
}

static gboolean
find_grid (Grid *grid, const GraftValue *value, int moves)
{
  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftUse *use = &value->uses[i];
      const GraftValue *moved = graft_node_get_output (use->node, 0);

      if (!graft_node_quantizes (use->node) && grid_init (grid, use->node, use->index))
        return TRUE;
      if (moves > 0 && moved != NULL && get_role (use->node, use->index) == GRAFT_INPUT_MOVED
          && find_grid (grid, moved, moves - 1) && grid->scale->count == 1)
        return TRUE;
    }
  return FALSE;
}

/* Returns: how many elements in a row of @tensor share a scale; 0 if the grid does not fit it */
static gint64
get_run_length (const Grid *grid, const GraftTensor *tensor)
{
  gint64 axis = grid->axis < 0 ? grid->axis + tensor->rank : grid->axis;

  if (grid->scale->count == 1)
    return MAX (tensor->count, 1);
  if (axis < 0 || axis >= tensor->rank || tensor->shape[axis] != grid->scale->count)
    return 0;
  return graft_span_count (tensor, (int) axis + 1, tensor->rank);
}

static void
get_step (const Grid *grid, gint64 run, double *scale, double *zero)
{
  *scale = graft_tensor_get_double (grid->scale, run % grid->scale->count);
  *zero = grid->zero != NULL ? graft_tensor_get_double (grid->zero, run % grid->scale->count) : 0;
}

static GraftInfo *
rescale (const GraftValue *value, const GraftTensor *from, GraftDType dtype)
{
  g_auto (Grid) grid = { 0 };
  gint64 length = find_grid (&grid, value, MAX_MOVES) ? get_run_length (&grid, from) : 0;
  g_autoptr (GraftTensor) to = length > 0 ? graft_tensor_new (dtype, from->rank, from->shape, NULL) : NULL;
  double least = 0, most = 0, scale, zero, block[512];

  if (to == NULL)
    return NULL;
  if (graft_dtype_is_integer (dtype))
    graft_dtype_get_range (dtype, &least, &most);
  for (gint64 start = 0, count; start < from->count; start += count)
    {
      count = MIN ((gint64) G_N_ELEMENTS (block), length - start % length);
      get_step (&grid, start / length, &scale, &zero);
      graft_tensor_read_doubles (from, start, count, block);
      for (gint64 i = 0; i < count; i++)
        block[i] = least == most ? (block[i] - zero) * scale
                                 : fmin (most, fmax (least, rint (block[i] / scale) + zero));
      graft_tensor_write_doubles (to, start, count, block);
    }
  return graft_info_new_for_tensor (to);
}

GraftInfo *
graft_value_dequantize (const GraftValue *value, const GraftInfo *data)
{
  gboolean may_be_quantized = graft_dtype_is_integer (data->dtype)
                              || (graft_dtype_is_float (data->dtype) && graft_dtype_bits (data->dtype) <= 8);

  return data->tensor != NULL && may_be_quantized ? rescale (value, data->tensor, GRAFT_DTYPE_FLOAT32) : NULL;
}

GraftInfo *
graft_value_quantize (const GraftValue *value, const GraftInfo *floats, GraftDType dtype)
{
  return floats->tensor != NULL && graft_dtype_is_integer (dtype) ? rescale (value, floats->tensor, dtype)
                                                                  : NULL;
}

/* Faults */

static GraftDType
get_code_dtype (const GraftNode *quantizer, const Grid *grid)
{
  return grid->zero != NULL
             ? grid->zero->dtype
             : graft_dtype_from_code (graft_node_get_int (quantizer, "output_dtype", GRAFT_DTYPE_UINT8));
}

void
graft_quantizer_get_activation (const GraftNode *quantizer, double *least, double *most)
{
  g_auto (Grid) grid = { 0 };
  double lowest, highest, step, zero;

  *least = -INFINITY;
  *most = INFINITY;
  if (!grid_init (&grid, quantizer, 0) || !graft_dtype_is_integer (get_code_dtype (quantizer, &grid)))
    return;
  graft_dtype_get_range (get_code_dtype (quantizer, &grid), &lowest, &highest);
  for (gint64 i = 0; i < grid.scale->count; i++)
    {
      get_step (&grid, i, &step, &zero);
      if (zero != lowest)
        return;
    }
  *least = 0;
  get_step (&grid, 0, &step, &zero);
  if (grid.scale->count == 1 && fabs ((highest - zero) * step - RELU6_TOP) < 1e-3)
    *most = RELU6_TOP;
}

/* What one scale does to a number, and what an activation was meant to do before it. */
typedef struct
{
  double step, least, most, meant_least, meant_most;
} Range;

/* Sums of squares, and the largest error. */
typedef struct
{
  double power, rounded, clipped, worst;
} Noise;

/* @values: at most BLOCK, which are overwritten. Those that are not finite do not count. */
GRAFT_VECTORIZED (Noise, measure_noise, (Range range, double *values, gint64 count), (range, values, count))
{
  double power[LANES] = { 0 }, rounded[LANES] = { 0 }, clipped[LANES] = { 0 }, worst[LANES] = { 0 };
  double errors[BLOCK] = { 0 };
  Noise noise = { 0 };

  for (gint64 i = 0; i < count; i++)
    {
      double x = CLAMP (values[i], range.meant_least, range.meant_most),
             near = rint (x / range.step) * range.step;
      double raised = MAX (near, range.least), held = MIN (raised, range.most);
      gboolean counts = fabs (values[i]) <= G_MAXDOUBLE;

      errors[i] = counts ? fabs (x - held) : 0;
      values[i] = counts ? x : 0;
    }
  for (gint64 at = 0; at < count; at += LANES)
    GRAFT_FOR_EACH_LANE (j, LANES)
      {
        double error = errors[at + j], beyond = error > range.step ? error : 0;

        power[j] += values[at + j] * values[at + j];
        clipped[j] += beyond * beyond;
        rounded[j] += (error - beyond) * (error - beyond);
        worst[j] = MAX (error, worst[j]);
      }
  for (int j = 0; j < LANES; j++)
    noise = (Noise){ noise.power + power[j], noise.rounded + rounded[j], noise.clipped + clipped[j],
                     MAX (noise.worst, worst[j]) };
  return noise;
}

static gboolean
examine (const GraftNode *quantizer, const GraftTensor *tensor, GraftQuantizerFault *fault)
{
  g_auto (Grid) grid = { 0 };
  gint64 length = grid_init (&grid, quantizer, 0) && !(fault->is_part && grid.scale->count > 1)
                      ? get_run_length (&grid, tensor)
                      : 0;
  gint64 stride = (tensor->count / MAX_SAMPLES) | 1;
  GraftDType dtype = get_code_dtype (quantizer, &grid);
  double lowest, highest, zero, power = 0, rounded = 0, clipped = 0, worst = 0, values[BLOCK] = { 0 };
  Range range;
  Noise noise;

  if (length == 0 || !graft_dtype_is_integer (dtype))
    return FALSE;
  graft_dtype_get_range (dtype, &lowest, &highest);
  graft_quantizer_get_activation (quantizer, &range.meant_least, &range.meant_most);
  for (gint64 at = 0, count; at < tensor->count; at += count * stride)
    {
      count = MIN (BLOCK, (length - at % length - 1) / stride + 1);
      get_step (&grid, at / length, &range.step, &zero);
      range.least = (lowest - zero) * range.step;
      range.most = (highest - zero) * range.step;
      for (gint64 i = 0; i < count; i++)
        values[i] = tensor->dtype == GRAFT_DTYPE_FLOAT32 ? ((const float *) tensor->data)[at + i * stride]
                                                         : graft_tensor_get_double (tensor, at + i * stride);
      for (gint64 i = count; i % LANES != 0; i++)
        values[i] = 0;
      noise = measure_noise (range, values, count);
      power += noise.power;
      rounded += noise.rounded;
      clipped += noise.clipped;
      if (noise.worst > worst)
        {
          worst = noise.worst;
          fault->least = range.least;
          fault->most = range.most;
          fault->step = range.step;
        }
    }
  fault->kind = clipped > rounded ? GRAFT_QUANTIZER_CLIPS : GRAFT_QUANTIZER_SWALLOWS;
  fault->sqnr_db = 10 * log10 (power / (clipped + rounded));
  return worst > 0 && fault->sqnr_db < (fault->is_part ? RUINED_PART_DB : RUINED_DB);
}

double
graft_quantizer_measure (const GraftNode *quantizer, const GraftInfo *input)
{
  GraftQuantizerFault fault = { .sqnr_db = NAN };

  if (input->tensor != NULL)
    examine (quantizer, input->tensor, &fault);
  return fault.sqnr_db;
}

/* A fault of the whole input says more than one of a part. */
static void
add_fault (GArray *faults, const GraftQuantizerFault *fault)
{
  for (guint i = 0; i < faults->len; i++)
    {
      GraftQuantizerFault *earlier = &g_array_index (faults, GraftQuantizerFault, i);

      if (earlier->node != fault->node)
        continue;
      if (earlier->is_part && !fault->is_part)
        *earlier = *fault;
      return;
    }
  g_array_append_vals (faults, fault, 1);
}

/* Appends the quantisers of @value, or with @moves left of what it is moved into. */
static void
collect_quantizers (const GraftValue *value, int moves, GPtrArray *quantizers)
{
  for (guint i = 0; value != NULL && i < value->n_uses; i++)
    {
      const GraftUse *use = &value->uses[i];
      GraftAxesClass axes = get_axes (use->node);

      if (use->index == 0 && graft_node_quantizes (use->node))
        g_ptr_array_add (quantizers, use->node);
      else if (moves > 0
               && (graft_node_is (use->node, "Concat")
                   || (moves < MAX_MOVES && use->index == 0
                       && (axes == GRAFT_AXES_RESHAPE || axes == GRAFT_AXES_TRANSPOSE))))
        collect_quantizers (graft_node_get_output (use->node, 0), moves - 1, quantizers);
    }
}

void
graft_quantizers_examine (const GraftValue *value, const GraftInfo *data, GArray *faults)
{
  g_autoptr (GPtrArray) quantizers = NULL;

  if (data->tensor == NULL || !graft_dtype_is_float (data->dtype))
    return;
  quantizers = g_ptr_array_new ();
  collect_quantizers (value, MAX_MOVES, quantizers);
  for (guint i = 0; i < quantizers->len; i++)
    {
      const GraftNode *quantizer = quantizers->pdata[i];
      GraftQuantizerFault fault = { .node = quantizer->id, value->id, quantizer->inputs[0] != value };

      if (examine (quantizer, data->tensor, &fault))
        {
          GraftStats stats = graft_tensor_get_stats (data->tensor);
          double least, most;

          graft_quantizer_get_activation (quantizer, &least, &most);
          fault.min = MAX (stats.min, least);
          fault.max = MIN (stats.max, most);
          add_fault (faults, &fault);
        }
    }
}

static int
compare_faults (gconstpointer a, gconstpointer b)
{
  double first = ((const GraftQuantizerFault *) a)->sqnr_db,
         second = ((const GraftQuantizerFault *) b)->sqnr_db;

  return (first > second) - (first < second);
}

void
graft_quantizer_faults_sort (GArray *faults)
{
  g_array_sort (faults, compare_faults);
}

gboolean
graft_quantizers_examine_results (const GraftResults *results, gsize budget, GArray *faults,
                                  const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (results);
  g_autoptr (GPtrArray) all = graft_model_list_inputs (model), values = g_ptr_array_new (),
                        quantizers = g_ptr_array_new ();
  g_autoptr (GraftResultsReader) reader = graft_results_reader_new (results, values, budget);

  g_ptr_array_extend_and_steal (all, graft_model_list_computed (model));
  for (guint i = 0; i < all->len; i++)
    {
      g_ptr_array_set_size (quantizers, 0);
      collect_quantizers (all->pdata[i], MAX_MOVES, quantizers);
      if (quantizers->len > 0
          && graft_results_get_summary (results, ((GraftValue *) all->pdata[i])->id) != NULL)
        g_ptr_array_add (values, all->pdata[i]);
    }
  for (guint i = 0; i < values->len; i++)
    {
      g_autoptr (GraftInfo) data = graft_results_reader_get (reader, values->pdata[i], job, error);

      if (data == NULL)
        return FALSE;
      graft_quantizers_examine (values->pdata[i], data, faults);
    }
  graft_quantizer_faults_sort (faults);
  return TRUE;
}

char *
graft_quantizer_fault_to_string (const GraftQuantizerFault *fault, const GraftModel *model)
{
  const char *node = graft_node_get_label (graft_model_get_node (model, fault->node));
  const char *name = graft_model_get_value (model, fault->value)->name;
  g_autofree char *input =
      g_strdup_printf (fault->is_part ? _ ("the part “%s” of its input") : _ ("its input “%s”"), name);

  if (fault->kind == GRAFT_QUANTIZER_CLIPS)
    return g_strdup_printf (
        _ ("The quantiser “%s” clips %s, which runs from %.3g to %.3g, to between %.3g and %.3g."), node,
        input, fault->min, fault->max, fault->least, fault->most);
  return g_strdup_printf (
      _ ("The quantiser “%s” swallows %s, which runs from %.3g to %.3g, with a step of %.3g."), node, input,
      fault->min, fault->max, fault->step);
}
