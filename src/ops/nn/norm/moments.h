/* The steps that every normalisation shares, on runs of float32 or float64 elements. */
#pragma once

#include "ops/nn/workspace.h"

double graft_reals_sum (GraftDType dtype, gconstpointer in, gint64 count);
double graft_reals_sum_squares (GraftDType dtype, gconstpointer in, gint64 count, double centre);
/** (in - centre) * factor + offset */
void graft_reals_rescale (GraftDType dtype, gconstpointer in, gint64 count, double centre, double factor,
                          double offset, gpointer out);
/** @out may be @in. */
void graft_reals_softmax (GraftDType dtype, gconstpointer in, gint64 count, gboolean logarithm, gpointer out);

/* Layer normalisation of consecutive rows. */
typedef struct
{
  GraftDType dtype;
  gint64 length;
  gboolean centred; /* otherwise by the root mean square */
  double epsilon;
  gconstpointer in;
  gconstpointer scale, bias;       /* @bias is nullable */
  gint64 scale_step, bias_step;    /* from one row to the next */
  gpointer out;                    /* may be @in */
  gpointer means, inverse_spreads; /* nullable */
} GraftRowNorm;

gboolean graft_normalize_rows (GraftWorkspace *work, const GraftRowNorm *norm, gint64 rows);
