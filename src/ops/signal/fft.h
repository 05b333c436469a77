/* The fast Fourier transform, for any length. */
#pragma once

#include "base/error.h"

#include <complex.h>

typedef struct _GraftFft GraftFft;

/** @length: at least 1. Returns: %NULL if it would not fit in memory */
GraftFft *graft_fft_new (gint64 length, GError **error);
void graft_fft_free (GraftFft *fft);

/** Returns: the values that graft_fft_run() transforms in place */
double complex *graft_fft_get_values (GraftFft *fft);
/** The inverse is divided by the length. */
void graft_fft_run (GraftFft *fft, gboolean inverse);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftFft, graft_fft_free)
