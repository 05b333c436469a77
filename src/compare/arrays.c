/* Finds the value that each array of a file is a reference for: by its name, by the module that it is
 * named after, or by its numbers. */
#include "compare/modules.h"
#include "compare/reference-private.h"
#include "ops/op.h"
#include "run/order.h"
#include "run/results-reader.h"
#include "tensor/stats.h"

#include <math.h>

/* Sketches further apart than this many tolerances are not worth comparing in full. */
#define NEAR_TOLERANCES 10
#define STRONG_CORRELATION 0.9
#define WEAK_CORRELATION 0.5
#define UNMISTAKABLE_DISTANCE 0.1
#define FAR_DISTANCE 0.6

typedef struct
{
  const char *name;
  const GraftInfo *data;
  const GraftValue *namesake;             /* nullable */
  const GPtrArray *results;               /* nullable: of the module of that name */
  GraftSketch *sketches[GRAFT_N_LAYOUTS]; /* owned, nullable */
  gboolean is_constant;
  gboolean is_placed;
  gboolean is_at_home; /* it is placed at its namesake, or at a result of its module */
} Array;

/* One way to read an array as a value. */
typedef struct
{
  Array *array;
  const GraftValue *value;
  GraftLayoutChange change;
  double distance, correlation;
} Reading;

typedef struct
{
  GraftReference *reference;
  GArray *arrays;
  GPtrArray *values;    /* that were computed, in order */
  GHashTable *sketches; /* values to a GraftSketch */
  GraftResultsReader *reader;
  gboolean has_modules;
  const GraftJob *job;
} Matcher;

#define FOR_EACH_OPEN_ARRAY(array, matcher)                                                                  \
  for (Array *array = (Array *) (matcher)->arrays->data, *array##_end = array + (matcher)->arrays->len;      \
       array < array##_end; array++)                                                                         \
    if (!array->is_placed)

static void
clear_array (gpointer data)
{
  for (int change = 0; change < GRAFT_N_LAYOUTS; change++)
    g_free (((Array *) data)->sketches[change]);
}

static GraftSketch *
new_sketch (const GraftInfo *data, GraftLayoutChange change)
{
  GraftSketch sketch;

  return graft_sketch_init (&sketch, data, change) ? g_memdup2 (&sketch, sizeof sketch) : NULL;
}

static gboolean
is_matched (const Matcher *matcher, const GraftValue *value)
{
  return graft_comparison_find (matcher->reference->comparison, value->id) != NULL;
}

static gboolean
is_at_home (const Reading *reading)
{
  const Array *array = reading->array;

  return reading->value == array->namesake
         || (array->results != NULL && g_ptr_array_find ((GPtrArray *) array->results, reading->value, NULL));
}

static void
add_match (Matcher *matcher, const Reading *reading, GraftPairedBy paired_by, const GraftInfo *got,
           const GraftInfo *want)
{
  reading->array->is_placed = TRUE;
  reading->array->is_at_home |= is_at_home (reading);
  if (is_matched (matcher, reading->value))
    return;
  matcher->reference->counterparts[reading->value->id] =
      (GraftCounterpart){ reading->array->data, reading->change, paired_by != GRAFT_PAIRED_BY_NAME };
  graft_comparison_add (matcher->reference->comparison,
                        &(GraftPair){ reading->value, got, want, paired_by, reading->array->name });
}

static gboolean
try_reading (Matcher *matcher, const Reading *reading, GraftPairedBy paired_by, gboolean must_agree,
             GError **error)
{
  g_autoptr (GraftInfo) got = graft_results_reader_get (matcher->reader, reading->value, matcher->job, error);
  g_autoptr (GraftInfo) want = NULL;

  if (got == NULL)
    return FALSE;
  want = paired_by == GRAFT_PAIRED_BY_NAME
             ? graft_info_ref (reading->array->data)
             : graft_info_lay_out_like (reading->array->data, reading->change, got, error);
  if (want != NULL
      && (!must_agree || graft_compare (got, want, matcher->reference->comparison->tolerance).agrees))
    add_match (matcher, reading, paired_by, got, want);
  return want != NULL && graft_job_check (matcher->job, error);
}

/* Returns: the layout of @array that is nearest to @value; without a value if there is none */
static Reading
read_as (const Matcher *matcher, Array *array, const GraftValue *value, gboolean any_shape)
{
  const GraftSketch *got = g_hash_table_lookup (matcher->sketches, value);
  Reading best = { array, .distance = INFINITY };

  for (GraftLayoutChange change = 0; got != NULL && change < GRAFT_N_LAYOUTS; change++)
    {
      const GraftSketch *want = array->sketches[change];
      double distance;

      if (want == NULL || want->count != got->count || want->is_float != got->is_float
          || !(graft_sketch_same_shape (got, want) || (any_shape && change == GRAFT_LAYOUT_SAME)))
        continue;
      distance = graft_sketch_get_distance (got, want);
      if (best.value == NULL
          || (distance < best.distance && graft_sketch_get_correlation (got, want) > WEAK_CORRELATION))
        best = (Reading){ array, value, change, distance, graft_sketch_get_correlation (got, want) };
    }
  return best;
}

/* By name */

/* A module may be called `12` or `relu`, and so may some other value inside the graph. */
static gboolean
is_sure_of_name (const Matcher *matcher, const Array *array)
{
  return array->namesake != NULL
         && (!matcher->has_modules || array->namesake->producer == NULL
             || graft_value_is_output (array->namesake));
}

static gboolean
match_names (Matcher *matcher, GError **error)
{
  FOR_EACH_OPEN_ARRAY (array, matcher)
  {
    if (array->namesake != NULL
        && !try_reading (matcher, &(Reading){ array, array->namesake }, GRAFT_PAIRED_BY_NAME, TRUE, error))
      return FALSE;
  }
  return TRUE;
}

/* A reference in another layout still agrees; otherwise the name holds, whatever else it may resemble. */
static gboolean
hold_to_names (Matcher *matcher, GError **error)
{
  FOR_EACH_OPEN_ARRAY (array, matcher)
  {
    Reading relaid =
        is_sure_of_name (matcher, array) ? read_as (matcher, array, array->namesake, FALSE) : (Reading){ 0 };

    if (relaid.change != GRAFT_LAYOUT_SAME && array->namesake->producer != NULL
        && !graft_value_is_output (array->namesake)
        && !try_reading (matcher, &relaid, GRAFT_PAIRED_BY_PLACE, FALSE, error))
      return FALSE;
    if (!array->is_placed && is_sure_of_name (matcher, array)
        && !try_reading (matcher, &(Reading){ array, array->namesake }, GRAFT_PAIRED_BY_NAME, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

/* By agreeing */

static gboolean
sketch_values (Matcher *matcher, GError **error)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal);

  FOR_EACH_OPEN_ARRAY (array, matcher)
  {
    for (GraftLayoutChange change = 0; change < GRAFT_N_LAYOUTS; change++)
      array->sketches[change] = new_sketch (array->data, change);
    if (array->sketches[0] != NULL)
      g_hash_table_add (counts, &array->sketches[0]->count);
    array->is_constant =
        array->sketches[0] == NULL || !(graft_tensor_get_stats (array->data->tensor).deviation > 0);
  }
  for (guint i = 0; i < matcher->values->len; i++)
    {
      const GraftValue *value = matcher->values->pdata[i];
      g_autoptr (GraftInfo) data = NULL;

      if (!g_hash_table_contains (counts,
                                  &graft_results_get_summary (matcher->reference->results, value->id)->count))
        continue;
      if ((data = graft_results_reader_get (matcher->reader, value, matcher->job, error)) == NULL)
        return FALSE;
      g_hash_table_insert (matcher->sketches, (gpointer) value, new_sketch (data, GRAFT_LAYOUT_SAME));
    }
  return TRUE;
}

/* An array is held against every value that it agrees with, so a result that is only reshaped on its way
 * to an output counts for that output too. */
static gboolean
match_agreeing (Matcher *matcher, GError **error)
{
  double near = NEAR_TOLERANCES * matcher->reference->comparison->tolerance;
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  FOR_EACH_OPEN_ARRAY (array, matcher) { g_ptr_array_add (open, array); }
  for (guint i = 0; i < matcher->values->len; i++)
    for (guint k = 0; k < open->len; k++)
      {
        const GraftValue *value = matcher->values->pdata[i];
        Array *array = open->pdata[k];
        Reading reading = read_as (matcher, array, value, TRUE);

        if (reading.value == NULL || reading.distance > near)
          continue;
        if ((is_at_home (&reading)
             || (!array->is_constant && (!array->is_placed || graft_value_is_output (value))))
            && !try_reading (matcher, &reading, GRAFT_PAIRED_BY_PLACE, TRUE, error))
          return FALSE;
      }
  return TRUE;
}

/* By guessing */

/* A hook on a module that is called more than once mostly keeps the last call. */
static Reading
read_as_module (const Matcher *matcher, Array *array)
{
  Reading last = { 0 }, nearest = { .distance = INFINITY };

  for (guint i = 0; i < array->results->len; i++)
    {
      Reading reading = read_as (matcher, array, array->results->pdata[i], TRUE);

      if (reading.value != NULL)
        last = reading;
      if (reading.distance < MIN (nearest.distance, UNMISTAKABLE_DISTANCE) && reading.value != NULL)
        nearest = reading;
    }
  if (nearest.value != NULL || last.value != NULL)
    return nearest.value != NULL ? nearest : last;

  /* A fault may change the shape too. */
  for (guint i = 0; i < array->results->len; i++)
    {
      const GraftValue *value = array->results->pdata[i];
      const GraftInfo *kept = graft_results_peek (matcher->reference->results, value->id);

      if (kept != NULL && kept->rank == array->data->rank && kept->dtype == array->data->dtype)
        last = (Reading){ array, value, .distance = INFINITY };
    }
  return last;
}

static Reading
read_by_likeness (const Matcher *matcher, Array *array, const GraftVouching *vouching)
{
  double least = matcher->has_modules ? STRONG_CORRELATION : WEAK_CORRELATION;
  Reading nearest = { .distance = INFINITY };

  for (guint i = 0; i < matcher->values->len && !array->is_constant; i++)
    {
      Reading reading = read_as (matcher, array, matcher->values->pdata[i], FALSE);

      if (reading.correlation > least && reading.distance < MIN (nearest.distance, FAR_DISTANCE))
        nearest = reading;
    }
  return nearest.value != NULL && !graft_vouching_covers (vouching, nearest.value) ? nearest : (Reading){ 0 };
}

static gboolean
are_siblings (const char *a, const char *b)
{
  const char *dot = strrchr (a, '.');
  gsize length = dot != NULL ? (gsize) (dot + 1 - a) : 0;

  return strncmp (a, b, length) == 0 && strchr (b + length, '.') == NULL;
}

/* A convolution that has its batch norm folded in keeps its own name, but is nearer to the norm's array. */
static Reading
find_nearer_stray (const Matcher *matcher, Reading reading)
{
  const GraftOp *op = graft_op_for_node (reading.value->producer);
  const char *name = reading.array->name;

  if (op == NULL || op->cost == NULL)
    return reading;
  FOR_EACH_OPEN_ARRAY (stray, matcher)
  {
    Reading other = stray->results == NULL && are_siblings (name, stray->name)
                        ? read_as (matcher, stray, reading.value, FALSE)
                        : (Reading){ 0 };

    if (other.value != NULL && other.correlation > reading.correlation && other.distance < reading.distance)
      reading = other;
  }
  return reading;
}

static gboolean
match_guessing (Matcher *matcher, GError **error)
{
  g_autoptr (GraftVouching) vouching = graft_comparison_vouch (matcher->reference->comparison, FALSE);

  /* An array may agree with some other value by chance, as when a norm is applied twice. */
  for (guint i = 0; i < matcher->arrays->len; i++)
    {
      Array *array = &g_array_index (matcher->arrays, Array, i);
      Reading reading =
          array->results != NULL && !array->is_at_home ? read_as_module (matcher, array) : (Reading){ 0 };

      if (reading.value == NULL || is_matched (matcher, reading.value))
        continue;
      reading = find_nearer_stray (matcher, reading);
      if (!try_reading (matcher, &reading, GRAFT_PAIRED_BY_PLACE, FALSE, error))
        return FALSE;
    }
  FOR_EACH_OPEN_ARRAY (array, matcher)
  {
    Reading named =
        array->results == NULL ? read_as (matcher, array, array->namesake, FALSE) : (Reading){ 0 };
    Reading reading =
        array->results == NULL && named.value == NULL ? read_by_likeness (matcher, array, vouching) : named;

    if (reading.value != NULL
        && !try_reading (matcher, &reading,
                         named.value != NULL ? GRAFT_PAIRED_BY_PLACE : GRAFT_PAIRED_BY_LIKENESS, FALSE,
                         error))
      return FALSE;
  }
  return TRUE;
}

/* Setting out */

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static GHashTable *
index_inner_values (const Matcher *matcher)
{
  GHashTable *by_name = g_hash_table_new (g_str_hash, g_str_equal);

  /* A name that two inner graphs use tells nothing. */
  for (guint i = 0; i < matcher->values->len; i++)
    {
      GraftValue *value = matcher->values->pdata[i];

      g_hash_table_insert (by_name, (gpointer) value->name,
                           g_hash_table_contains (by_name, value->name) ? NULL : value);
    }
  return by_name;
}

static void
add_arrays (Matcher *matcher, const GPtrArray *names, GHashTable *modules)
{
  const GraftResults *results = matcher->reference->results;
  g_autoptr (GHashTable) inner = index_inner_values (matcher);
  guint n_named = 0, n_modules = 0;

  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      const GraftValue *value = graft_graph_find_local (graft_results_get_model (results)->graph, name);
      Array array = { name, g_hash_table_lookup (matcher->reference->arrays, name),
                      value != NULL ? value : g_hash_table_lookup (inner, name),
                      g_hash_table_lookup (modules, name) };

      if (value != NULL && graft_results_get_summary (results, value->id) == NULL
          && !graft_value_is_stored (value))
        array.namesake = NULL;
      n_named += array.namesake != NULL && array.namesake->producer != NULL;
      n_modules += array.results != NULL;
      g_array_append_val (matcher->arrays, array);
    }
  matcher->has_modules = n_modules > n_named;
}

/* Returns: (nullable): an output whose reference @array may be, for lack of a surer one */
static const GraftValue *
find_possible_output (const Matcher *matcher, Array *array)
{
  const GraftComparison *comparison = matcher->reference->comparison;

  for (guint i = 0; i < comparison->n_outputs && array->results == NULL; i++)
    {
      const GraftValue *output =
          graft_graph_get_entry (comparison->model->graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftMatch *match = graft_comparison_find (comparison, output->id);
      const GraftSketch *sketch = g_hash_table_lookup (matcher->sketches, output);

      if ((match == NULL || match->paired_by != GRAFT_PAIRED_BY_NAME) && sketch != NULL
          && array->sketches[0] != NULL && graft_sketch_same_shape (sketch, array->sketches[0]))
        return output;
    }
  return NULL;
}

/* What agrees proves little while a reference that matches nothing may be of the faulty part. */
static void
look_for_doubt (const Matcher *matcher)
{
  GraftReference *reference = matcher->reference;

  FOR_EACH_OPEN_ARRAY (array, matcher)
  {
    const GraftValue *output = find_possible_output (matcher, array);

    if (output != NULL && reference->obstacle == NULL)
      graft_fail (
          &reference->obstacle, GRAFT_ERROR_REFUSED,
          _ ("“%s” has the shape of the output “%s” but matches nothing, which may hide a fault. Store each "
             "output’s reference under its name."),
          array->name, output->name);
  }
  if (reference->obstacle == NULL && reference->comparison->n_outputs_compared == 0
      && reference->comparison->n_unmatched > 0)
    graft_fail (
        &reference->obstacle, GRAFT_ERROR_REFUSED,
        _ ("Some references match nothing, which may hide a fault. Store one under the name of an output."));
}

static void
conclude (const Matcher *matcher)
{
  GraftReference *reference = matcher->reference;

  FOR_EACH_OPEN_ARRAY (array, matcher) { reference->comparison->n_unmatched++; }
  if (!graft_comparison_finish (reference->comparison, &reference->obstacle))
    g_clear_pointer (&reference->comparison, graft_comparison_free);
  else if (reference->comparison->first_mismatch == NULL)
    look_for_doubt (matcher);
}

gboolean
graft_reference_match_arrays (GraftReference *reference, gsize budget, const GraftJob *job, GError **error)
{
  const GraftModel *model = graft_results_get_model (reference->results);
  g_autoptr (GPtrArray) computed = graft_model_list_computed (model), values = g_ptr_array_new (),
                        names = g_ptr_array_new ();
  g_autoptr (GraftResultsReader) reader = graft_results_reader_new (reference->results, values, budget);
  g_autoptr (GHashTable) sketches = g_hash_table_new_full (NULL, NULL, NULL, g_free), modules = NULL;
  g_autoptr (GArray) arrays = g_array_new (FALSE, FALSE, sizeof (Array));
  Matcher matcher = { reference, arrays, values, sketches, reader, .job = job };
  GHashTableIter iter;
  gpointer name;

  g_array_set_clear_func (arrays, clear_array);
  for (guint i = 0; i < computed->len; i++)
    if (graft_results_get_summary (reference->results, ((GraftValue *) computed->pdata[i])->id) != NULL)
      g_ptr_array_add (values, computed->pdata[i]);
  for (g_hash_table_iter_init (&iter, reference->arrays); g_hash_table_iter_next (&iter, &name, NULL);)
    g_ptr_array_add (names, name);
  g_ptr_array_sort (names, compare_names);
  modules = graft_model_find_module_results (model, names);
  add_arrays (&matcher, names, modules);

  if (!match_names (&matcher, error) || !sketch_values (&matcher, error) || !hold_to_names (&matcher, error)
      || !match_agreeing (&matcher, error) || !match_guessing (&matcher, error))
    return FALSE;
  conclude (&matcher);
  return TRUE;
}
