#include "ops/nn/simd/kernels.h"

static const GraftKernels *_Atomic selected;

static const GraftKernels *
choose (void)
{
#ifdef __x86_64__
  if (g_strcmp0 (g_getenv ("GRAFT_KERNELS"), "portable") != 0 && __builtin_cpu_supports ("avx2")
      && __builtin_cpu_supports ("fma"))
    return &graft_kernels_avx2;
#endif
  return &graft_kernels_portable;
}

const GraftKernels *
graft_kernels_get (void)
{
  if (selected == NULL)
    selected = choose ();
  return selected;
}

void
graft_kernels_select (const GraftKernels *kernels)
{
  selected = kernels;
}
