core_tests += {
  'images': files('test-images.c'),
  'value-files': files('test-value-files.c', '../format/fixtures.c'),
  'inputs': files('test-inputs.c'),
}
