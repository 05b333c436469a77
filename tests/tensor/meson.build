core_tests += {
  'convert': files('test-convert.c'),
  'memory': files('test-memory.c'),
  'vector-math': files('test-vector-math.c'),
}
