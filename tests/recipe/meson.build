core_tests += {
  'history': files('test-history.c', 'support.c'),
  'random-edits': files('test-random-edits.c', 'support.c'),
}
