/* Stored tensors: whether their data is there, and whether it is finite. */
#include "check/checker.h"
#include "ops/schema/schema.h"
#include "tensor/stats.h"

/* Weights are read in parts, so that a model larger than memory can be checked. */
#define PART_ELEMENTS (1 << 19)
#define MAX_INLINE_PARTS 16

/* A weight, with the initializer or the node's attribute that holds it. */
typedef struct
{
  GraftWeight *weight;
  const GraftValue *value; /* nullable */
  const GraftNode *node;   /* nullable */
} Stored;

typedef struct
{
  gint64 n_nan, n_inf, first;
  GError *error; /* nullable: why it could not be read */
} Reading;

struct _GraftWeightMemo
{
  GMutex lock;
  GHashTable *readings; /* weights to their Reading */
};

static GArray *
list_weights (const GPtrArray *graphs)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Stored));

  for (guint g = 0; g < graphs->len; g++)
    {
      const GraftGraph *graph = graphs->pdata[g];

      for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
        {
          const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);

          g_array_append_vals (list, &(Stored){ entry->weight, entry->value }, 1);
        }
      GRAFT_FOR_EACH_NODE (node, graph)
        for (guint i = 0; i < node->n_attrs; i++)
          for (guint k = 0; graft_attr_has_weights (&node->attrs[i]) && k < node->attrs[i].count; k++)
            g_array_append_vals (
                list, &(Stored){ node->attrs[i].weights[k], graft_node_get_output (node, 0), node }, 1);
    }
  return list;
}

static GraftFinding *
report (GraftChecker *self, GraftFindingCode code, const Stored *stored, const char *advice,
        const char *message)
{
  const GraftNode *reader = stored->value != NULL ? graft_checker_find_reader (stored->value) : NULL;

  /* Translators: the name of a tensor, and what is wrong with it. */
  return graft_checker_add (
      self, code, stored->node != NULL ? stored->node : reader, stored->value, advice, _ ("“%s”: %s"),
      stored->value != NULL ? stored->value->name : graft_node_get_label (stored->node), message);
}

static GraftFinding *
report_unreadable (GraftChecker *self, const Stored *stored, const GError *error)
{
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT))
    return report (self, GRAFT_FINDING_NOT_CHECKED, stored, NULL, error->message);
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_BAD_TENSOR))
    return report (self, GRAFT_FINDING_BAD_TENSOR, stored,
                   _ ("Replace the tensor, or export the model again."), error->message);
  return report (self, GRAFT_FINDING_MISSING_DATA, stored,
                 _ ("Copy the whole data file beside the model, or say where it is."), error->message);
}

typedef struct
{
  GraftFinding *finding;
  guint n_others;
} MissingFile;

void
graft_check_stored_data (GraftChecker *self)
{
  g_autoptr (GArray) list = list_weights (self->graphs);
  g_autoptr (GHashTable) files = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GHashTableIter iter;
  MissingFile *file;

  for (guint i = 0; i < list->len; i++)
    {
      const Stored *stored = &g_array_index (list, Stored, i);
      const char *location = graft_weight_get_location (stored->weight);
      g_autoptr (GError) error = NULL;

      if (graft_weight_check (stored->weight, &error) || error->code == GRAFT_ERROR_FILE_CHANGED)
        continue;
      if (location == NULL || error->code != GRAFT_ERROR_MISSING_DATA)
        report_unreadable (self, stored, error);
      else if ((file = g_hash_table_lookup (files, location)) != NULL)
        file->n_others++;
      else
        g_hash_table_insert (
            files, (gpointer) location,
            g_memdup2 (&(MissingFile){ report_unreadable (self, stored, error) }, sizeof *file));
    }
  g_hash_table_iter_init (&iter, files);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &file))
    if (file->n_others > 0)
      graft_finding_extend (file->finding,
                            g_dngettext (GETTEXT_PACKAGE, "%u more tensor in that file is missing too.",
                                         "%u more tensors in that file are missing too.", file->n_others),
                            file->n_others);
}

static void
reading_free (gpointer data)
{
  g_clear_error (&((Reading *) data)->error);
  g_free (data);
}

static GHashTable *
new_readings (void)
{
  return g_hash_table_new_full (NULL, NULL, (GDestroyNotify) graft_weight_unref, reading_free);
}

GraftWeightMemo *
graft_weight_memo_new (void)
{
  GraftWeightMemo *memo = g_atomic_rc_box_new0 (GraftWeightMemo);

  g_mutex_init (&memo->lock);
  memo->readings = new_readings ();
  return memo;
}

GraftWeightMemo *
graft_weight_memo_ref (GraftWeightMemo *memo)
{
  return g_atomic_rc_box_acquire (memo);
}

static void
memo_clear (gpointer data)
{
  GraftWeightMemo *memo = data;

  g_mutex_clear (&memo->lock);
  g_hash_table_unref (memo->readings);
}

void
graft_weight_memo_unref (GraftWeightMemo *memo)
{
  g_atomic_rc_box_release_full (memo, memo_clear);
}

/* Sparse data is decoded whole for each part, and so may be data in the model's own file. */
static gint64
choose_step (const GraftWeight *weight, gint64 count)
{
  if (graft_weight_is_sparse (weight))
    return count;
  return graft_weight_get_location (weight) != NULL
             ? PART_ELEMENTS
             : PART_ELEMENTS * (1 + count / PART_ELEMENTS / MAX_INLINE_PARTS);
}

/* Only floats can be other than finite, and only sparse data has faults that reading brings out. */
static Reading *
read_weight (const GraftWeight *weight)
{
  Reading *reading = g_new0 (Reading, 1);
  gint64 count = graft_info_count (graft_weight_get_info (weight)).value, step = choose_step (weight, count);
  g_autoptr (GError) error = NULL;

  if (!graft_dtype_is_float (graft_weight_get_info (weight)->dtype) && !graft_weight_is_sparse (weight))
    return reading;
  if (!graft_weight_check (weight, &error) && error->code != GRAFT_ERROR_FILE_CHANGED)
    return reading;
  for (gint64 start = 0; start < count && reading->error == NULL; start += step)
    {
      g_autoptr (GraftTensor) part =
          graft_weight_load_part (weight, start, MIN (step, count - start), &reading->error);
      GraftStats stats = part != NULL ? graft_tensor_get_stats (part) : (GraftStats){ 0 };

      if (reading->n_nan + reading->n_inf == 0)
        reading->first = start + stats.first_non_finite;
      reading->n_nan += stats.n_nan;
      reading->n_inf += stats.n_inf;
    }
  return reading;
}

/* Masks, limits and fill values are infinite on purpose, and a Where may put in NaN on purpose. */
static gboolean
does_harm (const Stored *stored, const Reading *reading)
{
  for (guint i = 0; stored->value != NULL && i < stored->value->n_uses; i++)
    {
      const GraftNode *reader = stored->value->uses[i].node;
      const GraftSchema *schema = graft_schema_for_node (reader);
      gboolean weighs =
          schema != NULL
          && (schema->category == GRAFT_CATEGORY_LAYER || schema->category == GRAFT_CATEGORY_NORMALIZATION);

      if (reading->n_nan > 0 ? !graft_node_is (reader, "Where") : weighs || graft_node_is (reader, "Gather"))
        return TRUE;
    }
  return FALSE;
}

static void
report_non_finite (GraftChecker *self, const Stored *stored, const Reading *reading)
{
  const GraftInfo *type = graft_weight_get_info (stored->weight);
  gint64 index[GRAFT_MAX_RANK], rest = reading->first;
  g_autofree char *message = NULL;
  g_autofree char *place = NULL;

  for (int axis = type->rank - 1; axis >= 0; rest /= type->dims[axis--].value)
    index[axis] = rest % type->dims[axis].value;
  place = graft_shape_to_string (type->rank, index);
  message = g_strdup_printf (_ ("%lld NaN and %lld infinite among %lld elements, the first at %s."),
                             (long long) reading->n_nan, (long long) reading->n_inf,
                             (long long) graft_info_count (type).value, place);
  report (self, GRAFT_FINDING_NON_FINITE, stored,
          _ ("They spread to the results. Look for a training run that diverged, or an overflow in a "
             "conversion to a narrower type."),
          message);
}

static gboolean
check_weight (GraftChecker *self, const Stored *stored, GHashTable *readings, GError **error)
{
  Reading *reading = g_hash_table_lookup (readings, stored->weight);

  if (reading == NULL)
    g_hash_table_insert (readings, graft_weight_ref (stored->weight), reading = read_weight (stored->weight));
  if (g_error_matches (reading->error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED))
    return graft_fail (error, GRAFT_ERROR_FILE_CHANGED, "%s", reading->error->message);
  if (reading->error != NULL)
    report_unreadable (self, stored, reading->error);
  else if (reading->n_nan + reading->n_inf > 0 && does_harm (stored, reading))
    report_non_finite (self, stored, reading);
  return TRUE;
}

/* The memo would otherwise keep every weight of every earlier version alive. */
static void
forget_others (GraftWeightMemo *memo, const GArray *list)
{
  g_autoptr (GHashTable) earlier = g_steal_pointer (&memo->readings);
  gpointer weight, reading;

  memo->readings = new_readings ();
  for (guint i = 0; i < list->len; i++)
    if (g_hash_table_steal_extended (earlier, g_array_index (list, Stored, i).weight, &weight, &reading))
      g_hash_table_insert (memo->readings, weight, reading);
}

GPtrArray *
graft_check_weights (const GraftModel *model, GraftWeightMemo *memo, const GraftJob *job, GError **error)
{
  g_autoptr (GraftWeightMemo) held = memo != NULL ? graft_weight_memo_ref (memo) : graft_weight_memo_new ();
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GArray) list = list_weights (graphs);
  g_autoptr (GPtrArray) findings = graft_findings_new ();
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&held->lock);
  GraftChecker checker = { model, NULL, graphs, findings };

  forget_others (held, list);
  for (guint i = 0; i < list->len; i++)
    {
      graft_job_report (job, (double) i / list->len, _ ("Reading weights"));
      if (!graft_job_check (job, error)
          || !check_weight (&checker, &g_array_index (list, Stored, i), held->readings, error))
        return NULL;
    }
  graft_findings_sort (findings);
  return g_steal_pointer (&findings);
}
