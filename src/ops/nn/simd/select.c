#include "ops/nn/simd/kernels.h"
#include "tensor/instruction-set.h"

extern const GraftKernels graft_kernels_portable, graft_kernels_avx2, graft_kernels_avx512,
    graft_kernels_avx512_vnni, graft_kernels_neon_dot;

const GraftKernels *
graft_kernels_get (void)
{
  static const GraftKernels *const by_set[GRAFT_N_SETS] = {
    [GRAFT_SET_PORTABLE] = &graft_kernels_portable,
#if defined(__x86_64__)
    [GRAFT_SET_AVX2] = &graft_kernels_avx2,
    [GRAFT_SET_AVX512] = &graft_kernels_avx512,
    [GRAFT_SET_AVX512_VNNI] = &graft_kernels_avx512_vnni,
#elif defined(__aarch64__)
    [GRAFT_SET_NEON_DOT] = &graft_kernels_neon_dot,
#endif
  };

  return by_set[graft_instruction_set_get ()];
}
