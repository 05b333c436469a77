core_tests += {
  'overlay': files('test-overlay.c'),
  'view': files('test-view.c'),
}
