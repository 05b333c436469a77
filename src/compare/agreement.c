#include "compare/agreement.h"

#include "run/describe.h"
#include "tensor/convert.h"

#include <math.h>
#include <string.h>

#define BLOCK 512

typedef struct
{
  GraftDifference difference;
  double dot, got_squares, want_squares;
} Tally;

/* NaN agrees with NaN, and an infinity with the same infinity. */
static double
distance (double got, double want)
{
  if (got == want || (isnan (got) && isnan (want)))
    return 0;
  return isfinite (got) && isfinite (want) ? fabs (got - want) : INFINITY;
}

static inline void
tally_element (Tally *tally, gint64 index, double got, double want, double error)
{
  GraftDifference *difference = &tally->difference;

  if (error > difference->max_error)
    {
      difference->max_error = error;
      difference->worst = index;
    }
  if (isinf (error))
    difference->max_relative_error = INFINITY;
  else if (error > difference->max_relative_error * MAX (fabs (got), fabs (want)))
    difference->max_relative_error = error / MAX (fabs (got), fabs (want));
  if (isfinite (want))
    difference->scale = MAX (difference->scale, fabs (want));
  if (isfinite (got) && isfinite (want))
    {
      tally->dot += got * want;
      tally->got_squares += got * got;
      tally->want_squares += want * want;
    }
}

static gboolean
is_complex (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_COMPLEX64 || dtype == GRAFT_DTYPE_COMPLEX128;
}

static void
tally_numbers (Tally *tally, const GraftTensor *got, const GraftTensor *want)
{
  /* Large 64-bit integers that differ may be the same double. */
  gboolean wide =
      got->dtype == want->dtype && (got->dtype == GRAFT_DTYPE_INT64 || got->dtype == GRAFT_DTYPE_UINT64);
  double a[BLOCK], b[BLOCK];

  for (gint64 start = 0; start < got->count; start += BLOCK)
    {
      gint64 count = MIN (BLOCK, got->count - start);

      graft_tensor_read_doubles (got, start, count, a);
      graft_tensor_read_doubles (want, start, count, b);
      for (gint64 i = 0; i < count; i++)
        {
          double error = distance (a[i], b[i]);

          if (wide && error == 0 && ((gint64 *) got->data)[start + i] != ((gint64 *) want->data)[start + i])
            error = 1;
          tally_element (tally, start + i, a[i], b[i], error);
        }
    }
}

static double
read_complex_part (const GraftTensor *tensor, gint64 part)
{
  return tensor->dtype == GRAFT_DTYPE_COMPLEX64 ? ((float *) tensor->data)[part]
                                                : ((double *) tensor->data)[part];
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

  if (got->dtype == GRAFT_DTYPE_STRING)
    for (gint64 i = 0; i < got->count; i++)
      tally_element (tally, i, 0, 0,
                     g_str_equal (((char **) got->data)[i], ((char **) want->data)[i]) ? 0 : INFINITY);
  else if (is_complex (got->dtype))
    for (gint64 i = 0; i < 2 * got->count; i++)
      {
        double a = read_complex_part (got, i), b = read_complex_part (want, i);

        tally_element (tally, i / 2, a, b, distance (a, b));
      }
  else
    tally_numbers (tally, got, want);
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
graft_compare (const GraftInfo *got, const GraftInfo *want)
{
  Tally tally = { { .comparable = TRUE, .worst = -1 } };
  double norms;

  if (!tally_infos (&tally, got, want))
    return (
        GraftDifference){ .max_error = INFINITY, .max_relative_error = INFINITY, .cosine = NAN, .worst = -1 };
  norms = sqrt (tally.got_squares) * sqrt (tally.want_squares);
  if (tally.difference.max_error == 0)
    tally.difference.cosine = 1;
  else
    tally.difference.cosine = norms > 0 && isfinite (norms) ? CLAMP (tally.dot / norms, -1, 1) : NAN;
  return tally.difference;
}

gboolean
graft_difference_is_within (const GraftDifference *difference, double tolerance)
{
  return difference->comparable && difference->max_error <= tolerance * MAX (1, difference->scale);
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
                          want_text->str, difference->max_error);
}
