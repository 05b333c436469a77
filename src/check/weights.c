/* Reads every stored tensor, to see whether it is whole and finite. */
#include "check/stored.h"
#include "model/io.h"
#include "ops/schema/schema.h"
#include "tensor/stats.h"

/* Weights are read in parts, so that a model larger than memory can be checked. */
#define PART_ELEMENTS (1 << 19)
#define MAX_INLINE_PARTS 16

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
      GraftStats stats;

      if (part == NULL || graft_tensor_is_finite (part))
        continue;
      stats = graft_tensor_get_stats (part);
      if (reading->n_nan + reading->n_inf == 0)
        reading->first = start + stats.first_non_finite;
      reading->n_nan += stats.n_nan;
      reading->n_inf += stats.n_inf;
    }
  return reading;
}

/* Masks, limits and fill values are infinite on purpose, and a Where may put in NaN on purpose. */
static gboolean
does_harm (const GraftStored *stored, const Reading *reading)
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
report_non_finite (GraftChecker *self, const GraftStored *stored, const Reading *reading)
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
  graft_stored_report (
      self, GRAFT_FINDING_NON_FINITE, stored,
      _ ("They spread to the results. Look for a training run that diverged, or an overflow in a "
         "conversion to a narrower type."),
      message);
}

static gboolean
check_weight (GraftChecker *self, const GraftStored *stored, GHashTable *readings, GError **error)
{
  Reading *reading = g_hash_table_lookup (readings, stored->weight);

  if (reading == NULL)
    g_hash_table_insert (readings, graft_weight_ref (stored->weight), reading = read_weight (stored->weight));
  if (g_error_matches (reading->error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED))
    return graft_fail (error, GRAFT_ERROR_FILE_CHANGED, "%s", reading->error->message);
  if (reading->error != NULL)
    graft_stored_report_unreadable (self, stored, reading->error);
  else if (reading->n_nan + reading->n_inf > 0 && does_harm (stored, reading))
    report_non_finite (self, stored, reading);
  return TRUE;
}

/* These are about the file that was opened, and not about what an edit saves. */
static void
check_locations (GraftChecker *self, const GArray *list)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < list->len; i++)
    {
      const GraftStored *stored = &g_array_index (list, GraftStored, i);
      const char *location = graft_weight_get_location (stored->weight);
      g_autofree char *warning = location != NULL && g_hash_table_add (seen, (gpointer) location)
                                     ? graft_weight_dup_data_warning (stored->weight)
                                     : NULL;

      if (warning != NULL)
        graft_stored_report (self, GRAFT_FINDING_DATA_LOCATION, stored, NULL, warning);
    }
}

/* The memo would otherwise keep every weight of every earlier version alive. */
static void
forget_others (GraftWeightMemo *memo, const GArray *list)
{
  g_autoptr (GHashTable) earlier = g_steal_pointer (&memo->readings);
  gpointer weight, reading;

  memo->readings = new_readings ();
  for (guint i = 0; i < list->len; i++)
    if (g_hash_table_steal_extended (earlier, g_array_index (list, GraftStored, i).weight, &weight, &reading))
      g_hash_table_insert (memo->readings, weight, reading);
}

GPtrArray *
graft_check_weights (const GraftModel *model, GraftWeightMemo *memo, const GraftJob *job, GError **error)
{
  g_autoptr (GraftWeightMemo) held = memo != NULL ? graft_weight_memo_ref (memo) : graft_weight_memo_new ();
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GArray) list = graft_stored_list (graphs);
  g_autoptr (GPtrArray) findings = graft_findings_new ();
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&held->lock);
  GraftChecker checker = { model, NULL, graphs, findings };

  forget_others (held, list);
  check_locations (&checker, list);
  for (guint i = 0; i < list->len; i++)
    {
      graft_job_report (job, (double) i / list->len, _ ("Reading weights"));
      if (!graft_job_check (job, error)
          || !check_weight (&checker, &g_array_index (list, GraftStored, i), held->readings, error))
        return NULL;
    }
  graft_findings_sort (findings);
  return g_steal_pointer (&findings);
}
