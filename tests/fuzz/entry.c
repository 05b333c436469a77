/* libFuzzer's way into the target named by FUZZ_TARGET. */
#include "targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_pipeline
#endif

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  FUZZ_TARGET (input);
  return 0;
}
