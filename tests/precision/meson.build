core_tests += {
  'piecewise': files('test-piecewise.c'),
  'precision': files('test-precision.c', '../compose/line-case.c', '../recipe/support.c'),
}
