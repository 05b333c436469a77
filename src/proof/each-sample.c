/* Outputs are compared in full. Every value between is compared by a digest, which needs no memory,
 * finds the first node at fault, and sees a mix-up that an ArgMax or a saturated output would hide. */
#include "proof/prover.h"
#include "run/random.h"
#include "tensor/convert.h"

#include <math.h>

#define N_SAMPLES 3
#define BLOCK 512
/* Masks hold huge numbers that would drown all else in a digest. */
#define DIGEST_LIMIT 1e4
/* An output smaller than this is rounding noise around zero. */
#define SMALLEST_SCALE 1e-3

typedef struct
{
  double projection;
  double norm;
  gint64 count; /* 0 if it was not computed */
} Digest;

typedef struct
{
  GraftProver *prover;
  const GraftBatchPlan *plan;
  GHashTable *given; /* nullable: the user's feeds, whose first samples are taken */
  GraftSampleOptions options;
  GHashTable *symbols;            /* the sizes of the other symbols */
  GHashTable *samples[N_SAMPLES]; /* feeds with one sample each */
  GPtrArray *expected[N_SAMPLES]; /* the original's outputs for each */
  Digest *digests[N_SAMPLES];     /* by value id */

  /* The run under way. */
  int sample; /* of the original, or -1 */
  gint64 size;
  const GraftValue *first_difference;
} Verifier;

static void
verifier_clear (Verifier *verifier)
{
  g_hash_table_unref (verifier->symbols);
  for (int i = 0; i < N_SAMPLES; i++)
    {
      g_clear_pointer (&verifier->samples[i], g_hash_table_unref);
      g_clear_pointer (&verifier->expected[i], g_ptr_array_unref);
      g_free (verifier->digests[i]);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Verifier, verifier_clear)

static GraftDim
look_up_symbol (GraftDim symbol, gpointer symbols)
{
  const gint64 *size = g_hash_table_lookup (symbols, graft_dim_get_symbol (symbol));

  return size != NULL ? graft_dim_int (*size) : symbol;
}

/* Returns: (transfer full) (nullable): sample @index of the @size that @tensor holds, in its frozen rank */
static GraftTensor *
take_sample (const Verifier *verifier, GraftPlace place, const GraftTensor *tensor, gint64 size, gint64 index)
{
  if (place.kind == GRAFT_PLACE_NONE || (verifier->sample >= 0 && size == 1))
    return graft_tensor_ref (tensor);
  place.inner = graft_dim_substitute (place.inner, look_up_symbol, verifier->symbols);
  if ((!graft_dim_is_int (place.inner) || (verifier->plan->is_guesswork && place.axis == 0))
      && place.axis < tensor->rank)
    place.inner = graft_dim_int (tensor->shape[place.axis] / size);
  return graft_place_take_sample (place, tensor, size, index, NULL);
}

static Digest
digest (const GraftTensor *tensor)
{
  Digest result = { 0, 0, tensor->count };
  double values[BLOCK];
  guint32 state = 1;

  for (gint64 start = 0; start < tensor->count; start += BLOCK)
    {
      gint64 length = MIN (BLOCK, tensor->count - start);

      graft_tensor_read_doubles (tensor, start, length, values);
      for (gint64 i = 0; i < length; i++)
        {
          double value = isnan (values[i]) ? DIGEST_LIMIT : CLAMP (values[i], -DIGEST_LIMIT, DIGEST_LIMIT);

          state = state * 1664525 + 1013904223;
          result.projection += value * ((double) state / G_MAXUINT32 * 2 - 1);
          result.norm += value * value;
        }
    }
  result.norm = sqrt (result.norm);
  return result;
}

static gboolean
digests_agree (const Verifier *verifier, Digest got, Digest want)
{
  double allowance =
      10 * verifier->prover->tolerance * MAX (want.norm, SMALLEST_SCALE * sqrt ((double) want.count));

  return got.count == want.count && fabs (got.projection - want.projection) <= allowance
         && fabs (got.norm - want.norm) <= allowance;
}

static gboolean
watch (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  Verifier *verifier = user_data;
  const GraftBatchPlan *plan = verifier->plan;
  GraftPlace place = graft_batch_plan_get_place (plan, value);

  if (place.kind == GRAFT_PLACE_NONE || plan->counting[value->id] || data->tensor == NULL
      || data->dtype == GRAFT_DTYPE_STRING)
    return TRUE;
  if (verifier->sample >= 0)
    {
      g_autoptr (GraftTensor) sample = take_sample (verifier, place, data->tensor, plan->frozen_size, 0);

      if (sample != NULL)
        verifier->digests[verifier->sample][value->id] = digest (sample);
      return TRUE;
    }
  for (gint64 i = 0; i < verifier->size && verifier->first_difference == NULL; i++)
    {
      Digest want = verifier->digests[i % N_SAMPLES][value->id];
      g_autoptr (GraftTensor) sample =
          want.count > 0 ? take_sample (verifier, place, data->tensor, verifier->size, i) : NULL;

      if (want.count > 0 && (sample == NULL || !digests_agree (verifier, digest (sample), want)))
        verifier->first_difference = value;
    }
  return verifier->first_difference == NULL;
}

/* Returns: (transfer full): a batch of @size from the samples in turn, or from sample @only if that is not -1
 */
static GraftTensor *
join_samples (const Verifier *verifier, const GraftValue *input, gint64 size, int only, GError **error)
{
  GraftPlace place = graft_batch_plan_get_place (verifier->plan, input);
  const GraftTensor *first = ((GraftInfo *) g_hash_table_lookup (verifier->samples[0], input->name))->tensor;
  gint64 shape[GRAFT_MAX_RANK], block = 1;
  GraftTensor *batch;

  for (int axis = 0; axis < first->rank; axis++)
    {
      shape[axis] = first->shape[axis] * (axis == place.axis ? size : 1);
      block *= axis >= place.axis ? first->shape[axis] : 1;
    }
  batch = graft_tensor_new (first->dtype, first->rank, shape, error);
  for (gint64 i = 0; batch != NULL && i < size; i++)
    {
      const GraftInfo *sample =
          g_hash_table_lookup (verifier->samples[only >= 0 ? only : i % N_SAMPLES], input->name);

      for (gint64 done = 0; done < first->count; done += block)
        graft_tensor_copy_elements (batch, done * size + i * block, sample->tensor, done, block);
    }
  return batch;
}

static GraftRun *
run_batch (Verifier *verifier, const GraftModel *model, gint64 size, int only, GError **error)
{
  const GraftBatchPlan *plan = verifier->plan;
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  GraftRunRequest request = { feeds, NULL, watch, verifier };

  verifier->sample = only;
  verifier->size = size;
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      gboolean is_shared = graft_batch_plan_get_place (plan, input).kind == GRAFT_PLACE_NONE;
      g_autoptr (GraftTensor) batch = is_shared ? NULL : join_samples (verifier, input, size, only, error);

      if (!is_shared && batch == NULL)
        return NULL;
      g_hash_table_insert (feeds, g_strdup (input->name),
                           is_shared
                               ? graft_info_ref (g_hash_table_lookup (verifier->samples[0], input->name))
                               : graft_info_new_for_tensor (batch));
    }
  return graft_prover_run (verifier->prover, model, request, error);
}

static void
note_symbols (Verifier *verifier, const GraftValue *input, const GraftInfo *data)
{
  const GraftInfo *type = graft_shapes_get (verifier->plan->frozen, input);

  for (int axis = 0; axis < type->rank && type->rank == data->rank; axis++)
    if (graft_dim_get_symbol (type->dims[axis]) != NULL)
      g_hash_table_insert (verifier->symbols, (gpointer) graft_dim_get_symbol (type->dims[axis]),
                           g_memdup2 (&data->dims[axis].value, sizeof (gint64)));
}

static gint64
count_samples (GraftPlace place, const GraftInfo *data)
{
  return data->tensor != NULL && place.axis < data->rank ? data->tensor->shape[place.axis] : 0;
}

static gboolean
make_sample (Verifier *verifier, int number, GError **error)
{
  static const double loudness[N_SAMPLES] = { 1, GRAFT_SAMPLE_LOUD, 1 / GRAFT_SAMPLE_LOUD };
  const GraftBatchPlan *plan = verifier->plan;
  GraftSampleOptions options = verifier->options;
  GHashTable *feeds = verifier->samples[number] = graft_feeds_new ();

  options.symbols = verifier->symbols;
  options.loudness = options.uneven ? loudness[number] : 0;
  options.uneven = FALSE;
  options.series = (guint) number;
  if (verifier->given == NULL && !graft_sample_inputs (verifier->prover->before, &options, feeds, error))
    return FALSE;
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *input = plan->inputs->pdata[i];
      const GraftInfo *data =
          g_hash_table_lookup (verifier->given != NULL ? verifier->given : feeds, input->name);
      GraftPlace place = graft_batch_plan_get_place (plan, input);
      gint64 size = verifier->given != NULL ? count_samples (place, data) : plan->frozen_size;
      g_autoptr (GraftTensor) sample = NULL;

      note_symbols (verifier, input, data);
      if (place.kind != GRAFT_PLACE_NONE && size == 0)
        return graft_fail (error, GRAFT_ERROR_SHAPE, _ ("The input “%s” holds no sample."), input->name);
      if (place.kind != GRAFT_PLACE_NONE
          && (sample = graft_place_take_sample (place, data->tensor, size, number % size, error)) == NULL)
        return FALSE;
      g_hash_table_insert (feeds, g_strdup (input->name),
                           sample != NULL ? graft_info_new_for_tensor (sample) : graft_info_ref (data));
    }
  return TRUE;
}

static GraftValue *
get_output (const GraftModel *model, guint index)
{
  return graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, index)->value;
}

/* Returns: (transfer full) (nullable): one sample's part of an output, item by item for a sequence */
static GraftInfo *
take_result (const Verifier *verifier, GraftPlace place, const GraftInfo *data, gint64 size, gint64 index)
{
  g_autoptr (GraftTensor) sample = NULL;
  g_autoptr (GPtrArray) items = NULL;

  if (place.kind == GRAFT_PLACE_NONE)
    return graft_info_ref (data);
  if (data->tensor != NULL)
    return (sample = take_sample (verifier, place, data->tensor, size, index)) != NULL
               ? graft_info_new_for_tensor (sample)
               : NULL;
  items = graft_info_array_new ();
  for (guint i = 0; i < data->items->len; i++)
    {
      g_ptr_array_add (items, take_result (verifier, place, data->items->pdata[i], size, index));
      if (items->pdata[i] == NULL)
        return NULL;
    }
  return graft_info_new_container (data->kind, NULL, g_steal_pointer (&items));
}

static gboolean
run_original (Verifier *verifier, GError **error)
{
  const GraftBatchPlan *plan = verifier->plan;
  const GraftModel *original = verifier->prover->before;
  /* Each sample is read at another position in the frozen batch, which shows a model that tells them apart.
   */
  const gint64 positions[N_SAMPLES] = { 0, plan->frozen_size - 1, plan->frozen_size / 2 };

  for (int i = 0; i < N_SAMPLES; i++)
    {
      g_autoptr (GraftRun) run = NULL;

      graft_job_report (verifier->prover->job, i / (2.0 * N_SAMPLES),
                        _ ("Running the original on each sample"));
      verifier->digests[i] = g_new0 (Digest, plan->n_values);
      verifier->expected[i] = graft_info_array_new ();
      if (!make_sample (verifier, i, error)
          || (run = run_batch (verifier, original, plan->frozen_size, i, error)) == NULL
          || !graft_run_check (run, NULL, error))
        return FALSE;
      for (guint k = 0; k < graft_graph_count (original->graph, GRAFT_ROLE_OUTPUT); k++)
        {
          const GraftValue *output = get_output (original, k);

          g_ptr_array_add (verifier->expected[i],
                           take_result (verifier, graft_batch_plan_get_place (plan, output),
                                        graft_run_get (run, output), plan->frozen_size, positions[i]));
        }
    }
  return TRUE;
}

static GraftPlace
get_output_place (const Verifier *verifier, guint index)
{
  const GraftBatchPlan *plan = verifier->plan;
  const GraftValue *original = get_output (verifier->prover->before, index);

  for (guint i = plan->mends->len; i-- > 0 && g_array_index (plan->mends, GraftMend, i).node == NULL;)
    {
      const GraftMend *mend = &g_array_index (plan->mends, GraftMend, i);

      if (mend->kind == GRAFT_MEND_MOVE && mend->value->id == original->id
          && get_output (plan->model, index)->id != original->id)
        return mend->to;
    }
  return graft_batch_plan_get_place (plan, original);
}

static void
compare_outputs (Verifier *verifier, const GraftRun *run)
{
  const GraftModel *model = verifier->prover->after;

  for (guint k = 0; k < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); k++)
    for (gint64 i = 0; i < verifier->size && verifier->first_difference == NULL; i++)
      {
        const GraftValue *output = get_output (model, k);
        const GraftInfo *want = verifier->expected[i % N_SAMPLES]->pdata[k];
        g_autoptr (GraftInfo) got = take_result (verifier, get_output_place (verifier, k),
                                                 graft_run_get (run, output), verifier->size, i);

        if (got == NULL || want == NULL || !graft_prover_judge (verifier->prover, output, got, want).agrees)
          verifier->first_difference = output;
      }
}

static gboolean
draws_random_numbers (const GraftModel *model)
{
  GRAFT_FOR_EACH_NODE (node, model->graph)
    if (graft_node_is_random (node))
      return TRUE;
  return graft_model_find_inner_random (model) != NULL;
}

static GraftTrialResult
conclude_difference (const Verifier *verifier)
{
  const GraftValue *value = verifier->first_difference;
  GraftProver *prover = verifier->prover;

  if (!draws_random_numbers (prover->before))
    return graft_prover_refute (
        prover, value,
        _ ("At a batch of %lld, “%s” is the first node whose result differs from the original's on each "
           "sample alone. It mixes the samples, or still depends on the frozen size; nothing was changed."),
        (long long) verifier->size,
        value->producer != NULL ? graft_node_get_label (value->producer) : value->name);
  graft_verdict_set (prover->verdict, GRAFT_VERDICT_UNVERIFIED, "%s",
                     _ ("The model draws random numbers, so two runs cannot be compared."));
  return GRAFT_TRIAL_ENDS;
}

static GraftTrialResult
check_size (Verifier *verifier, gint64 size)
{
  GraftProver *prover = verifier->prover;
  g_autoptr (GError) fault = NULL;
  g_autoptr (GraftRun) run = run_batch (verifier, prover->after, size, -1, &fault);

  if (verifier->first_difference == NULL && run != NULL
      && graft_run_check (run, &prover->verdict->node, &fault))
    compare_outputs (verifier, run);
  if (verifier->first_difference != NULL)
    return conclude_difference (verifier);
  if (fault != NULL && (fault->domain != GRAFT_ERROR || fault->code == GRAFT_ERROR_LIMIT))
    return graft_prover_give_up_sample (prover, fault);
  if (fault != NULL)
    return graft_prover_refute (prover, NULL,
                                _ ("At a batch of %lld the model does not run, so nothing was changed: %s"),
                                (long long) size, fault->message);
  return graft_prover_count_sample (
      prover, g_strdup_printf (verifier->options.uneven ? _ ("a batch of %lld, with uneven magnitudes")
                                                        : _ ("a batch of %lld"),
                               (long long) size));
}

/* Two sizes besides 1 and the frozen one; 1 itself is where Squeeze and broadcasting surprise. */
static GraftTrialResult
try_batches (GraftProver *prover, GHashTable *given, GraftSampleOptions options, gboolean at_every_size)
{
  g_auto (Verifier) verifier = { prover, prover->claim->plan, given, options,
                                 g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free) };
  gint64 frozen_size = verifier.plan->frozen_size, fixed = prover->claim->fixed_batch;
  const gint64 sizes[] = { frozen_size == 2 || frozen_size == 3 ? 5 : 3, frozen_size == 2 ? 3 : 2,
                           frozen_size > 1 ? 1 : 0 };
  GraftTrialResult result = GRAFT_TRIAL_AGREES;
  g_autoptr (GError) cause = NULL;

  if (!run_original (&verifier, &cause))
    return graft_prover_give_up_sample (prover, cause);
  graft_job_report (prover->job, 0.5, _ ("Running the new model on whole batches"));
  for (gsize i = fixed == 0 && at_every_size ? G_N_ELEMENTS (sizes) : 1;
       i-- > 0 && result == GRAFT_TRIAL_AGREES;)
    if (sizes[i] > 0)
      result = check_size (&verifier, fixed > 0 ? fixed : sizes[i]);
  return result;
}

GraftTrialResult
graft_prover_try_batches (GraftProver *prover, GHashTable *given)
{
  GraftSampleOptions options = { .vary_masks = TRUE };
  GraftTrialResult result = try_batches (prover, given, options, given == NULL);

  if (given != NULL)
    return result;
  if (result == GRAFT_TRIAL_SILENT)
    {
      options.vary_masks = FALSE;
      result = try_batches (prover, NULL, options, TRUE);
    }
  if (result != GRAFT_TRIAL_AGREES)
    return result;

  /* The other settings and sizes come with it, to reach other branches. */
  options.seed = options.variant = 1;
  options.uneven = graft_sample_has_floats (prover->before);
  result = try_batches (prover, NULL, options, FALSE);
  if (result == GRAFT_TRIAL_SILENT && options.uneven)
    graft_verdict_add_unreached (prover->verdict, "%s",
                                 _ ("The model could not be run on loud and quiet samples."));
  return result;
}
