#include "compare/agreement.h"

#include "run/describe.h"
#include "tensor/convert.h"

#include <math.h>
#include <string.h>

#define BLOCK 512
/* What is left of larger numbers that cancel. */
#define NOISE_FLOOR 1e-6
/* A mask, such as -10000 or the lowest float, is at least 2^13 and stands 3 octaves clear of the rest. */
#define LEAST_MASK_OCTAVE 13
#define MASK_GAP 3
#define N_OCTAVES 160

/* How large the numbers of a reference are. */
typedef struct
{
  double rms;
  double mask; /* the least magnitude that is one */
} Level;

typedef struct
{
  GraftDifference difference;
  double tolerance;
  double dot, got_squares, want_squares, error_squares;
} Tally;

static gboolean
is_complex (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_COMPLEX64 || dtype == GRAFT_DTYPE_COMPLEX128;
}

/* A complex element is two numbers. */
static gint64
count_numbers (const GraftTensor *tensor)
{
  return is_complex (tensor->dtype) ? 2 * tensor->count : tensor->count;
}

static void
read_numbers (const GraftTensor *tensor, gint64 start, gint64 count, double *numbers)
{
  if (!is_complex (tensor->dtype))
    graft_tensor_read_doubles (tensor, start, count, numbers);
  else
    for (gint64 i = 0; i < count; i++)
      numbers[i] = tensor->dtype == GRAFT_DTYPE_COMPLEX64 ? ((float *) tensor->data)[start + i]
                                                          : ((double *) tensor->data)[start + i];
}

static Level
measure_level (const GraftTensor *tensor)
{
  double numbers[BLOCK], squares[N_OCTAVES] = { 0 }, sum = 0;
  gint64 counts[N_OCTAVES] = { 0 }, total = count_numbers (tensor), n_summed = 0;
  Level level = { 0, INFINITY };

  for (gint64 start = 0; start < total; start += BLOCK)
    {
      gint64 count = MIN (BLOCK, total - start);

      read_numbers (tensor, start, count, numbers);
      for (gint64 i = 0; i < count; i++)
        if (isfinite (numbers[i]))
          {
            int octave = fabs (numbers[i]) < 512 ? 0 : MIN (ilogb (numbers[i]), N_OCTAVES - 1);

            squares[octave] += numbers[i] * numbers[i];
            counts[octave]++;
          }
    }
  for (int octave = 0, last = 0; octave < N_OCTAVES && isinf (level.mask); octave++)
    if (counts[octave] > 0 && n_summed > 0 && octave >= LEAST_MASK_OCTAVE && octave - last > MASK_GAP)
      level.mask = ldexp (1, octave);
    else if (counts[octave] > 0)
      {
        sum += squares[octave];
        n_summed += counts[octave];
        last = octave;
      }
  level.rms = n_summed > 0 && isfinite (sum) ? sqrt (sum / (double) n_summed) : 0;
  return level;
}

/* NaN agrees with NaN, and an infinity with the same infinity. */
static double
distance (double got, double want)
{
  if (got == want || (isnan (got) && isnan (want)))
    return 0;
  return isfinite (got) && isfinite (want) ? fabs (got - want) : INFINITY;
}

static void
tally_error (Tally *tally, gint64 index, double error, double allowance, double size)
{
  GraftDifference *difference = &tally->difference;
  double excess = isinf (error) || allowance == 0 ? INFINITY : error / allowance;

  if (excess > difference->excess || (excess == difference->excess && error > difference->max_error))
    {
      difference->excess = excess;
      difference->worst = index;
    }
  difference->max_error = MAX (difference->max_error, error);
  difference->max_relative_error = MAX (difference->max_relative_error, isinf (error) ? error : error / size);
}

static gboolean
is_wide_integer (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_INT64 || dtype == GRAFT_DTYPE_UINT64;
}

static void
tally_numbers (Tally *tally, const GraftTensor *got, const GraftTensor *want)
{
  /* Large 64-bit integers that differ may be the same double. */
  gboolean wide = is_wide_integer (got->dtype) && is_wide_integer (want->dtype);
  gboolean exact = graft_dtype_is_integer (got->dtype) || got->dtype == GRAFT_DTYPE_BOOL;
  double tolerance = exact ? 0 : tally->tolerance, noise = MIN (NOISE_FLOOR, tolerance);
  gint64 total = count_numbers (got);
  Level level = measure_level (want);
  double a[BLOCK], b[BLOCK];

  for (gint64 start = 0; start < total; start += BLOCK)
    {
      gint64 count = MIN (BLOCK, total - start);

      read_numbers (got, start, count, a);
      read_numbers (want, start, count, b);
      for (gint64 i = 0; i < count; i++)
        {
          double error = distance (a[i], b[i]), allowance = tolerance * (fabs (b[i]) + level.rms) + noise;

          if (wide && error == 0 && ((gint64 *) got->data)[start + i] != ((gint64 *) want->data)[start + i])
            error = 1;
          if (error > 0)
            tally_error (tally, (start + i) / (total / got->count), error, allowance,
                         MAX (fabs (a[i]), fabs (b[i])));
          if (isinf (error))
            tally->error_squares = INFINITY;
          else if (fabs (b[i]) < level.mask || error > allowance)
            {
              tally->dot += a[i] * b[i];
              tally->got_squares += a[i] * a[i];
              tally->want_squares += b[i] * b[i];
              tally->error_squares += error * error;
            }
        }
    }
}

static gboolean
same_shape (const GraftTensor *a, const GraftTensor *b)
{
  return a->rank == b->rank && memcmp (a->shape, b->shape, (gsize) a->rank * sizeof (gint64)) == 0;
}

static gboolean
tally_tensors (Tally *tally, const GraftTensor *got, const GraftTensor *want)
{
  if (!same_shape (got, want) || is_complex (got->dtype) != is_complex (want->dtype)
      || (got->dtype == GRAFT_DTYPE_STRING) != (want->dtype == GRAFT_DTYPE_STRING))
    return FALSE;

  if (got->dtype != GRAFT_DTYPE_STRING)
    tally_numbers (tally, got, want);
  else
    for (gint64 i = 0; i < got->count; i++)
      if (!g_str_equal (((char **) got->data)[i], ((char **) want->data)[i]))
        {
          tally_error (tally, i, INFINITY, 0, 0);
          tally->error_squares = INFINITY;
        }
  return TRUE;
}

static gboolean
tally_infos (Tally *tally, const GraftInfo *got, const GraftInfo *want)
{
  if (got->kind != want->kind)
    return FALSE;
  if (got->tensor != NULL && want->tensor != NULL)
    return tally_tensors (tally, got->tensor, want->tensor);
  if (got->items == NULL || want->items == NULL || got->items->len != want->items->len)
    return FALSE;
  for (guint i = 0; i < got->items->len; i++)
    if (!tally_infos (tally, got->items->pdata[i], want->items->pdata[i]))
      return FALSE;
  tally->difference.worst = -1;
  return TRUE;
}

GraftDifference
graft_compare (const GraftInfo *got, const GraftInfo *want, double tolerance)
{
  Tally tally = { { .comparable = TRUE, .worst = -1 }, tolerance };
  GraftDifference *difference = &tally.difference;
  double norms;

  if (!tally_infos (&tally, got, want))
    return (GraftDifference){ FALSE, FALSE, INFINITY, INFINITY, INFINITY, NAN, -INFINITY, -1 };
  norms = sqrt (tally.got_squares) * sqrt (tally.want_squares);
  if (difference->max_error == 0)
    difference->cosine = 1;
  else
    difference->cosine = norms > 0 && isfinite (norms) ? CLAMP (tally.dot / norms, -1, 1) : NAN;
  if (isinf (tally.error_squares))
    difference->sqnr_db = -INFINITY;
  else
    difference->sqnr_db =
        tally.error_squares > 0 ? 10 * log10 (tally.want_squares / tally.error_squares) : INFINITY;
  difference->agrees = difference->excess <= 1;
  return *difference;
}

double
graft_dtype_get_tolerance (GraftDType dtype)
{
  if (dtype == GRAFT_DTYPE_BFLOAT16)
    return 5e-2;
  return dtype == GRAFT_DTYPE_FLOAT16 ? 1e-2 : GRAFT_DEFAULT_TOLERANCE;
}

double
graft_model_suggest_tolerance (const GraftModel *model)
{
  double tolerance = GRAFT_DEFAULT_TOLERANCE;

  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      gboolean is_computed_with = FALSE;

      /* A weight that is only stored narrow loses nothing more once it is cast. */
      for (guint i = 0; value != NULL && i < value->n_uses; i++)
        is_computed_with |= !graft_node_is (value->uses[i].node, "Cast");
      if (!is_computed_with)
        continue;
      for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
        tolerance = MAX (tolerance, graft_dtype_get_tolerance (entry->type->dtype));
      if (graft_node_is (value->producer, "Cast"))
        tolerance = MAX (tolerance, graft_dtype_get_tolerance (graft_dtype_from_code (
                                        graft_node_get_int (value->producer, "to", 0))));
    }
  return tolerance;
}

GraftTensor *
graft_tensor_new_difference (const GraftTensor *got, const GraftTensor *want, GError **error)
{
  GraftTensor *result;

  g_return_val_if_fail (same_shape (got, want), NULL);

  result = graft_tensor_new (GRAFT_DTYPE_FLOAT32, got->rank, got->shape, error);
  for (gint64 i = 0; result != NULL && i < got->count; i++)
    ((float *) result->data)[i] =
        (float) distance (graft_tensor_get_double (got, i), graft_tensor_get_double (want, i));
  return result;
}

char *
graft_describe_difference (const GraftInfo *got, const GraftInfo *want, const GraftDifference *difference)
{
  g_autoptr (GString) got_text = g_string_new (NULL), want_text = g_string_new (NULL);
  g_autofree char *index = NULL;

  if (!difference->comparable)
    {
      g_autofree char *got_type = graft_info_to_string (got), *want_type = graft_info_to_string (want);

      return g_strdup_printf (_ ("it is %s instead of %s"), got_type, want_type);
    }
  if (difference->worst < 0)
    return g_strdup_printf (_ ("it is off by up to %.3g"), difference->max_error);

  index = graft_describe_index (got->tensor, difference->worst);
  graft_tensor_append_element (got->tensor, difference->worst, got_text);
  graft_tensor_append_element (want->tensor, difference->worst, want_text);
  return g_strdup_printf (_ ("element %s is %s instead of %s, off by %.3g"), index, got_text->str,
                          want_text->str,
                          distance (graft_tensor_get_double (got->tensor, difference->worst),
                                    graft_tensor_get_double (want->tensor, difference->worst)));
}
