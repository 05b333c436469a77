core_tests += {
  'layers': files('test-layers.c'),
  'layer-cost': files('test-cost.c'),
  'quantized': files('test-quantized.c'),
  'decoders': files('test-decoders.c'),
  'fast-paths': files('test-fast-paths.c'),
  'narrow-products': files('test-narrow-products.c'),
  'threads': files('test-threads.c'),
}
