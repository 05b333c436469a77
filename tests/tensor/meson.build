core_tests += {
  'convert': files('test-convert.c'),
  'memory': files('test-memory.c'),
  'six-bits': files('test-six-bits.c'),
  'stats': files('test-stats.c'),
  'vector-math': files('test-vector-math.c'),
}
