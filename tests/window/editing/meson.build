window_tests += {
  'editing': files('test-editing.c', '../../recipe/support.c'),
  'finishing': files('test-finishing.c', '../../recipe/support.c'),
}
