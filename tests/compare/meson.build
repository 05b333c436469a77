core_tests += {
  'agreement': files('test-agreement.c'),
  'blame': files('test-blame.c'),
  'diff': files('test-diff.c'),
}
