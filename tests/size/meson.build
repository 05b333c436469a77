core_tests += {
  'change-size': files('test-change-size.c', 'traced.c'),
  'random-sizes': files('test-random-sizes.c', 'traced.c'),
}
