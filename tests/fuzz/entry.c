/* libFuzzer's way into the target named by FUZZ_TARGET. */
#include "targets.h"

#include <signal.h>
#include <stdlib.h>

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_pipeline
#endif

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

/* A fatal message ends in a breakpoint, for which libFuzzer would not save the input. */
static void
abort_instead (int signal)
{
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  sigaction (SIGTRAP, &(struct sigaction){ .sa_handler = abort_instead }, NULL);
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  FUZZ_TARGET (input);
  return 0;
}
