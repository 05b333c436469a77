core_tests += {
  'proof': files('test-proof.c'),
  'runner': files('test-runner.c'),
  'verdicts': files('test-verdicts.c'),
}
