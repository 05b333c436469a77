/* Vectors of floats as wide as the instruction set being compiled for. All that differs between the
 * sets is in this file and narrow.h. On 64-bit Arm the portable vectors are NEON's. */
#pragma once

#include <glib.h>
#include <math.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4
#endif

/* The sums of a tile of a product fill three quarters of the registers. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define TILE_ROWS 8
#define TILE_VECTORS 3
#else
#define TILE_ROWS 6
#define TILE_VECTORS 2
#endif
#define PANEL (TILE_VECTORS * LANES)

/* Processors with AVX-512 have a second-level cache of 512 KiB or more, and others half of that. */
#define BLOCK_FLOATS (LANES == 16 ? 102400 : 40960)

/* For loops whose constant arguments decide what stays in registers. */
#define SPECIALIZED static inline __attribute__ ((always_inline))

/* Unrolled, or the sums would live in memory. */
#define FOR_TILE(r, v, rows, vectors)                                                                        \
  _Pragma ("GCC unroll 24") for (int r = 0; r < (rows); r++)                                                 \
      _Pragma ("GCC unroll 4") for (int v = 0; v < (vectors); v++)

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

/* A shuffle of two quads, numbered 0 to 7, applied to quad @q of two vectors. */
#define QUAD_LANE(i, q) ((i) % 4 + (i) / 4 * LANES + 4 * (q))
#define ONE_QUAD(a, b, c, d, q) QUAD_LANE (a, q), QUAD_LANE (b, q), QUAD_LANE (c, q), QUAD_LANE (d, q)

#if defined(__AVX512F__)

#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define QUAD_LANES(...)                                                                                      \
  ONE_QUAD (__VA_ARGS__, 0), ONE_QUAD (__VA_ARGS__, 1), ONE_QUAD (__VA_ARGS__, 2), ONE_QUAD (__VA_ARGS__, 3)

static inline Vec
vec_max (Vec a, Vec b)
{
  return _mm512_max_ps (a, b);
}

static inline Vec
vec_min (Vec a, Vec b)
{
  return _mm512_min_ps (a, b);
}

static inline Vec
vec_load_quads (const float *base, const gint64 *offsets)
{
  Vec value = _mm512_broadcast_f32x4 (_mm_loadu_ps (base + offsets[0]));

  for (int i = 4; i < LANES; i += 4)
    value = _mm512_mask_broadcast_f32x4 (value, 15 << i, _mm_loadu_ps (base + offsets[i]));
  return value;
}

static inline Quad
vec_quad (Vec value, int index)
{
  return index == 0   ? _mm512_castps512_ps128 (value)
         : index == 1 ? _mm512_extractf32x4_ps (value, 1)
         : index == 2 ? _mm512_extractf32x4_ps (value, 2)
                      : _mm512_extractf32x4_ps (value, 3);
}

static inline __mmask16
first_lanes (gint64 count)
{
  return (__mmask16) ((1U << CLAMP (count, 0, LANES)) - 1);
}

static inline Vec
vec_load_some (const float *from, gint64 count, float fill)
{
  return _mm512_mask_loadu_ps (vec_splat (fill), first_lanes (count), from);
}

static inline void
vec_store_some (float *to, gint64 count, Vec value)
{
  _mm512_mask_storeu_ps (to, first_lanes (count), value);
}

/* Lanes that lie close together come from one load and a permutation. */
typedef struct
{
  IntVec places;
  int n_loads;
  gint64 starts[LANES];
  __mmask16 read[LANES], written[LANES];
} Gather;

static inline void
gather_init (Gather *gather, const gint64 *at)
{
  int load = -1;

  *gather = (Gather){ 0 };
  for (int i = 0; i < LANES; i++)
    {
      if (load < 0 || at[i] < gather->starts[load] || at[i] >= gather->starts[load] + LANES)
        gather->starts[++load] = at[i];
      gather->places[i] = (gint32) (at[i] - gather->starts[load]);
      gather->read[load] |= 1U << gather->places[i];
      gather->written[load] |= 1U << i;
    }
  gather->n_loads = load + 1;
}

static inline Vec
vec_gather (const float *base, const Gather *gather)
{
  Vec value = { 0 };

  for (int i = 0; i < gather->n_loads; i++)
    value = _mm512_mask_permutexvar_ps (value, gather->written[i], (__m512i) gather->places,
                                        _mm512_maskz_loadu_ps (gather->read[i], base + gather->starts[i]));
  return value;
}

#elif defined(__AVX2__)

#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#define QUAD_LANES(...) ONE_QUAD (__VA_ARGS__, 0), ONE_QUAD (__VA_ARGS__, 1)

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

#endif

#ifndef __AVX512F__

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

/* Where each lane of vec_gather() comes from. */
typedef struct
{
  gint64 at[LANES];
} Gather;

static inline void
gather_init (Gather *gather, const gint64 *at)
{
  memcpy (gather->at, at, sizeof gather->at);
}

static inline Vec
vec_gather (const float *base, const Gather *gather)
{
  Vec value = { 0 };

  for (int i = 0; i < LANES; i++)
    value[i] = base[gather->at[i]];
  return value;
}

#endif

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
