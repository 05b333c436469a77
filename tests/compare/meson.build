core_tests += {
  'agreement': files('test-agreement.c'),
  'blame': files('test-blame.c'),
  'dequantize': files('test-dequantize.c'),
  'diff': files('test-diff.c'),
}
