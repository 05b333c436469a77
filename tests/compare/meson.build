core_tests += {
  'agreement': files('test-agreement.c'),
  'diff': files('test-diff.c'),
}
