/* Tells the error that a node makes from the error that it is handed.
 *
 * The model is run once more, with each result replaced by its twin from the other model as soon as it has
 * been measured. Noise here is the power of an error over the power of the signal. */
#include "compare/reference-private.h"
#include "ops/op.h"
#include "run/order.h"
#include "run/random.h"
#include "run/results-reader.h"
#include "tensor/convert.h"

#include <math.h>

/* A twin that is less alike may be the wrong one, and would mislead the nodes after it. */
#define TRUSTED_COSINE 0.9
/* A node may amplify the noise that it is handed by this much without being blamed. */
#define USUAL_GAIN 4
/* With so much noise handed to it, nothing can be said of a node. */
#define DROWNING_NOISE (1.0 / 16)
#define MAX_NOISE 1e4
#define LOSSLESS_DB 120
#define ROUNDING_ERROR 1e-6
#define TOLERATED_NOISE (GRAFT_DEFAULT_TOLERANCE * GRAFT_DEFAULT_TOLERANCE)
/* A layer on integers has no twin until a few nodes have rescaled its result. */
#define MAX_STEPS_TO_LAYER 3

typedef struct
{
  GraftReference *reference;
  GraftResultsReader *reader;
  GHashTable *overrides;
  const GraftNode *overridden;
  double *own, *left; /* by value id: the noise that its node made, and the noise that its readers get */
  const GraftJob *job;
  GError *error;
} Gauge;

typedef struct
{
  const GraftValue *twin;
  GraftInfo *want; /* owned */
  GraftDifference difference;
} Choice;

static double
get_noise (const GraftDifference *difference)
{
  return difference->max_error <= ROUNDING_ERROR && difference->sqnr_db < 40
             ? 0
             : MIN (pow (10, -difference->sqnr_db / 10), MAX_NOISE);
}

static double
get_handed_noise (const GraftNode *node, const double *noise)
{
  const GraftOp *op = graft_op_for_node (node);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  double handed = 0;

  if (op == NULL || op->axes != GRAFT_AXES_MEASURE)
    graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    handed = MAX (handed, noise[((GraftValue *) reads->pdata[i])->id]);
  return handed;
}

static double
get_own_noise (double noise, double handed)
{
  return handed < DROWNING_NOISE && noise > USUAL_GAIN * handed ? noise - handed : 0;
}

/* Measuring */

static gboolean
is_near (double a, double b, double scale)
{
  return fabs (a - b) <= 0.05 * scale;
}

/* Optimisers move a Transpose past other nodes, which then hold the right numbers in another order. */
static gboolean
is_rearranged (const GraftTensor *got, const GraftTensor *want)
{
  GraftStats own = graft_tensor_get_stats (got), other = graft_tensor_get_stats (want);

  return is_near (own.mean, other.mean, other.deviation)
         && is_near (own.deviation, other.deviation, other.deviation)
         && is_near (own.min, other.min, other.deviation) && is_near (own.max, other.max, other.deviation);
}

/* Between models that are meant to differ nothing agrees, so a wrong twin shows only by what rounding
 * cannot do. */
static gboolean
is_beyond_rounding (const GraftValue *value, const GraftValue *twin, const GraftInfo *got,
                    const GraftInfo *want, const GraftDifference *difference)
{
  const GraftOp *op = graft_op_for_node (value->producer);
  gboolean rounds =
      graft_node_is_integer_layer (value->producer) || (op != NULL && op->axes == GRAFT_AXES_QUANTIZE);

  if (got->tensor == NULL || graft_value_is_output (value) || difference->agrees)
    return FALSE;
  if (!graft_dtype_is_float (got->dtype))
    return TRUE;
  if (!rounds && !g_str_equal (value->name, twin->name) && isfinite (difference->sqnr_db)
      && difference->sqnr_db < 0)
    return TRUE;
  return difference->cosine < TRUSTED_COSINE
         && (graft_op_moves_data (op) || is_rearranged (got->tensor, want->tensor));
}

static gboolean
choose_twin (Gauge *gauge, const GraftValue *value, const GraftInfo *data, Choice *best)
{
  g_autoptr (GPtrArray) twins = g_ptr_array_new ();

  graft_reference_collect_twins (gauge->reference, value, twins);
  for (guint i = 0; i < twins->len && !(best->twin != NULL && best->difference.max_error == 0); i++)
    {
      g_autoptr (GraftInfo) want =
          graft_results_reader_get (gauge->reader, twins->pdata[i], gauge->job, &gauge->error);
      g_autoptr (GraftInfo) got = graft_info_ref (data);
      GraftDifference difference;

      if (want == NULL)
        return FALSE;
      if (!graft_twins_prepare (value, &got, twins->pdata[i], &want))
        continue;
      difference = graft_compare (got, want, gauge->reference->comparison->tolerance);
      if (!difference.comparable || (best->twin != NULL && difference.sqnr_db <= best->difference.sqnr_db))
        continue;
      if (gauge->reference->is_meant_to_differ
          && get_handed_noise (value->producer, gauge->left) < DROWNING_NOISE
          && is_beyond_rounding (value, twins->pdata[i], got, want, &difference))
        continue;
      g_clear_pointer (&best->want, graft_info_unref);
      *best = (Choice){ twins->pdata[i], g_steal_pointer (&want), difference };
    }
  return TRUE;
}

/* Its scale is made to fit, so the error is that of rounding alone. */
static double
estimate_dynamic_quantizer (const Gauge *gauge, const GraftNode *node)
{
  const GraftSummary *input = graft_results_get_summary (gauge->reference->results, node->inputs[0]->id);
  const GraftStats *stats = input != NULL ? &input->stats : NULL;
  double step = stats != NULL ? (MAX (stats->max, 0) - MIN (stats->min, 0)) / G_MAXUINT8 : 0;

  return step > 0 ? step * step / 12 / (stats->mean * stats->mean + stats->deviation * stats->deviation) : 0;
}

/* Returns: (nullable): the twin's data in the form that @value's readers take */
static GraftInfo *
make_override (Gauge *gauge, const GraftValue *value, const GraftInfo *data, const Choice *choice)
{
  g_autoptr (GraftInfo) quantized = graft_value_quantize (value, choice->want, data->dtype), again = NULL;
  g_autoptr (GraftTensor) converted = NULL;

  if (quantized != NULL && (again = graft_value_dequantize (value, quantized)) != NULL)
    {
      GraftDifference rounding = graft_compare (again, choice->want, GRAFT_DEFAULT_TOLERANCE);

      gauge->left[value->id] = get_noise (&rounding);
      gauge->own[value->id] = MAX (gauge->own[value->id], gauge->left[value->id]);
      return g_steal_pointer (&quantized);
    }
  if (data->tensor == NULL || !graft_dtype_is_float (data->dtype) || graft_dtype_bits (data->dtype) <= 8
      || !(choice->difference.cosine > TRUSTED_COSINE || graft_node_dequantizes (value->producer)))
    return NULL;

  /* A mask would not fit into narrower floats. */
  converted = graft_tensor_convert (choice->want->tensor, data->dtype, NULL);
  if (converted == NULL
      || (data->dtype != choice->want->dtype && graft_tensor_get_stats (converted).n_inf > 0))
    return NULL;
  gauge->left[value->id] = 0;
  return graft_info_new_for_tensor (converted);
}

/* For a quantiser that turns out to have no twin. */
static void
measure_quantizers (Gauge *gauge, const GraftValue *value, const GraftInfo *data)
{
  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftNode *reader = value->uses[i].node;

      if (value->uses[i].index == 0 && graft_node_quantizes (reader)
          && graft_node_get_output (reader, 0) != NULL)
        gauge->own[reader->outputs[0]->id] = fmax (0, pow (10, -graft_quantizer_measure (reader, data) / 10));
    }
}

static gboolean
measure (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  Gauge *gauge = user_data;
  const GraftNode *node = value->producer;
  const GraftOp *op = graft_op_for_node (node);
  double handed = get_handed_noise (node, gauge->left);
  Choice choice = { 0 };
  GraftInfo *override = NULL;

  if (gauge->overridden != node)
    g_hash_table_remove_all (gauge->overrides);
  gauge->overridden = node;
  gauge->left[value->id] = handed;
  if (choose_twin (gauge, value, data, &choice) && choice.twin != NULL)
    {
      gauge->reference->counterparts[value->id].twin = choice.twin;
      gauge->left[value->id] = get_noise (&choice.difference);
      gauge->own[value->id] = get_own_noise (gauge->left[value->id], handed);
      if ((override = make_override (gauge, value, data, &choice)) != NULL)
        g_hash_table_insert (gauge->overrides, g_strdup (value->name), override);
    }
  else
    {
      if (op != NULL && op->axes == GRAFT_AXES_DYNAMIC_QUANTIZE && value->producer_index == 0)
        gauge->own[value->id] = estimate_dynamic_quantizer (gauge, node);
      gauge->left[value->id] += gauge->own[value->id];
    }
  measure_quantizers (gauge, value, override != NULL ? override : data);
  g_clear_pointer (&choice.want, graft_info_unref);
  return gauge->error == NULL;
}

static GHashTable *
repeat_feeds (const GraftResults *results)
{
  const GraftModel *model = graft_results_get_model (results);
  g_autoptr (GPtrArray) values = graft_model_list_inputs (model);
  GHashTable *feeds = graft_feeds_new ();

  graft_model_collect_draws (model, values);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];

      if (graft_results_peek (results, value->id) != NULL)
        g_hash_table_insert (feeds, g_strdup (value->name),
                             graft_info_ref (graft_results_peek (results, value->id)));
    }
  return feeds;
}

/* A quantiser would round the other model's numbers, but its real input may be rounded that way already. */
static gboolean
clear_idle_quantizers (Gauge *gauge, GPtrArray *values, gsize budget, GError **error)
{
  const GraftResults *results = gauge->reference->results;
  g_autoptr (GraftResultsReader) reader = graft_results_reader_new (results, values, budget);

  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      g_autoptr (GraftInfo) input = NULL;

      if (!graft_node_quantizes (value->producer) || gauge->own[value->id] == 0)
        continue;
      if ((input = graft_results_reader_get (reader, value->producer->inputs[0], gauge->job, error)) == NULL)
        return FALSE;
      if (graft_quantizer_measure (value->producer, input) > LOSSLESS_DB)
        gauge->own[value->id] = 0;
    }
  return TRUE;
}

double *
graft_reference_measure_nodes (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) twins = graft_model_list_computed (reference->model), wanted = g_ptr_array_new ();
  g_autoptr (GraftResultsReader) reader = graft_results_reader_new (reference->other, twins, budget / 2);
  g_autoptr (GHashTable) feeds = repeat_feeds (reference->results), overrides = graft_feeds_new ();
  g_autoptr (GraftSession) session = graft_session_new (model, 0);
  g_autofree double *own = g_new0 (double, graft_model_value_id_limit (model));
  g_autofree double *left = g_new0 (double, graft_model_value_id_limit (model));
  Gauge gauge = { reference, reader, overrides, NULL, own, left, job };
  g_autoptr (GraftRun) run = NULL;

  GRAFT_FOR_EACH_NODE (node, model->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL
          && graft_results_get_summary (reference->results, node->outputs[i]->id) != NULL)
        g_ptr_array_add (wanted, node->outputs[i]);
  graft_session_set_frugal (session, TRUE);
  run = graft_session_run (session, &(GraftRunRequest){ feeds, wanted, measure, &gauge, overrides, TRUE },
                           job, error);
  if (run != NULL && gauge.error != NULL)
    g_propagate_error (error, gauge.error);
  return run != NULL && gauge.error == NULL && clear_idle_quantizers (&gauge, wanted, budget / 2, error)
             ? g_steal_pointer (&own)
             : NULL;
}

/* Ranking */

/* Values inside a node cannot be replaced, so there a node answers only for noise that is new to the run. */
static void
measure_inside (const GraftComparison *comparison, double *own)
{
  double so_far = 0, own_inside = 0;

  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (comparison->matches, GraftMatch, i);
      const GraftValue *value = graft_model_get_value (comparison->model, match->value);
      double noise = match->is_excused ? 0 : get_noise (&match->difference);

      if (value->graph != comparison->model->graph)
        {
          own[value->id] = get_own_noise (noise, so_far);
          own_inside = MAX (own_inside, own[value->id]);
        }
      else if (value->producer == NULL || !graft_node_has_inside (value->producer))
        own_inside = 0;
      else if (own_inside > TOLERATED_NOISE)
        own[value->id] = 0;
      so_far = MAX (so_far, noise);
    }
}

static const GraftNode *
find_culprit (const GraftReference *reference, const GraftValue *value)
{
  const GraftNode *node = value->producer;

  for (int step = 0; step < MAX_STEPS_TO_LAYER && !graft_node_quantizes (value->producer); step++)
    {
      const GraftOp *op = graft_op_for_node (node);
      const GraftValue *input = graft_node_get_input (node, 0);

      if (op != NULL && op->cost != NULL)
        return node;
      if (input == NULL || input->producer == NULL || reference->counterparts[input->id].twin != NULL)
        break;
      node = input->producer;
    }
  return value->producer;
}

static int
compare_blames (gconstpointer a, gconstpointer b)
{
  double first = ((const GraftBlame *) a)->own_db, second = ((const GraftBlame *) b)->own_db;

  return (first > second) - (first < second);
}

void
graft_reference_rank_nodes (GraftReference *reference, double *own_noise)
{
  g_autoptr (GPtrArray) values = graft_model_list_computed (reference->comparison->model);
  g_autoptr (GArray) blames = g_array_new (FALSE, FALSE, sizeof (GraftBlame));
  g_autoptr (GHashTable) ranked = g_hash_table_new (NULL, NULL);

  measure_inside (reference->comparison, own_noise);
  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      const GraftMatch *match = graft_comparison_find (reference->comparison, value->id);
      double noise = own_noise[value->id];

      if (noise > TOLERATED_NOISE
          && (reference->is_meant_to_differ || (match != NULL && !match->is_excused && !match->agrees)))
        g_array_append_val (blames,
                            ((GraftBlame){ find_culprit (reference, value)->id, value->id,
                                           10 * log10 (1 / noise), 10 * log10 (noise / TOLERATED_NOISE) }));
    }
  g_array_sort (blames, compare_blames);
  for (guint i = 0; i < blames->len; i++)
    if (g_hash_table_add (ranked, GUINT_TO_POINTER (g_array_index (blames, GraftBlame, i).node)))
      g_array_append_val (reference->worst, g_array_index (blames, GraftBlame, i));
}
