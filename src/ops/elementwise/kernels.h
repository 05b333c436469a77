/* Makes the kernels of map.h from expressions over the elements `x`, `y` and `z` and the parameters
 * `alpha` and `beta`. The mathematical functions follow the type of their argument. */
#pragma once

#include "ops/elementwise/map.h"
#include "tensor/vector-math.h"

#include <tgmath.h>

#define PLAIN_KERNEL_HEAD(name) static gboolean name (const GraftMapBlock *block)
#define FAST_KERNEL_HEAD(name) GRAFT_VECTORIZED (gboolean, name, (const GraftMapBlock *block), (block))

#define KERNEL_BODY(In, Out, expression)                                                                     \
  {                                                                                                          \
    __typeof__ (In) const *xs = block->inputs[0], *ys = block->inputs[1], *zs = block->inputs[2];            \
    __typeof__ (_Generic(*xs, float : 0.0F, default : 0.0)) alpha G_GNUC_UNUSED = block->params[0],          \
                                                                  beta G_GNUC_UNUSED = block->params[1];     \
    Out *out = block->output;                                                                                \
                                                                                                             \
    for (gint64 i = 0, count = block->count; i < count; i++)                                                 \
      {                                                                                                      \
        In x G_GNUC_UNUSED = xs[i];                                                                          \
        In y G_GNUC_UNUSED = ys[i];                                                                          \
        In z G_GNUC_UNUSED = zs[i];                                                                          \
                                                                                                             \
        out[i] = (expression);                                                                               \
      }                                                                                                      \
    return TRUE;                                                                                             \
  }

#define DEFINE_KERNEL(name, In, Out, expression) PLAIN_KERNEL_HEAD (name) KERNEL_BODY (In, Out, expression)
#define FAST_KERNEL(name, In, Out, expression) FAST_KERNEL_HEAD (name) KERNEL_BODY (In, Out, expression)

#define FLOAT_KERNELS(name, expression)                                                                      \
  FAST_KERNEL (name##_f32, float, float, expression)                                                         \
  DEFINE_KERNEL (name##_f64, double, double, expression)

/* For functions of the C library, which no compiler vectorises. */
#define LIBRARY_KERNELS(name, expression)                                                                    \
  DEFINE_KERNEL (name##_f32, float, float, expression)                                                       \
  DEFINE_KERNEL (name##_f64, double, double, expression)

#define INTEGER_KERNELS(name, expression)                                                                    \
  DEFINE_KERNEL (name##_i64, gint64, gint64, expression)                                                     \
  DEFINE_KERNEL (name##_u64, guint64, guint64, expression)

/* Unsigned arithmetic gives the same bits as signed, and may overflow. */
#define WRAPPING_KERNEL(name, expression) DEFINE_KERNEL (name##_i64, guint64, guint64, expression)

#define FLOATS(name) .f32 = name##_f32, .f64 = name##_f64
#define INTEGERS(name) .i64 = name##_i64, .u64 = name##_u64
#define WRAPPING(name) .i64 = name##_i64

#define EXP(x) _Generic((x), float : graft_expf (x), default : exp (x))
#define LOG(x) _Generic((x), float : graft_logf (x), default : log (x))
#define TANH(x) _Generic((x), float : graft_tanhf (x), default : tanh (x))
#define ERF(x) _Generic((x), float : graft_erff (x), default : erf (x))
#define SIGMOID(x) _Generic((x), float : graft_sigmoidf (x), default : 1 / (1 + exp (-(x))))
#define SOFTPLUS(x)                                                                                          \
  _Generic((x), float : graft_softplusf (x), default : fmax (x, 0) + log1p (exp (-fabs (x))))

/* A NaN in @x passes through. */
#define AT_LEAST(x, least) ((x) < (least) ? (least) : (x))
#define AT_MOST(x, most) ((x) > (most) ? (most) : (x))
#define BETWEEN(x, least, most) AT_MOST (AT_LEAST (x, least), most)
