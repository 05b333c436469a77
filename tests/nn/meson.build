core_tests += {
  'layers': files('test-layers.c'),
  'fast-paths': files('test-fast-paths.c'),
  'threads': files('test-threads.c'),
}
