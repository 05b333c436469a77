core_tests += {
  'convert': files('test-convert.c'),
  'vector-math': files('test-vector-math.c'),
}
