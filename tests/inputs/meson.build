core_tests += {
  'inputs': files('test-inputs.c'),
}
