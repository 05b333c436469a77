core_tests += {
  'broadcasting': files('test-broadcasting.c'),
  'elementwise': files('test-elementwise.c'),
  'machine-learning': files('test-machine-learning.c'),
  'traits': files('test-traits.c'),
  'late-opsets': files('test-late-opsets.c'),
  'schema': files('test-schema.c'),
}
