core_tests += {
  'proof': files('test-proof.c'),
}
