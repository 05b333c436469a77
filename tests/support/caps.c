#include "support/caps.h"

#include <sys/resource.h>

#define MEMORY_CAP ((rlim_t) 2 << 30)
#define SECONDS_CAP 120
#define STACK_CAP ((rlim_t) 1 << 20)

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#endif

/* An emulated program cannot start itself, so there the test runs in place and without caps. */
static gboolean
is_emulated (void)
{
  return g_strcmp0 (g_getenv ("GRAFT_TEST_EMULATED"), "true") == 0;
}

gboolean
test_enter_own_process (void)
{
  if (g_test_subprocess () || is_emulated ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

void
test_apply_caps (void)
{
  if (is_emulated ())
    return;
#ifndef SANITIZED
  /* The sanitizer reserves terabytes of addresses, and widens every stack frame. */
  g_assert_no_errno (setrlimit (RLIMIT_AS, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP }));
  g_assert_no_errno (setrlimit (RLIMIT_STACK, &(struct rlimit){ STACK_CAP, STACK_CAP }));
#endif
  g_assert_no_errno (setrlimit (RLIMIT_CPU, &(struct rlimit){ SECONDS_CAP, SECONDS_CAP }));
}
