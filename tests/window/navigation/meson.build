window_tests += {
  'navigation': files('test-navigation.c'),
  'search': files('test-search.c'),
}
