core_tests += {
  'view': files('test-view.c'),
}
