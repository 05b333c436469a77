/* Activations that an attribute names, as in recurrent layers and fused convolutions. */
#pragma once

#include "ops/op.h"

typedef struct
{
  int kind;
  float alpha, beta;
} GraftActivation;

extern const GraftActivation graft_silu;

/** Finds @name in any case and gives it its default parameters. @n_parameters: (out): how many it takes */
gboolean graft_activation_find (GraftOpContext *ctx, const char *name, GraftActivation *activation,
                                int *n_parameters);
/** @dtype: float32 or float64 */
void graft_activation_apply (const GraftActivation *activation, GraftDType dtype, gpointer values,
                             gint64 count);
