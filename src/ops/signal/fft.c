/* A length that is no power of two becomes a convolution of one that is (Bluestein's method). */
#include "ops/signal/fft.h"

#include "tensor/tensor.h"

struct _GraftFft
{
  gint64 length;
  gint64 padded; /* a power of two */
  GraftTensor *storage;
  double complex *values, *roots, *chirp, *filter;
};

static void
transform (const GraftFft *fft, double complex *values)
{
  gint64 n = fft->padded;

  for (gint64 i = 1, mirrored = 0; i < n; i++)
    {
      gint64 bit = n / 2;
      double complex held = values[i];

      for (; (mirrored & bit) != 0; bit /= 2)
        mirrored ^= bit;
      mirrored |= bit;
      if (i < mirrored)
        {
          values[i] = values[mirrored];
          values[mirrored] = held;
        }
    }

  for (gint64 half = 1, step = n / 2; half < n; half *= 2, step /= 2)
    for (double complex *group = values; group < values + n; group += 2 * half)
      for (gint64 i = 0; i < half; i++)
        {
          double complex turned = group[half + i] * fft->roots[i * step];

          group[half + i] = group[i] - turned;
          group[i] += turned;
        }
}

static void
prepare_filter (GraftFft *fft)
{
  for (gint64 i = 0, square = 0; i < fft->length; square = (square + 2 * i + 1) % (2 * fft->length), i++)
    {
      fft->chirp[i] = cexp (-I * G_PI * (double) square / (double) fft->length);
      fft->filter[i] = fft->filter[(fft->padded - i) % fft->padded] = conj (fft->chirp[i]);
    }
  transform (fft, fft->filter);
}

GraftFft *
graft_fft_new (gint64 length, GError **error)
{
  g_autoptr (GraftFft) fft = g_new0 (GraftFft, 1);
  gboolean is_power = (length & (length - 1)) == 0;

  fft->length = length;
  fft->padded = is_power ? length : (gint64) 2 << g_bit_storage (MIN (length, GRAFT_MAX_ELEMENTS));
  fft->storage = graft_tensor_new_zeros (GRAFT_DTYPE_COMPLEX128, 2, (gint64[]){ 4, fft->padded }, error);
  if (fft->storage == NULL)
    return NULL;

  fft->values = fft->storage->data;
  fft->roots = fft->values + fft->padded;
  fft->chirp = fft->roots + fft->padded;
  fft->filter = fft->chirp + fft->padded;
  for (gint64 i = 0; i < fft->padded / 2; i++)
    fft->roots[i] = cexp (-2 * I * G_PI * (double) i / (double) fft->padded);
  if (!is_power)
    prepare_filter (fft);
  return g_steal_pointer (&fft);
}

void
graft_fft_free (GraftFft *fft)
{
  g_clear_pointer (&fft->storage, graft_tensor_unref);
  g_free (fft);
}

double complex *
graft_fft_get_values (GraftFft *fft)
{
  return fft->values;
}

static void
convolve (GraftFft *fft)
{
  double complex *values = fft->values;

  for (gint64 i = 0; i < fft->padded; i++)
    values[i] = i < fft->length ? values[i] * fft->chirp[i] : 0;
  transform (fft, values);
  for (gint64 i = 0; i < fft->padded; i++)
    values[i] = conj (values[i] * fft->filter[i]);
  transform (fft, values);
  for (gint64 i = 0; i < fft->length; i++)
    values[i] = conj (values[i]) * fft->chirp[i] / (double) fft->padded;
}

void
graft_fft_run (GraftFft *fft, gboolean inverse)
{
  for (gint64 i = 0; inverse && i < fft->length; i++)
    fft->values[i] = conj (fft->values[i]);

  if (fft->padded == fft->length)
    transform (fft, fft->values);
  else
    convolve (fft);

  for (gint64 i = 0; inverse && i < fft->length; i++)
    fft->values[i] = conj (fft->values[i]) / (double) fft->length;
}
