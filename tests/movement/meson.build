core_tests += {
  'items': files('test-items.c'),
  'movement': files('test-movement.c'),
}
