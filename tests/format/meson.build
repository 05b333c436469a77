fixtures = files('fixtures.c')

core_tests += {
  'read': files('test-read.c') + fixtures,
  'write': files('test-write.c') + fixtures,
  'weight': files('test-weight.c') + fixtures,
  'save': files('test-save.c') + fixtures,
  'external': files('test-external.c') + fixtures,
  'ownership': files('test-ownership.c') + fixtures,
  'table-text': files('test-table-text.c'),
  'numpy': files('test-numpy.c') + fixtures,
}
