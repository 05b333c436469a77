#include "runtime/tryout.h"

#include "base/file/place.h"
#include "compare/agreement.h"
#include "edit/build.h"
#include "edit/extract.h"
#include "model/io.h"
#include "run/moment.h"
#include "run/random.h"
#include "run/results.h"
#include "tensor/numpy/npy.h"

typedef struct _GraftTrier
{
  char *name, *python;
  double tolerance;
  GraftModel *model;
  GHashTable *feeds;
  GraftShapes *shapes;
  GraftResults *results; /* Graft's own */
  GPtrArray *nodes;      /* of the main graph, in order: those that depend on the inputs' data */
  guint *places;         /* in @nodes by node id, from 1 */
  guint8 *is_random;     /* by node id: it depends on random numbers, which each runtime draws its own way */
} Trier;

/* One run of a model or a part of it. */
typedef struct
{
  GraftModel *model;
  GHashTable *feeds;
  GraftRuntimeResult *result;
  guint n_compared, n_uncompared;
  double max_error;
  char *difference; /* nullable: a sentence on the first output that differs */
} Attempt;

static void
attempt_free (Attempt *attempt)
{
  g_free (attempt->difference);
  g_clear_pointer (&attempt->result, graft_runtime_result_free);
  g_hash_table_unref (attempt->feeds);
  graft_model_unref (attempt->model);
  g_free (attempt);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Attempt, attempt_free)

/* Returns: (transfer full) (nullable): what Graft computes for the value of that name */
static GraftInfo *
fetch (const Trier *self, const char *name, const GraftJob *job)
{
  const GraftValue *value = graft_graph_find_local (self->model->graph, name);
  const GraftInfo *fed = g_hash_table_lookup (self->feeds, name);

  if (fed != NULL)
    return graft_info_ref (fed);
  if (value == NULL || graft_results_get_summary (self->results, value->id) == NULL)
    return NULL;
  return graft_results_fetch_one (self->results, value->id, job, NULL);
}

static void
compare_output (const Trier *self, Attempt *attempt, const GraftValue *output, const GraftJob *job)
{
  gboolean is_random = output->producer != NULL && self->is_random[output->producer->id];
  g_autoptr (GraftInfo) own = is_random ? NULL : fetch (self, output->name, job);
  g_autoptr (GraftInfo) other =
      own != NULL ? graft_runtime_result_dup_output (attempt->result, output->name, own) : NULL;
  g_autofree char *text = NULL;
  GraftDifference difference;

  *(other != NULL ? &attempt->n_compared : &attempt->n_uncompared) += 1;
  if (other == NULL)
    return;
  difference = graft_compare (other, own, self->tolerance);
  attempt->max_error = MAX (attempt->max_error, difference.max_error);
  if (difference.agrees || attempt->difference != NULL)
    return;
  text = graft_describe_difference (other, own, &difference);
  attempt->difference = g_strdup_printf (_ ("%s gives another “%s” than Graft: %s."), attempt->result->title,
                                         output->name, text);
}

/* @model: (transfer full) (nullable) */
static Attempt *
attempt_model (const Trier *self, GraftModel *model, const char *path, const GraftJob *job, GError **error)
{
  g_autoptr (Attempt) attempt =
      model != NULL ? g_memdup2 (&(Attempt){ model, graft_feeds_new () }, sizeof (Attempt)) : NULL;

  for (guint i = 0; model != NULL && i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftValue *input = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i)->value;
      GraftInfo *data = fetch (self, input->name, job);

      if (data != NULL)
        g_hash_table_insert (attempt->feeds, g_strdup (input->name), data);
    }
  if (model == NULL
      || (attempt->result = graft_runtime_run (&(GraftRuntime){ self->name, self->python }, model, path,
                                               attempt->feeds, job, error))
             == NULL)
    return NULL;
  for (guint i = 0;
       attempt->result->end == GRAFT_RUNTIME_RAN && i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT);
       i++)
    compare_output (self, attempt, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value, job);
  return g_steal_pointer (&attempt);
}

static GraftTryoutOutcome
get_outcome (const Attempt *attempt)
{
  if (attempt->result->end != GRAFT_RUNTIME_RAN)
    return GRAFT_TRYOUT_FAILS;
  if (attempt->difference != NULL)
    return GRAFT_TRYOUT_DIFFERS;
  return attempt->n_uncompared > 0 ? GRAFT_TRYOUT_UNCOMPARED : GRAFT_TRYOUT_AGREES;
}

/* Whether a node from @place on reads @value, or the model returns it. */
static gboolean
is_needed_from (const Trier *self, const GraftValue *value, guint place)
{
  for (guint i = 0; i < value->n_uses; i++)
    if (self->places[graft_node_get_ancestor_in (value->uses[i].node, self->model->graph)->id] > place)
      return TRUE;
  return graft_value_is_output (value);
}

static void
remove_unread_inputs (GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    if (!graft_value_is_used (inputs->pdata[i]))
      graft_build_remove_entries (inputs->pdata[i], GRAFT_ROLE_INPUT);
}

/* Returns: (transfer full): the nodes from @start up to @end. What Graft cannot compute is not cut off. */
static GraftModel *
cut (const Trier *self, guint start, guint end, gboolean last_only, GError **error)
{
  g_autoptr (GraftModel) part = graft_model_copy (self->model);
  g_autoptr (GPtrArray) from = g_ptr_array_new ();
  g_autoptr (GPtrArray) to = g_ptr_array_new ();
  g_autoptr (GString) remarks = g_string_new (NULL);

  for (guint place = 0; place < end; place++)
    for (guint i = 0; i < ((GraftNode *) self->nodes->pdata[place])->n_outputs; i++)
      {
        const GraftValue *value = ((GraftNode *) self->nodes->pdata[place])->outputs[i];

        if (value == NULL)
          continue;
        if (place < start && graft_shapes_get (self->shapes, value)->kind == GRAFT_KIND_TENSOR
            && is_needed_from (self, value, start)
            && graft_results_get_summary (self->results, value->id) != NULL)
          g_ptr_array_add (from, graft_model_get_value (part, value->id));
        if (place >= start
            && (place == end - 1 ? graft_value_is_used (value)
                                 : !last_only && is_needed_from (self, value, end)))
          g_ptr_array_add (to, graft_model_get_value (part, value->id));
      }
  if (!graft_edit_extract (part->graph, from, to, self->shapes, remarks, error))
    return NULL;
  remove_unread_inputs (part);
  graft_model_freeze (part);
  return g_steal_pointer (&part);
}

/* Returns: (transfer full): a model with the versions of the real one, and next to nothing else */
static GraftModel *
make_empty (const Trier *self)
{
  GraftModel *model = graft_model_new ();
  g_autoptr (GraftTensor) one = graft_tensor_new_zeros (GRAFT_DTYPE_FLOAT32, 2, (gint64[]){ 1, 1 }, NULL);
  g_autoptr (GraftInfo) type = graft_info_new_for_tensor (one);
  GraftValue *input = graft_build_value (model->graph, "graft probe");

  model->ir_version = self->model->ir_version;
  for (guint i = 0; i < self->model->opsets->len; i++)
    graft_model_set_opset (model, g_array_index (self->model->opsets, GraftOpset, i).domain,
                           g_array_index (self->model->opsets, GraftOpset, i).version);
  graft_graph_add_entry (model->graph, GRAFT_ROLE_INPUT, input, type);
  graft_graph_add_entry (model->graph, GRAFT_ROLE_OUTPUT,
                         graft_build_node (model->graph, NULL, "Relu", "graft probe", 1, &input)->outputs[0],
                         type);
  return model;
}

static void
list_nodes (Trier *self)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (self->model->graph, NULL);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  gboolean has_inner_random = graft_model_find_inner_random (self->model) != NULL;

  self->nodes = g_ptr_array_new ();
  self->places = g_new0 (guint, graft_model_node_id_limit (self->model));
  self->is_random = g_new0 (guint8, MAX (graft_model_node_id_limit (self->model), 2));
  for (guint i = 0; i < sorted->len; i++)
    {
      GraftNode *node = sorted->pdata[i];
      gboolean varies = FALSE, is_used = FALSE;

      self->is_random[node->id] =
          graft_node_is_random (node) || (has_inner_random && graft_node_has_inside (node));
      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (node, reads);
      for (guint k = 0; k < reads->len; k++)
        {
          const GraftValue *read = reads->pdata[k];

          self->is_random[node->id] |= read->producer != NULL && self->is_random[read->producer->id];
          varies |=
              read->producer != NULL ? self->places[read->producer->id] > 0 : !graft_value_is_stored (read);
        }
      for (guint k = 0; k < node->n_outputs; k++)
        is_used |= node->outputs[k] != NULL && graft_value_is_used (node->outputs[k])
                   && graft_shapes_get (self->shapes, node->outputs[k])->tensor == NULL;
      if (!is_used || !(varies || (reads->len == 0 && !graft_node_is (node, "Constant"))))
        continue;
      g_ptr_array_add (self->nodes, node);
      self->places[node->id] = self->nodes->len;
    }
}

static char *
describe (const Attempt *attempt)
{
  const char *title = attempt->result->title;

  switch (get_outcome (attempt))
    {
    case GRAFT_TRYOUT_FAILS:
      return graft_runtime_result_describe (attempt->result);
    case GRAFT_TRYOUT_DIFFERS:
      return g_strdup (attempt->difference);
    case GRAFT_TRYOUT_UNCOMPARED:
      return g_strdup_printf (_ ("%s runs the model. Outputs that agree with Graft’s: %u. Outputs that could "
                                 "not be compared: %u."),
                              title, attempt->n_compared, attempt->n_uncompared);
    default:
      return g_strdup_printf (_ ("%s runs the model, and on these inputs every output agrees with Graft’s."),
                              title);
    }
}

static gboolean
blame_node (GraftTryout *tryout, const GraftJob *job, GError **error)
{
  const Trier *self = tryout->trier;
  g_autoptr (Attempt) empty = NULL;
  guint good = 0, bad = self->nodes->len, n_runs = g_bit_storage (bad) + 1;

  if (tryout->outcome == GRAFT_TRYOUT_FAILS
      && (empty = attempt_model (self, make_empty (self), NULL, job, error)) == NULL)
    return FALSE;
  if (bad == 0 || (empty != NULL && empty->result->end == GRAFT_RUNTIME_DID_NOT_LOAD))
    return TRUE;
  for (guint run = 1; bad - good > 1; run++)
    {
      guint middle = (good + bad) / 2;
      g_autoptr (Attempt) attempt = NULL;

      graft_job_report (job, (double) run / n_runs, _ ("Looking for the first node that goes wrong"));
      if ((attempt = attempt_model (self, cut (self, 0, middle, FALSE, error), NULL, job, error)) == NULL)
        return FALSE;
      *(get_outcome (attempt) == tryout->outcome ? &bad : &good) = middle;
      if (bad == middle)
        {
          g_free (tryout->detail);
          tryout->detail = describe (attempt);
        }
    }
  tryout->node = ((GraftNode *) self->nodes->pdata[bad - 1])->id;
  if (g_strcmp0 (tryout->detail, tryout->summary) == 0)
    g_clear_pointer (&tryout->detail, g_free);
  return TRUE;
}

GraftTryout *
graft_tryout_new (const GraftRuntime *runtime, const GraftModel *model, const char *path, GHashTable *feeds,
                  double tolerance, const GraftJob *job, GError **error)
{
  g_autoptr (GraftTryout) tryout = g_atomic_rc_box_new0 (GraftTryout);
  Trier *self = tryout->trier = g_new (Trier, 1);
  g_autoptr (Attempt) whole = NULL;

  *self = (Trier){ g_strdup (runtime->name), g_strdup (runtime->python), tolerance, graft_model_ref (model),
                   g_hash_table_ref (feeds) };
  if ((self->shapes = graft_infer (model, NULL, job, error)) == NULL
      || (self->results = graft_results_compute (
              model, &(GraftResultsRequest){ feeds, NULL, GRAFT_DEFAULT_RESULTS_BUDGET }, job, error))
             == NULL)
    return NULL;
  list_nodes (self);
  graft_job_report (job, -1, _ ("Running the model in the runtime"));
  if ((whole = attempt_model (self, graft_model_ref (model), path, job, error)) == NULL)
    return NULL;
  tryout->outcome = get_outcome (whole);
  tryout->title = g_strdup (whole->result->title);
  tryout->summary = describe (whole);
  tryout->max_error = whole->max_error;
  return tryout->outcome < GRAFT_TRYOUT_DIFFERS || blame_node (tryout, job, error) ? g_steal_pointer (&tryout)
                                                                                   : NULL;
}

static void
clear_tryout (gpointer data)
{
  GraftTryout *tryout = data;
  Trier *self = tryout->trier;

  g_free (self->name);
  g_free (self->python);
  g_hash_table_unref (self->feeds);
  g_clear_pointer (&self->shapes, graft_shapes_unref);
  g_clear_pointer (&self->results, graft_results_unref);
  g_clear_pointer (&self->nodes, g_ptr_array_unref);
  g_free (self->places);
  g_free (self->is_random);
  graft_model_unref (self->model);
  g_free (self);
  g_free (tryout->title);
  g_free (tryout->summary);
  g_free (tryout->detail);
}

GraftTryout *
graft_tryout_ref (const GraftTryout *tryout)
{
  return g_atomic_rc_box_acquire ((GraftTryout *) tryout);
}

void
graft_tryout_unref (GraftTryout *tryout)
{
  g_atomic_rc_box_release_full (tryout, clear_tryout);
}

const char *
graft_tryout_outcome_get_name (GraftTryoutOutcome outcome)
{
  static const char *const names[] = { "agrees", "uncompared", "differs", "fails" };

  return names[outcome];
}

static char *
dup_inputs_path (const char *path)
{
  return g_strdup_printf ("%.*s.inputs.npz",
                          (int) (strlen (path) - (g_str_has_suffix (path, ".onnx") ? strlen (".onnx") : 0)),
                          path);
}

static char *
save_attempt (const Attempt *attempt, const char *path, const GraftJob *job, GError **error)
{
  g_autofree char *inputs_path = dup_inputs_path (path);
  g_autoptr (GPtrArray) tensors = g_ptr_array_new ();
  guint count;
  g_autofree const char **names = (const char **) g_hash_table_get_keys_as_array (attempt->feeds, &count);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (tensors, ((GraftInfo *) g_hash_table_lookup (attempt->feeds, names[i]))->tensor);
  if (!graft_npz_write (inputs_path, count, names, (GraftTensor **) tensors->pdata, error)
      || !graft_model_save (attempt->model, path, job, error))
    return NULL;
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Saved %u node that still goes wrong to “%s”, and its inputs to “%s”.",
                   "Saved %u nodes that still go wrong to “%s”, and their inputs to “%s”.",
                   attempt->model->graph->n_nodes),
      attempt->model->graph->n_nodes, path, inputs_path);
}

/* The part doubles until it goes wrong, and then shrinks by halves. */
char *
graft_tryout_save_failing_part (const GraftTryout *tryout, const char *path, const GraftJob *job,
                                GError **error)
{
  const Trier *self = tryout->trier;
  guint end = self->places[tryout->node], too_short = 0, enough = 0;
  g_autoptr (Attempt) best = NULL;

  g_return_val_if_fail (tryout->node != 0, NULL);

  if (graft_model_get_path (self->model) != NULL
      && graft_paths_are_one_file (graft_model_get_path (self->model), path))
    {
      graft_fail (error, GRAFT_ERROR_REFUSED,
                  _ ("The failing part would replace the model itself. Give it another name."));
      return NULL;
    }
  while (enough > 0 ? enough - too_short > 1 : too_short < end)
    {
      guint length = enough > 0 ? (too_short + enough) / 2 : CLAMP (2 * too_short, 1, end);
      g_autoptr (Attempt) attempt = NULL;

      graft_job_report (job, -1, _ ("Looking for the smallest part that goes wrong"));
      if ((attempt = attempt_model (self, cut (self, end - length, end, TRUE, error), NULL, job, error))
          == NULL)
        return NULL;
      *(get_outcome (attempt) == tryout->outcome ? &enough : &too_short) = length;
      if (enough == length)
        {
          g_clear_pointer (&best, attempt_free);
          best = g_steal_pointer (&attempt);
        }
    }

  /* It takes the other branches too. */
  if (best == NULL
      && (best = attempt_model (
              self, end < self->nodes->len ? cut (self, 0, end, FALSE, error) : graft_model_ref (self->model),
              NULL, job, error))
             == NULL)
    return NULL;
  return save_attempt (best, path, job, error);
}
