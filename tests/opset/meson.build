core_tests += {
  'set-opset': files('test-set-opset.c'),
  'builder': files('test-builder.c'),
  'lower': files('test-lower.c'),
  'moves': files('test-moves.c'),
  'adaptive-pool': files('test-adaptive-pool.c'),
}
