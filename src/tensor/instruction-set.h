/* The one choice of an instruction set, which every vectorised loop follows. */
#pragma once

#include <glib.h>

/* On one kind of processor, each set includes those before it. */
typedef enum
{
  GRAFT_SET_PORTABLE,
  GRAFT_SET_NEON_DOT,
  GRAFT_SET_AVX2,
  GRAFT_SET_AVX512,
  GRAFT_SET_AVX512_VNNI,
  GRAFT_N_SETS
} GraftInstructionSet;

/** The set that GRAFT_KERNELS names, if this processor runs it, or else the fastest that it does. */
GraftInstructionSet graft_instruction_set_get (void);

/**
 * Lets tests go through the sets that this processor runs, the fastest first.
 *
 * Returns: %FALSE past the last, where it goes back to the usual choice
 */
gboolean graft_instruction_set_select (guint index);

#if defined(__GNUC__) && !defined(__clang__)
#define GRAFT_LOOP_OPTIONS __attribute__ ((optimize ("O3", "no-trapping-math", "no-math-errno")))
#else
#define GRAFT_LOOP_OPTIONS
#endif

/* For whatever a vectorised loop calls. */
#define GRAFT_LOOP_INLINE static inline __attribute__ ((always_inline))

/* Over partial results that are kept side by side. Unrolled, the loop would no longer be vectorised. */
#define GRAFT_FOR_EACH_LANE(j, count) _Pragma ("GCC unroll 1") for (int j = 0; j < (count); j++)

#define GRAFT_LOOP_COPY(Result, name, copy, parameters, arguments)                                           \
  GRAFT_LOOP_OPTIONS static Result name##_##copy parameters { return name##_loop arguments; }

#ifdef __x86_64__
#define GRAFT_WIDE_LOOP_COPIES(Result, name, ...)                                                            \
  __attribute__ ((target ("avx2,fma"))) GRAFT_LOOP_COPY (Result, name, avx2, __VA_ARGS__)                    \
      __attribute__ ((target ("fma,avx512f,avx512bw,avx512dq,avx512vl")))                                    \
      GRAFT_LOOP_COPY (Result, name, avx512, __VA_ARGS__)
#define GRAFT_CHOOSE_LOOP_COPY(name, set)                                                                    \
  ((set) >= GRAFT_SET_AVX512 ? name##_avx512 : (set) == GRAFT_SET_AVX2 ? name##_avx2 : name##_portable)
#else
#define GRAFT_WIDE_LOOP_COPIES(...)
#define GRAFT_CHOOSE_LOOP_COPY(name, set) ((void) (set), name##_portable)
#endif

/* Heads a static function of plain loops, which is compiled once for each width of vector:
 *
 *   GRAFT_VECTORIZED (void, halve, (float *values, gint64 count), (values, count))
 *   { ... } */
#define GRAFT_VECTORIZED(Result, name, parameters, arguments)                                                \
  GRAFT_LOOP_OPTIONS GRAFT_LOOP_INLINE Result name##_loop parameters;                                        \
  GRAFT_LOOP_COPY (Result, name, portable, parameters, arguments)                                            \
  GRAFT_WIDE_LOOP_COPIES (Result, name, parameters, arguments)                                               \
  static Result name parameters                                                                              \
  {                                                                                                          \
    GraftInstructionSet chosen_set = graft_instruction_set_get ();                                           \
                                                                                                             \
    return GRAFT_CHOOSE_LOOP_COPY (name, chosen_set) arguments;                                              \
  }                                                                                                          \
  GRAFT_LOOP_OPTIONS GRAFT_LOOP_INLINE Result name##_loop parameters
