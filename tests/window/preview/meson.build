window_tests += {
  'blame': files('test-blame.c', 'steps.c'),
  'preview': files('test-preview.c', 'steps.c'),
}
