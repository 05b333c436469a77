#include "tensor/instruction-set.h"

#include "base/error.h"
#include "base/system.h"

static const char *const names[GRAFT_N_SETS] = {
  [GRAFT_SET_PORTABLE] = "portable", [GRAFT_SET_NEON_DOT] = "neon_dot",       [GRAFT_SET_AVX2] = "avx2",
  [GRAFT_SET_AVX512] = "avx512",     [GRAFT_SET_AVX512_VNNI] = "avx512_vnni",
};

static _Atomic GraftInstructionSet selected = GRAFT_N_SETS;

static gboolean
is_supported (GraftInstructionSet set)
{
  switch (set)
    {
#if defined(__x86_64__)
    case GRAFT_SET_AVX2:
      /* Every processor with these two has F16C as well. */
      return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma");
    case GRAFT_SET_AVX512:
      return is_supported (GRAFT_SET_AVX2) && __builtin_cpu_supports ("avx512f")
             && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512dq")
             && __builtin_cpu_supports ("avx512vl");
    case GRAFT_SET_AVX512_VNNI:
      return is_supported (GRAFT_SET_AVX512) && __builtin_cpu_supports ("avx512vnni");
#elif defined(__aarch64__)
    case GRAFT_SET_NEON_DOT:
      return graft_system_has_arm_dot_product ();
#endif
    default:
      return set == GRAFT_SET_PORTABLE;
    }
}

/* Returns: GRAFT_N_SETS past the last */
static GraftInstructionSet
find_supported (guint index)
{
  for (int set = GRAFT_N_SETS - 1; set >= 0; set--)
    if (is_supported (set) && index-- == 0)
      return set;
  return GRAFT_N_SETS;
}

static GraftInstructionSet
choose (void)
{
  const char *asked = g_getenv ("GRAFT_KERNELS");

  for (int set = 0; set < GRAFT_N_SETS; set++)
    if (is_supported (set) && g_strcmp0 (asked, names[set]) == 0)
      return set;
  if (asked != NULL && *asked != '\0')
    g_printerr (_ ("GRAFT_KERNELS names no instruction set that this processor runs, so %s is used.\n"),
                names[find_supported (0)]);
  return find_supported (0);
}

GraftInstructionSet
graft_instruction_set_get (void)
{
  GraftInstructionSet set = selected;

  if (G_UNLIKELY (set == GRAFT_N_SETS))
    selected = set = choose ();
  return set;
}

gboolean
graft_instruction_set_select (guint index)
{
  selected = find_supported (index);
  return selected != GRAFT_N_SETS;
}
