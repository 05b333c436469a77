/* How large the numbers get, and how far a plan's results are from those in float32. */
#include "compare/agreement.h"
#include "run/random.h"
#include "run/session.h"
#include "tensor/convert.h"
#include "tensor/stats.h"
#include "transform/compose/compose.h"
#include "transform/precision/plan.h"

#include <math.h>

#define CHUNK_ELEMENTS (1 << 20)
/* Stands for NaN, infinity or another shape, and can still be squared and added. */
#define RUINED 1e3
#define MAX_CHANNELS 4
#define MAX_SHARE_FOR_PIXELS 0.05

/* Past a decision or a random draw, two runs may rightly differ altogether. So what a decision reads is
 * compared, and then replaced with the reference's, as the proof does. */
typedef struct
{
  GHashTable *feeds, *outputs, *pins;
} Sample;

struct _GraftYardstick
{
  GArray *samples;
};

typedef struct
{
  GraftPrecisionPlan *plan;
  Sample *sample;
  double error;
} Watch;

static void
note_peak (GraftRange *range, const GraftTensor *tensor)
{
  GraftStats stats = graft_tensor_get_stats (tensor);

  if (stats.n_finite > 0)
    range->peak = (float) MIN (MAX (range->peak, MAX (-stats.min, stats.max)), G_MAXFLOAT);
}

static gboolean
scan_weight (GraftRange *range, const GraftWeight *weight, const GraftJob *job, GError **error)
{
  gint64 count = graft_info_count (graft_weight_get_info (weight)).value;

  for (gint64 start = 0; start < count; start += CHUNK_ELEMENTS)
    {
      g_autoptr (GraftTensor) part =
          graft_weight_load_part (weight, start, MIN (CHUNK_ELEMENTS, count - start), error);

      if (part == NULL || !graft_job_check (job, error))
        return FALSE;
      note_peak (range, part);
    }
  return TRUE;
}

gboolean
graft_precision_measure_constants (GraftPrecisionPlan *plan, const GraftJob *job, GError **error)
{
  GraftId limit = graft_model_value_id_limit (plan->model);

  for (GraftId id = 1; id < limit; id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);
      const GraftAttr *fill = value != NULL && graft_node_is (value->producer, "ConstantOfShape")
                                  ? graft_node_find_attr (value->producer, "value")
                                  : NULL;
      g_autoptr (GraftWeight) weight = NULL;

      if (!graft_precision_converts (plan, value))
        continue;
      weight = fill != NULL ? graft_attr_dup_weight (fill) : graft_value_dup_constant (value);
      if (weight != NULL && graft_weight_get_byte_size (weight) > CHUNK_ELEMENTS)
        graft_job_report (job, (double) id / limit, _ ("Measuring the weights"));
      if (weight != NULL && !scan_weight (&plan->ranges[id], weight, job, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_divisor (const GraftValue *value)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (graft_op_get_input_trait (graft_op_for_node (value->uses[i].node), value->uses[i].index)->role
        == GRAFT_INPUT_POSITIVE)
      return TRUE;
  return FALSE;
}

static gboolean
is_pinned (const GraftPrecisionPlan *plan, const GraftValue *value)
{
  for (guint i = 0; value->producer != NULL && !graft_value_is_stored (value) && i < value->n_uses; i++)
    if (graft_precision_decides (plan, value->uses[i].node)
        && plan->sites[value->uses[i].node->id].released == GRAFT_NARROW)
      return !graft_value_is_output (value)
             || graft_shapes_get (plan->shapes, value)->dtype == GRAFT_DTYPE_FLOAT32;
  return value->producer != NULL && graft_node_is_random (value->producer);
}

static gboolean
note_range (const GraftValue *seen, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  GraftPrecisionPlan *plan = ((Watch *) user_data)->plan;
  const GraftValue *value = graft_model_get_value (plan->model, seen->id);
  GraftRange *range = &plan->ranges[value != NULL ? value->id : 0];

  if (!graft_precision_converts (plan, value) || data->tensor == NULL)
    return TRUE;
  note_peak (range, data->tensor);
  for (gint64 i = is_divisor (value) ? data->tensor->count : 0; i-- > 0;)
    {
      float size = fabsf ((float) graft_tensor_get_double (data->tensor, i));

      if (size > 0 && (range->least == 0 || size < range->least))
        range->least = size;
    }
  return TRUE;
}

static gboolean
watch_reference (const GraftValue *seen, GraftInfo *data, gpointer user_data)
{
  Watch *watch = user_data;
  const GraftValue *value = graft_model_get_value (watch->plan->model, seen->id);

  if (graft_precision_converts (watch->plan, value) && is_pinned (watch->plan, value))
    g_hash_table_insert (watch->sample->pins, g_strdup (value->name), graft_info_ref (data));
  return note_range (seen, data, NULL, user_data);
}

static void
sample_clear (gpointer data)
{
  Sample *sample = data;

  g_hash_table_unref (sample->feeds);
  g_hash_table_unref (sample->outputs);
  g_hash_table_unref (sample->pins);
}

/* Returns: whether the model ran to its end. What it computed until then counts either way. */
static gboolean
run_reference (GraftPrecisionPlan *plan, const GraftModel *reference, Sample *sample, const GraftJob *job)
{
  Watch watch = { plan, sample };
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (plan->model);
  g_autoptr (GraftRun) run = graft_proof_run (
      reference,
      (GraftRunRequest){ sample->feeds, NULL, watch_reference, &watch, .watch_inside = note_range },
      &(GraftJob){ graft_job_get_cancellable (job) }, NULL);

  for (guint i = 0; i < inputs->len; i++)
    if (g_hash_table_contains (sample->feeds, ((GraftValue *) inputs->pdata[i])->name))
      note_range (inputs->pdata[i],
                  g_hash_table_lookup (sample->feeds, ((GraftValue *) inputs->pdata[i])->name), NULL, &watch);
  if (run == NULL || !graft_run_check (run, NULL, NULL))
    return FALSE;

  graft_run_collect_outputs (run, reference, sample->outputs);
  return graft_model_find_inner_random (reference) == NULL;
}

GraftYardstick *
graft_precision_measure (GraftPrecisionPlan *plan, const GraftModel *reference, const GPtrArray *samples,
                         const GraftJob *job, GError **error)
{
  g_autoptr (GraftYardstick) self = g_new (GraftYardstick, 1);

  self->samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  g_array_set_clear_func (self->samples, sample_clear);
  for (guint i = 0; i < samples->len; i++)
    {
      Sample sample = { g_hash_table_ref (samples->pdata[i]), graft_feeds_new (), graft_feeds_new () };

      graft_job_report (job, (double) i / samples->len, _ ("Measuring how large the numbers get"));
      if (run_reference (plan, reference, &sample, job))
        g_array_append_val (self->samples, sample);
      else
        sample_clear (&sample);
    }
  return graft_job_check (job, error) ? g_steal_pointer (&self) : NULL;
}

/* Returns: (transfer full) (nullable): @data as pixels, if it may be a batch of pictures */
static GraftInfo *
dup_as_pixels (const GraftInfo *data)
{
  const GraftTensor *from = data->tensor;
  g_autoptr (GraftTensor) pixels = NULL;

  if (from == NULL || !graft_dtype_is_float (from->dtype) || from->rank != 4
      || MIN (from->shape[1], from->shape[3]) > MAX_CHANNELS
      || (pixels = graft_tensor_new (from->dtype, from->rank, from->shape, NULL)) == NULL)
    return NULL;
  for (gint64 i = 0; i < from->count; i++)
    graft_tensor_set_double (pixels, i, CLAMP (round (128 + 80 * graft_tensor_get_double (from, i)), 0, 255));
  return graft_info_new_for_tensor (pixels);
}

/* @calm: the ranges without pixels */
static gboolean
is_cheap_to_hold (const GraftPrecisionPlan *plan, const GraftRange *calm)
{
  double limit = graft_precision_get_limit (plan), n_weights = 0, n_wide = 0;

  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];
      gboolean overflows = FALSE;

      for (guint k = 0; k < node->n_inputs + node->n_outputs; k++)
        {
          const GraftValue *value = k < node->n_inputs ? node->inputs[k] : node->outputs[k - node->n_inputs];

          if (value == NULL || plan->ranges[value->id].peak <= limit || calm[value->id].peak > limit)
            continue;
          if (graft_value_is_output (value))
            return FALSE;
          overflows = TRUE;
        }
      n_weights += graft_precision_count_weights (plan, node);
      n_wide += overflows ? graft_precision_count_weights (plan, node) : 0;
    }
  return n_wide <= MAX_SHARE_FOR_PIXELS * n_weights;
}

void
graft_precision_measure_pixels (GraftPrecisionPlan *plan, const GraftModel *reference, GHashTable *feeds,
                                const GraftJob *job)
{
  gsize size = graft_model_value_id_limit (plan->model) * sizeof (GraftRange);
  g_autofree GraftRange *calm = g_memdup2 (plan->ranges, size);
  Sample sample = { graft_feeds_new (), graft_feeds_new (), graft_feeds_new () };
  gboolean has_pictures = FALSE;
  GHashTableIter iter;
  gpointer name, data;

  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &data);)
    {
      const GraftValue *input = graft_graph_find_local (plan->model->graph, name);
      /* A cache of keys has few heads where a picture has its channels, but there is no convolution behind
       * it. */
      GraftInfo *pixels =
          input != NULL && graft_input_follow_to_convolution (input) >= 0 ? dup_as_pixels (data) : NULL;

      has_pictures |= pixels != NULL;
      g_hash_table_insert (sample.feeds, g_strdup (name), pixels != NULL ? pixels : graft_info_ref (data));
    }
  if (has_pictures && (!run_reference (plan, reference, &sample, job) || !is_cheap_to_hold (plan, calm)))
    memcpy (plan->ranges, calm, size);
  sample_clear (&sample);
}

void
graft_yardstick_free (GraftYardstick *yardstick)
{
  g_array_unref (yardstick->samples);
  g_free (yardstick);
}

guint
graft_yardstick_count (const GraftYardstick *yardstick)
{
  return yardstick->samples->len;
}

static void
note_error (Watch *watch, const GraftInfo *got, const GraftInfo *want)
{
  GraftDifference difference = graft_compare (got, want, 0);
  double error = difference.max_error == 0 ? 0 : pow (10, -difference.sqnr_db / 20);

  watch->error = MAX (watch->error, error < RUINED ? error : RUINED);
}

static gboolean
watch_trial (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  Watch *watch = user_data;
  const GraftInfo *pin = g_hash_table_lookup (watch->sample->pins, value->name);

  if (pin != NULL && !graft_node_is_random (value->producer))
    note_error (watch, data, pin);
  return TRUE;
}

double
graft_yardstick_measure (const GraftYardstick *yardstick, const GraftPrecisionPlan *plan, guint index,
                         const GraftJob *job, GError **error)
{
  Watch watch = { NULL, &g_array_index (yardstick->samples, Sample, index) };
  gboolean has_pins = g_hash_table_size (watch.sample->pins) > 0;
  g_autoptr (GraftModel) model = graft_model_copy (plan->model);
  g_autoptr (GraftRun) run = NULL;
  GraftPrecisionPlan trial = *plan;

  trial.changes_inputs = trial.changes_outputs = FALSE;
  trial.keeps_casts = TRUE;
  if (!graft_precision_apply (&trial, model, NULL, error))
    return -1;
  graft_model_freeze (model);
  run = graft_proof_run (model,
                         (GraftRunRequest){ watch.sample->feeds, NULL, has_pins ? watch_trial : NULL, &watch,
                                            has_pins ? watch.sample->pins : NULL },
                         &(GraftJob){ graft_job_get_cancellable (job) }, error);
  if (run == NULL)
    return -1;
  if (!graft_run_check (run, NULL, NULL))
    return RUINED;

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftValue *output = graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value;

      note_error (&watch, graft_run_get (run, output),
                  g_hash_table_lookup (watch.sample->outputs, output->name));
    }
  return watch.error;
}
