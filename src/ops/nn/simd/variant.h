/* The functions of the kernel set being compiled, which the build names in GRAFT_VARIANT. */
#pragma once

#include "ops/nn/simd/kernels.h"

#define VARIANT(name) G_PASTE (graft_##name##_, GRAFT_VARIANT)

void VARIANT (multiply) (const GraftProduct *product, const GraftBlock *block, float *scratch);

void VARIANT (pack_codes) (const guint8 *bytes, gint64 planes, gint64 size, guint8 flip, guint32 *words);
guint32 VARIANT (sum_codes) (const guint32 *words, gint64 count);
void VARIANT (multiply_codes) (const GraftProduct *product, const GraftBlock *block, float *scratch);
void VARIANT (requantize) (const gint32 *sums, gint64 count, const float *factors, const float *offsets,
                           gboolean one_each, GraftCodeRange range, guint8 *out);
void VARIANT (add_codes) (GraftScaledCodes a, GraftScaledCodes b, gint64 count, float scale,
                          GraftCodeRange range, guint8 *out);

float VARIANT (dot_nibbles) (const GraftNibbles *column, const float *inputs);
void VARIANT (expand_nibbles) (const GraftNibbles *column, float *weights);

void VARIANT (load_plane) (const GraftPlaneWindow *window, const float *plane, float *scratch);
void VARIANT (convolve_plane) (const GraftPlaneWindow *window, const float *scratch, const float *weights,
                               float bias, const GraftEpilogue *epilogue, float *out);
void VARIANT (max_pool_plane) (const GraftPlaneWindow *window, const float *scratch, float *out);

void VARIANT (winograd_weights) (const GraftWinograd *conv, const float *weights, gint64 group,
                                 float *transformed);
void VARIANT (winograd_input) (const GraftWinograd *conv, gint64 tile, gint64 first, gint64 end,
                               float *panel);
gboolean VARIANT (winograd_output) (const GraftWinograd *conv, gint64 tile, gint64 group,
                                    const float *weights, const float *panel, float *scratch);

void VARIANT (softmax) (const float *in, gint64 count, gboolean logarithm, float *out);
double VARIANT (sum) (const float *in, gint64 count);
double VARIANT (sum_squares) (const float *in, gint64 count, float centre);
void VARIANT (rescale) (const float *in, gint64 count, float centre, float factor, float offset, float *out);
void VARIANT (rescale_each) (const float *in, gint64 count, float centre, float factor, const float *scale,
                             const float *bias, float *out);
