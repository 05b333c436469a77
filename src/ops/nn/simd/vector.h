/* Vectors of floats as wide as the instruction set being compiled for. All that differs between the
 * sets is in this file. */
#pragma once

#include <glib.h>
#include <math.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4
#endif

/* For loops whose constant arguments decide what stays in registers. */
#define SPECIALIZED static inline __attribute__ ((always_inline))

typedef float Vec __attribute__ ((vector_size (LANES * 4)));
typedef gint32 IntVec __attribute__ ((vector_size (LANES * 4)));
typedef float Quad __attribute__ ((vector_size (16)));
typedef float LooseVec __attribute__ ((vector_size (LANES * 4), aligned (4)));
typedef float LooseQuad __attribute__ ((vector_size (16), aligned (4)));

static inline Vec
vec_load (const float *from)
{
  return *(const LooseVec *) from;
}

static inline void
vec_store (float *to, Vec value)
{
  *(LooseVec *) to = value;
}

static inline Vec
vec_splat (float value)
{
  return value - (Vec){ 0 };
}

static inline Vec
vec_select (IntVec mask, Vec yes, Vec no)
{
  return (Vec) ((mask & (IntVec) yes) | (~mask & (IntVec) no));
}

#ifdef __AVX2__

#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
/* A shuffle of two quads, numbered 0 to 7, applied to each quad of two vectors. */
#define QUAD_LANE(i, half) ((i) % 4 + (i) / 4 * 8 + 4 * (half))
#define QUAD_LANES(a, b, c, d)                                                                               \
  QUAD_LANE (a, 0), QUAD_LANE (b, 0), QUAD_LANE (c, 0), QUAD_LANE (d, 0), QUAD_LANE (a, 1),                  \
      QUAD_LANE (b, 1), QUAD_LANE (c, 1), QUAD_LANE (d, 1)

/** Gives @b if either is NaN, as does vec_min(). */
static inline Vec
vec_max (Vec a, Vec b)
{
  return _mm256_max_ps (a, b);
}

static inline Vec
vec_min (Vec a, Vec b)
{
  return _mm256_min_ps (a, b);
}

/** Quad i of the result comes from @base + @offsets[4 * i]. */
static inline Vec
vec_load_quads (const float *base, const gint64 *offsets)
{
  return _mm256_loadu2_m128 (base + offsets[4], base + offsets[0]);
}

static inline Quad
vec_quad (Vec value, int index)
{
  return index == 0 ? _mm256_castps256_ps128 (value) : _mm256_extractf128_ps (value, 1);
}

static inline Vec
vec_gather (const float *base, const gint64 *at)
{
  return (Vec){ base[at[0]], base[at[1]], base[at[2]], base[at[3]],
                base[at[4]], base[at[5]], base[at[6]], base[at[7]] };
}

#else

#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#define QUAD_LANES(a, b, c, d) a, b, c, d

static inline Vec
vec_max (Vec a, Vec b)
{
  return vec_select (a > b, a, b);
}

static inline Vec
vec_min (Vec a, Vec b)
{
  return vec_select (a < b, a, b);
}

static inline Vec
vec_load_quads (const float *base, const gint64 *offsets)
{
  return vec_load (base + offsets[0]);
}

static inline Quad
vec_quad (Vec value, int index)
{
  return value;
}

static inline Vec
vec_gather (const float *base, const gint64 *at)
{
  return (Vec){ base[at[0]], base[at[1]], base[at[2]], base[at[3]] };
}

#endif

/** Loads @count lanes, at most LANES, and fills the rest. */
static inline Vec
vec_load_some (const float *from, gint64 count, float fill)
{
  Vec value = vec_splat (fill);

  if (count >= LANES)
    return vec_load (from);
  for (int i = 0; i < LANES; i++)
    if (i < count)
      value[i] = from[i];
  return value;
}

static inline void
vec_store_some (float *to, gint64 count, Vec value)
{
  if (count >= LANES)
    vec_store (to, value);
  else
    for (int i = 0; i < LANES; i++)
      if (i < count)
        to[i] = value[i];
}

/** Every other float of the 2 * LANES at @from. */
static inline Vec
vec_load_evens (const float *from)
{
  return __builtin_shufflevector (vec_load (from), vec_load (from + LANES), EVEN_LANES);
}

static inline Vec
vec_load_odds (const float *from)
{
  return __builtin_shufflevector (vec_load (from), vec_load (from + LANES), ODD_LANES);
}

/** Keeps NaN, and gives @high when the bounds cross. */
static inline Vec
vec_clamp (Vec value, Vec low, Vec high)
{
  return vec_min (high, vec_max (low, value));
}

static inline float
vec_sum (Vec value)
{
  Quad quad = vec_quad (value, 0);

  for (int i = 1; i < LANES / 4; i++)
    quad += vec_quad (value, i);
  quad += __builtin_shufflevector (quad, quad, 2, 3, 0, 1);
  return quad[0] + quad[1];
}

/** Transposes each 4x4 block that the same quad of four vectors forms. */
static inline void
vec_transpose_quads (Vec *v)
{
  Vec low01 = __builtin_shufflevector (v[0], v[1], QUAD_LANES (0, 4, 1, 5));
  Vec high01 = __builtin_shufflevector (v[0], v[1], QUAD_LANES (2, 6, 3, 7));
  Vec low23 = __builtin_shufflevector (v[2], v[3], QUAD_LANES (0, 4, 1, 5));
  Vec high23 = __builtin_shufflevector (v[2], v[3], QUAD_LANES (2, 6, 3, 7));

  v[0] = __builtin_shufflevector (low01, low23, QUAD_LANES (0, 1, 4, 5));
  v[1] = __builtin_shufflevector (low01, low23, QUAD_LANES (2, 3, 6, 7));
  v[2] = __builtin_shufflevector (high01, high23, QUAD_LANES (0, 1, 4, 5));
  v[3] = __builtin_shufflevector (high01, high23, QUAD_LANES (2, 3, 6, 7));
}
