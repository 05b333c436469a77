#include "ops/nn/simd/kernels.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

extern const GraftKernels graft_kernels_portable, graft_kernels_avx2, graft_kernels_avx512,
    graft_kernels_avx512_vnni, graft_kernels_neon_dot;

static const GraftKernels *_Atomic selected;

const GraftKernels *
graft_kernels_list (guint index)
{
  const GraftKernels *sets[4];
  guint count = 0;

#if defined(__x86_64__)
  /* Every processor with these two has F16C as well. */
  gboolean avx2 = __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma");
  gboolean avx512 = avx2 && __builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw")
                    && __builtin_cpu_supports ("avx512dq") && __builtin_cpu_supports ("avx512vl");

  if (avx512 && __builtin_cpu_supports ("avx512vnni"))
    sets[count++] = &graft_kernels_avx512_vnni;
  if (avx512)
    sets[count++] = &graft_kernels_avx512;
  if (avx2)
    sets[count++] = &graft_kernels_avx2;
#elif defined(__aarch64__)
  if ((getauxval (AT_HWCAP) & HWCAP_ASIMDDP) != 0)
    sets[count++] = &graft_kernels_neon_dot;
#endif
  sets[count++] = &graft_kernels_portable;
  return index < count ? sets[index] : NULL;
}

static const GraftKernels *
choose (void)
{
  const GraftKernels *set;

  for (guint i = 0; (set = graft_kernels_list (i)) != NULL; i++)
    if (g_strcmp0 (g_getenv ("GRAFT_KERNELS"), set->name) == 0)
      return set;
  return graft_kernels_list (0);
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
