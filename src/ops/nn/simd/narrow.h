/* Vectors read from bytes and from float16, and exact products of bytes. */
#pragma once

#include "ops/nn/simd/vector.h"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

/* Unsigned, so that sums wrap. */
typedef guint32 WordVec __attribute__ ((vector_size (LANES * 4)));

/* A word holds so many 8-bit codes. AVX2's own product of bytes saturates, so there they take 16 bits each.
 */
#if defined(__AVX512VNNI__) || defined(__ARM_FEATURE_DOTPROD)
#define WORD_CODES 4
#else
#define WORD_CODES 2
#endif
#define CODE_BITS (32 / WORD_CODES)
#define WORD_OF_ONES (WORD_CODES == 4 ? 0x01010101U : 0x00010001U)

#ifdef __AVX512VNNI__
#define LEFT_IS_SIGNED TRUE
#else
#define LEFT_IS_SIGNED FALSE
#endif

static inline WordVec
words_splat (guint32 word)
{
  return word + (WordVec){ 0 };
}

/** Adds the products of the codes in each pair of words to @sums. Those of @right are unsigned. */
static inline WordVec
words_dot (WordVec sums, WordVec left, WordVec right)
{
#if defined(__AVX512VNNI__)
  /* With the intrinsic, GCC 12 copies every sum to another register and back. */
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(right), "v"(left));
  return sums;
#elif defined(__AVX512F__)
  return sums + (WordVec) _mm512_madd_epi16 ((__m512i) left, (__m512i) right);
#elif defined(__AVX2__)
  return sums + (WordVec) _mm256_madd_epi16 ((__m256i) left, (__m256i) right);
#elif defined(__ARM_FEATURE_DOTPROD)
  return (WordVec) vdotq_u32 ((uint32x4_t) sums, (uint8x16_t) left, (uint8x16_t) right);
#elif defined(__aarch64__)
  return (WordVec) vpadalq_u16 ((uint32x4_t) sums, (uint16x8_t) left * (uint16x8_t) right);
#else
  /* A product of two bytes fits in 16 bits. */
  typedef guint16 ShortVec __attribute__ ((vector_size (LANES * 4)));
  WordVec products = (WordVec) ((ShortVec) left * (ShortVec) right);

  return sums + (products & 0xffff) + (products >> 16);
#endif
}

/** One byte in each lane. */
static inline WordVec
words_load_bytes (const guint8 *from)
{
#if defined(__AVX512F__)
  return (WordVec) _mm512_cvtepu8_epi32 (_mm_loadu_si128 ((const __m128i *) from));
#elif defined(__AVX2__)
  return (WordVec) _mm256_cvtepu8_epi32 (_mm_loadl_epi64 ((const __m128i *) from));
#else
  return (WordVec){ from[0], from[1], from[2], from[3] };
#endif
}

/** Loads @count lanes, at most LANES. The rest are 0. */
static inline WordVec
words_load_some_bytes (const guint8 *from, gint64 count)
{
  if (count >= LANES)
    return words_load_bytes (from);
#ifdef __AVX512F__
  return (WordVec) _mm512_cvtepu8_epi32 (_mm_maskz_loadu_epi8 (first_lanes (count), from));
#else
  return words_load_bytes (memcpy ((guint8[LANES]){ 0 }, from, count));
#endif
}

/** Stores the low bytes of @count lanes, at most LANES. */
static inline void
words_store_some_bytes (guint8 *to, gint64 count, WordVec words)
{
#ifdef __AVX512F__
  _mm_mask_storeu_epi8 (to, first_lanes (count), _mm512_cvtepi32_epi8 ((__m512i) words));
#else
  for (int i = 0; i < LANES; i++)
    if (i < count)
      to[i] = (guint8) words[i];
#endif
}

static inline Vec
vec_load_halves (const guint16 *from)
{
#if defined(__AVX512F__)
  return _mm512_cvtph_ps (_mm256_loadu_si256 ((const __m256i *) from));
#elif defined(__AVX2__)
  return _mm256_cvtph_ps (_mm_loadu_si128 ((const __m128i *) from));
#elif defined(__aarch64__)
  return (Vec) vcvt_f32_f16 (vreinterpret_f16_u16 (vld1_u16 (from)));
#else
  WordVec bits = { from[0], from[1], from[2], from[3] }, size = bits & 0x7fff;
  /* The product corrects the exponent, of subnormal numbers too. */
  WordVec value = (WordVec) ((Vec) (size << 13) * 0x1p112F);

  return (Vec) (value | ((WordVec) (size >= 0x7c00) & 0x7f800000) | (bits & 0x8000) << 16);
#endif
}

/** Loads @count lanes, at most LANES, from element @at of float16 or float32 @data. The rest are 0. */
SPECIALIZED Vec
vec_load_reals (gconstpointer data, gboolean halves, gint64 at, gint64 count)
{
  if (!halves)
    return count >= LANES ? vec_load ((const float *) data + at)
                          : vec_load_some ((const float *) data + at, count, 0);
  if (count >= LANES)
    return vec_load_halves ((const guint16 *) data + at);
  return vec_load_halves (
      memcpy ((guint16[LANES]){ 0 }, (const guint16 *) data + at, count * sizeof (guint16)));
}

/** (code - @zero) * @scale, for the code in the low four bits of each lane. */
static inline Vec
vec_from_nibbles (WordVec codes, float zero, float scale)
{
#ifdef __AVX512F__
  const Vec all = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };

  return _mm512_permutexvar_ps ((__m512i) codes, (all - zero) * scale);
#else
  return (__builtin_convertvector((IntVec) (codes & 15), Vec) - zero) * scale;
#endif
}
